"""Says how a picture or a sound differs, in the game's own terms: which image, text or sound, and where."""

from collections.abc import Iterator, Sequence

from simcore.compare.formatting import pluralize
from simcore.compare.presentation import PictureChange, SoundChange, name_of, take_pairs, with_place
from simcore.probe.picture import messages
from simcore.probe.picture.messages import FILL, SHAPE, TEXT, Item

_SOUND_VERBS = {
    messages.START: "plays",
    messages.STOP: "is stopped",
    messages.PAUSE: "is paused",
    messages.RESUME: "is resumed",
    messages.VOLUME: "changes volume",
}


def describe_sounds(changes: Sequence[SoundChange]) -> list[str]:
    """Gives a line to each way in which a sound differs, with the first tick at which it does."""
    ticks: dict[str, list[int]] = {}
    for change in changes:
        ticks.setdefault(describe_sound(change), []).append(change.tick)
    return [
        f"tick {first}, {text}" + (f"; also at {pluralize(len(later), 'later tick')}" if later else "")
        for text, (first, *later) in ticks.items()
    ]


def describe_sound(change: SoundChange) -> str:
    _, old, new, delay = change
    name, verb = change.sound.name, _SOUND_VERBS.get(change.sound.event, change.sound.event)
    if change.sound.is_repeat:
        verb = "repeats"
    if not (old and new):
        word = "no longer" if old else "now"
        return f"{name} is {word} {verb[3:]}" if verb.startswith("is ") else f"{name} {word} {verb}"
    if delay:
        return f"{name} {verb} {pluralize(abs(delay), 'tick')} {'later' if delay > 0 else 'sooner'}"
    if old.content != new.content:
        return f"{name} sounds different"
    return f"{name} has volume {old.volume}% → {new.volume}%"


def describe_picture(change: PictureChange) -> list[str]:
    """Gives a line to each thing that differs: text first, and what only moved last."""
    return [f"tick {change.tick}, {text}" for text in _picture_lines(change)]


def _picture_lines(change: PictureChange) -> Iterator[str]:
    gone, come = (sorted(side, key=lambda item: item.look.kind != TEXT) for side in change[1:3])
    if change.reordered:
        yield f"{name_of(come[0])} is now drawn over {with_place(gone[0])}"
        return
    if not gone and not come:
        yield "the pixels differ, though nothing that simcore can name is drawn differently"
    moved = take_pairs(gone, come, lambda old, new: old.look.identity == new.look.identity)
    altered = take_pairs(gone, come, lambda old, new: old.look.kind == new.look.kind and old[1:3] == new[1:3])
    altered += take_pairs(gone, come, lambda old, new: old.look.kind == new.look.kind and old.overlaps(new))
    lines = [(old, _describe_altered(old, new)) for old, new in altered]
    # The shorter side comes first, since few lines are shown, and one new fill may be what hides the rest.
    for side, verb in sorted([(gone, "is no longer drawn"), (come, "is new")], key=lambda one: len(one[0])):
        lines += [(item, f"{with_place(item)} {verb}") for item in side]
    yield from (text for _, text in sorted(lines, key=lambda line: line[0].look.kind != TEXT))
    shifts: dict[tuple[int, int], list[Item]] = {}
    for old, new in moved:
        shifts.setdefault((new.x - old.x, new.y - old.y), []).append(old)
    for (dx, dy), (item, *others) in shifts.items():
        along = f", and {pluralize(len(others), 'other thing')} with it" if others else ""
        yield f"{name_of(item)} moves from ({item.x}, {item.y}) to ({item.x + dx}, {item.y + dy}){along}"


def _describe_altered(old: Item, new: Item) -> str:
    at, was, now = f"at ({new.x}, {new.y})", old.look, new.look
    if name_of(old) != name_of(new):
        return f"{name_of(old)} → {name_of(new).removeprefix('text ')} {at}"
    if was.kind in (SHAPE, FILL) and (was.width, was.height) != (now.width, now.height):
        return f"{name_of(new)} {at}: {was.width} × {was.height} px → {now.width} × {now.height}"
    if was.source == now.source and was.steps != now.steps:
        steps = (
            [step for step in one.steps if step not in other.steps] for one, other in ((was, now), (now, was))
        )
        texts = (", ".join(" ".join(map(str, step)) for step in side) or "as it is" for side in steps)
        return f"{name_of(new)} {at}: {' → '.join(texts)}"
    if was.kind not in (TEXT, SHAPE):
        return f"{name_of(new)} {at} has other pixels"
    parts = [
        _describe_part(*pair) for pair in zip(was.source, now.source, strict=False) if pair[0] != pair[1]
    ]
    return f"{name_of(new)} {at}: {', '.join(parts[:3]) or 'another outline'}"


def _describe_part(old: object, new: object) -> str:
    """A font from a file of the game's is `PATH#HASH`. A colour only starts with that sign."""
    was, now = (str(part).rpartition("#")[0] or part for part in (old, new))
    return f"{was} → {now}" if was != now else f"{now} has changed"
