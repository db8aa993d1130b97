"""Fingerprints of the data files that a run read, and the blame that they give."""

import pytest

import simcore
from simcore.model.scenario import Scenario
from simcore.replay.change_recorder import ChangeRecorder
from simcore.usercode import fingerprint_data


def recorded(folder, read, score):
    recorder = ChangeRecorder()
    for tick in range(4):
        recorder.add({}, {}, [], {(None, "score"): score * (tick > 1)}, [])
    scenario = Scenario.model_validate({"program": {"run": "main.py"}, "ticks": 3})
    return recorder.replay(scenario, "undecided", fingerprint_data(folder, read))


@pytest.mark.parametrize(
    ("old", "new", "verb"), [("1", "2", "changed"), (None, "2", "added"), ("1", None, "removed")]
)
def test_blame_names_a_data_file_that_was_read_before_the_difference(tmp_path, old, new, verb):
    runs = []
    for score, text in enumerate((old, new)):
        (folder := tmp_path / str(score)).mkdir()
        (folder / "late.txt").write_text(str(score))
        if text:
            (folder / "save.json").write_text(text)
        runs.append(recorded(folder, {"save.json": 1, "late.txt": 3}, score))
    found = simcore.diff(*runs)
    assert (found.changed, found.blamed) == (["late.txt", "save.json"], ["save.json"])
    assert found.cause == f"save.json {verb}"


def test_a_folder_stands_for_the_names_in_it(tmp_path):
    empty = fingerprint_data(tmp_path, {".": 0})
    (tmp_path / "__pycache__").mkdir()
    assert fingerprint_data(tmp_path, {".": 0}) == empty
    (tmp_path / "level2.txt").touch()
    assert fingerprint_data(tmp_path, {".": 0}) != empty


def test_a_replay_that_lists_no_data_files_has_no_edit_to_them(tmp_path):
    (tmp_path / "save.json").write_text("1")
    found = simcore.diff(recorded(tmp_path, {}, 1), recorded(tmp_path, {"save.json": 0}, 1))
    assert (found.verdict, found.changed) == ("identical", [])
