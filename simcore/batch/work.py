"""Turning jobs into rows. This runs in the workers."""

import json
import time
from functools import lru_cache
from math import fsum
from typing import Any, Literal, NamedTuple

from simcore.batch.plan import Job
from simcore.batch.strokes import Drawing, canvas, fitted, random_drawing
from simcore.batch.vary import with_value
from simcore.engine.cache import BuildCache
from simcore.errors import ScenarioError, SimcoreError
from simcore.geometry.maths import Box
from simcore.model.inputs import Curve, Input, Pen, Stroke
from simcore.model.scenario import Scenario
from simcore.replay.replay import bytes_of
from simcore.replay.trace import Run
from simcore.runner.expectations import causes, check
from simcore.runner.simulation import run
from simcore.runner.summary import summarise

Keep = Literal["won", "lost", "all"]
Row = dict[str, Any]

_memo = BuildCache()


class Block(NamedTuple):
    """Jobs that travel together."""

    jobs: list[Job]
    seed: int
    keep: Keep | None


def run_block(block: Block) -> tuple[list[tuple[Row, bytes | None]], float]:
    """Each job's row and, if it is to be kept, its replay; and the seconds that they took."""
    start = time.perf_counter()
    return [_run_job(job, block.seed, block.keep) for job in block.jobs], time.perf_counter() - start


def error_row(job: Job, error: str) -> Row:
    row: Row = {"job": job.number, "scenario": job.source.name, "params": job.params, "stroke": job.stroke}
    row |= dict.fromkeys(("outcome", "reason", "ticks", "ink", "hash", "failed"))
    return {**row, "error": error, "drawn": None}


def varied(data: Any, params: dict[str, Any]) -> Scenario:
    for key, value in params.items():
        data = with_value(data, key, value)
    return Scenario.model_validate(data)


def with_drawing(scenario: Scenario, drawing: Drawing) -> Scenario:
    """The drawing takes the place of the script's own pen inputs, at the tick of the first."""
    inked = [item.tick or 0 for item in scenario.script if isinstance(item, Pen | Stroke | Curve)]
    script: list[Input] = [Stroke(points, tick=min(inked, default=0)) for points in drawing]
    script += [item for item in scenario.script if not isinstance(item, Pen | Stroke | Curve)]
    return Scenario.model_construct(**{**dict(scenario), "script": script})


_parsed = lru_cache(maxsize=2)(json.loads)


def _run_job(job: Job, seed: int, keep: Keep | None) -> tuple[Row, bytes | None]:
    row = error_row(job, "")
    try:
        if job.source.error:
            raise ScenarioError(job.source.error)
        scenario, level = _prepared(job)
        if job.stroke is not None:
            area: Box = _memo.get("canvas", level, lambda: canvas(scenario.level))
            drawing = (
                random_drawing(seed, job.stroke, area) if job.drawing is None else fitted(job.drawing, area)
            )
            row["drawn"], scenario = drawing, with_drawing(scenario, drawing)
        replay = run(scenario) if keep == "all" else None
        result, digest = (replay, replay.hash) if replay else summarise(scenario, _memo)
        if keep == result.outcome:
            replay = run(scenario)
    except SimcoreError as error:
        return {**row, "error": str(error)}, None
    row |= {"outcome": result.outcome, "reason": _reason(result, scenario), "ticks": result.ticks}
    ink = fsum(event["length"] for _, event in result.events() if event["type"] == "stroke_added")
    row |= {"ink": round(ink, 3), "hash": digest, "failed": check(result, scenario.expect), "error": None}
    return row, bytes_of(replay) if replay else None


def _prepared(job: Job) -> tuple[Scenario, object]:
    source = job.source.text, json.dumps(job.params)
    return _memo.get("scenario", source, lambda: varied(_parsed(job.source.text), job.params)), source


def _reason(result: Run, scenario: Scenario) -> str:
    if result.outcome == "undecided":
        return "came to rest" if result.ticks < scenario.ticks else "ran out of ticks"
    return "; ".join(causes(result)) or f"`{'win' if result.outcome == 'won' else 'lose'}` held"
