"""Hunks of two versions of a file, and old versions from git."""

import ast
import subprocess
from itertools import combinations

import pytest
from xxhash import xxh3_64_hexdigest

from simcore.usercode import Fingerprint, history
from simcore.usercode.fingerprints import ABSENT
from simcore.usercode.hunks import FileDiff, Ties
from simcore.usercode.originals import Originals

OLD = """\
a, b = 1, 2
def old_helper():
    return 1
def step(n):
    total = 0
    for i in range(n):
        total += i
    else:
        total += old_helper()
    try:
        total //= n
    except KeyError:
        pass
    return total
"""
NEW = """\
# A comment.
a, b = 1, 3
def step(n):
  'A docstring.'
  total = 0
  for i in range(n + 1):
    total += i
    total *= 2
  try:
    total //= n
  except ValueError:
    pass
  return total
"""


def diff_of(old, new):
    return FileDiff("a.py", old.encode(), "a.py", new.encode(), is_code=True)


def test_each_set_of_hunks_gives_a_program_of_its_own():
    diff = diff_of(OLD, NEW)
    assert [(hunk.owner, hunk.line) for hunk in diff.hunks if hunk.new.lines] == [
        ("a.py:b", 2),
        ("a.py:step", 6),
        ("a.py:step", 8),
        ("a.py:step", 11),
    ]
    sets = [some for count in range(7) for some in combinations(diff.hunks, count)]
    texts = [diff.undoing(some) for some in sets]
    assert len({ast.dump(ast.parse(text)) for text in texts}) == len(sets) == 64
    assert (texts[0], texts[-1]) == (NEW.encode(), OLD.encode())
    for some, text in zip(sets, texts, strict=True):
        assert len(diff_of(OLD, text.decode()).hunks) == 6 - len(some)


def test_undoing_a_call_brings_back_the_function_that_it_called():
    diff = diff_of(OLD, NEW)
    (call,) = (hunk for hunk in diff.hunks if hunk.owner == "a.py:step" and "old_helper" in hunk.old.names)
    assert {hunk.owner for hunk in Ties([diff]).closure([call])} == {"a.py:step", "a.py:old_helper"}


def test_like_named_locals_of_two_functions_are_not_tied():
    source = "def f():\n    x = 1\n    return x\ndef g():\n    x = 2\n    return x\n"
    diff = diff_of(source, source.replace("x", "y"))
    ties = Ties([diff])
    assert all(map(ties.is_rename, diff.hunks))
    assert ties.closure(diff.hunks[1:2]) == set(diff.hunks[:2])


def test_a_statement_that_left_one_function_is_not_tied_to_its_like_in_another():
    source = "def f():\n    a()\n    {}\ndef g():\n    b()\n    {}\n"
    diff = diff_of(source.format("beep()", ""), source.format("", "beep()"))
    assert [Ties([diff]).closure([hunk]) for hunk in diff.hunks] == [{diff.hunks[0]}, {diff.hunks[1]}]


def data(text):
    return Fingerprint("data", text and xxh3_64_hexdigest(text.encode()), 0, 0, b"", ())


@pytest.fixture
def commit(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path / "repo", check=True, capture_output=True)

    def commit(files, *then):
        for name, text in files.items():
            (file := tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        for words in (["init"], ["add", "-A"], *(then or [["commit", "-m", "edit"]])):
            git(*words)

    return commit


def old_files(folder, old, new):
    found = Originals(folder, old, new)
    return found.undoing(found.hunks), found.missing


def test_a_file_is_found_in_old_commits_under_a_moved_folder_and_in_the_index(tmp_path, commit):
    commit({"src/map.txt": "one"})
    commit({"src/map.txt": "two"})
    commit({}, ["mv", "src", "game"], ["commit", "-m", "move"])
    commit({"game/map.txt": "staged"}, ["status"])
    folder, now = tmp_path / "repo" / "game", {"map.txt": data("today")}
    (folder / "map.txt").write_text("today")
    for text in ("one", "two", "staged"):
        assert old_files(folder, {"map.txt": data(text)}, now) == ({"map.txt": text.encode()}, [])
    assert old_files(folder, {"map.txt": data("never")}, now) == ({}, ["map.txt"])


def test_a_file_that_joined_a_listed_folder_is_the_edit(tmp_path, commit):
    commit({"art/a.txt": "a", "art/b.txt": "b"})
    old = {"art": data("one name"), "art/a.txt": data("a")}
    new = old | {"art": data("two names"), "art/b.txt": data("b")}
    assert old_files(tmp_path / "repo", old, new) == ({"art/b.txt": None}, [])


def test_another_branch_is_never_read(tmp_path, commit):
    commit({"map.txt": "ours"}, ["commit", "-m", "edit"], ["checkout", "-b", "theirs"])
    commit({"map.txt": "theirs"}, ["commit", "-m", "edit"], ["checkout", "-"])
    assert old_files(tmp_path / "repo", {"map.txt": data("theirs")}, {}) == ({}, ["map.txt"])


def test_a_golden_chooses_no_path_outside_the_checkout_and_no_argument_to_git(tmp_path, commit, monkeypatch):
    commit({"map.txt": "one"})
    (tmp_path / "map.txt").write_text("private")
    (tmp_path / "repo" / "link").symlink_to(tmp_path)
    calls, real = [], history._git
    monkeypatch.setattr(history, "_git", lambda *args, **keys: calls.append(args) or real(*args, **keys))
    names = ["../map.txt", str(tmp_path / "map.txt"), "link/map.txt", ".git/map.txt", ".git/HEAD", "a\0b"]
    for fingerprint in (data("one"), data(ABSENT)):
        assert old_files(tmp_path / "repo", dict.fromkeys(names, fingerprint), {})[0] == {}
    assert old_files(tmp_path / "repo", {"--output=x": data("one"), "x" * 9000: data("one")}, {})[0] == {}
    assert calls and not any("output=" in str(call) for call in calls)
