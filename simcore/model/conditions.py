"""Conditions, and the rules that they set off."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from simcore.model.base import Amount, Count, Name, OneOrMany, Pair, Table, Ticks, one_of
from simcore.model.problems import Place, Problem

KINDS = ("touch", "inside", "tilted", "out", "collected", "event", "all", "any", "not_", "once")

_CountOrName = Annotated[
    Annotated[Count, Tag("<count>")] | Annotated[Name, Tag("<name>")],
    Discriminator(lambda value: "<name>" if isinstance(value, str) else "<count>"),
]


class Condition(Table):
    """Something that is true or false after each tick."""

    touch: Pair[Name] | None = Field(None, description="Two things touched during the tick.")
    inside: Pair[Name] | None = Field(None, description="The centre of the first is inside the second.")
    tilted: Name | None = Field(None, description="It has turned from its first angle; needs `beyond`.")
    beyond: Annotated[Amount, Field(lt=180)] | None = Field(None, description="Degrees, either way.")
    out: Name | None = Field(None, description="It has left the bounds.")
    collected: _CountOrName | None = Field(None, description='A number of pickups, "all", or a name.')
    event: Name | None = Field(None, description="An event of this type happened in the tick.")
    all: Annotated[list["Condition"], Field(min_length=1)] | None = None
    any: list["Condition"] | None = Field(None, description="Never true when empty.")
    not_: "Condition | None" = Field(None, alias="not")
    once: "Condition | None" = Field(None, description="True from the first time that it is.")
    ticks: Ticks = Field(1, description="It must hold for this many ticks in a row.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (one_of(self, *KINDS) == "tilted") != (self.beyond is not None):
            raise Problem("`tilted` and `beyond` go together")
        return self

    def children(self) -> list[tuple[Place, "Condition"]]:
        if inner := self.not_ or self.once:
            return [(("not" if self.not_ else "once",), inner)]
        key = "all" if self.all else "any"
        return [((key, number), child) for number, child in enumerate(self.all or self.any or [])]

    def walk(self, place: Place = ()) -> Iterator[tuple[Place, "Condition"]]:
        """Yields this condition and all within it, each with its place."""
        yield place, self
        for step, child in self.children():
            yield from child.walk(place + step)


class Rule(Table):
    """Fires once, after the first tick on which its condition holds."""

    when: Condition
    remove: OneOrMany[Name] | None = Field(None, description="What to take out of the world.")
    wake: OneOrMany[Name] | None = Field(None, description="Waiting bodies to set going.")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: object) -> object:
        return {key: value for key, value in data.items() if value != []} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _acts(self) -> Self:
        if not self.remove and not self.wake:
            raise Problem("does nothing; give it `remove` or `wake`")
        return self
