"""Printing, such that users' text stays text."""

import json
import sys
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]

FAILED = 1
BAD_INPUT = 2


def _plain(text: str) -> str:
    """Control characters, which a terminal would obey, are written out."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(text: str) -> None:
    print(_plain(text))


def complain(text: str) -> None:
    print(_plain(text), file=sys.stderr)


def say_json(value: object, indent: int | None = None) -> None:
    print(json.dumps(value, indent=indent))
