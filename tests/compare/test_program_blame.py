"""Blame on the inputs of a user's own program."""

import pytest

import simcore
from programs.games import loop, run

pytestmark = pytest.mark.slow

GAME = loop(
    "import sys\nopen('started', 'a').write(str(sys.argv[1:]))\nscore = lives = 0", "score += len(events)"
)


def test_edits_to_a_programs_scenario_are_undone_one_at_a_time(tmp_path):
    old = run(tmp_path, GAME, script=[{"tick": 3, "press": "a"}])
    found = simcore.diff(old, run(tmp_path, GAME, script=[{"tick": 4, "press": "a"}], timeout=20))
    assert (sorted(found.changed), found.blamed) == (
        ["program.timeout", "script[0].tick"],
        ["script[0].tick"],
    )
    found = simcore.diff(old, run(tmp_path, GAME, script=[{"tick": 3, "press": "a"}], ignore=["lives"]))
    assert found.blamed == ["program.ignore"] and "only in the first run: vars.lives" in str(found)


def test_a_golden_never_chooses_a_programs_arguments(tmp_path):
    old = run(tmp_path, GAME, args=["--old"], script=[{"tick": 3, "press": "a"}])
    (tmp_path / "started").unlink()
    found = simcore.diff(old, run(tmp_path, GAME, args=["--new"]))
    assert "program.args" in found.blamed
    assert "--old" not in (tmp_path / "started").read_text()
