"""What a failed `solve` says. The default hero rises (17 * 600 - 153 * 2000 / 60) / 60 = 85 px."""

import json

import pytest

import simcore
from support.commands import cli

WALL = ["....#...", "....#...", "....#...", "....#...", "@...#..G", "########"]
FLAT = {"tiles": {"rows": ["@..................G", "#" * 20]}}
BOXES = [
    {"shape": {"box": [600, 10]}},
    {"shape": {"box": [30, 150]}, "position": [120, 80]},
    {"shape": {"circle": 9}, "position": [250, 20], "role": "goal"},
]


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("simcore.search.stuck.effort", lambda scenario: 10_000)


def stuck(level, budget=1500, **keys):
    return simcore.solve(simcore.Scenario(level=level, **keys), budget=budget, workers=1).stuck


def test_the_command_says_where_and_why_draws_it_and_names_a_tuning(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(WALL))
    done = cli("solve", "a.txt", "--budget", "1500", cwd=tmp_path)
    where, *picture, tuning, _ = done.stdout.splitlines()[1:]
    assert done.returncode == 1
    assert where == "stuck at x = 116, y = 132: a wall of 5 tiles, and a jump of 2.66"
    assert picture == [
        f"    {row}" for row in ("    X", "    #", "   @#", "    #", "    #", "    #  G", "#" * 8)
    ]
    assert tuning == "with level.hero.jump_speed = 840, a run wins"
    assert simcore.solve(
        simcore.Scenario(level={"tiles": {"rows": WALL}, "hero": {"jump_speed": 840}}), prefer="ink"
    ).found


@pytest.mark.parametrize(
    ("rows", "hero", "reason", "key"),
    [
        (["@.................G", "#####.........#####"], {}, "a gap of 9 tiles, and a running", "jump_speed"),
        (["....G.", "...===", *["."] * 3, "@", "######"], {}, "a climb of 5 tiles", "jump_speed"),
        (
            ["#######", "#...#.#", "#...#.#", "#@...G#", "#######"],
            {"size": [24, 48]},
            "an opening of 1 tile,",
            "size",
        ),
        (["#######", *["#..#..#"] * 2, "#@.#.G#", "#######"], {}, "a wall that reaches the ceiling", None),
    ],
)
def test_each_kind_of_obstacle_is_measured(rows, hero, reason, key):
    found = stuck({"tiles": {"rows": rows}, "hero": hero})
    assert found.reason.startswith(reason)
    assert (list(found.tuning), found.tuning_wins) == (([f"level.hero.{key}"], True) if key else ([], False))
    json.dumps(vars(found))


def test_a_level_of_bodies_is_measured_in_pixels():
    found = stuck({"hero": {"position": [0, 20]}, "bodies": BOXES})
    assert (found.reason, found.tuning_wins) == ("a wall of 150 px, and a jump of 85", True)


def test_a_tuning_that_no_run_confirms_is_not_named():
    game = simcore.Game()
    game.each_tick("hero")(lambda world, hero: setattr(hero.settings, "jump_speed", 600))
    found = stuck({"tiles": {"rows": WALL}}, game=game, budget=500, ticks=100)
    assert (found.reason, found.tuning) == ("a wall of 5 tiles, and a jump of 2.66", {})


def test_a_tuning_that_meets_another_wall_is_not_said_to_win():
    found = stuck({"tiles": {"rows": [*[".......#"] * 7, *["...#...#"] * 3, "@..#...#.G", "#" * 10]}})
    assert str(found).endswith("with level.hero.jump_speed = 750, a run gets past")


def test_too_few_ticks_are_told_from_too_small_a_budget():
    late = stuck(FLAT, expect={"by_tick": 30}, budget=300)
    assert (late.reason, list(late.tuning)) == ("the win must come by tick 30", ["expect.by_tick"])
    assert late.tuning["expect.by_tick"] > (19 * 32 - 28) / 400 * 60
    assert stuck(FLAT, budget=20).reason.startswith("the search ended too soon")
