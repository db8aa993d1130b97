"""Finds which of the pairs that conditions and game code name are touching.

Chipmunk reports the contacts of dynamic bodies, and characters find their own. What is left, movers and
static bodies against each other, is measured here, so a world with no dynamic body needs no Chipmunk.
"""

from collections.abc import Iterable
from typing import Final

from simcore.engine.bodies import Body, Collider, Contact, Kind
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.geometry.boxes import grown
from simcore.geometry.convex import Convex, gap
from simcore.geometry.impact import meet_in_passing
from simcore.geometry.maths import TOUCH, distance

Pair = tuple[str, str]

_BITS: Final = 52  # What a double holds. Later pairs share a bit, which only costs a needless look.
_COLLECT_BIT: Final = 1 << _BITS


class ContactTracker:
    def __init__(
        self, scene: Scene, pairs: Iterable[Pair], game_pairs: Iterable[Pair], has_pickups: bool
    ) -> None:
        """Finds the contacts of both kinds of pair, but `update` reports only those of the conditions'."""
        self._scene = scene
        self._condition_pairs = list(dict.fromkeys(pairs))
        self._pairs = list(dict.fromkeys((*self._condition_pairs, *game_pairs)))
        self._hero_collects = scene.hero is not None
        self._has_pickups = has_pickups
        self._measured: list[tuple[list[Collider], str]] = []
        self._found: list[Contact] = []
        self._version = -1
        self._before: set[tuple[Pair, frozenset[str]]] = set()
        self.any_moving = False  # Whether movers make it necessary to measure on every tick.

    def save(self) -> Saved:
        return self._measured, self._found, self._version, self._before, self.any_moving

    def restore(self, saved: Saved) -> None:
        self._measured, self._found, self._version, self._before, self.any_moving = saved

    def collects(self, collider: Collider) -> bool:
        """Tells whether it collects pickups. The hero does; with no hero, dynamic bodies but strokes do."""
        if self._hero_collects:
            return collider.body.kind is Kind.HERO
        return collider.body.kind is Kind.DYNAMIC and collider.role != "pickup"

    def watch_bits(self, collider: Collider) -> tuple[int, int]:
        """Returns the pairs, as bits, in which a collider is the first and in which it is the second."""
        first = second = 0
        for number, (a, b) in enumerate(self._pairs):
            bit = 1 << (number % _BITS)
            first |= bit if a in collider.names else 0
            second |= bit if b in collider.names else 0
        if self._has_pickups and not self._hero_collects:
            first |= _COLLECT_BIT if self.collects(collider) else 0
            second |= _COLLECT_BIT if collider.role == "pickup" else 0
        return first, second

    def measure(self) -> list[Contact]:
        """Returns the watched contacts that involve neither a character nor a dynamic body."""
        if self._version != self._scene.version:
            self._version = self._scene.version
            self._choose_sides()
        elif not self.any_moving:
            return self._found
        self._found = []
        for colliders, name in self._measured:
            self._add_touching(colliders, name)
        return self._found

    def _choose_sides(self) -> None:
        self._measured, self.any_moving = [], False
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
                self.any_moving = self.any_moving or any(collider.body.moves for collider in first + second)

    def _add_touching(self, colliders: list[Collider], name: str) -> None:
        others = 0.0
        for body in self._scene.moving_named(name):
            others = max(others, _travel(body))
        for collider in colliders:
            travel = _travel(collider.body) + others
            for piece in collider.placed():
                for other, near in self._scene.near(grown(piece.box, TOUCH + travel), name):
                    if other.body is not collider.body and _is_measured(other):
                        if collider.meets(other) and _have_met(collider.body, piece, other.body, near):
                            self._found.append((collider, other))

    def update(self, contacts: list[Contact]) -> tuple[dict[Pair, int], list[tuple[Pair, Pair]]]:
        """Returns how many bodies of each pair's first name touch, and the ids and names of new contacts."""
        now: dict[tuple[Pair, frozenset[str]], Pair] = {}
        firsts: dict[Pair, set[str]] = {}
        for pair in self._condition_pairs:
            for one, other in contacts:
                for a, b in ((one, other), (other, one)):
                    if pair[0] in a.names and pair[1] in b.names:
                        now[pair, frozenset((a.body.id, b.body.id))] = a.body.id, b.body.id
                        both = pair[0] in b.names and pair[1] in a.names
                        firsts.setdefault(pair, set()).update((a.body.id, b.body.id)[: 1 + both])
                        break
        begun: dict[frozenset[str], tuple[Pair, Pair]] = {}
        for key, ids in now.items():
            if key not in self._before:
                begun.setdefault(key[1], (ids, key[0]))
        self._before = set(now)
        return {pair: len(ids) for pair, ids in firsts.items()}, list(begun.values())


def _is_measured(collider: Collider) -> bool:
    return not collider.body.dynamic and not isinstance(collider.body, CharacterBody)


def _travel(body: Body) -> float:
    """Returns the farthest that the last tick has moved any point of a mover."""
    if not isinstance(body, Mover):
        return 0.0
    return distance(body.before.position, body.pose.position) + min(abs(body.turn()), 2.0) * body.radius


def _have_met(body: Body, piece: Convex, other: Body, other_piece: Convex) -> bool:
    """Tells whether two placed pieces touch now, or passed through each other in the last tick."""
    apart = gap(piece, other_piece)
    return apart <= TOUCH or (
        apart <= _travel(body) + _travel(other)
        and meet_in_passing(
            piece.unplaced(body.pose), body.track(), other_piece.unplaced(other.pose), other.track()
        )
    )
