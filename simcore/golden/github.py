"""Tells GitHub Actions what failed: as annotations on the blamed lines, and in the job's summary."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

from simcore.compare.diff import blamed_lines
from simcore.compare.formatting import pluralize, truncate
from simcore.errors import SimcoreError, one_line
from simcore.files import os_errors_as
from simcore.formats.scenarios import load_scenario
from simcore.golden.results import Result
from simcore.subjects import subject_of

_IN_MESSAGE = str.maketrans({c: f"%{ord(c):02X}" for c in "%\r\n"})
_IN_PROPERTY = str.maketrans({c: f"%{ord(c):02X}" for c in "%\r\n:,"})
_MAX_LISTED = 20  # Tests of one group.
_MAX_SUMMARY = 1_000_000  # Bytes. GitHub drops a summary of over 1 MiB.


class Job:
    """Make it before the tests run. Until `report`, the runner obeys no command that they print."""

    def __init__(self, echo: Callable[[str], object]) -> None:
        self._echo, self._token = echo, secrets.token_hex(16)
        echo(f"::stop-commands::{self._token}")

    def report(self, groups: Mapping[str, Sequence[Result]], passed: int) -> None:
        """Takes the failures, by their cause."""
        self._echo(f"::{self._token}::")
        summary = f"<h2>simcore: {passed:,} passed, {sum(map(len, groups.values())):,} failed</h2>\n\n"
        for cause, (worst, *others) in groups.items():
            title = f"{pluralize(1 + len(others), 'test')}: {cause}"
            rest = truncate([f"{result.name}: {result.summary}" for result in others], _MAX_LISTED)
            text = "\n".join(map(one_line, [worst.name, *worst.explanation.split("\n"), *rest]))
            for file, line in _places(worst):
                place = f"file={file.translate(_IN_PROPERTY)}" + (f",line={line}" if line else "")
                self._echo(
                    f"::error {place},title={title.translate(_IN_PROPERTY)}::{text.translate(_IN_MESSAGE)}"
                )
            # Markdown takes each as raw HTML, up to the blank line and up to `</pre>`.
            section = f"<h3>{escape(one_line(title))}</h3>\n\n<pre>{escape(text)}</pre>\n\n"
            summary += section if len((summary + section).encode()) <= _MAX_SUMMARY else ""
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with os_errors_as(path, "written"), Path(path).open("a", encoding="utf-8") as stream:
                stream.write(summary)


def _places(result: Result) -> list[tuple[str, int | None]]:
    """Returns the lines of the checkout that failed or are blamed, or else the test's own file."""
    root = Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    lines = [result.place[:2]] if result.place else blamed_lines(result.diff) if result.diff else []
    found: list[tuple[Path, int | None]] = []
    with suppress(SimcoreError):
        if lines and (folder := subject_of(load_scenario(result.test)).folder):
            found = [((folder / name).resolve(), line) for name, line in lines]
    found = [(file, line) for file, line in found if file.is_relative_to(root) and file.is_file()]
    return [
        (Path(os.path.relpath(file, root)).as_posix(), line)
        for file, line in dict.fromkeys(found or [(result.test.resolve(), None)])
    ]
