"""What game code costs: the meadow example for a minute, a game that never fires, and many characters."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import simcore
from timing import against_release, measure, report, timed

MEADOW = simcore.load_scenario(Path(__file__).parent.parent / "replays" / "meadow" / "quick.sim.toml")
MINUTE = 3600


def a_busy_minute() -> simcore.Scenario:
    """Takes the flower, and then runs, jumps, dashes and shoots to and fro; with health to last."""
    script = [item for item in MEADOW.to_data()["script"] if item["tick"] < 220]
    script[0] = {"tick": 0, "hold": "right", "ticks": 220}
    script += [
        {"tick": t, "hold": ("left", "right")[t // 120 % 2], "ticks": 110} for t in range(240, MINUTE, 120)
    ]
    for key, period in (("jump", 47), ("fire", 20), ("dash", 200)):
        script += [{"tick": tick, "hold": key, "ticks": 8} for tick in range(240, MINUTE, period)]
    level = MEADOW.level.to_data()
    level["hero"]["vars"]["health"] = 1000
    return MEADOW.model_copy(update={"level": level, "script": script, "ticks": MINUTE, "expect": {}})


def pacing(game: simcore.Game | None, slimes: int = 0) -> simcore.Scenario:
    """A hero who paces and jumps, and slimes that each have a pen of their own."""
    rows = ["#@........." + "#..s." * slimes + "#", "#" * (12 + 5 * slimes)]
    slime = {"character": {"size": [26, 22], "max_speed": 50}, "vars": {"direction": -1}}
    level = {"tiles": {"rows": ["#" + "." * 10 + "#"] * 4 + rows, "legend": {"s": "slime"}}}
    script = [{"tick": t, "hold": ("left", "right")[t // 40 % 2], "ticks": 40} for t in range(0, MINUTE, 40)]
    script += [{"tick": tick, "hold": "jump", "ticks": 5} for tick in range(0, MINUTE, 70)]
    level |= {"prefabs": {"slime": slime}, "actions": ["fire"]}
    return simcore.Scenario(level=level, script=script, ticks=600 if slimes else MINUTE, game=game)


def idle_game() -> simcore.Game:
    game = simcore.Game()
    for decorator in (game.on_press("fire"), game.on_touch("hero", "slime"), game.on_event("out")):
        decorator(lambda *_: None)
    return game


def patrolling_game() -> simcore.Game:
    game = simcore.Game()

    @game.each_tick("slime")
    def patrol(world: simcore.World, slime: simcore.Character) -> None:
        if slime.on_wall:
            slime.vars["direction"] *= -1
        slime.steer(slime.vars["direction"])

    game.on_touch("hero", "slime")(lambda *_: None)
    return game


def runs(scenario: simcore.Scenario, count: int) -> Callable[[], object]:
    return lambda: [simcore.run(scenario).hash for _ in range(count)]


def meadow_seconds() -> float:
    scenario = a_busy_minute()
    assert simcore.run(scenario).ticks == MINUTE
    return timed(lambda: simcore.run(scenario))


if __name__ == "__main__":
    old, new = against_release(meadow_seconds)
    print(f"a busy minute of the meadow takes {new:.2f} s")
    report("release 0.2 / now", old / new, at_least=2.5)
    with tempfile.TemporaryDirectory() as folder:
        simcore.run(a_busy_minute()).save(path := Path(folder) / "minute.replay")
        report("a minute of the meadow, in kB", path.stat().st_size / 1000, at_most=60)
    times = measure({"no game": runs(pacing(None), 20), "idle": runs(pacing(idle_game()), 20)})
    report("a game that never fires over no game", times["idle"] / times["no game"], at_most=1.1)
    times = measure({f"{count}": runs(pacing(patrolling_game(), count), 1) for count in (10, 100)})
    report("100 slimes over 10", times["100"] / times["10"], at_most=12)
