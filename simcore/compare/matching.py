"""Matches the bodies and variables of two runs of a program by what they do, so that a refactor passes.

It goes by names and histories alone, so it serves any library. Each step pairs what is left by equal keys,
from the surest key to the weakest. The weak ones pair what was renamed and also changed, so that the
comparison that follows fails on the change.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from math import inf
from typing import Any

from simcore.compare.formatting import truncate
from simcore.compare.histories import Changes, Histories, History, Thing, View, class_of, owner_of
from simcore.compare.verdicts import Divergence
from simcore.model.variables import full_name
from simcore.probe.capture.changes import Patterns
from simcore.probe.capture.notes import NUMBER, unnumbered
from simcore.probe.masking import MASK, is_secret
from simcore.replay.replay import Replay
from simcore.replay.run import VarKey

Family = dict[str, str]  # One variable of like things: the name that each has in its run, by its old name.
_KeyOf = Callable[[str, Histories], Hashable]  # None for what a step does not pair.

_MAX_LISTED = 6
_NEW = " (new)"  # Ends the name of something new, if the old run has that name for something else.


@dataclass
class Matching:
    a: Replay  # Each run as it is to be compared: under the old names, and without what does not count.
    b: Replay
    renamed: list[Divergence] = field(default_factory=list)  # Each with the old name and the new.
    other_class: list[Divergence] = field(default_factory=list)  # Things that are of another class now.
    notes: list[str] = field(default_factory=list)
    error: str | None = None  # Why the new run may not become the golden.
    rewritten: bool = False  # Whether the runs' hashes differ for a reason that does not count.


def match(a: Replay, b: Replay, looks_same: bool) -> Matching:
    """Matches a new run to an old one. `looks_same` is whether picture and sound are known to be the same."""
    last = min(a.ticks, b.ticks)
    old, new = Histories(a, last), Histories(b, last)
    added = set() if "capture" in a.program_facts else new.added
    found = Matching(a, b)
    if lost := _lost_patterns(b, old, new):
        found.error = f"program.watch needs {', '.join(lost)}, which the game no longer has"
        found.notes.append(found.error)
        return found
    things = _match_things(old, new, looks_same, found)
    variables = _Variables(old, new, things, looks_same, found)
    after = variables.history(added)
    before = {key: old.by_key[key] for key in old.by_key if key in after or not _is_odd_class(key, old, new)}
    hidden_before: dict[str, float] = {}  # Bodies, each with the tick from which it counts.
    hidden_after: dict[str, float] = {
        name: start[0] if was in old.things and (start := old.things[was].start) else inf
        for name, was in things.items()
        if unnumbered(name) in added
    }
    if looks_same:
        gone, come = old.things.keys() - things.values(), set(things.values()) - old.things.keys()
        hidden_before |= dict.fromkeys(gone, inf)
        hidden_after |= {name: inf for name, was in things.items() if was in come}
        extra = [(name, new.things[name], 1) for name, was in things.items() if was in come]
        counts = _counts([*extra, *((name, old.things[name], -1) for name in gone)], last)
        for key in before.keys() & after.keys() if counts else ():
            if key[1].endswith("length") and _steps_apart(before[key], after[key], last) in counts:
                after[key] = before[key]  # It only counts the bodies that do not count.
        lonely = [before.keys() - after.keys(), after.keys() - before.keys()]
        for label, history, keys, owners in zip(
            ("gone", "new"), (before, after), lonely, (gone, come), strict=True
        ):
            names = set(owners)
            for key in keys:
                if owner_of(key) in owners or not variables.is_in_both(key):
                    del history[key]
                    names.add(owner_of(key) if owner_of(key) in owners else full_name(*key))
            if names:
                found.notes.append(f"{label}, to no effect: {_listed(sorted(set(map(unnumbered, names))))}")
    if told := [_arrow(str(one.a), str(one.b)) for one in found.renamed if MASK not in f"{one.a}{one.b}"]:
        found.notes.insert(0, f"renamed: {_listed(told)}")
    moved = found.renamed or hidden_after or any(name != was for name, was in things.items())
    if found.rewritten or found.notes or moved or (before, after) != (old.by_key, new.by_key):
        found.a, found.b = View(a, {}, before, hidden_before), View(b, things, after, hidden_after)
        found.rewritten = True
    return found


def _counts(bodies: Iterable[tuple[str, Thing, int]], last: int) -> list[Counter[int]]:
    """Returns the steps by tick in how many more of these the new run has: of each class, and of all."""
    steps = defaultdict[str | None, Counter[int]](Counter)
    for name, thing, sign in bodies:
        for group in (class_of(name), None) if thing.start and thing.end else ():
            steps[group][thing.first_tick] += sign
            steps[group][thing.end or 0] -= sign
    return [Counter({tick: n for tick, n in each.items() if tick <= last}) for each in steps.values()]


def _steps_apart(before: Changes, after: Changes, last: int) -> Counter[int]:
    """Returns the steps by tick in how much greater a count is in the new run."""
    steps = Counter[int]()
    for sign, changes in ((-1, before), (1, after)):
        previous = 0
        for tick, value in changes:
            count = value if isinstance(value, int) else 0
            if tick <= last:
                steps[tick] += sign * (count - previous)
            previous = count
    return steps


def _arrow(was: str, now: str) -> str:
    """Describes a rename by the part that changed: `game → app` for `game.hero` and `app.hero`."""
    while _parent(was) and _parent(now) and was.rpartition(".")[2] == now.rpartition(".")[2]:
        was, now = _parent(was), _parent(now)
    return f"{was} → {now}"


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(truncate(list(dict.fromkeys(texts)), _MAX_LISTED))


def _lost_patterns(b: Replay, old: Histories, new: Histories) -> list[str]:
    """Returns those of `program.watch` that only the old run has anything for."""
    program = b.reader.header.scenario.get("program")
    watch = program.get("watch") if isinstance(program, dict) else None

    def finds(pattern: str, run: Histories) -> bool:
        return any(map(Patterns([pattern]).match, [*run.things, *run.variables]))

    patterns = map(str, watch) if isinstance(watch, list) else ()
    return [pattern for pattern in patterns if finds(pattern, old) and not finds(pattern, new)]


class _Pairs:
    """Pairs names of the new run with names of the old."""

    def __init__(self, old: Histories, new: Histories, before: Iterable[str], after: Iterable[str]) -> None:
        self.found: dict[str, str] = {}  # The old name by the new.
        self._old, self._new = old, new
        self.before, self.after = dict.fromkeys(before), dict.fromkeys(after)  # Those that are left.

    def join(self, key_of: _KeyOf, only_unique: bool = False) -> None:
        """Pairs those with equal keys: each with its namesake if it can be, and the rest in order."""
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (names, run) in enumerate(((self.before, self._old), (self.after, self._new))):
            for name in names if self.before and self.after else ():
                if (key := key_of(name, run)) is not None:
                    groups[key][side].append(name)
        for before, after in groups.values():
            if not only_unique or len(before) == len(after) == 1:
                both = set(before) & set(after)
                rest = ([name for name in side if name not in both] for side in (before, after))
                for was, name in [
                    *((name, name) for name in before if name in both),
                    *zip(*rest, strict=False),
                ]:
                    self.found[name] = was
                    del self.before[was], self.after[name]


def _match_things(old: Histories, new: Histories, looks_same: bool, found: Matching) -> dict[str, str]:
    """Returns the name that each thing of the new run is compared under."""
    temporaries = old.temporaries | new.temporaries if looks_same else set()
    ours, theirs = (
        {(unnumbered(name), ending) for name, thing in run.things.items() for ending in thing.variables}
        for run in (old, new)
    )
    in_both = ours & theirs

    def shared(name: str, run: Histories) -> Hashable:
        kind, thing = unnumbered(name), run.things[name]
        values = frozenset(item for item in thing.variables.items() if (kind, item[0]) in in_both)
        return (kind, thing.motion, thing.size, values) if values or thing.motion else None

    def whole(name: str, run: Histories) -> Hashable:
        thing = run.things[name]
        return thing.motion, thing.size, frozenset(thing.variables.values())

    def motion(name: str, run: Histories) -> Hashable:
        return run.things[name].motion

    def start(name: str, run: Histories) -> Hashable:
        thing = run.things[name]
        return (thing.start, thing.size) if thing.start and name not in temporaries else None

    def birth(name: str, run: Histories) -> Hashable:
        thing = run.things[name]
        return (thing.first_tick, frozenset(thing.variables)) if class_of(name) else None

    def of_kind(key_of: _KeyOf) -> _KeyOf:
        return lambda name, run: None if (key := key_of(name, run)) is None else (unnumbered(name), key)

    pairs = _Pairs(old, new, old.things, new.things)
    pairs.join(lambda name, _: name if name == unnumbered(name) and name not in temporaries else None)
    for key_of in (of_kind(whole), shared, of_kind(motion), whole, motion, of_kind(start), start):
        pairs.join(key_of)
    for key_of in (lambda name, _: name, of_kind(birth), birth, lambda name, _: unnumbered(name)):
        pairs.join(_unless_in(temporaries, key_of))
    renamed: dict[tuple[str, str], Divergence] = {}
    reordered: dict[str, None] = {}
    for name, was in pairs.found.items():
        if name != was:
            tick = new.things[name].first_tick
            if "" != class_of(name) != class_of(was) and class_of(was) in new.classes:
                found.other_class.append(Divergence(tick, was, "class", class_of(was), class_of(name)))
            elif unnumbered(was) == unnumbered(name):
                reordered[unnumbered(name)] = None
            else:
                renamed.setdefault(
                    (unnumbered(was), unnumbered(name)), Divergence(tick, was, "id", was, name)
                )
    found.renamed += renamed.values()
    found.notes += [f"made in another order: {_listed(reordered)}"] if reordered else []
    found.other_class.sort(key=lambda one: one.tick)
    return pairs.found | {name: name + _NEW if name in old.things else name for name in pairs.after}


class _Variables:
    """Matches variables, once their owners are matched. Those of like things are matched as one family."""

    def __init__(
        self, old: Histories, new: Histories, things: dict[str, str], looks_same: bool, found: Matching
    ) -> None:
        self._old, self._new, self._things, self._looks_same = old, new, things, looks_same
        self._found = found
        self._matched: set[str] = set()  # The families that both runs have, under either name.
        self._families: dict[Histories, dict[str, Family]] = {old: defaultdict(dict), new: defaultdict(dict)}
        for name in old.variables:
            self._families[old][unnumbered(name)][name] = name
        for name in new.variables:
            owner = new.owners.get(name, "")
            was = things.get(owner, owner) + name[len(owner) :]
            self._families[new][unnumbered(was)][was] = name

    def history(self, added: set[str]) -> dict[VarKey, Changes]:
        """Returns the new run's variables as the old run would have them. It never had those `added`."""
        old, new = self._old, self._new
        history: dict[VarKey, Changes] = {}
        pairs = self._pairs()
        retyped = {family for family in pairs if self._looks_same and self._is_retyped(pairs[family], family)}
        pairs = {family: was for family, was in pairs.items() if family not in retyped}
        self._matched = {*pairs, *pairs.values()}
        for family, members in self._families[new].items():
            before = {_numbers(name): name for name in self._families[old].get(pairs.get(family, ""), ())}
            twins = {name: before[_numbers(was)] for was, name in members.items() if _numbers(was) in before}
            if twins and pairs[family] != family:
                self._note(next(iter(twins.values())), pairs[family], unnumbered(next(iter(twins))))
            is_same = bool(twins) and (self._is_relabelled(twins) or self._is_reused(twins))
            for name in members.values():
                changes, is_added = new.raw[name], unnumbered(name) in added
                if was := twins.get(name):
                    changes = self._as_before(was, name, is_same, is_added)
                    history[old.keys[was]] = changes
                elif not is_added and not _is_odd_class(new.keys[name], new, old):
                    body, rest = self._own_key(name)
                    history[body, rest + _NEW if family in retyped else rest] = changes
        for key, changes in new.by_key.items():  # A variable may pass between the world and a body.
            if new.keys[full_name(*key)] != key:
                history.setdefault(key, changes)
        return history

    def is_in_both(self, key: VarKey) -> bool:
        """Whether both runs have this variable, if only on other things of the kind."""
        return unnumbered(full_name(*key)) in self._matched

    def _pairs(self) -> dict[str, str]:
        families = self._families
        pairs = _Pairs(self._old, self._new, families[self._old], families[self._new])
        # The old name of an object or a module, by its new one.
        parents = {name: was for name, was in self._things.items() if name not in self._old.things}

        def summed_up(part: Callable[[History], Hashable]) -> _KeyOf:
            def key_of(family: str, run: Histories) -> Hashable:
                parts = {
                    (_numbers(was), part(run.variables[name])) for was, name in families[run][family].items()
                }
                return None if any(each is None for _, each in parts) else frozenset(parts)

            return key_of

        def parent(family: str, run: Histories) -> str:
            name = family.rpartition(".")[0]
            return parents.get(name, name) if run is self._new else name

        def own_name(family: str, _: Histories) -> str:
            return family.rpartition(".")[2]

        def both(one: _KeyOf, other: _KeyOf) -> _KeyOf:
            return lambda name, run: None if (key := one(name, run)) is None else (key, other(name, run))

        whole = summed_up(lambda history: history or None)
        pairs.join(lambda family, _: family)
        pairs.join(both(whole, own_name))
        gone = {parent(was, self._old) for was in pairs.found.values()} - {
            "",
            *map(_parent, families[self._new]),
        }
        parents |= {_parent(name): _parent(was) for name, was in pairs.found.items() if _parent(was) in gone}
        pairs.join(both(parent, own_name))
        pairs.join(both(whole, parent))
        # Constants with another name in another place are equal by chance, and need no pair to pass.
        changing = summed_up(lambda history: history if len(history) > 1 else None)
        pairs.join(changing if self._looks_same else whole)
        temporaries = self._old.temporaries | self._new.temporaries
        for part in (_telling_start, _rhythm):
            for place in (parent, own_name):
                pairs.join(_unless_in(temporaries, both(summed_up(part), place)), only_unique=True)
        return pairs.found

    def _is_relabelled(self, twins: dict[str, str]) -> bool:
        """Whether variables differ only in what their values are called, as when a state is renamed."""
        labels: set[tuple[Any, Any]] = set()
        for name, was in twins.items():
            before, after = self._old.variables[was], self._new.variables[name]
            if [tick for tick, _ in before] != [tick for tick, _ in after]:
                return False
            labels.update((one[1], other[1]) for one, other in zip(before, after, strict=True))
        changed = sorted((pair for pair in labels if pair[0] != pair[1]), key=repr)
        if not changed or not len(labels) == len(dict(labels)) == len({now for _, now in labels}):
            return False
        values = {now for _, now in labels}
        if any(type(was) is int for was, _ in changed) and any(type(now) is int for now in values):
            return False  # Numbers that become an enum do so all together.
        if any(is_secret(next(iter(twins)), str(was)) for was, _ in changed):
            return False
        if any(was in values or not self._is_new_label(was, now) for was, now in changed):
            return False
        for was, now in changed:
            self._note(next(iter(twins.values())), repr(was), repr(now))
        return True

    def _is_new_label(self, was: object, now: object) -> bool:
        old, new = self._old, self._new
        if not isinstance(now, str) or MASK in f"{was}{now}" or not new.mentions(now):
            return False
        if not isinstance(was, str):  # A number has become an enum, say.
            return isinstance(was, int) and not old.mentions(now) and (self._looks_same or old.knows_words)
        if not new.mentions(was):
            return self._looks_same or new.knows_words
        # The old text may live on for another purpose, such as the value of an enum.
        return not old.mentions(now) and (self._looks_same or was.lower() == now.lower())

    def _is_retyped(self, was: str, family: str) -> bool:
        """Whether a list has become a set or a dict, or the reverse. It is then another variable."""

        def brackets(run: Histories, family: str) -> set[str]:
            members = self._families[run].get(family.removesuffix(".length"), {}).values()
            return {
                str(value)[:1] for name in members for _, value in run.variables[name] if value is not None
            }

        return [brackets(self._old, was), brackets(self._new, family)] in ([{"["}, {"{"}], [{"{"}, {"["}])

    def _is_reused(self, twins: dict[str, str]) -> bool:
        """Whether a temporary now holds something else, from its first value on, to no effect."""
        name, was = next(iter(twins.items()))
        if (
            not self._looks_same
            or was.removesuffix(".length") not in self._old.temporaries | self._new.temporaries
        ):
            return False
        if self._old.variables[was][:1] == self._new.variables[name][:1]:
            return False
        self._found.notes.append(f"the temporary {name} holds something else, to no effect")
        return True

    def _as_before(self, was: str, name: str, is_same: bool, is_added: bool) -> Changes:
        """Returns a variable's changes, spelt as in the old run for as long as they are equal to that's."""
        before, after = self._old.raw[was], self._new.raw[name]
        plain = self._old.variables[was], self._new.variables[name]
        if is_same or plain[0] == plain[1]:
            self._found.rewritten |= [type(one[1]) for one in before] != [type(one[1]) for one in after]
            return before
        if is_added:  # It counts only while the old run has it.
            return _while_present(before, after)
        differs = min(tick for tick, _ in set(plain[0]) ^ set(plain[1]))
        return [one for one in before if one[0] < differs] + [one for one in after if one[0] >= differs]

    def _own_key(self, name: str) -> VarKey:
        body, rest = self._new.keys[name]
        owner = self._new.owners.get(name, "")
        was = self._things.get(owner, owner)
        return (was, rest) if body else (None, was + name[len(owner) :])

    def _note(self, variable: str, was: str, now: str) -> None:
        body, name = self._old.keys[variable]
        self._found.renamed.append(Divergence(self._old.raw[variable][0][0], body, f"vars.{name}", was, now))


def _unless_in(names: set[str], key_of: _KeyOf) -> _KeyOf:
    return lambda name, run: None if name in names else key_of(name, run)


def _is_odd_class(key: VarKey, run: Histories, other: Histories) -> bool:
    """Whether a variable only says that an object is of a class that the other run's code does not have."""
    return key[1].endswith(".class") and other.classes.isdisjoint(value for _, value in run.by_key[key])


def _parent(name: str) -> str:
    return name.rpartition(".")[0]


def _numbers(name: str) -> tuple[str, ...]:
    """Returns what tells a variable from the others of its family."""
    return tuple(NUMBER.findall(name))


def _telling_start(history: History) -> Hashable:
    """Returns how a number starts, unless that is as many do."""
    start = history[0][1] if history else None
    return history[0] if isinstance(start, int | float) and abs(start) > 1 else None


def _rhythm(history: History) -> Hashable:
    """Returns how a count starts and when it changes, unless it runs on like a clock, in whatever unit."""
    ticks = tuple(tick for tick, _ in history)
    is_count = len(ticks) > 1 and all(type(value) is int or value is None for _, value in history)
    return (history[0], ticks) if is_count and ticks[-1] - ticks[0] >= len(ticks) else None


def _while_present(before: Changes, after: Changes) -> Changes:
    olds, news = dict(before), dict(after)
    was = now = None
    found: Changes = []
    for tick in sorted(olds | news):
        was, now = olds.get(tick, was), news.get(tick, now)
        found.append((tick, None if was is None else now))
    return found
