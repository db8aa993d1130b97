"""Blame on code and data, by undoing edits from git."""

import random
import subprocess

import pytest
from PIL import Image

import simcore
from programs.games import loop, run, write
from simcore.compare import exact_blame
from simcore.compare.descriptions import describe_first_difference
from simcore.compare.verdicts import Divergence
from simcore.golden.results import Policy, run_for, run_test
from simcore.golden.suite import group_by_cause

pytestmark = pytest.mark.slow

PLAYER = """\
SPEED = 2


def bonus():
    return 10


class Player:
    def __init__(self):
        self.x, self.hp, self.score = 0, 9, 0

    def move(self):
        self.x += SPEED

    def attack(self):
        self.hp -= 1
        self.score += bonus()

    def rest(self):
        return self.hp + 1
"""
MAIN = loop(
    "from player import Player\nhero = Player()\nimage = pygame.image.load('art/hero.png')",
    """
    hero.move()
    if frame == 5:
        hero.attack()
    if frame == 90:
        hero.x = hero.rest()
    screen.fill((0, 0, 0))
    screen.blit(image, (hero.x % 100, 0))
    """,
)
HARMLESS = ("self.x += SPEED", "self.x = self.x + SPEED"), ("return 10", "return 5 + 5")


class Checkout:
    def __init__(self, folder):
        self.folder, self.test = folder, folder / "t.sim.toml"
        write(folder, 'ticks = 100\n[program]\nrun = "main.py"\n', "t.sim.toml")
        write(folder, MAIN)
        write(folder, PLAYER, "player.py")
        self.paint("red")

    def git(self, *words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *words], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        for words in (["init"], ["add", "-A"], ["commit", "-m", "edit"]):
            self.git(*words)

    def paint(self, colour):
        (self.folder / "art").mkdir(exist_ok=True)
        Image.new("RGB", (4, 4), colour).save(self.folder / "art" / "hero.png")

    def edit(self, *pairs, file="player.py"):
        text = (self.folder / file).read_text()
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        (self.folder / file).write_text(text)

    def record(self):
        run_test(self.test, Policy(update=True)).accept()

    def result(self):
        return run_test(self.test, Policy())

    def contents(self):
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}


@pytest.fixture
def plain(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return Checkout(tmp_path)


@pytest.fixture
def game(plain):
    plain.commit()
    plain.record()
    return plain


def test_the_one_line_that_matters_is_named_and_nothing_of_the_users_changes(game):
    game.edit(*HARMLESS)
    game.commit()
    game.edit(("self.hp -= 1", "self.hp = self.hp - 1"), ("+= bonus()", "+= bonus() * 2"))
    before, result = game.contents(), game.result()
    assert result.cause == "player.py:Player.attack changed at line 17"
    assert result.diff.blamed == ["player.py:Player.attack"]
    assert (
        "blame    player.py:Player.attack; undoing it alone makes the test pass. "
        "Your other 2 edits change nothing"
    ) in result.explanation
    assert game.contents() == before


def test_a_second_cause_that_shows_much_later_is_found_too(game):
    game.edit(HARMLESS[0], ("return 10", "return 11"), ("self.hp + 1", "self.hp + 2"))
    result = game.result()
    assert result.diff.blamed == ["player.py:Player.rest", "player.py:bonus"]
    assert result.cause == "player.py:Player.rest changed at line 20"
    for told in (
        "changes the picture, from tick 90; changes vars.hero.score, vars.hero.x, from tick 5",
        "player.py:Player.rest; undoing it gives back the picture and the sound",
        "player.py:bonus; undoing it too makes the test pass. Your other edit changes nothing",
    ):
        assert told in result.explanation


def test_a_new_folder_of_images_is_one_edit(plain):
    listing = "import os\nfound = sorted(os.walk('art'))\ncount = len(found)\n"
    loading = "for top, _, names in found:\n    [pygame.image.load(f'{top}/{name}') for name in names]\n"
    plain.edit(("hero = Player()", f"{listing}{loading}hero = Player()"), file="main.py")
    plain.commit()
    plain.record()
    (plain.folder / "art" / "boss").mkdir()
    for number in range(3):
        Image.new("RGB", (4, 4)).save(plain.folder / "art" / "boss" / f"{number}.png")
    result = plain.result()
    assert result.cause == "art/boss added" and "alone makes the test pass" in result.explanation


def test_code_that_moves_to_other_files_refreshes_the_golden(game):
    game.git("mv", "main.py", "game.py")
    (game.folder / "main.py").symlink_to("game.py")
    game.git("mv", "player.py", "hero.py")
    game.edit(("from player", "from hero"), file="game.py")
    result = game.result()
    assert result.ok and "hero.py:Player.attack" in result.diff.changed


def test_a_new_variable_is_not_blamed_for_a_picture_that_differs_much_later(game):
    game.edit(("= 0, 9, 0", "= 0, 9, 0\n        self.combo = 7"))
    game.edit(("100, 0)", "100, frame > 95)"), file="main.py")
    assert game.result().diff.blamed == ["main.py:<module>"]


def test_renames_and_a_new_parameter_are_not_blamed(game):
    game.edit(("hp", "health"), ("def move(self)", "def move(self, n)"), ("+= SPEED", "+= SPEED * n"))
    game.edit(("health -= 1", "health -= 2"))
    game.edit(("move()", "move(1)"), ("from player", "from hero"), file="main.py")
    game.git("mv", "player.py", "hero.py")
    assert game.result().cause == "hero.py:Player.attack changed at line 16"


def test_a_golden_of_a_tree_that_was_never_committed_is_pieced_together(plain):
    plain.commit()
    plain.edit(("SPEED = 2", "SPEED = 3"), ("hp -= 1", "hp -= 4"))
    plain.record()
    plain.edit(HARMLESS[0], ("+= bonus()", "-= bonus()"))
    result = plain.result()
    assert result.cause == "player.py:Player.attack changed at line 17"
    assert "makes the test pass" in result.explanation


def test_an_image_is_blamed_and_the_goldens_own_game_can_be_run(game):
    game.paint("blue")
    game.edit(*HARMLESS)
    assert game.result().cause == "art/hero.png changed"
    golden = simcore.load_replay(path := game.folder / "t.replay")
    new = run_for(path, simcore.load_scenario(game.test))
    ((_, picture),) = exact_blame.as_recorded(golden, new).pictures([0])
    assert picture.getpixel((3, 1)) == (255, 0, 0)
    assert exact_blame.as_recorded(golden, golden) is None  # A file's scenario never runs.
    (game.folder / ".git").rename(game.folder / "gone")
    assert exact_blame.as_recorded(golden, new) is None


def test_tests_with_one_cause_are_one_group(game):
    other = write(game.folder, game.test.read_text().replace("100", "8"), "short.sim.toml")
    run_test(other, Policy(update=True)).accept()
    game.edit(*HARMLESS, ("self.hp + 1", "1 + self.hp"), ("hp -= 1", "hp -= 2"))
    groups = group_by_cause([game.result(), run_test(other, Policy())])
    assert list(groups) == ["player.py:Player.attack changed at line 16"]


def test_without_git_blame_goes_by_what_wrote_the_value(plain):
    plain.record()
    plain.edit(HARMLESS[0], ("hp -= 1", "hp -= 2"))
    result = plain.result()
    assert result.diff.blamed == ["player.py:Player.attack"] and "it sets hp" in result.explanation


def test_without_git_a_variable_that_differs_before_it_is_read_is_blamed(plain):
    plain.edit(("def bonus():\n    return 10", "prices = [5, 10]\ndef bonus():\n    return min(prices)"))
    plain.record()
    plain.edit(("[5, 10]", "[5, 10, 20]"))
    assert plain.result().diff.blamed == ["player.py:prices"]


def test_a_crash_comes_with_the_difference_before_it(game):
    game.edit(HARMLESS[0], ("self.hp -= 1", "self.hp, self.rest = 0, None"))
    result = game.result()
    assert "crashed at tick 90" in result.summary
    assert "Before that, the run differs from its golden at tick 5" in result.explanation
    assert "player.py:Player.attack; undoing it alone makes the test pass" in result.explanation


def test_of_a_crash_only_its_cause_is_blamed(game):
    game.edit(("return 10", "return 11"), ("self.hp + 1", "self.hp + None"))
    assert "  player.py:Player.rest; undoing it alone lets the game run on" in game.result().explanation


def test_a_crash_is_blamed_with_no_difference_before_it_and_before_the_first_frame(game):
    game.edit(*HARMLESS, ("self.hp + 1", "self.hp + None"))
    assert "  player.py:Player.rest; undoing it alone makes the test pass" in game.result().explanation
    game.edit(("hp + None", "hp + 1"))
    (game.folder / "art" / "hero.png").unlink()
    told = game.result().explanation
    assert "before its first frame" in told and "  art/hero.png; undoing it alone makes the test pass" in told


def test_of_a_feature_the_edit_that_shows_is_blamed_and_the_rest_go_with_it(game):
    spare = "".join(f"price_{n} = {n}\n" for n in range(7))
    game.edit(("SPEED = 2\n", f"SPEED = 2\n{spare}"), ("return 10", "return 11"))
    game.edit(("def move(self)", "def move(self, n)"), ("+= SPEED", "+= SPEED + n"))
    game.edit(("move()", "move(1)"), file="main.py")
    game.paint("blue")
    result = game.result()
    goes_with = {"main.py:<module>", "player.py:Player.move"}.difference(result.diff.blamed)
    assert result.diff.blamed[0] == "art/hero.png" and len(result.diff.blamed) == 2
    assert "gives back the picture and the sound. Other edits still change the state" in result.explanation
    assert f"what goes with them: {goes_with.pop()}" in result.explanation


def test_the_use_of_a_new_attribute_is_blamed_and_not_its_first_value(game):
    game.edit(("= 0, 9, 0", "= 0, 9, 0\n        self.boost = 0"))
    game.edit(("self.x += SPEED", "self.boost += 1\n        self.x += SPEED + self.boost"))
    assert game.result().diff.blamed == ["player.py:Player.move"]


def test_a_search_that_runs_out_says_that_it_guesses(game, monkeypatch):
    monkeypatch.setattr(exact_blame, "MAX_RUNS", 1)
    game.edit(*HARMLESS, ("hp -= 1", "hp -= 2"), ("self.hp + 1", "1 + self.hp"))
    assert "; the likeliest of 4 edits" in game.result().explanation


def test_long_texts_are_shown_from_where_they_differ():
    cards = [f"card_{number}" for number in range(20)]
    found = Divergence(0, None, "vars.cards", str(cards), str([*cards, "joker"]))
    assert describe_first_difference(found).endswith("'card_19', 'joker']\"")


WANDER = ("self.x += SPEED", "self.x += random.choice((1, 2))"), ("SPEED = 2", "import random")


def test_a_new_call_of_random_is_named_though_the_old_one_is_renamed(plain):
    plain.edit(*WANDER)
    plain.record()
    plain.edit(("import random", "\n\nimport random as dice"), ("random.", "dice."))
    spark = "screen.set_at((random.choice((50, 60)), 50), 'white')\n    pygame.display.flip"
    plain.edit(("import pygame", "import pygame, random"), ("pygame.display.flip", spark), file="main.py")
    text = plain.result().explanation
    assert (
        "tick 0, a new call, random.choice at main.py:21, shifts every later random value (101 draws)" in text
    )
    assert "only changes the picture, from tick 0; nothing else changed" in text
    plain.edit(("hp -= 1", "hp -= 2"))
    assert (
        "that is not all: with a stream of its own, the new code still changes" in plain.result().explanation
    )


def test_counting_draws_changes_no_value(tmp_path):
    calls = "r.random(), r.gauss(0, 1), r.gauss(0, 1), r.choices(range(9), k=2)[1], Die().roll(1, b=6)"
    source = f"class Die:\n    roll = r.randint\na, b, c, d, e = {calls}\n"
    exec(source, expected := {"r": random.Random(7)})
    replay = run(tmp_path, loop("import random as r\n" + source), ticks=1, seed=7)
    assert [replay.frame(0).vars[name] for name in "abcde"] == [expected[name] for name in "abcde"]
    counts = {row[2]: row[5] for row in replay.program_facts["draws"]}
    assert counts == {"random": 1, "gauss": 2, "choices": 1, "randint": 1}


RULES = """\
import simcore

game = simcore.Game()
GAIN = 1


@game.each_tick()
def count(world):
    world.vars["ticks"] += 1
    world.vars["score"] += GAIN
"""


def test_game_rules_are_blamed_exactly_too(plain):
    level = "[level]\ntiles.rows = ['#']\nvars = { ticks = 0, score = 0 }\n"
    plain.test.write_text(f'ticks = 100\ngame = "rules.py"\n{level}')
    write(plain.folder, RULES, "rules.py")
    plain.commit()
    plain.record()
    plain.edit(("+= 1", "-= -1"), ("GAIN = 1", "GAIN = 2"), file="rules.py")
    result = plain.result()
    assert result.cause == "rules.py:GAIN changed at line 4"
    assert "undoing it alone makes the test pass. Your other edit changes nothing" in result.explanation
