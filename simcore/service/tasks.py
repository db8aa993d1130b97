"""The workers' jobs. All that depends on what a client posted happens here, under their limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from simcore.compare.diff import diff
from simcore.errors import ReplayError, ScenarioError, SimulationError
from simcore.files import decode_text, os_errors_as
from simcore.formats.documents import parse_document
from simcore.model.scenario import Scenario
from simcore.replay.reader import Reader
from simcore.replay.replay import Replay, bytes_of
from simcore.replay.spool import Spool
from simcore.runner.expectations import check
from simcore.runner.simulation import run
from simcore.runner.verification import Verification, verify
from simcore.service import trust
from simcore.service.errors import ApiError
from simcore.service.store import Summary
from simcore.viewer.pages import comparison_page, run_page


def run_posted(upload: Path, content_type: str, output: Path) -> tuple[Summary, list[str]]:
    """Runs a scenario and saves its replay. Returns its summary, and the expectations that it breaks."""
    scenario = _parse_scenario(upload.read_bytes(), content_type)
    with _errors_as("invalid"):
        replay = run(scenario)
    with os_errors_as("a run's temporary file", "written"):
        output.write_bytes(bytes_of(replay))
    return Summary.of(replay), check(replay)


def verify_posted(upload: Path) -> tuple[Verification, Summary | None]:
    with _errors_as("invalid"):
        replay = _load(upload, "the posted replay")
        trust.check_replay(replay)
        found = verify(replay)
    return found, Summary.of(replay) if found.ok else None


def diff_stored(a: Path, b: Path) -> dict[str, Any]:
    with _errors_as("failed"):
        return diff(_load(a), _load(b)).to_data()


def view_stored(title: str, file: Path) -> str:
    with _errors_as("failed"):
        return run_page(title, _load(file))


def compare_stored(titles: tuple[str, str], a: Path, b: Path) -> str:
    with _errors_as("failed"):
        return comparison_page(titles, diff(_load(a), _load(b)))


@contextmanager
def _errors_as(code: str) -> Iterator[None]:
    try:
        yield
    except (ReplayError, ScenarioError, SimulationError) as error:
        raise ApiError(code, str(error)) from None


def _load(file: Path, name: str | None = None) -> Replay:
    """Opens a replay, under a name that does not give away where the file is."""
    return Replay(Reader(Spool(file.read_bytes()), name or f"stored replay {file.stem}"))


def _parse_scenario(body: bytes, content_type: str) -> Scenario:
    """Parses a posted scenario with the schema alone, never the loader, so no key can open a file."""
    suffix = ".toml" if "toml" in content_type else ".json" if "json" in content_type else ""
    try:
        with _errors_as("bad_syntax"):
            data = parse_document(decode_text(body), suffix)
    except UnicodeDecodeError:
        raise ApiError("bad_syntax", "the body is not UTF-8 text") from None
    if not isinstance(data, dict):
        raise ApiError("invalid", "a scenario must be a table, with at least a `level`")
    trust.check_scenario(data)
    try:
        return Scenario.model_validate(data)
    except ScenarioError as error:
        place, colon, _ = str(error).partition("\n")[0].partition(": ")
        raise ApiError("invalid", str(error), place if colon else None) from None
