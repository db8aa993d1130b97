"""A game whose timing has changed is told from one that plays otherwise, and its script is mended."""

import json

import pytest

import simcore
from programs.games import START, loop, write
from simcore.compare.timing import Delay, Retiming, _variable_changes, find_retiming
from simcore.golden.results import Policy, run_test
from simcore.golden.review import Review
from support.commands import cli

GAME = (
    START
    + """
import random
WAITS = {waits}
hero, foe, score, frames = pygame.Rect(0, 50, 9, 9), pygame.Rect(100, 50, 9, 9), 0, 0

def show(*rects):
    global frames
    frames += 1
    screen.fill("black")
    for rect in rects:
        screen.fill("white", rect)
    pygame.display.flip()
    clock.tick(60)

def wait(ticks):
    for _ in range(ticks):
        pygame.event.get()
        show()

def collect():
    global score
    score += {points}
    hero.y -= 1

def walk():
    if any(event.key == pygame.K_SPACE for event in pygame.event.get(pygame.KEYDOWN)):
        collect()
    hero.x += {speed} * pygame.key.get_pressed()[pygame.K_RIGHT]
    foe.x += random.choice((-2, 1, 3))
    show(hero, foe)

wait(WAITS[0])
for _ in range(30):
    walk()
wait(WAITS[1])
while True:
    walk()
"""
)
SCENARIO = """\
ticks = 90  # Long enough.
script = [
  { tick = 12, hold = "right", ticks = 10 },  # To the door.
  { tick = 25, hold = "space", ticks = 2 },
  { tick = 52, hold = "right", ticks = 8 },
  { tick = 64, hold = "space", ticks = 2 },
]
[program]
run = "main.py"
"""


def edit(folder, waits=(10, 10), points=1, speed=2):
    write(folder, GAME.format(waits=waits, points=points, speed=speed))


@pytest.fixture(scope="module")
def golden(tmp_path_factory):
    edit(folder := tmp_path_factory.mktemp("golden"))
    return simcore.run(simcore.load_scenario(write(folder, SCENARIO, "t.sim.toml")))


@pytest.fixture
def scenario(tmp_path, golden):
    golden.save(tmp_path / "t.replay")
    edit(tmp_path)
    return simcore.load_scenario(write(tmp_path, SCENARIO, "t.sim.toml"))


@pytest.mark.parametrize(
    ("changes", "shift", "summary"),
    [
        ({"waits": (13, 10)}, 3, "the same play, 3 ticks later, from tick 10"),
        ({"waits": (4, 10)}, -6, "the same play, 6 ticks earlier, from tick 10"),
        (
            {"waits": (70, 17)},
            67,
            "the same play, 60 ticks later from tick 10, then 67 ticks later from tick 50",
        ),
    ],
)
def test_a_longer_or_shorter_wait_is_the_same_play(tmp_path, golden, scenario, changes, shift, summary):
    edit(tmp_path, **changes)
    found = simcore.diff(golden, simcore.run(scenario))
    assert (found.to_data()["shift"], found.blamed) == (shift, ["main.py:WAITS"])
    assert found.verdict != "identical"
    assert found.summary.endswith(summary)
    assert "foe" not in found.explanation


@pytest.mark.parametrize("waits", [(10, 10), (13, 10)])
def test_another_speed_is_not_the_same_play(tmp_path, golden, scenario, waits):
    edit(tmp_path, waits, speed=1)
    found = simcore.diff(golden, simcore.run(scenario))
    assert found.shift is None
    assert "same play" not in found.explanation


def test_a_delay_does_not_hide_a_small_change(tmp_path, golden, scenario):
    edit(tmp_path, (13, 10), points=2)
    found = simcore.diff(golden, simcore.run(scenario))
    assert found.shift == 3
    assert "these still differ, as anything that follows the clock would: score" in found.explanation


def test_review_retimes_the_file_and_keeps_its_comments(tmp_path, scenario):
    edit(tmp_path, (70, 17))
    assert "`simcore review` can move" in cli("test", cwd=tmp_path).stdout
    printed = []
    failure = run_test(tmp_path / "t.sim.toml", Policy())
    Review(printed.append, lambda question: "[m]end" in question and "m").walk({"cause": [failure]})
    assert printed[-1] == "1 accepted, 0 rejected, 0 skipped"
    wanted = SCENARIO
    for old, new in ((90, 157), (12, 72), (25, 85), (52, 119), (64, 131)):
        wanted = wanted.replace(f"= {old}", f"= {new}")
    assert (tmp_path / "t.sim.toml").read_text() == wanted
    assert simcore.load_replay(tmp_path / "t.replay").frame(157).vars["score"] == 2


def test_update_warns_when_the_script_has_lost_its_way(tmp_path, scenario):
    edit(tmp_path, (95, 10))
    printed = cli("test", "--update", cwd=tmp_path).stdout
    assert "(main.py:walk, main.py:collect), so its script has probably lost its way" in printed
    edit(tmp_path, (96, 10))
    assert "warning" not in cli("test", "--update", cwd=tmp_path).stdout


def test_repair_needs_no_expect(tmp_path, scenario):
    edit(tmp_path, (70, 17))
    result = json.loads(cli("repair", "t.sim.toml", "--json", cwd=tmp_path).stdout)
    assert [item["tick"] for item in result["script"]] == [72, 85, 119, 131]


def test_repair_finds_a_wait_that_nothing_shows(tmp_path):
    typing = "typed += ''.join(e.unicode for e in events if e.type == pygame.KEYDOWN and frame > INTRO)"
    script = [{"tick": 10 + 4 * n, "hold": key, "ticks": 2} for n, key in enumerate("abcdef")]
    main = write(tmp_path, loop("INTRO, typed = 5, ''", typing))
    scenario = simcore.Scenario(
        program={"run": main}, ticks=120, script=script, expect={"vars": {"typed": "abcdef"}}
    )
    golden = simcore.run(scenario)
    write(tmp_path, loop("INTRO, typed = 65, ''", typing))
    result = simcore.repair(scenario, golden=golden)
    assert result.found
    assert [item.tick for item in result.scenario.script] == [item["tick"] + 60 for item in script]


TAPPING = """
import random, types
def show(x=0):
    screen.fill("black"); screen.fill("white", (x, 0, 9, 9))
    pygame.display.flip(); clock.tick(60)
    return pygame.event.get(pygame.KEYDOWN)
for _ in range({logo}): show()
options = types.SimpleNamespace(**{{f"option{{n}}": n for n in range(40)}})
while not show(): pass
a = b = c = d = e = pygame.time.get_ticks()
foes = [pygame.Rect(0, 0, 5, 5) for _ in range(20)]
for _ in range(30):
    for foe in foes: foe.move_ip(random.randint(1, 9), random.randint(1, 9))
    show()
for x in [*range(1, 20), *[19] * {pause}, *range(20, 150)]: show(x)
"""


def test_a_script_with_a_beat_and_a_wait_that_only_the_picture_shows(tmp_path):
    script = [{"tick": tick, "hold": "space", "ticks": 2} for tick in (20, 38, 56)]
    main = write(tmp_path, START + TAPPING.format(logo=1, pause=0))
    scenario = simcore.Scenario(program={"run": main}, ticks=90, script=script)
    golden = simcore.run(scenario)
    write(tmp_path, START + TAPPING.format(logo=31, pause=7))
    retiming, _ = find_retiming(golden, simcore.run(scenario))
    assert [delay.ticks for delay in retiming.delays] == [30, 37]


def test_a_wait_that_is_cut_short_keeps_the_order_of_inputs():
    retiming = Retiming((Delay(10, 5), Delay(30, -15)))
    assert [retiming.at(tick) for tick in (0, 9, 10, 29, 30, 31)] == [0, 9, 15, 15, 15, 16]


def test_a_clock_is_no_landmark_and_a_score_is(tmp_path):
    game = loop("ticks = score = 0", "ticks += 1; score += 5 * (ticks == 8)")
    replay = simcore.run(simcore.Scenario(ticks=20, program={"run": write(tmp_path, game)}))
    assert [one for one in _variable_changes(replay) if one[2]] == [("score", 5, 7)]
