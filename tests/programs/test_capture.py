"""What is captured of a game, and under which names."""

import sys

import pytest

import simcore
from programs.games import START, changes, last, loop, pictures, run, scenario, series, write
from simcore.viewer.run_data import window_of


def test_bodies_and_variables_have_the_names_in_the_games_code(tmp_path):
    write(tmp_path, "from pygame.locals import *\nGRAVITY = 2\nbest = 40", "parts/settings.py")
    source = f"""{START}
import dataclasses, enum, pymunk
from pygame.locals import *
from parts.settings import *
class Mode(enum.Enum):
    PLAY = 1
class Vec:
    def __init__(self, x, y): self.x, self.y = x, y
class Player(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.rect, self.speed, self.__lives = pygame.Rect(10, 20, 4, 6), Vec(1, 2), 3
        self.gun = {{"ammo": 9}}
@dataclasses.dataclass
class Ball:
    x: float
    y: float
    radius: int
class Slotted:
    __slots__ = ("position", "unset")
class Game:
    def __init__(self):
        self.sprites = pygame.sprite.Group()
        self.player = Player(self.sprites)
        Player(self.sprites)
        self.balls, self.mode, self.door = [Ball(1, 2, 3)], Mode.PLAY, Slotted()
        self.door.position = pygame.Vector2(8, 9)
        self.space, self.crate = pymunk.Space(), pymunk.Body(1, 1)
        self.space.add(self.crate, pymunk.Poly.create_box(self.crate, (6, 2)), pymunk.Body(1, 1))
        self.label, self.path, self.board = repr(object()), __file__, [[0, 1, 0], [1, 1, 1]]
    def run(self):
        score, paddle = 0, pygame.Rect(0, 0, 10, 2)
        for passing in range(9):
            score += 5
            pygame.display.flip()
Game().run()
"""
    frame = last(run(tmp_path, source, 1))
    assert {name: (body.x, body.y, *body.size) for name, body in frame.bodies.items()} == {
        "paddle": (5, 1, 10, 2),
        "game.player": (12, 23, 4, 6),
        "Player#1": (12, 23, 4, 6),
        "Ball#1": (1, 2, 6, 6),
        "game.door": (8, 9, 0, 0),
        "game.crate": (0, 0, 6, 2),
        "Body#1": (0, 0, 0, 0),
    }
    assert frame.bodies["game.player"].vars == {"speed": (1, 2), "lives": 3, "gun.ammo": 9}
    assert frame.vars == {
        "score": 10,
        "settings.best": 40,
        "game.mode": "PLAY",
        "game.player.class": "Player",
        "game.door.class": "Slotted",
        "game.crate.class": "Body",
        "game.board": "[[0, 1, 0], [1, 1, 1]]",
        "game.board.length": 2,
        "game.balls.length": 1,
        "game.sprites.length": 2,
        "game.space.length": 2,
    }


def test_a_constant_is_captured_only_once_it_changes(tmp_path):
    setup = "SPEED = 3\nSCORE = 0\nSTATE = {'lives': 3}\nclass Alien:\n    count = 0"
    each = "if frame == 2: SCORE += 1; STATE['lives'] -= 1; Alien.count = 4"
    replay = run(tmp_path, loop(setup, each), 3)
    assert replay.frame(1).vars.keys() == {"frame", "events.length"}
    assert [last(replay).vars.get(name) for name in ("SPEED", "SCORE", "STATE.lives", "Alien.count")] == [
        None,
        1,
        2,
        4,
    ]


SPRITE = """
    class Thing:
        def __init__(self, x): self.rect = pygame.Rect(x, 0, 2, 2)
"""


def test_members_keep_their_names_while_others_come_and_go(tmp_path):
    setup = f"{SPRITE}\n    alive, dying = [Thing(0), Thing(10), Thing(20)], []"
    each = """
        alive = [thing for thing in alive]
        if frame == 1: dying.append(alive.pop(0))
        if frame == 2: dying.clear()
        if frame == 3: alive.insert(0, Thing(30))
    """
    found = [
        {name: body.x for name, body in f.bodies.items()}
        for f in run(tmp_path, loop(setup, each), 3).frames()
    ]
    assert found[0] == found[1] == {"Thing#1": 1, "Thing#2": 11, "Thing#3": 21}
    assert found[2] == {"Thing#2": 11, "Thing#3": 21}
    assert found[3] == {"Thing#2": 11, "Thing#3": 21, "Thing#4": 31}


def test_objects_rebuilt_on_every_frame_keep_their_names(tmp_path):
    replay = run(tmp_path, loop(SPRITE, "labels = [Thing(frame), Thing(50)]\nplayer = Thing(-frame)"), 5)
    assert {name: body.x for name, body in last(replay).bodies.items()} == {
        "Thing#1": 6,
        "Thing#2": 51,
        "player": -4,
    }


CHURN = """
    import random
    class Node:
        def __init__(self, number):
            self.number, self.rect, self.items, self.table = number, pygame.Rect(0, 0, 2, 2), [], {}
            self.other = None
    def reachable():
        found, waiting = {}, [root]
        while waiting:
            node = waiting.pop()
            if node and node.number not in found:
                found[node.number] = node
                waiting += [node.other, *node.items, *node.table.values()]
        return list(found.values())
    def change(count):
        node = random.choice(reachable())
        new = random.choice([Node(count), Node(count), random.choice(reachable())])
        choice = random.randrange(9)
        if choice < 3: node.items.append(new)
        elif choice == 3: node.table[random.choice("ab")] = new
        elif choice == 4: node.other = random.choice([new, None])
        elif choice == 5: node.items = node.items[1:] if node is not root else node.items[:]
        elif choice == 6: node.rect = node.rect.copy()
        elif choice == 7: node.table, new.table = new.table, node.table
        else: node.rect.x += 1
    def total():
        return sum(node.number * 1009 + node.rect.centerx for node in reachable())
    root = Node(0)
"""


def test_the_remembered_graph_agrees_with_a_fresh_walk_under_random_changes(tmp_path):
    each = "for step in range(4): change(4 * frame + step + 1)\nexpected = total()"
    frames = list(run(tmp_path, loop(CHURN, each), 300).frames())
    assert max(len(frame.bodies) for frame in frames) > 40
    for frame in frames:
        assert sum(b.vars["number"] * 1009 + b.x for b in frame.bodies.values()) == frame.vars["expected"], (
            frame.tick
        )


def test_odd_values_are_captured_without_running_the_games_code(tmp_path):
    setup = """
        import numpy
        class Touchy:
            def __init__(self): self.size = 1
            def refuse(self, *args): raise SystemExit("the probe called the game")
            __eq__ = __getattr__ = __len__ = __repr__ = __bool__ = refuse
            rect = property(refuse)
        touchy, ring, grid, plain = Touchy(), [], numpy.zeros((3, 3)), [1, 2, 3]
        ring.append(ring)
        huge, nothing, broken, far = 10**5000, float("nan"), "\\ud800", {"x": 1e300, "y": 0}
    """
    each = (
        "if frame == 1: grid[1, 1] = 1; plain[0] = grid; touchy = Touchy(); touchy.size = numpy.float32(0.5)"
    )
    replay = run(tmp_path, loop(setup, each), 2)
    assert list(changes(replay, "grid")) == [1]
    found = last(replay).vars
    assert [found[name] for name in ("touchy.size", "nothing", "broken", "far.x", "plain[1]")] == [
        0.5, "nan", "\\ud800", 1e300, 2,
    ]  # fmt: skip


def test_source_in_any_encoding_runs_from_any_folder_and_odd_names_are_stored(tmp_path):
    folder = tmp_path / "my gäme"
    write(folder, "", "rules.py").write_bytes(b"# coding: latin-1\r\nname = 'Zo\xeb'\r\n")
    source = "\ufeff" + loop(
        "import rules\ntable = {'': 1, 'a\\nb': 2, 'k' * 999: pygame.Rect(0, 0, 1e8, 1)}"
    )
    run(folder, source.replace("\n", "\r\n"), 2).save(tmp_path / "odd.replay")
    frame = last(simcore.load_replay(tmp_path / "odd.replay"))
    assert (frame.vars["rules.name"], frame.vars["table.a\nb"], len(frame.bodies)) == ("Zoë", 2, 1)


def test_watch_and_ignore_choose_by_pattern(tmp_path):
    setup = f"""{SPRITE}
    player, sparks = Thing(0), [Thing(1)]
    player.lives = player.blink = 3
    all = [player]
    """
    ignoring = last(run(tmp_path, loop(setup), 1, ignore=["sparks", "*.blink", "events", "all", "*.class"]))
    assert ({name: body.vars for name, body in ignoring.bodies.items()}, ignoring.vars) == (
        {"player": {"lives": 3}}, {"frame": 1},
    )  # fmt: skip
    watching = last(run(tmp_path, loop(setup), 1, watch=["Thing#*", "player.lives", "frame"]))
    assert (list(watching.bodies), watching.vars) == (["Thing#1"], {"player.lives": 3, "frame": 1})


def test_the_screen_is_compared_only_if_asked(tmp_path):
    replay = run(tmp_path, loop("", "screen.set_at((9, 9), 'red' if frame < 3 else 'blue')"), 5, screen=True)
    assert list(changes(replay, "screen")) == [3]


def test_a_pymunk_script_without_a_window_ticks_at_each_step(tmp_path):
    source = """
        import pymunk
        space, ball = pymunk.Space(), pymunk.Body(1, 1)
        ball.velocity, ball.angular_velocity = (10, 0), 3.141592653589793
        space.add(ball)
        while True: space.step(0.1)
    """
    ball = last(run(tmp_path, source, 4)).bodies["ball"]
    assert (ball.x, ball.angle) == (5, 90)


def test_a_package_runs_as_a_module_with_arguments(tmp_path):
    write(tmp_path, "import sys\nlevel = sys.argv[1]", "quest/options.py")
    write(tmp_path, loop("from . import options"), "quest/__main__.py")
    program = {"module": "quest", "args": ["cave"], "cwd": str(tmp_path), "python": sys.executable}
    assert series(simcore.run(simcore.Scenario(program=program, ticks=1)), "options.level") == ["cave"] * 2
    assert not list(tmp_path.rglob("*.pyc"))


SCROLLING = {
    "each sprite is shifted": "draw(box, 3 * frame)",
    "a view of the level": "level.blit(image, box.rect); screen.blit(level, (0, 0), (3 * frame, 0, 160, 99))",
}


@pytest.mark.parametrize("drawing", SCROLLING.values(), ids=SCROLLING)
def test_pictures_are_the_games_own_and_tell_how_far_it_has_scrolled(tmp_path, drawing):
    setup = f"""{SPRITE}
    box, image, level = Thing(100), pygame.Surface((2, 2)), pygame.Surface((900, 120))
    image.fill("red")
    def draw(sprite, scroll): screen.blit(image, (sprite.rect.x - scroll, sprite.rect.y))
    """
    game = scenario(tmp_path, loop(setup, f"screen.fill('black'); {drawing}"))
    found = [(tick, picture.getbbox(), picture.info["view"]) for tick, picture in pictures(game, [10, 1])]
    assert found == [(1, (97, 0, 99, 2), (3, 0)), (10, (70, 0, 72, 2), (30, 0))]


def test_physics_that_is_drawn_upside_down_is_outlined_the_same_way(tmp_path):
    setup = """
        import pymunk
        space, image = pymunk.Space(), pygame.Surface((4, 4))
        space.gravity = 0, -100
        for place in (20, 50), (60, 70):
            space.add(body := pymunk.Body(1, 1))
            body.position = place
    """
    each = """
        space.step(0.02)
        for body in space.bodies: screen.blit(image, (body.position.x - 2, 100 - body.position.y - 2))
    """
    game = scenario(tmp_path, loop(setup, each))
    [(_, picture)] = pictures(game, [10])
    assert not window_of(simcore.run(game)).y_down
    assert picture.info["view"] == (0, 100 - 120)


def test_an_object_that_the_game_has_dropped_is_freed(tmp_path):
    setup = """
        import weakref
        class Shot:
            def __init__(self): self.x, self.y = 1, 2
        shots = [Shot()]
        first = weakref.ref(shots[0])
    """
    replay = run(tmp_path, loop(setup, "if frame == 3: shots.clear()\nalive = first() is not None"))
    assert (replay.frame(2).vars["alive"], last(replay).vars["alive"]) == (True, False)


def test_only_two_numbers_make_a_point(tmp_path):
    found = last(run(tmp_path, loop('at, slot, far = (3, 4), (3, "sword"), (1, 10**30)'), 1)).vars
    assert (found["at"], found["slot"], found["far"]) == ((3, 4), "[3, 'sword']", str([1, 10**30]))
