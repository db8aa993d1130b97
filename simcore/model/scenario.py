"""A scenario: a level or a program, a script and what should come of them."""

from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from simcore.errors import closest_match, suggest
from simcore.model.base import WHOLE, Amount, Count, Document, Flag, Name, Point, Table, Tick, any_case
from simcore.model.conditions import Condition, check_on_variables
from simcore.model.game import GameReference
from simcore.model.inputs import EVENT_TYPES, PLACE_EVENT_TYPES, Emit, Input, check_inputs
from simcore.model.level import Level, names_in
from simcore.model.problems import Problem
from simcore.model.program import Program
from simcore.model.program_inputs import check_program_inputs
from simcore.model.variables import AnyValue, flattened

FORMAT = 1

Seed = Annotated[int, Field(strict=True, ge=0, lt=2**63), WHOLE]
Outcome = Literal["won", "lost", "undecided"]


class Checkpoint(Table):
    """Where a body should be at a tick."""

    tick: Tick
    body: Name
    position: Point
    within: Amount = Field(0.5, description="In px.")


class Expect(Table):
    """What a run must do to pass."""

    outcome: Annotated[Outcome, any_case(Outcome)] | None = None
    by_tick: Tick | None = Field(None, description="The last tick at which the run may end.")
    events: dict[Name, Count] = Field({}, description="From an event's type to its exact count.")
    at: list[Checkpoint] = []
    vars: Annotated[dict[Name, AnyValue], BeforeValidator(flattened)] | None = Field(
        None, description="The values of variables at the end."
    )
    always: list[Condition] | None = Field(None, description="Conditions on variables, for every tick.")
    repeatable: Flag | None = Field(None, description="The game must play the same when rerun and rewound.")

    @model_validator(mode="after")
    def _only_variables(self) -> Self:
        for number, condition in enumerate(self.always or []):
            check_on_variables(condition, "always", number)
        return self


@cache
def _no_level() -> Level:
    """Returns what stands for the level of a program's scenario. It is never written or simulated."""
    return Level(bounds=(0, 0, 1, 1))


class Scenario(Document):
    """All that one run needs."""

    format: Literal[1] = Field(1, description="The version of this file's format.")
    ticks: Tick = Field(600, description="The most ticks to run; a win or a loss ends the run sooner.")
    level: Level = Field(default_factory=_no_level, description="Required, unless there is a `program`.")
    script: list[Input] = []
    stop_at_rest: Flag = Field(False, description="Ends the run once nothing more can happen.")
    expect: Expect = Field(default_factory=Expect)
    game: GameReference | None = Field(None, description="A Python file or module that defines `game`.")
    seed: Seed | None = Field(None, description="For the game's randomness; 0 if absent.")
    program: Program | None = Field(None, description="The user's own game, in place of a level.")

    def to_data(self) -> dict[str, Any]:
        data = super().to_data()
        if self.program:
            del data["level"], data["stop_at_rest"]
        return data

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        if isinstance(data, dict):
            check_format(data.get("format"))
            return {key: value for key, value in data.items() if key != "$schema"}  # An editor's hint.
        return data

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for number, item in enumerate(self.script):
            if item.tick is None:
                raise Problem("is required", "script", number, "tick")
        if self.program:
            return self._check_program()
        if "level" not in self.model_fields_set:
            raise Problem("is required", "level")
        names = names_in(self.level)
        check_inputs(self.script, names, "script")
        for number, checkpoint in enumerate(self.expect.at):
            names.check_known(checkpoint.body, "expect", "at", number, "body")
        for name, value in (self.expect.vars or {}).items():
            names.check_variable(name, [value], "expect", "vars", name)
        for number, outer in enumerate(self.expect.always or []):
            for place, condition in outer.walk(("expect", "always", number)):
                names.check_condition(condition, place)
        self._check_event_types()
        return self

    def _check_program(self) -> Self:
        """Checks what can be known before a program runs. The names of its bodies and variables cannot."""
        given = {"level": self.level != _no_level(), "game": self.game, "stop_at_rest": self.stop_at_rest}
        for key in filter(given.get, given):
            raise Problem("does not go with `program`", key)
        check_program_inputs(self.script, "script")
        return self

    def _check_event_types(self) -> None:
        """Catches a misspelt type, whose count of 0 would always pass. Other words may be a game's own."""
        known = {
            *EVENT_TYPES,
            *(PLACE_EVENT_TYPES if self.level.place else ()),
            *(item.emit for item in self.script if isinstance(item, Emit)),
        }
        for name, count in self.expect.events.items():
            if name not in known and not count and closest_match(name, known):
                raise Problem(f"no event has this type{suggest(name, known)}", "expect", "events", name)


def with_changes(scenario: Scenario, **changes: Any) -> Scenario:
    """Copies a scenario with these fields changed. For speed, nothing is validated."""
    return BaseModel.model_copy(scenario, update=changes)


def unscripted(scenario: Scenario) -> Scenario:
    """Returns a scenario's subject and seed alone."""
    return with_changes(scenario, script=[], expect=Expect(), stop_at_rest=False)


def check_format(version: object) -> None:
    if isinstance(version, int) and version > FORMAT:
        message = f"version {version} is newer than this simcore reads ({FORMAT}); upgrade simcore"
        raise Problem(message, "format")
