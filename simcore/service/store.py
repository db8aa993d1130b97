"""A folder of replays, each named for the hash of its bytes, with a summary beside it."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

from simcore.errors import ReplayError
from simcore.files import atomic_write, os_errors_as
from simcore.model.inputs import Input
from simcore.model.scenario import Outcome
from simcore.replay.replay import Replay, bytes_of, load_replay
from simcore.service.errors import ApiError

_ID = re.compile("[0-9a-f]{64}")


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
    """Keeps replays in a folder. That is all its state, so several servers may share one."""

    def __init__(self, folder: Path) -> None:
        with os_errors_as(folder, "used as a folder"):
            folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder.resolve()

    def add(self, summary: Summary, data: bytes) -> None:
        """Stores a replay. Its summary is written first, since the replay file is what lists it."""
        for suffix, content in (("json", summary.model_dump_json().encode()), ("replay", data)):
            file = self._folder / f"{summary.id}.{suffix}"
            if not _has_content(file, content):
                with atomic_write(file) as stream:
                    stream.write(content)

    def file(self, name: str, field: str = "id") -> Path:
        if _ID.fullmatch(name) and (file := self._folder / f"{name}.replay").is_file():
            return file
        raise ApiError("not_found", f"{field}: no stored replay has the id {name[:80]!r}", field)

    def list_page(self, after: str, limit: int) -> tuple[list[Summary], str | None]:
        """Returns summaries in order of id; and if there are more, the id that they come after."""
        stems = (file.stem for file in self._folder.glob("*.replay"))
        names = sorted(name for name in stems if name > after and _ID.fullmatch(name))
        summaries = [summary for name in names[:limit] if (summary := self._summary(name))]
        return summaries, names[limit - 1] if len(names) > limit else None

    def _summary(self, name: str) -> Summary | None:
        with suppress(OSError, ValueError):
            return Summary.model_validate_json((self._folder / f"{name}.json").read_bytes())
        with suppress(ReplayError):  # The summary is only a shortcut. A damaged replay is left out.
            return Summary.of(load_replay(self._folder / f"{name}.replay"))
        return None


def _input_kinds(script: Iterable[Input]) -> set[str]:
    return {
        type(item).__name__.lower() if getattr(item, "who", None) in (None, "hero") else "who"
        for item in script
    }


def _has_content(file: Path, content: bytes) -> bool:
    with suppress(OSError):
        return file.read_bytes() == content
    return False
