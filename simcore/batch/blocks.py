"""Runs a batch's jobs in a worker, and returns their rows."""

import json
import os
import time
from functools import cache
from math import fsum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from simcore.batch.placements import place_area, random_placements, with_placements
from simcore.batch.plan import Job
from simcore.batch.strokes import Drawing, fit_drawing, pen_area, random_drawing
from simcore.batch.used_files import digest_of
from simcore.engine.cache import BuildCache
from simcore.errors import ScenarioError, SimcoreError
from simcore.files import watching_reads
from simcore.model.inputs import Curve, Input, Pen, Stroke
from simcore.model.scenario import Scenario, with_changes
from simcore.replay.replay import bytes_of
from simcore.replay.run import Run
from simcore.runner.expectations import causes, check
from simcore.subjects import subject_of
from simcore.subjects.level.playback import require_level

Keep = Literal["won", "lost", "all"]
Row = dict[str, Any]

_cache = BuildCache()


class Block(NamedTuple):
    """Jobs that are sent to a worker together."""

    jobs: list[Job]
    seed: int
    keep: Keep | None


def run_block(block: Block) -> tuple[list[tuple[Row, bytes | None]], float]:
    """Returns each job's row, with its replay if that is to be kept, and the seconds that they took."""
    start = time.perf_counter()
    rows, digest = [], cache(digest_of)
    for job in block.jobs:
        used: set[Path] = set()
        with watching_reads(used.add):
            rows.append(_run_job(job, block.seed, block.keep))
        if used:
            rows[-1][0]["files"] = {os.path.realpath(file): digest(file) for file in used}
    return rows, time.perf_counter() - start


def error_row(job: Job, error: str) -> Row:
    row: Row = {"job": job.number, "scenario": job.source.name, "params": job.params, "stroke": job.stroke}
    row |= dict.fromkeys(("outcome", "reason", "ticks", "ink", "hash", "failed"))
    return {**row, "error": error, "drawn": None}


def with_drawing(scenario: Scenario, drawing: Drawing) -> Scenario:
    """Replaces the script's pen inputs with the drawing, at the tick of the first."""
    pen_ticks = [item.tick or 0 for item in scenario.script if isinstance(item, Pen | Stroke | Curve)]
    script: list[Input] = [Stroke(points, tick=min(pen_ticks, default=0)) for points in drawing]
    script += [item for item in scenario.script if not isinstance(item, Pen | Stroke | Curve)]
    return with_changes(scenario, script=script)


def _run_job(job: Job, seed: int, keep: Keep | None) -> tuple[Row, bytes | None]:
    row = error_row(job, "")
    try:
        if job.source.error:
            raise ScenarioError(job.source.error)
        scenario, level = _job_scenario(job)
        if job.stroke is not None and job.places:
            area = _cache.get("place area", level, lambda: place_area(scenario.level))
            row["placed"] = random_placements(seed, job.stroke, scenario.level, area)
            scenario = with_placements(scenario, row["placed"])
        elif job.stroke is not None:
            require_level(scenario, "--strokes")
            area = _cache.get("pen area", level, lambda: pen_area(scenario.level))
            drawing = (
                random_drawing(seed, job.stroke, area)
                if job.drawing is None
                else fit_drawing(job.drawing, area)
            )
            row["drawn"], scenario = drawing, with_drawing(scenario, drawing)
        subject = subject_of(scenario)
        replay = subject.run() if keep == "all" else None
        result = replay or subject.summarise(_cache)
        if keep == result.outcome:
            replay = subject.run()
    except SimcoreError as error:
        return {**row, "error": str(error)}, None
    row |= {"outcome": result.outcome, "reason": _reason(result, scenario), "ticks": result.ticks}
    ink = fsum(event["length"] for _, event in result.events() if event["type"] == "stroke_added")
    row |= {
        "ink": round(ink, 3),
        "hash": result.hash,
        "failed": check(result, scenario.expect),
        "error": None,
    }
    if (variables := subject.main_variables(result, _cache)) is not None:
        row["vars"] = variables
    return row, bytes_of(replay) if replay else None


def _job_scenario(job: Job) -> tuple[Scenario, object]:
    source = job.source.name, job.source.text, job.source.code, json.dumps(job.params)
    return _cache.get("scenario", source, lambda: job.source.scenario(job.params)), source


def _reason(result: Run, scenario: Scenario) -> str:
    if result.outcome == "undecided":
        return "came to rest" if result.ticks < scenario.ticks else "ran out of ticks"
    word = "win" if result.outcome == "won" else "lose"
    return "; ".join(causes(result)) or f"`{word}` held{', or the code called it' if scenario.game else ''}"
