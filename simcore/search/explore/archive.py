"""Keeps the quickest known way to each piece of code and each cell, and picks where to play from next."""

from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from math import sqrt
from pathlib import Path
from typing import Any

from simcore.model.inputs import Hold, Pen, Press
from simcore.model.timeline import tick_of
from simcore.rng import SeededRandom
from simcore.search.explore.player import Heading, Style
from simcore.search.explore.walker import FLIGHT, GRID, Bug, Cell, Sort, Walk, Way
from simcore.search.scripts import Script
from simcore.subjects.protocol import STRIDE, Line

_MAX_CELLS = 200_000
_CELLS_OF_A_NAME = {"value": 80, "place": 4_000, "axis": 1_000, "goal": 2_000, "code": 20_000}
_MAX_BUGS = 8  # Of one kind.
_SIGHTINGS = 3  # For each bug, the shortest. One may fail to show it in an ordinary run.
_HABITS, _STYLES = 48, 60
_EDGE_CELLS = 6
_INNER = 3  # An end that has been passed in flight weighs so many times less.
_INPUT_TICKS = 4  # What an input adds to the cost of a way.
_REWINDS = 0, 0, 0, 20, 20, 40, 80, 160  # Ticks. A new state is often doomed.
_QUICKER = 0.8  # A way to a statement is worth keeping if it takes at most this share of the ticks.


@dataclass(slots=True)
class Entry:
    way: Way  # It passes through the cell,
    tick: int  # at this tick.
    cost: int
    visits: int = 0
    picks: int = 0
    worth: float = 1.0


def _is_unique(name: str) -> bool:
    """Tells a body with a name of its own from the members of a collection."""
    return "#" not in name and "[" not in name


def _cost(way: Way, tick: int) -> int:
    return tick + _INPUT_TICKS * bisect_left(way.script, tick, key=tick_of)


def _edges(name: str, places: dict[Any, Entry]) -> Iterator[tuple[Entry, float, Heading | None]]:
    """Yields the places at the ends of each stretch that a body has crossed.

    The end of a long stretch weighs more, and one that is long tried less. A seldom seen place there may be
    the high ground from which to get over what is in the way.
    """
    least_unmet = min(at[2] for at in places)
    for axis, sign in product((0, 1), (-1, 1)):
        line: dict[int, list[Entry]] = {}
        for at in (at for at in places if at[2] == least_unmet):
            line.setdefault(sign * at[axis], []).append(places[at])
        stretches: list[list[int]] = []
        for at in sorted(line, reverse=True):
            if not stretches or stretches[-1][-1] - at > FLIGHT // GRID:
                stretches.append([])
            stretches[-1].append(at)
        for stretch in stretches:
            first = min(stretch, key=lambda at: min(one.tick for one in line[at]))
            edge = [
                (one, 1 / (2 + rank) / (one.visits + 2 * one.picks))
                for rank, at in enumerate(stretch[:_EDGE_CELLS])
                for one in line[at]
            ]
            tries, total = 4 + sum(one.picks for one, _ in edge), sum(share for _, share in edge)
            tries *= 1 if stretch is stretches[0] else _INNER
            heading = Heading((-least_unmet, stretch[0]), name, axis, sign)
            for one, share in edge:
                yield one, (1 + stretch[0] - first) ** 2 / tries * share / total, heading


class Archive:
    def __init__(self) -> None:
        self.root = Path()
        self.statements: dict[str, Sequence[int]] = {}
        self.lines: dict[Line, int] = {}  # The fewest ticks in which each has been reached.
        self.groups: dict[tuple[Sort, str], dict[Any, Entry]] = {}  # The cells, by sort and name.
        self.cells = self.walks = 0
        self.notable: list[Walk] = []  # Those that a suite could be made of.
        self.longest = Way(0, [], 0)
        self.habits: Script = []  # The inputs that came just before new code ran.
        self.styles: list[Style] = []  # Once for each new place that it led to.
        self.quitting_keys: set[str] = set()
        self.sightings: dict[tuple[str, str], list[tuple[Way, Bug]]] = {}
        self.troubles = Counter[str]()
        self._most_lines = 0

    @property
    def share(self) -> float:
        """The share of the statements that have run."""
        return len(self.lines) / (sum(map(len, self.statements.values())) or 1)

    def add(self, walk: Walk) -> bool:
        """Takes in what a walk met, and tells whether any of it was new."""
        known = self.cells, len(self.sightings)
        self.walks += 1
        self._add_lines(walk)
        if walk.style and walk.sound_until == walk.way.tick > self.longest.tick:
            self.longest = walk.way
        for cell, tick in walk.cells.items():
            cells = self.cells
            self._visit(cell, walk.way, tick)
            if self.cells > cells and walk.style and cell[0] in ("axis", "goal") and _is_unique(cell[1]):
                self.styles = [*self.styles[-_STYLES:], walk.style]
        for identity, bug in walk.bugs.items():
            if identity in self.sightings or sum(kind == bug.kind for kind, _ in self.sightings) < _MAX_BUGS:
                seen = [*self.sightings.get(identity, ()), (walk.way.until(bug.tick), bug)]
                self.sightings[identity] = sorted(seen, key=lambda one: len(one[0].script))[:_SIGHTINGS]
        self.troubles.update([walk.trouble] if walk.trouble else [])
        if walk.quit:
            last = [
                item
                for item in walk.way.script
                if isinstance(item, Hold) and tick_of(item) >= walk.way.tick - 2
            ]
            self.quitting_keys.update([last[0].hold] if len(last) == 1 else [])
        walk.cells = {}
        return known != (self.cells, len(self.sightings))

    def _add_lines(self, walk: Walk) -> None:
        assert walk.coverage
        self.root, statements, ran = walk.coverage
        self.statements |= statements
        quicker = {line: tick for line, tick in ran.items() if tick < _QUICKER * self.lines.get(line, 1e99)}
        firsts: dict[int, list[Line]] = {}
        for line in (line for line in quicker if line not in self.lines):
            firsts.setdefault(ran[line], []).append(line)
        self.lines |= quicker
        for tick, lines in firsts.items():
            if tick <= walk.sound_until:  # Much new code at once is a new screen, with more behind it.
                entry = Entry(walk.way, tick, _cost(walk.way, tick), worth=sqrt(len(lines)))
                self.groups.setdefault(("code", ""), {})[lines[-1]] = entry
                self.cells += 1
            causes = (item for item in walk.way.script if tick - 2 <= tick_of(item) < tick)
            self.habits += [item for item in causes if isinstance(item, Hold | Press | Pen)]
        del self.habits[:-_HABITS]
        for known in self.groups.get(("code", ""), {}).keys() & ran.keys():
            self._visit(("code", "", known), walk.way, ran[known])
        if quicker or len(ran) > self._most_lines:
            self._most_lines = max(self._most_lines, len(ran))
            self.notable.append(walk)

    def _visit(self, cell: Cell, way: Way, tick: int) -> None:
        (sort, name, bucket), cost = cell, _cost(way, tick)
        if not (entry := (group := self.groups.get((sort, name), {})).get(bucket)):
            if len(group) >= _CELLS_OF_A_NAME[sort] or self.cells >= _MAX_CELLS:
                return
            entry = self.groups.setdefault((sort, name), group)[bucket] = Entry(way, tick, cost)
            self.cells += 1
        entry.visits += 1
        if cost < entry.cost:
            entry.way, entry.tick, entry.cost = way, tick, cost

    def roamers(self) -> list[str]:
        """Returns the bodies that have been to the most places. One with a name of its own comes first."""
        places = {name: len(group) for (sort, name), group in self.groups.items() if sort == "place"}
        return sorted(places, key=lambda name: -places[name] / (1 if _is_unique(name) else 8))

    def pick(
        self, rng: SeededRandom, sort: Sort, names: Sequence[str] = ()
    ) -> tuple[Way, Heading | None] | None:
        """Returns the way to a little-known cell of this sort, or to just before it, and any heading."""
        if not (names := [name for one, name in self.groups if one == sort and (not names or name in names)]):
            return None
        names = [rng.choice(names) for _ in range(16 if sort == "value" else 1)]
        group = self.groups[sort, names[0]]
        offers: list[tuple[Entry, float, Heading | None]]
        if sort == "goal":  # The nearest first.
            offers = [
                (group[at], 1 / (1 + rank + group[at].picks) ** 3, Heading((-at[0], -at[1])))
                for rank, at in enumerate(sorted(group))
            ]
        elif sort == "axis" and _is_unique(names[0]) and rng.random() < 0.9:  # A shot may fly for ever.
            offers = list(_edges(names[0], self.groups["place", names[0]]))
        else:
            every = (entry for name in names for entry in self.groups[sort, name].values())
            offers = [(one, one.worth / (one.visits + one.picks + 1) ** 2, None) for one in every]
        totals = list(accumulate(weight for _, weight, _ in offers))
        entry, _, heading = offers[bisect(totals, rng.random() * totals[-1])]
        entry.picks += 1
        tick = min(entry.tick + -entry.tick % STRIDE, entry.way.tick - 1)
        rewind = rng.choice(_REWINDS) * (1 + entry.picks // 4) if sort != "code" or rng.random() < 0.4 else 0
        return entry.way.until(max(tick - rewind if rewind < tick else tick, 0)), heading
