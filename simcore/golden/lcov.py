"""Measures which statements of the user's code a suite runs, and writes that as LCOV."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from simcore.errors import SimcoreError, one_line
from simcore.files import atomic_write
from simcore.formats.documents import relative_path
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import is_trace_test
from simcore.subjects import subject_of


def write_lcov(path: Path, tests: Iterable[Path]) -> tuple[int, int]:
    """Runs the tests once more, and returns how many statements ran, of how many in the files loaded.

    A line's count is the number of tests that ran it. Files are named from the current folder.
    """
    files: dict[Path, Counter[int]] = {}
    for test in tests:
        with suppress(SimcoreError):  # It has failed as a test already.
            if not is_trace_test(test) and (subject := subject_of(load_scenario(test))).has_code:
                with subject.scout(draws=True) as scout, suppress(SimcoreError):
                    scout.play(subject.scenario.script, subject.scenario.ticks, final=True)
                root, statements, ran = scout.coverage()
                for file, lines in statements.items():
                    counts = files.setdefault((root / file).resolve(), Counter())
                    counts.update({line: int((file, line) in ran) for line in lines})
    rows = []
    for source, counts in sorted(files.items()):
        rows.append(f"SF:{one_line(relative_path(Path(), source))}")
        rows += [f"DA:{line},{times}" for line, times in sorted(counts.items())]
        rows += [f"LF:{len(counts)}", f"LH:{len(+counts)}", "end_of_record"]
    with atomic_write(path) as output:
        output.write("".join(f"{row}\n" for row in rows).encode())
    return sum(len(+counts) for counts in files.values()), sum(map(len, files.values()))
