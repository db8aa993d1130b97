"""Tile layers and their legends."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from simcore import limits
from simcore.geometry.maths import Box
from simcore.model.base import (
    ROLES,
    Bounce,
    Friction,
    Name,
    OneOrMany,
    OwnName,
    Pair,
    Point,
    Size,
    Table,
    TileRole,
)
from simcore.model.problems import Problem
from simcore.model.shapes import Shape

_DEFAULT_ROLES: dict[str, TileRole] = {
    "#": "solid",
    "=": "one_way",
    "^": "hazard",
    "G": "goal",
    "o": "pickup",
    "H": "ladder",
    "@": "spawn",
    ".": "empty",
    " ": "empty",
}
_SLOPES = {"/": 1.0, "\\": -1.0}  # The side on which each is high.


class Tile(Table):
    """What a character in a layer's rows stands for."""

    role: TileRole = "solid"
    shape: OneOrMany[Shape] | None = Field(
        None, description="About the cell's centre; the full cell if absent."
    )
    tags: list[OwnName] = []
    prefab: Name | None = Field(
        None, description="Puts a copy of this prefab in the cell, in place of a tile."
    )

    @model_validator(mode="after")
    def _prefab_alone(self) -> Self:
        if self.prefab and self.shape:
            raise Problem("the prefab gives the shape; drop one of the two", "shape")
        return self


_RoleOrPrefab = Annotated[Name, AfterValidator(lambda word: word.lower() if word.lower() in ROLES else word)]
_Meaning = Annotated[
    Annotated[_RoleOrPrefab, Tag("<role>")] | Annotated[Tile, Tag("<table>")],
    Discriminator(lambda value: "<role>" if isinstance(value, str) else "<table>"),
]
_CellSize = Annotated[
    Annotated[Size, Tag("<one>")] | Annotated[Pair[Size], Tag("<many>")],
    Discriminator(lambda value: "<many>" if isinstance(value, list | tuple) else "<one>"),
]


def _lines(rows: Any) -> Any:
    return rows.strip("\r\n").replace("\r\n", "\n").split("\n") if isinstance(rows, str) else rows


class TileLayer(Table):
    """A grid of cells, written as rows of characters."""

    size: _CellSize = Field(32.0, description="Of a cell: one number, or width and height.")
    rows: Annotated[list[str], BeforeValidator(_lines, json_schema_input_type=list[str] | str)] = Field(
        description="Top row first. Short rows end in empty cells."
    )
    origin: Point = Field((0.0, 0.0), description="The layer's bottom left corner.")
    legend: dict[Annotated[str, Field(min_length=1, max_length=1)], _Meaning] = Field(
        {}, description="From a character to a role, a prefab or a table; added to the default legend."
    )
    friction: Friction = 0.2
    bounce: Bounce = 0.0

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if self.cell_count > limits.CELLS:
            raise Problem(f"has {self.cell_count:,} cells; the limit is {limits.CELLS:,}", "rows")
        if max(map(abs, self.box)) > limits.COORDINATE:
            raise Problem(f"reaches past the limit on coordinates, ±{limits.COORDINATE:,}")
        known = self.characters
        for number, row in enumerate(self.rows):
            if unknown := set(row) - known:
                column = min(map(row.index, unknown))
                message = f"{row[column]!r} at column {column + 1} is not in the legend; add it to `legend`"
                raise Problem(message, "rows", number)
        return self

    @property
    def cell(self) -> Point:
        return self.size if isinstance(self.size, tuple) else (self.size, self.size)

    @property
    def columns(self) -> int:
        return max(map(len, self.rows), default=0)

    @property
    def cell_count(self) -> int:
        return self.columns * len(self.rows)

    @property
    def box(self) -> Box:
        (x, y), (width, height) = self.origin, self.cell
        return x, y, x + width * self.columns, y + height * len(self.rows)

    @property
    def characters(self) -> set[str]:
        """All that a row may hold."""
        return {*_DEFAULT_ROLES, *_SLOPES, *self.legend}

    def tiles(self) -> dict[str, Tile]:
        """Returns the meaning of each character that the rows use."""
        return {character: self.meaning(character) for character in sorted(set().union(*self.rows))}

    def meaning(self, character: str) -> Tile:
        meaning = self.legend.get(character) or _DEFAULT_ROLES.get(character)
        if meaning is None:
            x, y = self.cell[0] / 2.0, self.cell[1] / 2.0
            slope = Shape.model_construct(polygon=[(-x, -y), (x, -y), (_SLOPES[character] * x, y)])
            return Tile.model_construct(shape=slope)
        if isinstance(meaning, Tile):
            return meaning
        given: dict[str, Any] = {"role" if meaning in ROLES else "prefab": meaning}
        return Tile.model_construct(**given)

    def spawns(self) -> list[Point]:
        """Returns the middle of the floor of each spawn cell, in reading order."""
        return [point for _, point in self.floors_of(lambda tile: tile.role == "spawn")]

    def floors_of(self, wanted: Callable[[Tile], bool]) -> list[tuple[Tile, Point]]:
        """Returns each wanted tile with the middle of its cell's floor, in reading order."""
        marks = {character: tile for character, tile in self.tiles().items() if wanted(tile)}
        (x, y), (width, height) = self.origin, self.cell
        return [
            (marks[character], (x + (column + 0.5) * width, y + (len(self.rows) - 1 - number) * height))
            for number, row in enumerate(self.rows)
            if marks and not marks.keys().isdisjoint(row)
            for column, character in enumerate(row)
            if character in marks
        ]
