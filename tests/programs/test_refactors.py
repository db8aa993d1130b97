"""Which edits of a program pass, and which fail. One game holds many cases, each under a name of its own."""

import pytest

import simcore
from programs.games import loop, run, write
from simcore.compare.grading import grade
from simcore.compare.matching import match
from simcore.compare.verdicts import Tolerance
from simcore.golden.results import Policy, Result, compare_with_golden
from simcore.model.variables import full_name
from simcore.probe.capture.notes import word_hash
from simcore.replay.change_recorder import ChangeRecorder
from support.commands import cli

HIDDEN = """
    import array, collections, datetime, decimal, enum, queue, numpy, pymunk
    import shared as settings
    class Menu: pass
    class Over: pass
    class Score:
        _total = 0
    class Loose(pygame.sprite.Sprite):
        def __init__(self, **given):
            super().__init__()
            self.rect = pygame.Rect(0, 0, 5, 5)
            for name, value in given.items(): setattr(self, name, value)
    class Paddle(pygame.Rect): pass
    class Inbox(queue.Queue): pass
    class Enemy:
        def __init__(self): self.x, self.y, self.HP = 5, 5, 3 * STEP
        def walk(self): pass
        def rest(self): pass
    class Item(enum.Enum):
        GOLD = 1
    def menu(): pass
    def over(): pass
    def count(): count.calls += STEP
    def counter():
        total = 0
        def step():
            nonlocal total
            total += STEP
        return step
    def walk():
        x = 0
        while True:
            x += STEP
            yield
    count.calls = settings.score = 0
    step, walker, paddle, boss = counter(), walk(), Paddle(0, 0, 4, 4), Enemy()
    words, cells, world = array.array("i", [0] * 9), bytearray(9), numpy.zeros((320, 240), "u1")
    left, money, place = datetime.timedelta(seconds=60), decimal.Decimal(0), 0j
    purse, waiting, inbox, loose = collections.UserDict(gold=0), queue.Queue(), Inbox(), Loose(hp=STEP)
    space = pymunk.Space()
    space.add(pymunk.Segment(space.static_body, (0, 0), (50 * STEP, 0), 1))
    screens = {"menu": Menu(), "over": Over()}
    scene, action, maker, shown = Menu(), menu, Menu, screens["menu"]
    stats, bag, board, enemies, CHEST, threat = {"HP": 100}, {}, {"E2": "pawn"}, [], {}, {boss: STEP}
    paddle.hits, boss.state = STEP, boss.rest
"""
HIDDEN_EACH = """
    step(); next(walker); count(); waiting.put(STEP); inbox.put(STEP)
    words[0] += STEP; cells[0] += STEP; world[0, 0] += STEP; purse["gold"] += STEP
    left -= datetime.timedelta(seconds=STEP); money += STEP; place += STEP
    Score._total += STEP; settings.score += STEP
    stats = {**stats, "HP": stats["HP"] - STEP}
    if frame == STEP: scene, action, maker, shown, boss.state = Over(), over, Over, screens["over"], boss.walk
    if frame == 2:
        bag["XP"] = bag[Item.GOLD] = bag[0, "A"] = CHEST["gems"] = STEP
        board["E4"] = board.pop("E2") * STEP
        enemies.append(Enemy())
"""


def changed(old, new):
    found = grade(old, new, Tolerance()).variables.changed
    return {full_name(one.body, one.field.removeprefix("vars.")): (one.a, one.b) for one in found}


def test_a_change_fails_wherever_the_game_keeps_its_state(tmp_path):
    write(tmp_path, "", "shared.py")
    old, new = (run(tmp_path, f"STEP = {step}\n{loop(HIDDEN, HIDDEN_EACH)}", 3) for step in (1, 2))
    found = changed(old, new)
    assert all(was != now for was, now in map(found.pop, ["words", "cells", "world", "space.static_shapes"]))
    doubled = "step.total walker.x count.calls purse.gold money shared.score loose.hp paddle.hits bag.XP"
    assert found == {
        **dict.fromkeys(doubled.split(), (1, 2)),
        **dict.fromkeys(["bag[Item.GOLD]", "bag[(0, 'A')]", "CHEST.gems", "threat.values[0]"], (1, 2)),
        **dict.fromkeys(["waiting", "inbox.queue"], ("[1]", "[2]")),
        **dict.fromkeys(["scene.class", "shown.class", "maker"], ("Over", "Menu")),
        **dict.fromkeys(["boss.HP", "Enemy#1.HP"], (3, 6)),
        "action": ("over", "menu"),
        "boss.state": ("walk", "rest"),
        "board.E4": ("pawn", "pawnpawn"),
        "stats.HP": (99, 98),
        "Score._total": (2, 4),
        "left": (59, 58),
        "place": ((1, 0), (2, 0)),
    }


def test_a_path_through_a_closure_changes_no_other_name(tmp_path):
    setup = """
        class Thing:
            def __init__(self, x): self.x, self.y = x, 0
        def store(*held): return lambda: held
        spare, things = store(Thing(1), Thing(2)), [Thing(3)]
    """
    each = "if frame == 1: things.append(spare()[1])\nif frame == 2: things.pop()"
    frames = run(tmp_path, loop(setup, each), 2).frames()
    assert [{name: body.x for name, body in frame.bodies.items()} for frame in frames] == [
        {"Thing#1": 3, "spare.Thing#1": 1, "spare.Thing#2": 2},
        {"Thing#1": 3, "spare.Thing#1": 1, "Thing#2": 2},
        {"Thing#1": 3, "spare.Thing#1": 1, "spare.Thing#3": 2},
    ]


def test_verbose_lists_what_is_left_out_and_why(tmp_path):
    setup = "import itertools, numpy\nids, here, big = itertools.count(), __file__, numpy.zeros(1 << 18)"
    write(tmp_path, loop(setup))
    write(tmp_path, 'ticks = 2\n[program]\nrun = "main.py"', "t.sim.toml")
    lines = cli("test", str(tmp_path), "--update", "--verbose").stdout.splitlines()
    assert {
        "  a itertools.count, which simcore cannot read: ids",
        "  text with a path or an address in it: here",
        "  an array of more than 1 MB: big",
    } <= set(lines)


BEFORE = """
    import rules
    class Box:
        def __init__(self, x): self.rect, self.hp, self.state = pygame.Rect(x, 5, 4, 4), 9, "idle"
    class Timer:
        def __init__(self, left): self.left = left
    hero, boxes, timers = Box(0), [Box(20), Box(40)], [Timer(5), Timer(7)]
    doors = [pygame.Rect(1, 1, 2, 2), pygame.Rect(7, 7, 2, 2)]
    score, speed, tint, gravity, phase, facing, unused = 0, (1, 2), (1, 2, 3), 10, 0, "left", 7
""", """
    spare = frame * 2
    hero.rect.x = spare
    if frame in (2, 5):
        score += 5; hero.hp -= 2; rules.level += 1; phase = 1 - phase
        hero.state = "walk" if phase else "idle"
    screen.fill("black"); screen.fill("red", hero.rect)
"""  # fmt: skip
AFTER = """
    import enum, options
    class State(enum.Enum):
        IDLE, MOVING = "idle", "walk"
    Phase = enum.Enum("Phase", "DAY, NIGHT", start=0)
    class Block(pygame.sprite.Sprite):
        def __init__(self, x):
            super().__init__()
            self.rect, self.health, self.state, self.kills = pygame.Rect(x, 5, 4, 4), 9, State.IDLE, 0
    class Timer:
        def __init__(self, left): self.left = left
    class Game:
        def __init__(self): self.score = 0
    player, boxes, timers = Block(0), pygame.sprite.Group(Block(40), Block(20)), [Timer(7), Timer(5)]
    doors, helper = [pygame.Rect(7, 7, 2, 2), pygame.Rect(1, 1, 2, 2)], pygame.Rect(50, 50, 1, 1)
    game, speed, tint, gravity = Game(), pygame.Vector2(1, 2), pygame.Vector3(1, 2, 3), 10.0
    phase, facing = Phase.DAY, "west"
""", """
    spare = "red"
    player.rect.x = frame * 2
    if frame in (2, 5):
        game.score += 5; player.health -= 2; options.level += 1; phase = Phase(1 - phase.value)
        player.state = State.MOVING if phase.value else State.IDLE
    screen.fill("black"); screen.fill(spare, player.rect)
"""  # fmt: skip


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refactor")
    for name in ("rules.py", "options.py"):
        write(folder, "level = 1", name)
    return lambda source, **keys: run(folder, source, 7, **keys)


@pytest.fixture(scope="module")
def golden(play):
    return play(loop(*BEFORE))


def test_many_refactors_at_once_pass_with_notes(play, golden):
    new = play(loop(*AFTER))
    found = simcore.diff(golden, new)
    assert found.verdict == "identical", found
    assert {(one.a, one.b) for one in match(golden, new, True).renamed} >= {
        ("hero", "player"), ("hero.hp", "player.health"), ("score", "game.score"), ("'Box'", "'Block'"),
        ("rules.level", "options.level"), ("'walk'", "'MOVING'"), ("1", "'NIGHT'"), ("'left'", "'west'"),
    }  # fmt: skip
    notes = "\n".join(found.notes)
    for told in (
        "renamed: ",
        "another order: ",
        "doors[*]",
        "Timer#*",
        "helper",
        "unused",
        "temporary spare",
    ):
        assert told in notes


def test_refactors_do_not_hide_changes_that_cannot_be_seen(play, golden):
    source = loop(*AFTER).replace("health -= 2", "health -= 1").replace("score += 5", "score += 6")
    source = source.replace("options.level += 1", "options.level += 2").replace("Timer(7),", "Timer(8),")
    found = changed(
        golden, play(source.replace("State.MOVING if phase.value else State.IDLE", "State.MOVING"))
    )
    assert found.pop("hero.state")
    assert found == {"hero.hp": (7, 8), "score": (5, 6), "rules.level": (2, 3), "Timer#2.left": (7, 8)}


def test_another_class_or_text_that_the_code_already_had_is_a_change(tmp_path):
    setup = """
        class Coin:
            def __init__(self): self.x = self.y = 5
        class Bomb(Coin): pass
        drops, loot = [(Coin, Bomb)[PICK]()], ("sword", "gun")[PICK]
    """
    old, new = (run(tmp_path, f"PICK = {pick}\n{loop(setup)}", 2) for pick in (0, 1))
    assert changed(old, new) == {"loot": ("sword", "gun")}
    assert [(one.body, one.a, one.b) for one in match(old, new, True).other_class] == [
        ("Coin#1", "Coin", "Bomb")
    ]


def test_a_computed_text_is_no_rename_in_code_that_has_no_texts(tmp_path):
    old, new = (run(tmp_path, loop(f"wall = str({length})"), 2) for length in (50, 100))
    assert changed(old, new) == {"wall": ("50", "100")}


def test_a_name_that_watch_needs_may_not_go(play, tmp_path):
    old, new = (play(loop(*source), watch=["frame", "score"]) for source in (BEFORE, AFTER))
    found = simcore.diff(old, new)
    assert found.verdict == "events" and "program.watch needs score" in str(found)
    old.save(tmp_path / "t.replay")
    assert not compare_with_golden(
        new, None, Result(tmp_path / "t", tmp_path / "t.replay", Policy())
    ).acceptable


def test_a_body_that_nobody_sees_may_lengthen_its_list_and_nothing_else(play):
    setup = "bricks, queue = [pygame.Rect(5, 5, 9, 9)], [1]"
    draw = "screen.fill('black')\nfor brick in bricks: screen.fill('red', brick.move(frame, 0))\n"
    spawn = "if frame == 2: bricks.append(pygame.Rect(900, 5, 9, 9))\nif frame == 4: bricks.pop()\n"
    old = play(loop(setup, draw))
    found = simcore.diff(old, play(loop(setup, draw + spawn)))
    assert (found.verdict, found.notes[0][:17]) == ("identical", "new, to no effect")
    found = simcore.diff(old, play(loop(setup, draw + spawn + "if frame == 3: queue.append(1)")))
    assert "queue.length" in found.explanation
    assert "bricks.length" not in found.explanation


def test_a_list_may_become_a_set_while_nothing_shows_it(play):
    def game(start, mark, colour):
        return play(loop(f"done = {start}", f"if frame == 3: {mark}; screen.fill('{colour}')"))

    old = game("[False, False]", "done[1] = True", "red")
    assert simcore.diff(old, game("set()", "done.add(1)", "red")).verdict == "identical"
    assert simcore.diff(old, game("[False, False]", "done[0] = True", "red")).verdict == "events"
    assert "done.length" in simcore.diff(old, game("set()", "done.add(1)", "blue")).explanation


def recorded(frames, **facts):
    """Makes a run of frames that are each (poses, gone, variables)."""
    recorder = ChangeRecorder()
    for poses, gone, variables in frames:
        recorder.add(poses, {}, gone, variables, [])
    return recorder.replay(simcore.Scenario(program={"run": "main.py"}, ticks=9), "undecided", None, facts)


def test_a_golden_of_release_0_2_overlooks_only_what_is_newly_captured():
    old = recorded([({}, [], {}), ({}, [], {(None, "stats.HP"): 9})])

    def verdict(hp=9, body="spare.Thing#1", variable="move.x"):
        first = {body: (0, 0, 0)}, [], {(None, "stats.HP"): 10, (None, variable): 1}
        notes = {"added": ["stats.HP", "move.x", "spare.Thing#*"]}
        return simcore.diff(old, recorded([first, ({}, [], {(None, "stats.HP"): hp})], capture=notes)).verdict

    assert verdict() == "identical"
    assert (verdict(hp=8), verdict(variable="gold"), verdict(body="Thing#1")) == (
        "events",
        "events",
        "motion",
    )


def test_a_number_that_turns_into_text_in_mid_run_is_no_rename():
    def history(*values, words):
        notes = {"word": [word_hash(word) for word in words]}
        return recorded([({}, [], {(None, "hp"): value}) for value in values], capture=notes)

    old = history(9, 8, words=["hp"])
    assert simcore.diff(old, history("FULL", "HURT", words=["FULL", "HURT"])).verdict == "identical"
    assert simcore.diff(old, history(9, "HURT", words=["HURT"])).verdict == "events"


def shots(kind, field, flip, count=2000, odd=None):
    """Fires 20 shots a tick, each of which lasts for one. `flip` makes each tick's in the other order."""
    live = []
    for start in range(0, count, 20):
        order = range(start + 19, start - 1, -1) if flip else range(start, start + 20)
        made = {f"{kind}#{start + place + 1}": shot for place, shot in enumerate(order)}
        powers = {(name, field): shot % 7 + 2 + (shot == odd) for name, shot in made.items()}
        yield {name: (shot, 0, 0) for name, shot in made.items()}, live, powers
        live = list(made)


def test_thousands_of_spawns_are_matched_across_a_rename_and_a_new_order():
    old = recorded(shots("Shot", "power", False))
    assert simcore.diff(old, recorded(shots("Bullet", "damage", True))).verdict == "identical"
    assert changed(old, recorded(shots("Bullet", "power", True, odd=700))) == {"Shot#701.power": (2, 3)}


def test_constants_that_are_equal_by_chance_are_not_called_a_rename():
    old, new = (recorded([({}, [], {(None, name): 0})] * 2) for name in ("tile.solid", "hero.lives"))
    assert match(old, new, True).notes == ["gone, to no effect: tile.solid", "new, to no effect: hero.lives"]
