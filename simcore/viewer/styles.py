"""Gives each kind of thing in a level a colour, and a label for the legend."""

from collections import Counter
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

from simcore.engine.bodies import Collider, Kind
from simcore.engine.character.body import CharacterBody
from simcore.viewer import palette


class Style(NamedTuple):
    label: str
    colour: str


_OWN_STYLES = {
    Kind.HERO: Style("hero", palette.HERO),
    Kind.STROKE: Style("stroke", palette.INK),
    Kind.MOVER: Style("mover", palette.MOVER),
}


def tags_of(collider: Collider) -> list[str]:
    """Returns a collider's names, less those that the engine gave it."""
    return sorted(collider.names - {collider.body.id, collider.body.kind, collider.role})


class Styles:
    """The styles of one level. Colours are handed out as they are first asked for."""

    def __init__(self, terrain: Iterable[Collider]) -> None:
        """`terrain` is the colliders of the tiles and the static bodies."""
        areas: Counter[tuple[str, ...]] = Counter()
        for collider in terrain:
            if collider.role == "solid":
                boxes = (piece.box for piece in collider.pieces)
                areas[tuple(tags_of(collider))] += round(
                    sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in boxes)
                )
        kinds = [tags for tags, _ in areas.most_common()]
        counts = Counter(tag for tags in kinds for tag in tags)
        # The tag that most kinds share names a family, such as the four corners of a pipe.
        # One that all share, such as the name of their layer, tells none of them apart.
        self._tag_rank = {tag: count if count < len(kinds) else 0 for tag, count in counts.items()}
        self._body_colours, self._terrain_colours = cycle(palette.DYNAMIC), cycle(palette.TERRAIN)
        self._colours: dict[tuple[str, str], str] = {}
        for tags in filter(None, kinds):  # What there is most of gets the plainest colour.
            self._colour("terrain", self._family(tags))

    def of(self, collider: Collider) -> Style:
        body, tags = collider.body, tags_of(collider)
        prefab = body.prefab
        if body.kind is Kind.HERO:
            return _OWN_STYLES[body.kind]
        if collider.role != "solid" and not isinstance(body, CharacterBody):
            role = collider.role.replace("_", "-")
            colour = palette.ROLES.get(collider.role, palette.GUIDE)
            return Style(f"{prefab} ({role})" if prefab else role, colour)
        if prefab:
            return Style(prefab, self._colour("prefab", prefab))
        if body.kind in _OWN_STYLES:
            return _OWN_STYLES[body.kind]
        if body.kind not in (Kind.TILES, Kind.STATIC):
            return Style(body.id, self._colour("body", body.id))
        if not tags:
            return Style("solid", palette.ROLES["solid"])
        family = self._family(tags)
        return Style(family, self._colour("terrain", family))

    def _family(self, tags: Iterable[str]) -> str:
        return max(tags, key=lambda tag: self._tag_rank.get(tag, 0))

    def _colour(self, sort: str, name: str) -> str:
        if (sort, name) not in self._colours:
            self._colours[sort, name] = next(
                self._terrain_colours if sort == "terrain" else self._body_colours
            )
        return self._colours[sort, name]
