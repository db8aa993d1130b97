"""Fingerprints of the user's code, and the ticks at which it ran."""

import runpy
import sys
from textwrap import dedent

import pytest

from simcore.usercode import CallTracker, GameCode, fingerprint_files

RULES = '''
import math
from tuning import BONUS as EXTRA

WIDTH, HEIGHT = 40, 30
UNUSED = 5


def table():
    return [1, 2]


LEVELS = table()


class Enemy:
    speed = 3
    armour = 1

    def __init__(self):
        self.x = 0

    def walk(self):
        self.x += self.speed


def rare():
    return LEVELS


def stomp(hard):
    """Scores."""
    if hard:
        rare()
    Enemy().walk()
    return f"{WIDTH + EXTRA:>{4}}", math.pi


def idle():
    return HEIGHT
'''


def hashes(folder, source):
    (folder / "rules.py").write_bytes(source if isinstance(source, bytes) else source.encode())
    return {name: one.hash for name, one in fingerprint_files(folder, ["rules.py"], {}).items()}


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "# A comment.\n\n" + text.replace("    if hard:", "\n    if (hard):  # Why."),
        lambda text: text.replace('"""Scores."""', "'Another docstring.'").replace("40,", "0x28,"),
        lambda text: text.replace("stomp(hard)", "stomp(\n    hard: bool,\n) -> tuple"),
        lambda text: text.replace("UNUSED =", "UNUSED: int ="),
        lambda text: text.replace("    ", "\t"),
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    ],
)
def test_comments_and_layout_do_not_count(tmp_path, edit):
    assert hashes(tmp_path, edit(RULES)) == hashes(tmp_path, RULES)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("40, 30", "40, 31", "HEIGHT"),
        ("speed = 3", "speed = 3.5", "Enemy.speed"),
        ("+= self", "-= self", "Enemy.walk"),
        ("    Enemy().walk()", "        Enemy().walk()", "stomp"),
        ("def idle", "@staticmethod\ndef idle", "idle"),
        ("stomp(hard)", "stomp(hard=1)", "stomp"),
        ("BONUS as", "MALUS as", "EXTRA"),
        ("class Enemy", "class Enemy(dict)", "Enemy"),
        ("UNUSED = 5", "UNUSED = 5\nUNUSED += 1", "UNUSED"),
        ("UNUSED = 5", "UNUSED = 5\nwhile False:\n    UNUSED = 6", "<module>"),
    ],
)
def test_an_edit_changes_one_fingerprint(tmp_path, old, new, name):
    before, after = hashes(tmp_path, RULES), hashes(tmp_path, RULES.replace(old, new))
    assert [key for key in before | after if before.get(key) != after.get(key)] == [f"rules.py:{name}"]


def test_functions_of_one_name_are_told_apart(tmp_path):
    found = hashes(tmp_path, "def _(): return 1\ndef _(): return 2\ndef f():\n  def g(): pass\n")
    assert list(found) == [f"rules.py:{name}" for name in ("<module>", "_", "_#2", "f", "f.g")]


def test_a_file_that_does_not_parse_is_fingerprinted_whole(tmp_path):
    assert hashes(tmp_path, "def (") != hashes(tmp_path, "def ((")


@pytest.fixture
def rules(tmp_path, monkeypatch):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "tuning.py").write_text("BONUS = 2\nMALUS = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield runpy.run_path(str(tmp_path / "rules.py"))
    del sys.modules["tuning"]


def first_ticks(fingerprints):
    return {name.removeprefix("rules.py:"): one.first_tick for name, one in fingerprints.items()}


def test_the_tracker_gives_the_tick_at_which_each_part_first_ran_or_was_read(rules):
    tracker = CallTracker(GameCode([rules["stomp"], rules["idle"]]))
    assert tracker.call(rules["stomp"], 7, False)[0] == "  42"
    saved = tracker.snapshot()
    tracker.call(rules["idle"], 8)
    tracker.call(rules["stomp"], 8, True)
    tracker.restore(saved)
    tracker.call(rules["stomp"], 9, True)
    ticks = first_ticks(tracker.fingerprints())
    assert {name for name in ticks if ticks[name] == 7} == {
        *("stomp", "math", "WIDTH", "EXTRA", "tuning.py:BONUS"),
        *("Enemy", "Enemy.__init__", "Enemy.walk", "Enemy.speed"),
    }
    assert {name for name in ticks if ticks[name] == 9} == {"rare", "LEVELS", "table"}
    never = {name for name in ticks if ticks[name] is None}
    assert never == {"idle", "HEIGHT", "UNUSED", "Enemy.armour", "tuning.py:MALUS"}


def test_a_program_reports_its_functions_by_name_and_first_line(tmp_path):
    source = """\
        SPEED = 2
        LIVES = 3
        @cache
        def move():
            return SPEED
        def die():
            return LIVES
        def wall(x): ...
        unread = wall(4)
    """
    (tmp_path / "rules.py").write_text(dedent(source))
    found = fingerprint_files(
        tmp_path, ["rules.py"], {("rules.py", "move", 3): 12, ("rules.py", "wall", 8): 0}
    )
    assert first_ticks(found) == {
        "<module>": 0,
        "wall": 0,
        "unread": 0,
        "SPEED": 12,
        "move": 12,
        "LIVES": None,
        "die": None,
    }
    assert found["rules.py:move"].line == 4


@pytest.mark.parametrize(
    ("route", "watched"),
    [
        ("def handler(): return math.floor(LIMIT)", set()),
        ("def handler(): return [target() for _ in 'a']", {"target"}),
        ("def handler(): return TABLE['a']()", {"target", "unused"}),
        ("def handler(): return globals()['tar' + 'get']()", {"target", "unused"}),
        ("def handler(then=target): return then()", {"target", "unused"}),
        ("handler = (lambda then: lambda: then())(target)", {"target", "unused"}),
    ],
)
def test_a_handler_is_watched_only_if_it_could_reach_a_helper(tmp_path, route, watched):
    start = (
        "import math\nLIMIT = 2\ndef target(): pass\ndef unused(): pass\nTABLE = {}\nTABLE['a'] = target\n"
    )
    (tmp_path / "rules.py").write_text(start + route)
    handler = runpy.run_path(str(tmp_path / "rules.py"))["handler"]
    code = GameCode([handler])
    assert {helper.name for helper in code.helpers_of(handler)} == watched
    tracker = CallTracker(code)
    tracker.call(handler, 5)
    ticks = first_ticks(tracker.fingerprints())
    assert (ticks["target"] is not None, ticks["unused"]) == (bool(watched), None)
