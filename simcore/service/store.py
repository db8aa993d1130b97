"""A folder of replays, each named for the hash of its bytes, with a summary beside it."""

import hashlib
import heapq
import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field

from simcore.errors import ReplayError
from simcore.files import atomic_write, os_errors_as
from simcore.model.inputs import Input
from simcore.model.scenario import Outcome
from simcore.replay.replay import Replay, bytes_of, load_replay
from simcore.service.errors import ApiError
from simcore.service.quota import Quota

Order = Literal["id", "newest"]

_SHORT_ID, _ID_LENGTH = 8, 64
_ID = re.compile("[0-9a-f]" * _ID_LENGTH)
_END_OF_TIME = 1 << 63  # ns. Counting back from it sorts the newest first.


class Summary(BaseModel):
    id: str = Field(description="The SHA-256 of the replay file.")
    outcome: Outcome
    ticks: int
    hash: str = Field(description="Stands for the exact state at every tick.")
    level: str = Field(description="A hash of the level. Runs of one level share it.")
    inputs: list[str] = Field(
        description="The kinds of input in the script, such as `press` or `remove`. "
        "`who` stands for any key of a character other than the hero."
    )
    name: str | None = Field(None, description="The first `name` that it was posted with.")
    stored: datetime | None = Field(None, description="When it was first stored.")

    @classmethod
    def of(cls, replay: Replay) -> Self:
        # Without its defaults, so that a key that a later simcore adds changes no level's hash.
        data = replay.scenario.level.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        level = json.dumps(data, sort_keys=True)
        return cls(
            id=hashlib.sha256(bytes_of(replay)).hexdigest(),
            outcome=replay.outcome,
            ticks=replay.ticks,
            hash=replay.hash,
            level=hashlib.sha256(level.encode()).hexdigest(),
            inputs=sorted(_input_kinds(replay.scenario.script)),
        )


class Store:
    """Keeps replays in a folder. That is all its state, so several servers may share one.

    `quota` is the most bytes that the folder may hold.
    """

    def __init__(self, folder: Path, quota: int | None = None) -> None:
        with os_errors_as(folder, "used as a folder"):
            folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder.resolve()
        self.quota = Quota(self._folder, quota)

    def add(self, summary: Summary, source: Path, name: str | None) -> Summary:
        """Stores a copy of a replay file, and returns its summary as it will be listed."""
        replay, beside = (self._folder / f"{summary.id}.{suffix}" for suffix in ("replay", "json"))
        old = self._read_summary(summary.id)
        summary = summary.model_copy(update={"name": (old and old.name) or name})
        text = summary.model_dump_json(exclude={"stored"}).encode()
        with self.quota.reserve(source.stat().st_size + len(text) - _size(replay) - _size(beside)):
            if old != summary:  # First, since the replay file is what lists it.
                with atomic_write(beside) as stream:
                    stream.write(text)
            if _digest(replay) != summary.id:
                with atomic_write(replay) as stream, source.open("rb") as original:
                    shutil.copyfileobj(original, stream)
        return _dated(summary, replay.stat().st_mtime_ns)

    def file(self, id: str, field: str = "id") -> Path:
        """Takes an id, or as much of its start as pages show."""
        if _ID.fullmatch(id) and (file := self._folder / f"{id}.replay").is_file():
            return file
        if _SHORT_ID <= len(id) < _ID_LENGTH and _ID.fullmatch(id.ljust(_ID_LENGTH, "0")):
            files = [file for file in self._folder.glob(f"{id}*.replay") if _ID.fullmatch(file.stem)]
            if len(files) > 1:
                raise ApiError("invalid", f"{field}: several ids start with {id}; give more of it", field)
            if files:
                return files[0]
        raise ApiError("not_found", f"{field}: no stored replay has the id {id[:80]!r}", field)

    def title(self, id: str) -> str:
        """Returns what to call a replay on a page."""
        summary = self._read_summary(id)
        return f"{summary.name} ({id[:_SHORT_ID]})" if summary and summary.name else id[:_SHORT_ID]

    def list_page(self, after: str, limit: int, order: Order = "id") -> tuple[list[Summary], str | None]:
        """Returns summaries in order; and if there are more, the `after` that gives them."""
        ids = [file.stem for file in self._folder.glob("*.replay") if _ID.fullmatch(file.stem)]
        keys = ids if order == "id" else [f"{_END_OF_TIME - self._time(id):016x}{id}" for id in ids]
        page = heapq.nsmallest(limit + 1, (pair for pair in zip(keys, ids, strict=True) if pair[0] > after))
        summaries = [_dated(found, self._time(id)) for _, id in page[:limit] if (found := self._summary(id))]
        return summaries, page[limit - 1][0] if len(page) > limit else None

    def _time(self, id: str) -> int:
        with suppress(OSError):
            return (self._folder / f"{id}.replay").stat().st_mtime_ns
        return 0

    def _read_summary(self, id: str) -> Summary | None:
        with suppress(OSError, ValueError):
            return Summary.model_validate_json((self._folder / f"{id}.json").read_bytes())
        return None

    def _summary(self, id: str) -> Summary | None:
        with suppress(ReplayError):  # The summary's file is only a shortcut. A damaged replay is left out.
            return self._read_summary(id) or Summary.of(load_replay(self._folder / f"{id}.replay"))
        return None


def _input_kinds(script: Iterable[Input]) -> set[str]:
    return {
        type(item).__name__.lower() if getattr(item, "who", None) in (None, "hero") else "who"
        for item in script
    }


def _dated(summary: Summary, nanoseconds: int) -> Summary:
    return summary.model_copy(update={"stored": datetime.fromtimestamp(nanoseconds // 10**9, UTC)})


def _size(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_size
    return 0


def _digest(file: Path) -> str | None:
    with suppress(OSError), file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
