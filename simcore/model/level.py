"""A level: all that exists before any input."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from simcore import limits
from simcore.model.base import (
    WHOLE,
    Amount,
    Area,
    Bounce,
    Coordinate,
    Count,
    Density,
    Document,
    Flag,
    Friction,
    Large,
    Name,
    OneOrMany,
    OwnName,
    Point,
    Size,
    Table,
    each,
)
from simcore.model.bodies import Body, Joint
from simcore.model.character import Hero as Hero
from simcore.model.conditions import Condition, Rule
from simcore.model.inputs import Action
from simcore.model.names import LevelNames
from simcore.model.prefabs import check_prefab_named, check_prefabs, copy_id, resolved, tile_copies
from simcore.model.problems import Location, Problem
from simcore.model.tiles import TileLayer
from simcore.model.variables import Variables


class PenSettings(Table):
    """What the player draws with."""

    area: Area | None = Field(None, description="Where ink may go; the level's bounds if absent.")
    width: Size = 20.0
    spacing: Amount = Field(20.0, description="A sample is kept if farther than this from the last.")
    tolerance: Amount = Field(0.5, description="How far the line may stray from the kept samples.")
    ink: Large | None = Field(None, description="The total length of all strokes; no limit if absent.")
    strokes: Count | None = Field(None, description="How many strokes; no limit if absent.")
    dynamic: Flag = Field(True, description="False leaves strokes where they are drawn.")
    density: Density = 1.0
    friction: Friction = 0.2
    bounce: Bounce = 0.0
    gravity_scale: Coordinate | None = Field(None, description="1 if absent.")
    group: OwnName | None = Field(None, description="A name for others to list in `collides_with`.")
    collides_with: list[Name] | None = Field(None, description="The only groups or names that strokes meet.")
    stroke_ink: Large | None = Field(None, description="The length of one stroke; no limit if absent.")
    min_length: Large | None = Field(None, description="A shorter stroke is refused; 1 px if absent.")

    @model_validator(mode="after")
    def _can_draw(self) -> Self:
        for key, most in (("ink", self.ink), ("stroke_ink", self.stroke_ink)):
            if self.min_length and most is not None and most < self.min_length:
                raise Problem(f"is more than `{key}`, so nothing could be drawn", "min_length")
        return self


class PlaceSettings(Table):
    """What the player may put into the level."""

    prefabs: Annotated[list[Name], Field(min_length=1)]
    area: Area | None = Field(None, description="Where they may go; the pen's area if absent.")
    count: Count | None = Field(None, description="How many in all; no limit if absent.")


class Level(Document):
    """The world at frame 0, and how it is won and lost."""

    tick_rate: Annotated[int, Field(strict=True, ge=1, le=10_000), WHOLE] = Field(
        60, description="Ticks a second."
    )
    substeps: Annotated[int, Field(strict=True, ge=1, le=limits.SUBSTEPS), WHOLE] = Field(
        4, description="The fewest steps a tick."
    )
    gravity: Point = Field((0.0, -320.0), description="For rigid bodies, in px/s².")
    bounds: Area | None = Field(None, description="The level's extent and 1000 px all round, if absent.")
    tiles: OneOrMany[TileLayer] | None = None
    bodies: list[Body] = Field([], max_length=limits.BODIES)
    joints: list[Joint] = Field([], max_length=limits.BODIES)
    hero: Hero | None = None
    pen: PenSettings = Field(default_factory=PenSettings)
    win: Condition | None = Field(None, description="By default the hero wins on touching a goal.")
    lose: Condition | None = Field(None, description="By default: a hazard, a crush or leaving the bounds.")
    rules: list[Rule] = []
    prefabs: dict[OwnName, Body] | None = Field(
        None, description="Bodies with no position, to make copies of."
    )
    actions: Annotated[list[Action], Field(max_length=limits.ACTIONS)] | None = Field(
        None, description="More keys, beside the five built in."
    )
    vars: Variables | None = Field(None, description="The world's variables, with their first values.")
    tuning: Variables | None = Field(None, description="Constants for game code.")
    place: PlaceSettings | None = None

    @field_validator("tiles", mode="before")
    @classmethod
    def _no_layers(cls, tiles: Any) -> Any:
        return None if isinstance(tiles, list) and not tiles else tiles

    @field_validator("bodies", "joints")
    @classmethod
    def _numbered(cls, items: list[Any]) -> list[Any]:
        taken, counts = {item.id for item in items}, dict[str, int]()

        def new_id(item: Body | Joint, number: int) -> str:
            if isinstance(item, Body) and item.prefab:
                return copy_id(item.prefab, counts, taken)
            return f"{type(item).__name__.lower()}-{number}"

        return [
            item if item.id else item.model_copy(update={"id": new_id(item, number)})
            for number, item in enumerate(items, 1)
        ]

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (cells := sum(layer.cell_count for layer in each(self.tiles))) > limits.CELLS:
            raise Problem(f"has {cells:,} cells; the limit is {limits.CELLS:,}", "tiles")
        if self.hero and self.hero.position is None and self.hero_start() is None:
            raise Problem("is required in a level with no spawn cell", "hero", "position")
        check_prefabs(self.prefabs or {}, self.bodies, each(self.tiles))
        for name in self.place.prefabs if self.place else ():
            check_prefab_named(name, self.prefabs or {}, "place", "prefabs")
        names_in(self).check_level(
            bodies_in(self),
            (self.pen.group, self.pen.collides_with),
            self.joints,
            self.rules,
            conditions_in(self),
        )
        return self

    def hero_start(self) -> Point | None:
        """Returns the hero's centre at frame 0, or None in a level without a hero."""
        if self.hero and self.hero.position:
            return self.hero.position
        spawn = next((point for layer in each(self.tiles) for point in layer.spawns()), None)
        return spawn and (spawn[0], spawn[1] + (self.hero or Hero()).size[1] / 2.0)


def bodies_in(level: Level) -> list[Body]:
    """Returns the level's bodies with their prefabs filled in, and then the copies that its tiles place."""
    if not level.prefabs:
        return level.bodies
    listed = [*level.bodies, *tile_copies(level.prefabs, level.bodies, each(level.tiles))]
    return [resolved(body, level.prefabs) for body in listed]


def names_in(level: Level) -> LevelNames:
    names = LevelNames(bodies_in(level), level.joints, each(level.tiles), level.hero, level.prefabs or {})
    names.add_declared(level.actions or [], level.vars or {}, level.place.prefabs if level.place else [])
    return names


def conditions_in(level: Level) -> Iterator[tuple[Location, Condition]]:
    """Yields every condition that is written, nested ones too, each with its place."""
    for key, condition in (("win", level.win), ("lose", level.lose)):
        if condition:
            yield from condition.walk((key,))
    for number, rule in enumerate(level.rules):
        yield from rule.when.walk(("rules", number, "when"))
