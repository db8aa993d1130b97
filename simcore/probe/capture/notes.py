"""What the capture says about a game's state, beside the state itself. A run stores it as the fact `capture`.

That is a list of names under each of the headings here, and under each reason for leaving something out.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable

ADDED = "added"  # Release 0.2 did not capture it, or not as early, so its absence from a golden is no change.
TEMPORARY = "temporary"  # A variable that carries nothing from one frame to the next.
WORD = "word"  # The `word_hash` of a short text in the code, or of a name that it defines.
BY_RULE = "always"  # A reason for leaving out.

NUMBER = re.compile(r"(?<=#)\d+|(?<=\[)\d+(?=\])")


def unnumbered(name: str) -> str:
    """Returns the name that like things share: `Goomba#*.hp` for `Goomba#3.hp`, `walls[*]` for `walls[0]`."""
    return NUMBER.sub("*", name)


def word_hash(text: str) -> str:
    """Returns enough to recognise a text by, and too little to rebuild it."""
    return f"{zlib.crc32(text.encode(errors='replace')) >> 12:05x}"


def with_notes(notes: dict[str, list[str]], more: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Returns the notes with more added, each of which is a heading and a name."""
    new: dict[str, list[str]] = {}
    for heading, name in more:
        new.setdefault(heading, []).append(name)
    return notes | {heading: notes.get(heading, []) + names for heading, names in new.items()}


def left_out(notes: dict[str, list[str]]) -> dict[str, list[str]]:
    """Returns the names that were not captured, by reason."""
    return {why: names for why, names in notes.items() if why not in (ADDED, TEMPORARY, WORD)}
