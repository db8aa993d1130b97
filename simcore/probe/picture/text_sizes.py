"""Treats the size of text as input. It depends on the machine's fonts, and games lay themselves out by it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..masking import MASK, Masker, fits
from ..secrets import MASKER

Numbers = tuple[int, ...]

_TELLING = 4  # So many characters of a secret give something away.


def masked(text: str, masker: Masker = MASKER) -> str:
    """Masks a piece of a secret too, since games type text out, wrap it and measure it bit by bit."""
    if masker.hides("", text):
        return MASK
    text = masker.mask(text)
    for secret in (known for known, always in masker.known.items() if always):
        start = text.find(secret[:_TELLING])
        is_start = start >= 0 and secret.startswith(text[start:])
        if (is_start or (len(text) >= _TELLING and text in secret)) and not masker.is_literal(text):
            return text[:start] + MASK if is_start else MASK
    return text


class TextSizes:
    """Records each measure of a text, and gives a golden's in its place.

    Texts that read alike once masked, or that measure differently for any other reason, go by their order.
    """

    def __init__(self, golden: Iterable[list[Any]]) -> None:
        self._golden: dict[tuple[str, str], list[Numbers]] = {}
        for font, text, *numbers in golden:
            self._golden.setdefault((font, text), []).append(tuple(numbers))
        self._masked = [key for key in self._golden if MASK in key[1]]
        self._given: dict[tuple[str, str, Numbers], Numbers] = {}
        self._new: list[tuple[str, str, Numbers]] = []

    def give(self, font: str, text: str, measured: Numbers) -> Numbers:
        """Returns the numbers that the game gets. `font` names the font and the kind of measure."""
        key = font, text, measured
        if key not in self._given:
            alike = (one for one in self._masked if one[0] == font and fits(one[1], text))
            stored = next(filter(None, map(self._golden.get, [(font, text), *alike])), [()]).pop(0)
            self._given[key] = stored if len(stored) == len(measured) else measured
            self._new.append((font, text, self._given[key]))
        return self._given[key]

    def report(self, message: dict[str, Any]) -> None:
        """Masks only now, when the capture has seen which of the tick's texts are secrets."""
        if self._new:
            message["text_sizes"] = [[font, masked(text), *numbers] for font, text, numbers in self._new]
            self._new = []
