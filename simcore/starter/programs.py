"""Writes tests of a user's own program: a first one, and one that is recorded by playing."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from simcore.compare.diff import diff
from simcore.compare.formatting import truncate
from simcore.errors import ScenarioError, SimcoreError, one_line
from simcore.files import atomic_write, os_errors_as
from simcore.formats.documents import read_document
from simcore.formats.overlay import lowercase_keys
from simcore.formats.programs import format_program_scenario
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import golden_of
from simcore.model.program import is_address
from simcore.model.scenario import Expect, Scenario
from simcore.probe.isolation.overlay import TEMP
from simcore.replay.replay import Replay
from simcore.runner.repeatability import input_has_effect
from simcore.runner.simulation import run
from simcore.subjects.program.failures import ProgramError
from simcore.subjects.program.jobs import program_of
from simcore.subjects.program.playing import play_program
from simcore.subjects.program.saves import name_of
from simcore.subjects.program.scratch import Scratch, check_free, game_folder
from simcore.subjects.program.subject import ProgramSubject
from simcore.subjects.protocol import Detail

_ENTRY_KEYS = {".py": "run", ".pyw": "run", ".html": "page", ".htm": "page"}
_FIRST_TICKS = 600
_FILES_SHOWN = 12
_HOLD_TICKS = 30
_STARTING_KEYS = ("return", "space", "1")
_MOVING_KEYS = ("right", "d", "up", "w", "space", "left", "a", "down", "s")
_NO_EFFECT = "the game does the same without any of this input, so the test does not check its controls"


class SavedPlay(NamedTuple):
    test: Path
    golden: Replay
    notes: list[str]
    repeats: bool


def is_program_file(file: Path) -> bool:
    """Tells whether a file is a game's entry, or the scenario of one."""
    with suppress(ScenarioError):  # It is not a scenario, or a fault in it is reported when it is loaded.
        if isinstance(data := read_document(file), dict) and "program" in lowercase_keys(data):
            return True
    return file.suffix.lower() in _ENTRY_KEYS or bool(address_of(file))


def address_of(file: Path) -> str | None:
    """Returns the dev server's address that was given in place of a file, if one was."""
    address = re.sub(r"^(https?:)/", r"\1//", file.as_posix())  # A path drops one of the slashes.
    return address + "/" * (address.count("/") == 2) if is_address(address) else None


def program_scenario(file: Path, python: str | None, saves: Path | None = None) -> Scenario:
    """Returns a scenario with no script for a game's entry file, or loads a program's scenario."""
    if address := address_of(file):
        scenario = Scenario(program={"page": address, "cwd": str(Path.cwd())})
    elif key := _ENTRY_KEYS.get(file.suffix.lower()):
        with os_errors_as(file, "read"), file.open("rb"):
            scenario = Scenario(program={key: str(file.absolute())})
    else:
        scenario = load_scenario(file)
    if not scenario.program:
        raise SimcoreError(f"{file}: this is neither a Python file, a page, nor a scenario with `program`")
    given = {"saves": str(saves.absolute())} if saves else {}
    if python and scenario.program.page:
        raise SimcoreError(f"--python is for a Python game, and {file} is a page")
    if python:
        given["python"] = str(Path(python).absolute()) if os.sep in python or "/" in python else python
    return scenario.model_copy(update={"program": scenario.program.model_copy(update=given)})


def first_test_text(scenario: Scenario, folder: Path) -> tuple[str, list[str]]:
    """Returns a scenario whose script tries the game's controls, and notes for the user."""
    with ProgramSubject(scenario).start(Detail.OUTCOME) as start:
        controls, reads_input = start.controls(), start.recording.facts.get("reads_input")
    width, height = controls.window or (0, 0)
    script: list[dict[str, Any]] = []
    for key in (key for key in _STARTING_KEYS if key in controls.keys):
        script.append({"tick": 10 * (len(script) + 1), "hold": key, "ticks": 3})
    if controls.mouse:
        middle = [width // 2, height // 2]
        script += [{"tick": 35, "pen": "down", "at": middle}, {"tick": 38, "pen": "up"}]
    moving = [key for key in _MOVING_KEYS if key in controls.keys]
    moving = moving or [key for key in controls.keys if key not in ("escape", "q")]
    for number, tick in enumerate(range(40, _FIRST_TICKS - _HOLD_TICKS, _HOLD_TICKS + 10) if moving else ()):
        script.append({"tick": tick, "hold": moving[number % len(moving)], "ticks": _HOLD_TICKS})
    if not script and reads_input:  # It may start at any key.
        script.append({"tick": 10, "hold": "space", "ticks": 3})
    scenario = scenario.model_copy(update={"ticks": _FIRST_TICKS, "script": script})
    notes = ["the script is a guess from the keys in the game's code; `simcore play` records a real one"]
    try:
        with ProgramSubject(scenario).start(Detail.OUTCOME) as playthrough:
            playthrough.play(scenario.script, scenario.ticks)
    except ProgramError as error:
        if not error.quit or error.tick < 2:
            raise
        ticks = error.tick - 1
        scenario = scenario.model_copy(
            update={"ticks": ticks, "script": [i for i in script if i["tick"] < ticks]}
        )
        notes.append(f"the game exits at tick {error.tick}, so the test ends before that")
    if script and not input_has_effect(scenario):
        notes.append(_NO_EFFECT)
    return format_program_scenario(scenario, folder), notes


def record_play(
    scenario: Scenario, source: Path, folder: Path, keep: Path | None, say: Callable[[str], None]
) -> SavedPlay:
    """Lets a person play, and saves `NAME-N.sim.toml` with the golden of a headless run of it.

    If that run fails, the scenario is still saved: it reproduces the failure. What the game wrote goes to
    `keep`, and `say` is told of it.
    """
    with os_errors_as(folder, "used as a folder"):
        folder.mkdir(parents=True, exist_ok=True)
    if keep:
        check_free(keep)
    with Scratch(program_of(scenario)) as scratch:
        played = play_program(scenario, scratch)
        if keep:
            scratch.keep(keep)
        for line in _describe_writes(scratch, game_folder(program_of(scenario)), keep):
            say(line)
    outcome = played.replay.outcome
    expect = Expect(outcome=None if outcome == "undecided" else outcome, always=scenario.expect.always)
    scenario = played.scenario.model_copy(update={"expect": expect})
    test = _free_name(folder, source)
    with atomic_write(test) as file:
        file.write(format_program_scenario(scenario, folder).encode())
    if played.crash:
        raise SimcoreError(f"{played.crash}\nsaved {test}, which plays up to this; it has no golden")
    try:
        golden = run(load_scenario(test))
    except ProgramError as error:
        if error.reason == "empty":
            test.unlink()
            raise SimcoreError(f"nothing was saved, since {error}") from None
        raise SimcoreError(
            f"{test} was saved with no golden, since it fails when run again: {error}"
        ) from None
    golden.save(golden_of(test))
    if golden.hash != played.replay.hash:
        return SavedPlay(test, golden, [_describe_difference(played.replay, golden)], False)
    if not scenario.script:
        return SavedPlay(test, golden, ["no key or mouse input was recorded"], True)
    return SavedPlay(test, golden, [] if input_has_effect(scenario) else [_NO_EFFECT], True)


def _describe_writes(scratch: Scratch, root: Path, keep: Path | None) -> Iterator[str]:
    paths = [path for path in scratch.changes() if not path.is_relative_to(TEMP)]
    kept = [path for path in paths if keep and scratch.can_keep(path)]
    advice = "only its folder and its home can be kept" if keep else "`--keep-saves FOLDER` keeps a copy"
    for files, fate in (
        (kept, f"`--saves {keep}` starts from there"),
        ([path for path in paths if path not in kept], f"your own files are as they were, and {advice}"),
    ):
        if names := truncate([name_of(str(path), root) or str(path) for path in files], _FILES_SHOWN):
            yield one_line(f"the game wrote {', '.join(names)}; {fate}")


def _describe_difference(played: Replay, again: Replay) -> str:
    return (
        f"the play does not repeat. From the play to a second run:\n{diff(played, again)}\n"
        "The golden is of the second run. Add what differs to `program.ignore`, "
        "and run `simcore test --update`."
    )


def name_for(source: Path) -> str:
    """Returns what to call the tests of an entry file, or of another test."""
    if address_of(source):
        return "game"
    name = source.absolute().parent.name if source.stem == "__main__" else source.name
    return re.sub(r"-\d+$", "", name.lstrip(".").partition(".")[0]) or "game"


def _free_name(folder: Path, source: Path) -> Path:
    stem = name_for(source)
    taken = {file.name.partition(".")[0].lower() for file in folder.iterdir()}
    return folder / next(f"{stem}-{n}.sim.toml" for n in count(1) if f"{stem}-{n}".lower() not in taken)
