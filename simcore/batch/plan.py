"""Checks a batch's inputs, and lists its jobs in order."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64

from simcore.batch.strokes import Drawing
from simcore.batch.vary import with_params, with_value
from simcore.engine import RULES_VERSION
from simcore.errors import ScenarioError, SimcoreError
from simcore.files import FilePath
from simcore.formats.quickdraw import read_drawings
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import scenario_files
from simcore.model.game import GameSource
from simcore.model.scenario import Scenario
from simcore.subjects import subject_of
from simcore.subjects.level.canary import canary


class ScenarioSource(NamedTuple):
    """A scenario as JSON, or the reason that its file could not be read."""

    name: str
    text: str
    error: str | None = None
    game: GameSource | str | None = None
    code: str = ""  # A digest of the game's source.

    def scenario(self, params: Mapping[str, Any]) -> Scenario:
        return with_params(_parsed(self.text), params, self.game)


_parsed = lru_cache(maxsize=2)(json.loads)


class Job(NamedTuple):
    number: int
    source: ScenarioSource
    params: dict[str, Any]
    stroke: int | None  # Which random stroke, placement or drawing; None leaves the script as it is.
    drawing: Drawing | None
    places: bool = False  # Whether `stroke` numbers random placements.


class Plan:
    """A batch's jobs, numbered by scenario, then by values (the last key fastest), then by stroke."""

    def __init__(
        self,
        paths: Iterable[FilePath],
        vary: Mapping[str, Sequence[Any]],
        strokes: int | FilePath | None,
        seed: int,
        placements: int | None = None,
    ) -> None:
        if placements is not None and (
            strokes is not None or not isinstance(placements, int) or placements < 1
        ):
            raise SimcoreError("placements: give a count of at least 1, and no strokes with it")
        self._places, strokes = placements is not None, placements or strokes
        self.sources = [_source(file) for file in scenario_files(paths)]
        self.vary, self.seed = _json_values(vary), seed
        self._strokes = strokes
        self._check()
        described = [(one.name, one.text, one.error) for one in self.sources]
        digest = xxh3_64(json.dumps([RULES_VERSION, canary(), described, self.vary]).encode())
        digest.update("".join(source.code for source in self.sources).encode())
        self._jobs_per_group = 1  # Jobs for each scenario and set of values.
        if isinstance(strokes, int):
            self._jobs_per_group = strokes
            digest.update(f"{strokes}/{seed}{'/place' if self._places else ''}".encode())
        elif strokes is not None:
            for self._jobs_per_group, drawing in enumerate(read_drawings(strokes), 1):
                digest.update(json.dumps(drawing).encode())
        self.fingerprint = digest.hexdigest()
        self.total = len(self.sources) * prod(map(len, self.vary.values())) * self._jobs_per_group

    def jobs(self, start: int) -> Iterator[Job]:
        group, skipped = divmod(start, self._jobs_per_group)
        number = start
        for source, *values in islice(product(self.sources, *self.vary.values()), group, None):
            params = dict(zip(self.vary, values, strict=True))
            for stroke, drawing in self._drawings(skipped):
                yield Job(number, source, params, stroke, drawing, self._places)
                number += 1
            skipped = 0

    def _drawings(self, start: int) -> Iterable[tuple[int | None, Drawing | None]]:
        if self._strokes is None:
            return [(None, None)]
        if isinstance(self._strokes, int):
            return ((number, None) for number in range(start, self._jobs_per_group))
        drawings = islice(read_drawings(self._strokes), start, self._jobs_per_group)
        return enumerate(([list(stroke) for stroke in drawing] for drawing in drawings), start)

    def _check(self) -> None:
        """Refuses at once what would make every row an error."""
        if isinstance(self._strokes, int) and self._strokes < 1:
            raise SimcoreError(f"strokes: the count must be at least 1, not {self._strokes}")
        readable = [source for source in self.sources if source.error is None]
        if not readable:
            raise ScenarioError(self.sources[0].error)
        if self._places and not any("place" in _parsed(source.text).get("level", ()) for source in readable):
            raise ScenarioError(f"{readable[0].name}: level.place: the level has nothing to place")
        if "game" in map(str.lower, self.vary):
            raise ScenarioError("cannot vary game: give each game a scenario of its own")
        for key, values in self.vary.items():
            errors = (_key_error(source, key, values[0]) for source in readable)
            if (first := next(errors)) and all(errors):
                raise ScenarioError(f"{readable[0].name}: cannot vary {first}")


def _key_error(source: ScenarioSource, key: str, value: Any) -> str | None:
    try:
        data = with_value(json.loads(source.text), key, value)
    except ScenarioError as error:
        return str(error)
    try:
        Scenario.model_validate(data)
    except ScenarioError as error:
        return str(error) if ": unknown key" in str(error) and "script[" not in str(error) else None
    return None


def _json_values(vary: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """Converts the varied values to the plain JSON data that rows hold."""
    plain = {}
    for key, values in vary.items():
        try:
            plain[key] = json.loads(
                json.dumps(list(values), allow_nan=False, default=lambda number: number.tolist())
            )
        except (TypeError, ValueError, AttributeError):
            raise SimcoreError(
                f"cannot vary {key}: its values must be a list of plain, finite data"
            ) from None
        if not plain[key] or isinstance(values, str):
            raise SimcoreError(f"cannot vary {key}: it needs a list of one or more values")
    return plain


def _source(file: Path) -> ScenarioSource:
    try:
        scenario = load_scenario(file)
        subject, code = subject_of(scenario), ""
        if subject.has_code:  # Comments and layout do not count in a fingerprint.
            hashes = {name: one.hash for name, one in subject.code().items()}
            code = subject.rules + xxh3_64(json.dumps(hashes).encode()).hexdigest()
        return ScenarioSource(file.as_posix(), json.dumps(scenario.to_data()), game=scenario.game, code=code)
    except SimcoreError as error:
        if not file.exists():
            raise
        return ScenarioSource(file.as_posix(), "", str(error))
