"""Refuses a client's scenario or replay that would make the server read a file or run code.

The checks look at the raw data, before any schema or loader has seen it.
"""

from collections.abc import Iterator
from typing import Any

from simcore.replay.replay import Replay
from simcore.service.errors import ApiError

CODE_KEYS = ("game", "program")

_NO_CODE = "the service runs no code of a client's; use `simcore test` on your own machine"
_NO_FILES = "a posted scenario cannot name a file; put its content here"


def check_scenario(data: dict[str, Any]) -> None:
    """Raises an ApiError if a scenario names code or a file."""
    for field, value in _fields(data):
        # A null names nothing, and `Scenario.model_dump` writes one.
        if field.rpartition(".")[2] in CODE_KEYS and value is not None:
            raise ApiError("invalid", f"{field}: {_NO_CODE}", field)
        if field == "level.source" or (field in ("level", "script") and isinstance(value, str)):
            raise ApiError("invalid", f"{field}: {_NO_FILES}", field)


def check_replay(replay: Replay) -> None:
    """Raises an ApiError if a replay was made by code, whatever its header says.

    Verification repeats the commands that game code gave and takes a program's frames on trust,
    so anyone could forge a win with either.
    """
    reader = replay.reader
    check_scenario(reader.header.scenario)
    if not replay.can_resimulate:
        raise ApiError("invalid", f"program: {_NO_CODE}", "program")
    if any(chunk.commands for chunk in reader.chunks()):
        raise ApiError("invalid", f"game: the replay holds commands of game code, and {_NO_CODE}", "game")


def _fields(scenario: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields each key of a scenario and of its level, as a dotted path in lower case, with its value."""
    for key, value in scenario.items():
        yield key.lower(), value
        if key.lower() == "level" and isinstance(value, dict):
            yield from ((f"level.{str(name).lower()}", inner) for name, inner in value.items())
