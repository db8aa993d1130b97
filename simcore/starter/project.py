"""Writes a first scenario and its golden into a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from simcore.errors import SimcoreError
from simcore.files import atomic_write, os_errors_as
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import golden_of
from simcore.replay.replay import Replay
from simcore.runner.simulation import run


def template_text(name: str, suffix: str = ".toml") -> str:
    return (files("simcore.starter") / "templates" / f"{name}{suffix}").read_text("utf-8")


def new_test_path(folder: Path, name: str) -> Path:
    """Returns the scenario's path. Refuses if it or its golden would replace a file."""
    test = folder / f"{name}.sim.toml"
    with os_errors_as(folder, "used as a folder"):
        for file in (test, test.with_suffix(".json"), golden_of(test)):
            _check_new(file)
    return test


def _check_new(file: Path) -> None:
    if file.exists():
        raise SimcoreError(f"{file}: this exists already; move it, or give another folder")


def write_game_test(test: Path, text: str) -> Replay:
    """Writes the template of a game's rules beside the scenario, then the scenario and its golden."""
    _check_new(rules := test.with_name("rules.py"))
    with _deleted_on_error(rules):
        _write_text(rules, template_text("rules", ".py"))
        return write_test(test, text)


def write_test(test: Path, text: str) -> Replay:
    """Writes the scenario and the golden that it gives as a file, or else neither."""
    with _deleted_on_error(test):
        _write_text(test, text)
        replay = run(load_scenario(test))
        replay.save(golden_of(test))
    return replay


def _write_text(path: Path, text: str) -> None:
    with os_errors_as(path.parent, "used as a folder"):
        path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


@contextmanager
def _deleted_on_error(file: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(OSError):
            file.unlink()
        raise
