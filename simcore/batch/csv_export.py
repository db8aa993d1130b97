"""Exports a batch's rows as CSV."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simcore.batch.results import read_rows
from simcore.files import atomic_write

_COLUMNS = ("stroke", "outcome", "reason", "ticks", "ink", "hash", "failed", "error")


def write_csv(results: Path, output: Path, keys: Sequence[str]) -> None:
    """Writes a column for each varied key and variable too. The byte order mark is for spreadsheets."""
    names = dict.fromkeys(name for row, _ in read_rows(results) for name in row.get("vars", ()))
    with atomic_write(output) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(
            map(_cell, ("job", "scenario", *keys, *_COLUMNS, *(f"vars.{name}" for name in names)))
        )
        for row, _ in read_rows(results):
            row["failed"] = "; ".join(row["failed"] or ())
            cells = [row["job"], row["scenario"], *(row["params"][key] for key in keys)]
            cells += [row[column] for column in _COLUMNS] + [row.get("vars", {}).get(name) for name in names]
            writer.writerow(map(_cell, cells))
        text.detach()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
