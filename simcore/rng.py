"""The seeded random number generator."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_BLOCK_SIZE = 128


class _Block(NamedTuple):
    """Numbers drawn ahead. States share a block, so keeping one does not copy the twister's 2.5 kB."""

    numbers: tuple[float, ...]
    twister: tuple[Any, ...]  # Its state after the last of the numbers.


RandomState = tuple[int, _Block]  # How many of the block's numbers are used, and the block.


def _next_block(twister: Random) -> _Block:
    return _Block(tuple([twister.random() for _ in range(_BLOCK_SIZE)]), twister.getstate())


class SeededRandom:
    """Draws random numbers that are the same for one seed on every machine and every Python.

    All draws come from `Random.random`, the one method whose stream Python keeps unchanged.
    `state` is immutable: keep it, and assign it later to rewind.
    """

    __slots__ = ("state",)

    def __init__(self, *seed: object) -> None:
        self.state: RandomState = 0, _next_block(Random("/".join(map(str, seed))))

    def random(self) -> float:
        """Returns a number from 0 up to, but not including, 1."""
        used, block = self.state
        if used == _BLOCK_SIZE:
            twister = Random(0)
            twister.setstate(block.twister)
            used, block = 0, _next_block(twister)
        self.state = used + 1, block
        return block.numbers[used]

    def uniform(self, low: float, high: float) -> float:
        """Returns a number between the two."""
        return low + (high - low) * self.random()

    def randint(self, low: int, high: int) -> int:
        """Returns a whole number from `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"there is no whole number from {low} to {high}")
        return low + self.randrange(high - low + 1)

    def randrange(self, count: int) -> int:
        """Returns a whole number from 0 up to, but not including, `count`."""
        return int(self.random() * count)

    def choice(self, items: Sequence[T]) -> T:
        """Returns one of the items."""
        if not items:
            raise IndexError("cannot choose from an empty sequence")
        return items[self.randrange(len(items))]

    def biased_choice(self, items: Sequence[T]) -> T:
        """Returns one of the items, the earlier ones more often."""
        return items[int(self.random() * self.random() * len(items))]

    def triangular(self, limit: float) -> float:
        """Returns a number between `-limit` and `limit`, those near 0 more often."""
        return (self.random() - self.random()) * limit
