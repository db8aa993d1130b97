"""Seeded chance that is the same on every machine."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Chance from the one method of `Random` whose stream Python keeps unchanged."""

    def __init__(self, *seed: object) -> None:
        self.share = Random("/".join(map(str, seed))).random

    def below(self, count: int) -> int:
        return int(self.share() * count)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def favour(self, items: Sequence[T]) -> T:
        """One of the first, more often than not."""
        return items[int(self.share() * self.share() * len(items))]

    def spread(self, most: float) -> float:
        """Up to so much either way; most often little."""
        return (self.share() - self.share()) * most
