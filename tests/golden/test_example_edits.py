"""One-line edits to the example game's rules: each fails a test, which blames that code alone."""

import shutil

import pytest

from simcore.golden.results import Policy, run_test
from support.paths import ROOT

EDITS = [
    ("FLOWER_SPEED", "FLOWER_SPEED = 260", "FLOWER_SPEED = 261"),
    ("patrol", "slime.x + 16", "slime.x + 10"),
    ("patrol", "slime.on_wall or at_ledge", "slime.on_wall"),
    ("shoot", 'if hero.vars["armed"]:', "if True:"),
    ("shoot", "velocity=(speed, 0)", "velocity=(speed, 5)"),
    ("dash", "world.tick + 45", "world.tick + 44"),
    ("dash", '["dash_speed"] * hero.facing', '["dash_speed"] * -hero.facing'),
    ("stomp", "hero.vy = 400", "hero.vy = 380"),
    ("stomp", '+= world.tuning["stomp_score"]', "+= 999"),
    ("hurt", "world.tick + 60", "world.tick + 30"),
    ("hurt", 'world.emit("hurt", body=hero)', 'world.emit("hurt")'),
    ("respawn", "hero.vx = hero.vy = 0", "hero.vy = 0"),
    ("reach_checkpoint", "= post.position", "= hero.position"),
    ("power_up", '["armed"] = True', '["armed"] = False'),
    ("take_coin", '["score"] += 10', '["score"] += 11'),
    ("bump", "< -0.7", "> 0.7"),
    ("bounce", 'world.tuning["spring_speed"]', 'world.tuning["spring_speed"] - 1'),
    ("shoot_slime", "+= 50", "-= 50"),
    ("stop_shot", 'if "brick" in', 'if "brick" not in'),
    ("smash", "[5, 10, 20]", "[6, 11, 21]"),
]


def results_after(folder, old, new):
    shutil.copytree(ROOT / "replays" / "meadow", folder, dirs_exist_ok=True)
    rules = (folder / "rules.py").read_text()
    assert old in rules
    (folder / "rules.py").write_text(rules.replace(old, new))
    return (run_test(test, Policy()) for test in sorted(folder.glob("*.sim.toml"), reverse=True))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "old", "new"), EDITS)
def test_an_edit_fails_a_test_that_blames_its_function_alone(tmp_path, name, old, new):
    failure = next(result for result in results_after(tmp_path, old, new) if not result.ok)
    assert failure.diff.blamed == [f"rules.py:{name}"]
    rules = (tmp_path / "rules.py").read_text()
    assert new in rules.splitlines()[int(failure.cause.rpartition(" at line ")[2]) - 1]


def test_comments_and_layout_pass(tmp_path):
    results = results_after(tmp_path, "contact):\n", "\n    contact,\n):  # A comment.\n\n")
    assert [(result.ok, result.diff) for result in results] == [(True, None)] * 2
