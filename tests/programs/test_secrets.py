"""Secrets, the user's and the host's names and absolute paths are masked, and ordinary text is not."""

import json
import os
import socket
from unittest.mock import patch

import pytest

import simcore
from programs.games import failure, last, loop, run, scenario, write
from simcore.compare.diff import exposed_secrets
from simcore.golden.results import Policy, run_test
from simcore.probe.masking import MASK, Masker, is_secret, may_be_same
from simcore.replay.change_recorder import ChangeRecorder
from simcore.viewer.pages import _encode, _encode_pair

TOKEN = "tk-51c0ffee7e57"
ONLINE = loop("""
    import getpass, os, platform, socket
    greeting = "logging in with hunter2-hunter2"  # Before the capture finds that this is a password.
    class Account:
        PASSWORD = "hunter2-hunter2"
    key = os.environ.get("LEADERBOARD")
    headers = {"Authorization": f"Basic {key}"[::-1]} if key else {}
    url = f"https://example.com/top/ten?k={key}" if key else "offline"
    history = ["padding" * 30, key]
    user, host, node = getpass.getuser(), socket.gethostname(), platform.node()
    hello = f"Hello {user.title()}!"
    scores = {user: 10}
    players = {user: pygame.Rect(1, 2, 3, 4)}
    status = "Saving to " + os.path.abspath("save.json")
    debug, language = os.environ.get("DEBUG"), os.environ.get("GAME_WORDS", "de")

    tree, level, words, label = "root", "1", "en", f"level {1} of ten"
    secret_door, tokens, token, secret_room = True, 3, "red", "cave"
""")


def _run_with(folder, source=ONLINE, **environment):
    with patch.dict(os.environ, environment):
        return run(folder, source, 2)


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my game")
    return _run_with(folder, LEADERBOARD=TOKEN, LOGNAME="root", DEBUG="1", GAME_WORDS="en")


def test_what_is_private_is_masked_and_nothing_else(here):
    found = last(here).vars
    assert TOKEN not in json.dumps(found)
    assert MASK in found["history"]
    whole = ("key", "headers.Authorization", "user", "host", "node", "debug", "language")
    expected = dict.fromkeys(whole, MASK) | {
        "greeting": f"logging in with {MASK}",
        "url": f"https://example.com/top/ten?k={MASK}",
        "hello": f"Hello {MASK}!",
        "status": f"Saving to {MASK}/save.json",
        f"scores.{MASK}": 10,
    }
    expected |= {"tree": "root", "level": "1", "words": "en", "label": "level 1 of ten"}
    expected |= {"secret_door": True, "tokens": 3, "token": "red", "secret_room": "cave"}
    assert {name: found.get(name) for name in expected} == expected


def test_another_machine_gives_the_same_hash(here, tmp_path):
    there = _run_with(tmp_path, LEADERBOARD="another-key-0", LOGNAME="runner", DEBUG="0", GAME_WORDS="fr")
    assert there.hash == here.hash


def test_a_machine_without_the_variables_passes_but_sees_an_edit(here, tmp_path):
    bare = _run_with(tmp_path, LOGNAME="runner")
    assert (simcore.diff(here, bare).verdict, simcore.diff(bare, here).verdict) == ("identical", "identical")
    edited = _run_with(tmp_path, ONLINE.replace("Hello", "Bye").replace("user: 10", "user: 11"))
    assert "hello" in (text := str(simcore.diff(here, edited)))
    assert f"scores.{MASK}" in text


def test_an_old_golden_passes_and_is_rewritten_without_its_secret(tmp_path, monkeypatch):
    source = loop("import os\nlink = 'k=' + os.environ['KEY']\nseen = {os.environ['KEY']: 1}\ntoken = None")
    test = write(tmp_path, "ticks = 1\n[program]\nrun = 'main.py'", "t.sim.toml")
    old = ChangeRecorder()
    for frame in range(2):
        held = {"frame": frame, "link": f"k={TOKEN}", f"seen.{TOKEN}": 1, "token": TOKEN, "events.length": 0}
        old.add({}, {}, [], {(None, name): value for name, value in held.items()}, [])
    old.replay(scenario(tmp_path, source, 1), "undecided").save(tmp_path / "t.replay")
    monkeypatch.setenv("KEY", "a-newer-key")
    result = run_test(test, Policy())
    assert result.ok, result.explanation
    assert {name for _, name in exposed_secrets(result.diff)} == {"link", f"seen.{TOKEN}", "token"}
    assert TOKEN in json.dumps(_encode("golden", result.diff.a), default=str)
    assert TOKEN not in result.explanation + json.dumps(_encode_pair(("a", "b"), result.diff), default=str)
    result.accept()
    assert TOKEN not in json.dumps(last(simcore.load_replay(result.golden)).vars)
    assert not run_test(test, Policy()).acceptable


def test_a_failure_does_not_show_an_old_goldens_secret(tmp_path):
    def recorded(*links):
        recorder = ChangeRecorder()
        for link in links:
            recorder.add({}, {}, [], {(None, "link"): link}, [])
        return recorder.replay(scenario(tmp_path, "", 1), "undecided")

    late = simcore.diff(recorded(f"k={TOKEN}", f"k={TOKEN}"), recorded("waiting", f"k={MASK}"))
    assert late.verdict == "events"
    assert TOKEN not in json.dumps(late.to_data())


def test_output_and_tracebacks_are_masked(tmp_path, monkeypatch):
    monkeypatch.setenv("LEADERBOARD", TOKEN)
    source = """
        import json, os, socket
        API_KEY = "written-in-the-code"
        print(os.environ["LEADERBOARD"], API_KEY, "on", socket.gethostname(), "in", os.getcwd())
        try: json.loads("")
        finally: json.loads(None, cls=int(os.environ["LEADERBOARD"]))
    """
    message = str(failure(tmp_path, source))
    assert message.endswith(f"{MASK} {MASK} on {MASK} in {MASK}")
    assert 'File "main.py", line 6' in message
    assert not any(text in message for text in (TOKEN, str(tmp_path), f" {socket.gethostname()} "))


@pytest.mark.parametrize(
    ("name", "text", "secret"),
    [
        ("db.password", "abc", True),
        ("apiKey", "abc", True),
        ("GITHUB_TOKEN", "abc123", True),
        ("tokens[0]", "ghp_A1b2C3d4", True),
        ("credentials.steam", "9f8e7d6c5b4a", True),
        ("password", "", False),
        ("current_token", "yellow", False),
        ("token_image", "art/red1.png", False),
        ("secret_level", "level_12", False),
        ("secret_message", "Look behind the wall", False),
        ("secretary", "9f8e7d6c5b4a", False),
        ("key", "9f8e7d6c5b4a", False),
    ],
)
def test_a_name_makes_text_a_secret(name, text, secret):
    assert is_secret(name, text) == secret


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("in /srv/my game/art/a.png.", f"in {MASK}/a.png."),
        ("in /srv/my game", f"in {MASK}"),
        (r"in C:\Users\ann\a.png", f"in {MASK}/a.png"),
        ('"/opt/py/site-packages/pygame/sprite.py"', f'"{MASK}/pygame/sprite.py"'),
        ('{"token": "9f8e7d6c5b4a"}', f'{{"token": "{MASK}"}}'),
        *((text, text) for text in ("art/tiles/a.png", "3/4/2025", "HP 3 /10", "/help", "Secret: found")),
        *(
            (text, text)
            for text in ("http://a.org/b/c", r"#/\../\#", "<b>a</b>/<i>", ":resources:/art/a.png")
        ),
    ],
)
def test_text_is_masked_by_its_form(text, masked):
    masker = Masker()
    masker.learn_machine({}, [], ["/srv/my game"])
    assert masker.mask(text) == masked


def test_the_text_around_two_masks_is_compared():
    assert may_be_same(f"{MASK} has root", f"{MASK} has {MASK}")
    assert not may_be_same(f"{MASK} has 3", f"{MASK} has 4")
    assert not may_be_same("a", "b")
