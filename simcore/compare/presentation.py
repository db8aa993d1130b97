"""Compares what the players of two runs see and hear.

Pixels decide wherever both runs have them and their machines draw alike, and then the list of what is drawn
only explains. Anywhere else the list decides.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from simcore.compare.events import pair_ticks
from simcore.compare.formatting import format_value, pluralize
from simcore.compare.verdicts import Divergence, Verdict
from simcore.probe.masking import MASK, may_be_same
from simcore.probe.picture import messages
from simcore.probe.picture.messages import FILL, IMAGE, PIXELS, SHAPE, TEXT, UNJUDGED, Item, Sound
from simcore.replay.presentation import Presentation
from simcore.replay.run import Run

SENSES = ("picture", "sound")

_MAX_PAIRED = 200  # Of each side's items in one frame. The rest are only counted.


class PictureChange(NamedTuple):
    """A tick whose picture differs. It has no items if only the pixels show that."""

    tick: int
    gone: list[Item]  # What only the first run draws,
    come: list[Item]  # and only the second.
    reordered: bool = False  # Then both draw both, and each has its own on top.

    @property
    def changes_text(self) -> bool:
        old, new = (Counter(i.look.name for i in side if i.look.kind == TEXT) for side in self[1:3])
        return old != new and not self.reordered


class SoundChange(NamedTuple):
    """A sound that is missing, new, altered or at another tick."""

    tick: int  # The first at which the runs disagree about it.
    old: Sound | None
    new: Sound | None
    delay: int = 0

    @property
    def sound(self) -> Sound:
        found = self.new or self.old
        assert found
        return found


@dataclass
class PresentationDiff:
    compared: frozenset[str] = frozenset()  # Which of SENSES.
    # The first tick that differs, and then the first whose text does, if that is later.
    pictures: list[PictureChange] = field(default_factory=list)
    sounds: list[SoundChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pixels_comparable: bool = True

    @property
    def differs(self) -> bool:
        return bool(self.pictures or self.sounds)

    @property
    def is_same(self) -> bool:
        """Whether picture and sound were both compared, and neither differs."""
        return self.compared == set(SENSES) and not self.differs

    @property
    def verdict(self) -> Verdict:
        if self.sounds or any(change.changes_text for change in self.pictures):
            return "events"
        return "motion" if self.pictures else "identical"

    @property
    def first(self) -> Divergence | None:
        found = [
            Divergence(
                one.tick, None, "picture", *(with_place(side[0]) if side else None for side in one[1:3])
            )
            for one in self.pictures[:1]
        ]
        for tick, old, new, delay in self.sounds[:1]:
            sides = None if delay < 0 else old, None if delay > 0 else new
            found.append(
                Divergence(tick, None, "sound", *(one and f"{one.event} {one.name}" for one in sides))
            )
        return min(found, key=lambda one: one.tick, default=None)


def compare_presentation(a: Run, b: Run) -> PresentationDiff:
    """Compares over the ticks that both have, on what both hold."""
    old, new = a.presentation, b.presentation
    found = PresentationDiff(old.compared & new.compared & set(SENSES))
    if "picture" in found.compared:
        found.pixels_comparable = messages.draws_alike(old.canary, new.canary)
        _compare_pictures(old, new, found)
    if "sound" in found.compared:
        last = min(a.ticks, b.ticks)
        _compare_sounds([[one for one in side.sounds() if one[0] <= last] for side in (old, new)], found)
    return found


def _compare_pictures(old: Presentation, new: Presentation, found: PresentationDiff) -> None:
    hashes = set(zip(old.pixels(), new.pixels(), strict=False))
    if all(was == now != UNJUDGED for was, now in hashes):
        return
    parts = ", ".join(part for part, hash in old.canary.items() if new.canary.get(part, hash) != hash)
    if parts and any(UNJUDGED not in pair for pair in hashes):
        found.notes.append(
            f"the two runs' machines draw differently ({parts}), so the picture is compared by what is "
            "drawn where, and not by its pixels. That check is weaker"
        )
        found.notes += new.unseen
    for tick, (was, now) in enumerate(zip(old.pictures(), new.pictures(), strict=False)):
        has_pixels = UNJUDGED not in (was.pixels, now.pixels)
        if has_pixels and was.pixels == now.pixels:
            continue
        if found.pictures and _texts(was.items) == _texts(now.items):
            continue
        lists = (was.items, now.items) if old.has_list and new.has_list else ([], [])
        change = _picture_change(tick, *lists)
        if change.changes_text:
            found.pictures.append(change)
            return
        if not found.pictures and (change.gone or change.come or (has_pixels and found.pixels_comparable)):
            found.pictures.append(change)


def _texts(items: list[Item]) -> list[str]:
    return sorted(item.look.name for item in items if item.look.kind == TEXT)


def _picture_change(tick: int, old: list[Item], new: list[Item]) -> PictureChange:
    gone, come = messages.differences(old, new)
    if len(gone) == len(come) == 1 and gone[0] in new and come[0] in old:
        return PictureChange(tick, gone, come, reordered=True)
    take_pairs(gone, come, _differ_by_masking)
    return PictureChange(tick, gone, come)


def _differ_by_masking(old: Item, new: Item) -> bool:
    """A masked text may stand for any other in its font and colours, and so may pixels that hold one."""
    was, now = old.look, new.look
    if was.kind == now.kind == TEXT:
        return may_be_same(was.name, now.name) and was.source[:5] == now.source[:5]
    return was.kind == now.kind == PIXELS and MASK in (was.name, now.name)


def take_pairs(
    gone: list[Item], come: list[Item], alike: Callable[[Item, Item], bool]
) -> list[tuple[Item, Item]]:
    """Takes out of both lists each old item that is like a new one, with the nearest such."""
    pairs = []
    for old in gone[:_MAX_PAIRED]:
        if options := [new for new in come[:_MAX_PAIRED] if alike(old, new)]:
            new = min(options, key=lambda item: abs(item.x - old.x) + abs(item.y - old.y))
            pairs.append((old, new))
            gone.remove(old)
            come.remove(new)
    return pairs


def _compare_sounds(sides: list[list[tuple[int, Sound]]], found: PresentationDiff) -> None:
    """A loop's later rounds count only if the game now asks for others, since decoders differ in length."""
    old, new = ({(tick, one.identity): one for tick, one in side if one.times} for side in sides)
    recounted = {
        new[key].content: (one, new[key]) for key, one in old.items() if new.get(key, one).times != one.times
    }
    found.sounds = _sound_changes(
        *([one for one in side if not one[1].is_repeat or one[1].content in recounted] for side in sides)
    )
    for pair in () if found.sounds else recounted.values():
        times = " → ".join("for ever" if one.times < 0 else pluralize(one.times, "time") for one in pair)
        found.notes.append(f"{pair[1].name} is to play {times}, but this play is too short to hear that")


def _sound_changes(old: list[tuple[int, Sound]], new: list[tuple[int, Sound]]) -> list[SoundChange]:
    counts = [Counter((tick, sound.identity) for tick, sound in side) for side in (old, new)]
    sounds = [{(tick, sound.identity): sound for tick, sound in side} for side in (old, new)]
    gone, come = (
        [(key[0], sounds[side][key]) for key in (counts[side] - counts[1 - side]).elements()]
        for side in (0, 1)
    )
    # The same file at the same tick is altered. Of the rest, the same sound at another tick is retimed.
    changes = []
    fresh: dict[tuple[int, str, str], list[Sound]] = {}
    for tick, sound in come:
        fresh.setdefault((tick, sound.event, sound.name), []).append(sound)
    rest: dict[object, tuple[Sound, list[int], list[int]]] = {}
    for tick, sound in gone:
        if twins := fresh.get((tick, sound.event, sound.name)):
            changes.append(SoundChange(tick, sound, twins.pop()))
        else:
            rest.setdefault(sound.identity, (sound, [], []))[1].append(tick)
    for (tick, _, _), some in fresh.items():
        for sound in some:
            rest.setdefault(sound.identity, (sound, [], []))[2].append(tick)
    for sound, before, after in rest.values():
        for was, now in pair_ticks(before, after):
            ticks = [tick for tick in (was, now) if tick is not None]
            sides = (None if tick is None else sound for tick in (was, now))
            changes.append(SoundChange(min(ticks), next(sides), next(sides), ticks[-1] - ticks[0]))
    return sorted(changes, key=lambda change: change.tick)


def name_of(item: Item) -> str:
    look = item.look
    if look.kind == TEXT:
        return f"text {format_value(look.name)}"
    if look.kind == SHAPE:
        return " ".join(map(str, (*look.source[:1], look.name)))
    if look.kind == FILL:
        return f"{look.name} rect"
    return look.name if look.kind == IMAGE and look.name else f"a {look.width} × {look.height} image"


def with_place(item: Item) -> str:
    return f"{name_of(item)} at ({item.x}, {item.y})"
