"""What the player of a run sees and hears, as a replay stores it. `probe.picture.messages` has the terms."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from simcore import limits
from simcore.probe.picture.messages import UNJUDGED, Item, ListReader, Sound
from simcore.replay.reader import Reader
from simcore.replay.records import Chunk, DrawList, inflate


class Shown(NamedTuple):
    """One tick's picture."""

    pixels: str  # A hash, or UNJUDGED.
    items: list[Item]  # Bottom first. It is the same list for as long as nothing changes.


class Presentation:
    """A run's picture and sound. With no `reader`, that of a run which has neither."""

    def __init__(self, reader: Reader | None = None) -> None:
        facts = reader and reader.footer and reader.footer.presentation
        self._reader = reader if facts else None
        self.compared = frozenset(facts.compare if facts else ["state"])  # Of picture, sound and state.
        self.has_list = bool(facts and facts.has_list)
        self.canary: Mapping[str, str] = facts.canary if facts else {}
        self.unseen = facts.unseen if facts else []

    def pixels(self) -> Iterator[str]:
        """Yields each tick's hash."""
        last = UNJUDGED
        for chunk in self._chunks():
            changes = dict(chunk.pixels)
            for tick in range(chunk.first, chunk.end):
                yield (last := changes.get(tick, last))

    def pictures(self) -> Iterator[Shown]:
        """Yields each tick's picture. It has no items unless the run `has_list`."""
        return map(Shown, self.pixels(), self._lists())

    def sounds(self) -> list[tuple[int, Sound]]:
        return [(tick, sound) for chunk in self._chunks() for tick, some in chunk.sounds for sound in some]

    def text_sizes(self) -> list[Any]:
        """Returns the size of each text that the game measured, as the probe takes them."""
        return [size for chunk in self._chunks() for _, sizes in chunk.text_sizes for size in sizes]

    def _chunks(self) -> Iterator[Chunk]:
        return self._reader.chunks() if self._reader else iter(())

    def _lists(self) -> Iterator[list[Item]]:
        follower = ListReader()
        for chunk in self._chunks():
            try:
                stored = DrawList.model_validate(inflate(chunk.draw_list) if chunk.draw_list else {})
                looks, drawn = dict(stored.looks), dict(stored.drawn)
                for tick in range(chunk.first, chunk.end):
                    message: dict[str, Any] = {"looks": looks.get(tick, ())}
                    if tick in drawn:
                        message["drawn"] = _checked(drawn[tick], len(follower.items))
                    yield follower.read(message)
            except (ValueError, IndexError):
                assert self._reader
                raise self._reader.not_unpacked(chunk, "drawn items") from None


def _checked(pieces: list[list[int]], before: int) -> list[list[int]]:
    """Refuses pieces that name what the last frame lacks, or that would double its items without end."""
    runs = [piece for piece in pieces if len(piece) == 4]
    if any(piece[0] < 0 for piece in pieces) or any(not 0 < n <= before - first for first, n, _, _ in runs):
        raise ValueError
    if len(pieces) - len(runs) + sum(run[1] for run in runs) > limits.DRAWN_ITEMS:
        raise ValueError
    return pieces
