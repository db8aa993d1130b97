"""Finds the characters that touch each other. They pass through, so this changes no motion."""

from collections.abc import Sequence
from operator import itemgetter

from simcore.engine.character.body import CharacterBody
from simcore.geometry.maths import TOUCH


def add_overlaps(characters: Sequence[CharacterBody]) -> None:
    """Adds to each one's `touching` those that it met during the last move, in the order of creation."""
    spans = []
    for number, body in enumerate(characters):
        low, high = (body.x, body.previous[0]) if body.x < body.previous[0] else (body.previous[0], body.x)
        spans.append((low - body.box.half_width, high + body.box.half_width + TOUCH, number))
    spans.sort(key=itemgetter(0))
    pairs: list[tuple[int, int]] = []
    for place, (_, right, number) in enumerate(spans):  # Sweep and prune.
        for later in range(place + 1, len(spans)):
            left, _, other = spans[later]
            if left > right:
                break
            if _met(characters[number], characters[other]):
                pairs += (number, other), (other, number)
    for number, other in sorted(pairs):
        characters[number].touching = [*characters[number].touching, characters[other].collider]


def _met(a: CharacterBody, b: CharacterBody) -> bool:
    """Tells whether two boxes touch now, or were apart and have passed through each other."""
    starts = a.previous[0] - b.previous[0], a.previous[1] - b.previous[1]
    ends = a.x - b.x, a.y - b.y
    reaches = a.box.half_width + b.box.half_width + TOUCH, a.box.half_height + b.box.half_height + TOUCH
    enter, leave = 0.0, 1.0
    for start, end, reach in zip(starts, ends, reaches, strict=True):
        if min(start, end) > reach or max(start, end) < -reach:
            return False
        if start != end:
            first, second = (-reach - start) / (end - start), (reach - start) / (end - start)
            enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
    return enter <= leave and (enter > 0.0 or leave == 1.0) and a.collider.meets(b.collider)
