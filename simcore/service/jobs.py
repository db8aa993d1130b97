"""The workers' jobs. All that depends on what a client posted happens here, under their limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from simcore.compare.diff import diff
from simcore.errors import ReplayError, ScenarioError, SimulationError
from simcore.files import decode_text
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

_SHORT_ID = 12


def run_posted(body: bytes, content_type: str) -> tuple[Summary, bytes, list[str]]:
    """Runs a scenario. Returns the replay's summary and bytes, and the expectations that it breaks."""
    scenario = _parse_scenario(body, content_type)
    with _errors_as("invalid"):
        replay = run(scenario)
    return Summary.of(replay), bytes_of(replay), check(replay)


def verify_posted(body: bytes) -> tuple[Verification, Summary | None]:
    with _errors_as("invalid"):
        replay = Replay(Reader(Spool(body), "the posted replay"))
        trust.check_replay(replay)
        found = verify(replay)
    return found, Summary.of(replay) if found.ok else None


def diff_stored(a: Path, b: Path) -> dict[str, Any]:
    with _errors_as("failed"):
        return diff(_load_stored(a), _load_stored(b)).to_data()


def view_stored(a: Path, b: Path | None) -> str:
    with _errors_as("failed"):
        if b is None:
            return run_page(a.stem[:_SHORT_ID], _load_stored(a))
        return comparison_page(
            (a.stem[:_SHORT_ID], b.stem[:_SHORT_ID]), diff(_load_stored(a), _load_stored(b))
        )


@contextmanager
def _errors_as(code: str) -> Iterator[None]:
    try:
        yield
    except (ReplayError, ScenarioError, SimulationError) as error:
        raise ApiError(code, str(error)) from None


def _load_stored(file: Path) -> Replay:
    """Opens a stored replay, under a name that does not give away where the store is."""
    return Replay(Reader(Spool(file.read_bytes()), f"stored replay {file.stem}"))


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
