"""Turns a batch's row back into its replay."""

import os
from pathlib import Path

from simcore.batch.blocks import Row, with_drawing
from simcore.batch.placements import with_placements
from simcore.batch.results import read_rows
from simcore.batch.vary import with_params
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.formats.documents import in_file, resolve_path
from simcore.formats.scenarios import load_scenario
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.runner.simulation import run


def rerun(rows: FilePath, job: int, scenario: FilePath | None = None) -> Replay:
    """Runs one job of a batch again. `scenario` is its file, if that is no longer where the row says."""
    file = Path(rows)
    row = next((row for row, _ in read_rows(file) if row["job"] == job), None)
    if row is None:
        raise SimcoreError(f"{file}: there is no row for job {job}")
    return rerun_row(file, row, scenario)


def rerun_row(file: Path, row: Row, scenario: FilePath | None = None) -> Replay:
    """Runs the job of a row that came from `file`, and checks its hash."""
    job = row["job"]
    with in_file(f"{file}: job {job}"):
        places = (
            [Path(scenario)] if scenario else [resolve_path(at, row["scenario"]) for at in (Path(), file)]
        )
    source = next(filter(os.path.exists, places), places[0])
    loaded = load_scenario(source)
    with in_file(f"{file}: job {job}"):
        played = with_params(loaded.to_data(), row["params"], loaded.game)
        if row["drawn"] is not None:
            played = Scenario.model_validate(dict(with_drawing(played, row["drawn"])))
        if row.get("placed"):
            played = Scenario.model_validate(dict(with_placements(played, row["placed"])))
        replay = run(played)
    if row.get("hash") not in (None, replay.hash):
        raise SimcoreError(
            f"{file}: job {job} had the hash {row['hash']}, and now gives {replay.hash}; "
            f"{source}{', its game' if loaded.game else ''} or simcore has changed since"
        )
    return replay
