"""Treats the size of text as input. It depends on the machine's fonts, and games lay themselves out by it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..masking import MASK, fits
from ..secrets import MASKER

Numbers = tuple[int, ...]


def masked(text: str) -> str:
    return MASK if MASKER.hides("", text) else MASKER.mask(text)


class TextSizes:
    """Records each measure of a text, and gives a golden's in its place."""

    def __init__(self, golden: Iterable[list[Any]]) -> None:
        self._golden: dict[tuple[str, str], Numbers] = {}
        self._masked: list[
            tuple[str, str, Numbers]
        ] = []  # Many texts may read alike, so order tells them apart.
        for font, text, *numbers in golden:
            if MASK in text:
                self._masked.append((font, text, tuple(numbers)))
            else:
                self._golden[font, text] = tuple(numbers)
        self._given: dict[tuple[str, str], Numbers] = {}
        self._new: list[tuple[str, str]] = []

    def give(self, font: str, text: str, measured: Numbers) -> Numbers:
        """Returns the numbers that the game gets. `font` names the font and the kind of measure."""
        key = font, text
        if key not in self._given:
            stored = self._golden.get(key) or self._take_masked(font, text)
            self._given[key] = stored if len(stored) == len(measured) else measured
            self._new.append(key)
        return self._given[key]

    def report(self, message: dict[str, Any]) -> None:
        """Masks only now, when the capture has seen which of the tick's texts are secrets."""
        if self._new:
            message["text_sizes"] = [
                [font, masked(text), *self._given[font, text]] for font, text in self._new
            ]
            self._new = []

    def _take_masked(self, font: str, text: str) -> Numbers:
        for place, (its_font, its_text, _) in enumerate(self._masked):
            if its_font == font and fits(its_text, text):
                return self._masked.pop(place)[2]
        return ()
