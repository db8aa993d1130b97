"""Conditions, and the rules that they set off."""

from collections.abc import Callable, Iterator
from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from simcore.model.base import Amount, Count, Name, OneOrMany, Pair, Table, Ticks, one_of
from simcore.model.problems import Location, Problem
from simcore.model.variables import AnyValue, Value, equal, is_number

KINDS = ("touch", "inside", "tilted", "out", "collected", "event", "var", "all", "any", "not_", "once")

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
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
    var: Name | None = Field(None, description="A variable: `score`, or `hero.health` for a body's.")
    at_least: _Number | None = None
    at_most: _Number | None = None
    equals: AnyValue | None = None
    count: Annotated[Count, Field(ge=1)] | None = Field(
        None, description="With `touch` or `inside`: how many bodies with the first name it takes."
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (one_of(self, *KINDS) == "tilted") != (self.beyond is not None):
            raise Problem("`tilted` and `beyond` go together")
        if self.count and not (self.touch or self.inside):
            raise Problem("goes with `touch` or `inside`", "count")
        if (self.var is None) != (self.at_least is self.at_most is self.equals is None):
            raise Problem("`var` goes with one or more of `at_least`, `at_most` and `equals`")
        return self

    def children(self) -> list[tuple[Location, "Condition"]]:
        if inner := self.not_ or self.once:
            return [(("not" if self.not_ else "once",), inner)]
        key = "all" if self.all else "any"
        return [((key, number), child) for number, child in enumerate(self.all or self.any or [])]

    def walk(self, place: Location = ()) -> Iterator[tuple[Location, "Condition"]]:
        """Yields this condition and all within it, each with its place."""
        yield place, self
        for step, child in self.children():
            yield from child.walk(place + step)


def accepts(condition: Condition, value: Value | None) -> bool:
    """Tells whether a value meets a `var` condition. That of a body which has gone is None, and does not."""
    if value is None or not (condition.equals is None or equal(value, condition.equals)):
        return False
    low, high = condition.at_least, condition.at_most
    if isinstance(value, str | tuple) or not is_number(value):
        return low is high is None
    return (low is None or value >= low) and (high is None or value <= high)


def holds(condition: Condition, value_of: Callable[[str], Value | None]) -> bool:
    """Judges a condition that passes `check_on_variables`."""
    if condition.var:
        return accepts(condition, value_of(condition.var))
    results = [holds(child, value_of) for _, child in condition.children()]
    return not results[0] if condition.not_ else all(results) if condition.all else any(results)


def is_broken(condition: Condition, value_of: Callable[[str], Value | None]) -> bool:
    """Tells whether one of `expect.always` fails. It is not judged while a variable in it is absent."""
    return not holds(condition, value_of) and all(
        value_of(inner.var) is not None for _, inner in condition.walk() if inner.var
    )


def check_on_variables(condition: Condition, *place: str | int) -> None:
    """Refuses a condition that looks at anything but the variables of one tick."""
    for where, inner in condition.walk(place):
        if inner.ticks != 1 or not (inner.var or inner.all or inner.not_ or inner.any is not None):
            raise Problem("may use only `var`, `all`, `any` and `not`", *where)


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
