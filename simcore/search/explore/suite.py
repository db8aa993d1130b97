"""Makes a few short tests of what exploring found, and writes those that pass and repeat."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import count
from math import sqrt
from pathlib import Path
from textwrap import wrap

from simcore.compare.formatting import pluralize
from simcore.errors import one_line
from simcore.files import atomic_write
from simcore.formats.programs import format_program_scenario
from simcore.formats.writing import inline_toml, toml_script
from simcore.golden.cases import golden_of
from simcore.golden.results import Policy
from simcore.golden.suite import run_suite
from simcore.model.scenario import Scenario
from simcore.search.core.budget import Budget
from simcore.search.explore.archive import Archive
from simcore.search.explore.explorer import progress
from simcore.search.explore.parts import Parts
from simcore.search.explore.shrinking import shortened
from simcore.search.explore.walker import Walk, Walker, Way
from simcore.search.saving import data_for_file
from simcore.subjects.protocol import Line

MAX_TESTS = 12
_SUITE_TICKS = 2_500  # So that the suite runs in seconds.
_LARGE_GAIN, _LONGEST_SUITE = 0.02, 7_000  # A test that adds this share of the statements may take it so far.
_TEST_TICKS = 300  # What one more test is taken to cost its reader.
_AFTERMATH = 40  # Ticks that a test goes on after its last new statement, so that the effects show.
_PARTS_SHOWN = 5


@dataclass(eq=False)
class Draft:
    way: Way
    lines: dict[Line, int]  # All that it runs, each with its first tick.
    own: set[Line]  # Those that it is there for.


def choose_tests(archive: Archive, covered: Set[Line]) -> list[Draft]:
    """Takes, again and again, the start of a walk that adds the most statements for its length."""
    chosen, spent, large = list[Draft](), 0, _LARGE_GAIN * len(archive.lines)
    offers = [
        (walk, {line: tick for line, tick in walk.lines.items() if line not in covered})
        for walk in archive.notable
    ]
    while len(chosen) < MAX_TESTS:
        best: tuple[float, int, int] = (0, 0, 0)
        for number, (walk, new) in enumerate(offers):
            gain = 0
            for tick, lines in sorted(Counter(new.values()).items()):
                gain += lines
                left = (_LONGEST_SUITE if gain >= large else _SUITE_TICKS) - spent
                if tick <= min(walk.sound_until, left) and walk.sound_until > 0:
                    best = max(best, (gain / sqrt(tick + _TEST_TICKS), -number, tick))
        if not best[0]:
            break
        walk, new = offers[-best[1]]
        way = walk.way.until(min(best[2] + _AFTERMATH, walk.sound_until))
        lines_run = {line: tick for line, tick in walk.lines.items() if tick <= way.tick}
        chosen.append(Draft(way, lines_run, set()))
        offers = [(one, {line: new[line] for line in new if line not in lines_run}) for one, new in offers]
        for draft in chosen[:-1]:  # A longer test may have made a shorter one needless.
            if not only_in(draft, chosen, covered):
                chosen.remove(draft)
        spent = sum(draft.way.tick for draft in chosen)
    return chosen


def only_in(draft: Draft, drafts: Iterable[Draft], covered: Set[Line]) -> set[Line]:
    return set(draft.lines).difference(covered, *(other.lines for other in drafts if other is not draft))


def tidy(budget: Budget, walker: Walker, drafts: list[Draft], covered: Set[Line]) -> None:
    """Takes out of each draft the input that it does not need for the statements that only it runs."""
    for number, draft in enumerate(drafts):
        progress(f"shortening test {number + 1} of {len(drafts)}")
        own = only_in(draft, drafts, covered)

        def arrives(walk: Walk, draft: Draft = draft, own: set[Line] = own) -> int | None:
            lines = walk.lines
            last = max((lines.get(line, 1 << 60) for line in own), default=0)
            if last > (latest := min(walk.sound_until, draft.way.tick)):
                return None
            end = min(last + _AFTERMATH, latest)
            draft.way, draft.lines = walk.way.until(end), {line: t for line, t in lines.items() if t <= end}
            return end

        with budget.share(part := 1 / (len(drafts) - number)), budget.time_share(part):
            shortened(budget, walker, draft.way, arrives)


def describe(draft: Draft, parts: Parts) -> tuple[str, str]:
    """Returns a name for a test, from the largest part that only it reaches, and a comment."""
    played = [line for line in draft.own if draft.lines[line]] or draft.own  # Any test would load the game.
    largest = parts.grouped(played)
    shown = ", ".join(f"{part.name} ({part.file}:{part.line})" for part in largest[:_PARTS_SHOWN])
    rest = f", and {len(largest) - _PARTS_SHOWN} more" if len(largest) > _PARTS_SHOWN else ""
    comment = (
        f"When it was written, only this test ran {pluralize(len(draft.own), 'statement')}: in {shown}{rest}."
    )
    return min(
        largest, key=lambda part: (not part.title.endswith(part.name), "__" in part.name)
    ).title, comment


def write_test(scenario: Scenario, folder: Path, title: str, comment: str) -> Path:
    """Writes a scenario under a name that no file in the folder has."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", title.replace("__init__", ""))
    stem = "-".join(dict.fromkeys(word.lower() for word in words))[:60] or "play"
    taken = {file.name.partition(".")[0].lower() for file in folder.iterdir()}
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
    text = format_program_scenario(scenario, folder) if scenario.program else _level_text(scenario, folder)
    heading = "".join(
        f"# {line}\n" for line in wrap(one_line(f"Written by `simcore explore`. {comment}"), 108)
    )
    with atomic_write(path := folder / f"{name}.sim.toml") as file:
        file.write((heading + text).encode())
    return path


def _level_text(scenario: Scenario, folder: Path) -> str:
    data = data_for_file(scenario, folder)
    script, level = toml_script(data.pop("script")), data.pop("level")
    top, table = ([f"{key} = {inline_toml(value)}" for key, value in one.items()] for one in (data, level))
    return "\n".join([*top, script, "", "[level]", *table, ""])


def record_goldens(tests: list[Path], workers: int | None) -> Iterator[tuple[Path, str]]:
    """Runs new tests twice, as `test` does. It deletes each that fails or differs, and yields why."""
    passed: set[Path] = set()
    try:
        for again in (False, True):
            results = run_suite(
                [test for test in tests if golden_of(test).exists() == again],
                Policy(update=not again),
                workers,
            )
            for number, result in enumerate(results, 1):
                progress(f"{'repeated' if again else 'recorded'} {number} of {len(tests)} tests")
                if result.acceptable and not again:
                    result.accept()
                if not result.ok:
                    yield result.test, f"{'it does not repeat: ' if again else ''}{result.summary}"
                elif again:
                    passed.add(result.test)
    finally:
        for test in set(tests) - passed:
            test.unlink()
            golden_of(test).unlink(missing_ok=True)
