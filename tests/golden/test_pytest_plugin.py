"""The pytest plugin, in pytest processes of its own."""

import os
import subprocess
import sys

from support.course import replay_of, write_course
from support.paths import ROOT

FIXTURE_USER = """
import pytest, simcore
from support.course import edited

pytestmark = pytest.mark.slow

@pytest.mark.parametrize("label", ["a/b", "A/B"])
def test_course(simcore_golden, label):
    scenario = simcore.Scenario.model_validate(edited({changes}))
    assert simcore_golden(scenario).ticks == 110
    simcore_golden(simcore.run(scenario), allow="motion")
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "tests"), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run([*command, *arguments], cwd=folder, env=env, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr


def test_scenario_files_are_collected_explained_and_updated(tmp_path):
    for name, changes in {"same": {}, "heavy": {"level.hero.gravity": 2010}, "typo": {"tics": 1}}.items():
        write_course(tmp_path / f"{name}.sim.json", changes)
        replay_of().save(tmp_path / f"{name}.replay")
    (tmp_path / "new.sim.toml").write_text("[level]")
    output = run_pytest(tmp_path)
    assert "3 failed, 1 passed" in output
    for text in ("level.hero.gravity 2000 → 2010 moves hero", "did you mean 'ticks'", "there is no golden"):
        assert text in output
    assert "Traceback" not in output
    assert "2 failed, 2 passed" in run_pytest(tmp_path, "--simcore-allow", "motion")
    output = run_pytest(tmp_path, "--simcore-update")
    assert "1 failed, 3 passed" in output
    assert output.count("simcore wrote") == 2


def test_the_fixture_keeps_a_golden_for_each_call_of_each_test(tmp_path):
    file = tmp_path / "test_game.py"
    file.write_text(FIXTURE_USER.format(changes={}))
    assert "2 failed" in run_pytest(tmp_path)
    assert not (tmp_path / "__goldens__").exists()
    assert "2 passed" in run_pytest(tmp_path, "--simcore-update")
    assert len({golden.name.lower() for golden in tmp_path.glob("__goldens__/test_game/*.replay")}) == 4
    file.write_text(FIXTURE_USER.format(changes={"level.hero.gravity": 2010}))
    output = run_pytest(tmp_path)
    assert "2 failed" in output
    assert "level.hero.gravity 2000 → 2010 moves hero" in output


def test_an_unrelated_run_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    assert 'simcore.golden.plugin' in sys.modules\n"
        "    assert not {'numpy', 'pydantic', 'pymunk', 'msgpack', 'typer'} & set(sys.modules)\n"
    )
    assert "1 passed" in run_pytest(tmp_path)


def test_the_plugin_stands_aside_for_a_pytest_that_lacks_what_it_needs(tmp_path):
    """`make installs` tries a real pytest 6."""
    (tmp_path / "old.py").write_text("import pytest\ndel pytest.version_tuple, pytest.Parser, pytest.Config")
    (tmp_path / "test_unrelated.py").write_text("def test_it(): pass")
    (tmp_path / "broken.sim.toml").write_text("[")
    output = run_pytest(tmp_path, "-p", "old", "-p", "no:xdist", "-p", "no:anyio")
    assert "1 passed" in output and "failed" not in output and "needs pytest 7" in output
