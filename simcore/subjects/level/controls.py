"""Tells what a level is played with. Every level takes keys and has a pen, even if nothing heeds them."""

from typing import TYPE_CHECKING

from simcore.model.inputs import KeyInput
from simcore.model.level import PenSettings, bodies_in
from simcore.model.scenario import Scenario

if TYPE_CHECKING:
    from simcore.subjects.game.game import Handler


def uses_keys(scenario: Scenario) -> bool:
    """Tells whether the player's keys move a hero, or the game's code seems to read them."""
    level = scenario.level
    if level.hero_start():
        return True
    if scenario.game and any(body.character for body in bodies_in(level)):  # The handlers may be for those.
        return any(isinstance(item, KeyInput) and not item.who for item in scenario.script)
    return any(
        level.actions or one.trigger in ("on_press", "on_release") or one.mentions("holds")
        for one in _handlers(scenario)
    )


def game_takes_pen(scenario: Scenario) -> bool:
    return any(one.trigger == "on_pen" for one in _handlers(scenario))


def is_drawing_level(scenario: Scenario) -> bool:
    """Tells whether the player is meant to draw."""
    pen = scenario.level.pen
    if pen != PenSettings():
        return pen.strokes != 0
    return not (scenario.level.place or uses_keys(scenario) or game_takes_pen(scenario))


def uses_pen(scenario: Scenario) -> bool:
    return is_drawing_level(scenario) or game_takes_pen(scenario)


def _handlers(scenario: Scenario) -> "list[Handler]":
    if scenario.game is None:
        return []
    from simcore.subjects.game.loading import handlers_of

    return handlers_of(scenario.game)
