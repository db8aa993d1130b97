"""Which of the things that conditions name are touching.

Chipmunk reports the contacts of dynamic bodies, and the hero feels its own. What is left, movers and
static things against each other, is measured here, so a world with no dynamic body needs no Chipmunk.
"""

from collections.abc import Iterable, Iterator

from simcore.engine.bodies import Collider
from simcore.engine.scene import Scene
from simcore.geometry.boxes import grown
from simcore.geometry.convex import gap
from simcore.geometry.maths import TOUCH

Contact = tuple[Collider, Collider]
Pair = tuple[str, str]

_BITS = 52  # What a double holds. Later pairs share a bit, which only costs a needless look.
_COLLECT_BIT = 1 << _BITS


class Contacts:
    def __init__(self, scene: Scene, pairs: Iterable[Pair]) -> None:
        self._scene = scene
        self._pairs = list(dict.fromkeys(pairs))
        self._hero_collects = scene.hero is not None
        self._has_pickups = bool(scene.named("pickup"))
        self._measured: list[tuple[list[Collider], str]] = []
        self._still: list[Contact] = []
        self._version = -1
        self._before: set[tuple[Pair, frozenset[str]]] = set()
        self.restless = False  # Whether movers make it necessary to measure on every tick.

    def collects(self, collider: Collider) -> bool:
        """The hero collects pickups; where there is none, the level's own dynamic bodies do."""
        if self._hero_collects:
            return collider.body.id == "hero"
        return collider.body.dynamic and collider.role != "pickup" and "stroke" not in collider.names

    def watch(self, collider: Collider) -> tuple[int, int]:
        """The pairs, as bits, in which a part is the first and in which it is the second."""
        first = second = 0
        for number, (a, b) in enumerate(self._pairs):
            first |= (a in collider.names) << number % _BITS
            second |= (b in collider.names) << number % _BITS
        if self._has_pickups and not self._hero_collects:
            first |= _COLLECT_BIT * self.collects(collider)
            second |= _COLLECT_BIT * (collider.role == "pickup")
        return first, second

    def measure(self) -> list[Contact]:
        """Named contacts that involve neither the hero nor a dynamic body."""
        if self._version != self._scene.version:
            self._version = self._scene.version
            self._choose_sides()
        elif not self.restless:
            return self._still
        self._still = [
            contact for colliders, name in self._measured for contact in self._touching(colliders, name)
        ]
        return self._still

    def _choose_sides(self) -> None:
        self._measured, self.restless = [], False
        for a, b in self._pairs:
            first = [collider for collider in self._scene.named(a) if _is_measured(collider)]
            second = (
                [collider for collider in self._scene.named(b) if _is_measured(collider)] if first else []
            )
            if second:
                sides = (first, b), (second, a)
                self._measured.append(
                    min(sides, key=lambda side: sum(len(collider.pieces) for collider in side[0]))
                )
                self.restless = self.restless or any(collider.body.moves for collider in first + second)

    def _touching(self, colliders: list[Collider], name: str) -> Iterator[Contact]:
        for collider in colliders:
            for piece in collider.placed():
                for other, near in self._scene.near(grown(piece.box, TOUCH)):
                    if name in other.names and other.body is not collider.body and _is_measured(other):
                        if collider.meets(other) and gap(piece, near) <= TOUCH:
                            yield collider, other

    def update(self, contacts: list[Contact]) -> tuple[set[Pair], list[tuple[Pair, Pair]]]:
        """The pairs of names that touch, and each contact that has just begun: its ids and its names."""
        now = {}
        for pair in self._pairs:
            for one, other in contacts:
                for a, b in ((one, other), (other, one)):
                    if pair[0] in a.names and pair[1] in b.names:
                        now[pair, frozenset((a.body.id, b.body.id))] = a.body.id, b.body.id
                        break
        begun: dict[frozenset[str], tuple[Pair, Pair]] = {}
        for key, ids in now.items():
            if key not in self._before:
                begun.setdefault(key[1], (ids, key[0]))
        self._before = set(now)
        return {key[0] for key in now}, list(begun.values())


def _is_measured(collider: Collider) -> bool:
    return not collider.body.dynamic and collider.body.id != "hero"
