"""A compiled loop that is older than its source, and a pymunk of another version."""

import json
import pkgutil
import shutil

import pytest

from simcore.engine.physics import backend
from simcore.engine.physics.loop import ticks
from support.commands import cli
from support.paths import ROOT


@pytest.fixture
def unloaded_loop(monkeypatch):
    if not backend.compiled_loop():
        pytest.skip("the loop is not compiled")
    monkeypatch.delenv("SIMCORE_PURE", raising=False)
    backend.compiled_loop.cache_clear()
    yield
    backend.compiled_loop.cache_clear()


@pytest.mark.parametrize(
    "edited",
    [
        "geometry/maths.py",
        "engine/physics/layout.py",
        "engine/physics/loop/solver.py",
        "engine/physics/loop/ticks.pxd",
    ],
)
def test_an_edit_to_the_step_loop_counts_before_it_is_compiled_again(
    unloaded_loop, monkeypatch, caplog, edited
):
    def get_data(package, name):
        return pkgutil.get_data(package, name) + (b"#" if name == edited else b"")

    monkeypatch.setattr(backend, "get_data", get_data)
    assert backend.step_loop() is ticks
    assert f"simcore/{edited} has changed since the step loop was compiled" in caplog.text


@pytest.mark.slow
def test_another_pymunk_stops_only_rigid_bodies(tmp_path):
    (tmp_path / "pymunk.py").write_text('version = "6.9.0"')  # It has no memory to touch.
    shutil.copytree(ROOT / ".ci/program", tmp_path / "program")
    cure = "this environment has 6.9.0: pip install pymunk==7.4.0"

    def simcore(*arguments):
        return cli(*arguments, env={"PYTHONPATH": str(tmp_path)})

    doctor = simcore("doctor", "--json")
    (problem,) = json.loads(doctor.stdout)["problems"]
    assert (doctor.returncode, cure in problem) == (1, True)
    rigid = simcore("run", "replays/bridge.sim.toml", "-o", tmp_path / "bridge.replay")
    assert (rigid.returncode, cure in rigid.stderr, "Traceback" in rigid.stderr) == (2, True, False)
    trace = tmp_path / "run.jsonl"
    trace.write_text('{"tick": 0, "bodies": {"hero": {"x": 1, "y": 2}}}\n')
    level, program = ["test", "replays/course.sim.toml"], ["test", tmp_path / "program", "--update"]
    for arguments in (level, program, ["diff", trace, trace]):
        done = simcore(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
