"""Reads a TOML or JSON file into plain data."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

from simcore import limits
from simcore.errors import ScenarioError, one_line
from simcore.files import read_text
from simcore.model.problems import check_nesting, explained

_JSON_START = re.compile(r"[\s\[]*+[-{\]0-9]")  # TOML may begin with a bracket too, but then a word follows.
_NOT_BRACKET_OR_QUOTE = bytes(set(range(256)) - set(b'"[]{}'))


@contextmanager
def in_file(name: object) -> Iterator[None]:
    """Puts a file's name before each line of an error."""
    try:
        yield
    except ScenarioError as error:
        lines = (one_line(f"{name}: {line}") for line in str(error).split("\n"))
        raise ScenarioError("\n".join(lines)) from None


def resolve_path(file: Path, name: str) -> Path:
    """Returns the path of `name`, which `file` gives relative to itself."""
    if "\0" in name:
        raise ScenarioError(f"{name!r} is not a file name")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise ScenarioError(f"{name!a} cannot be a file name in this system's encoding") from None
    return file.parent / name.replace("\\", "/")  # A file written on Windows must open everywhere.


def relative_path(folder: Path, file: Path) -> str:
    """Returns the file's path relative to the folder, or its whole path if it is on another drive."""
    whole = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(whole, folder.resolve())).as_posix()
    except ValueError:
        return whole.as_posix()


def is_xml(text: str) -> bool:
    start = text[:4096].lstrip()[:9].lower()
    return start.startswith(("<?xml", "<!--", "<!doctype", "<map", "<tileset", "<template", "<svg"))


def read_document(path: Path) -> Any:
    text = read_text(path)
    with in_file(path):
        return parse_document(text, path.suffix.lower())


def read_json(path: Path) -> Any:
    """Reads a file as JSON whatever its suffix, as editors' files need."""
    text = read_text(path)
    with in_file(path):
        return parse_document(text, ".json")


def parse_document(text: str, suffix: str) -> Any:
    data = _parse(text, suffix)
    if not _is_json(text, suffix) or _depth(text) > limits.NESTING:
        with explained(data):
            check_nesting(data)
    return data


def _depth(valid_json: str) -> int:
    """Returns the nesting depth. Counting brackets is far quicker than walking a map's cells."""
    marks = (
        valid_json.encode().replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_BRACKET_OR_QUOTE)
    )
    brackets = b"".join(marks.split(b'"')[::2])
    return max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0)


def _is_json(text: str, suffix: str) -> bool:
    return suffix == ".json" or (suffix != ".toml" and bool(_JSON_START.match(text)))


def _parse(text: str, suffix: str) -> Any:
    if not text.strip():
        raise ScenarioError("the file is empty")
    is_json = _is_json(text, suffix)
    try:
        return json.loads(text, object_pairs_hook=_table) if is_json else tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise ScenarioError(
            f"not valid JSON: {error.msg} (at line {error.lineno}, column {error.colno})"
        ) from None
    except RecursionError:
        raise ScenarioError(
            f"tables and lists are nested too deeply; the limit is {limits.NESTING}"
        ) from None
    except ValueError as error:
        raise ScenarioError(f"not valid {'JSON' if is_json else 'TOML'}: {error}") from None


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key!r} is given twice in one table")
            seen.add(key)
    return table
