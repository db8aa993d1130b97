"""Lists the keys that a player can press: for which characters, and with which actions."""

from collections.abc import Iterator
from contextlib import suppress

from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.model.inputs import KeyInput, meaning_of
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.search.scripts import HERO, Key, Keys
from simcore.subjects.game.loading import handlers_of

_UPRIGHT_KEYS = "jump", "up", "down"


class Players:
    """The characters that a player moves, and the keys to which a game's code may give a meaning.

    Those characters are the hero, those that the script names, and those that a win or a rule needs
    somewhere and that no code steers.
    """

    def __init__(self, scenario: Scenario, world: World) -> None:
        self.handlers = handlers_of(scenario.game) if scenario.game else []
        scene = world.scene
        names = {body.id: body.collider.names for body in scene.characters}
        needed, scripted = set(_needed_names(scenario.level)), scripted_characters(scenario)
        others = {who for who in names if names[who] & needed} - {HERO}
        others -= _steered_by_code(world) if others and scenario.game else set()
        self.names = [HERO, *sorted((others | scripted) - {HERO})] if HERO in names else []
        own = frozenset[str]().union(*(names.get(who, ()) for who in self.names))
        self._extra_keys = list(dict.fromkeys([*(scenario.level.actions or []), *self._handled_keys(own)]))

    def _handled_keys(self, player_names: frozenset[str]) -> Iterator[str]:
        """Yields the built-in keys that code answers, or could ask about with `holds`."""
        for handler in self.handlers:
            if handler.trigger in ("on_press", "on_release"):
                yield from {meaning_of(handler.names[0].lower())}.intersection(_UPRIGHT_KEYS)
            elif handler.trigger == "each_tick" and player_names.issuperset(handler.names):
                yield from _UPRIGHT_KEYS

    def choices(self, world: World, held: Keys) -> list[Keys]:
        """Returns the keys worth trying next, the nearest to those held first. One character's change."""
        found: dict[Keys, None] = {}
        for character in world.motion.characters:
            if (who := character.body.id) in self.names:
                others, useful = [key for key in held if key.who != who], character.controller.useful_keys()
                for extra in ((), *((key,) for key in self._extra_keys)):
                    for names in useful:
                        found[tuple(sorted({*others, *(Key(who, name) for name in names + extra)}))] = None
        return sorted(found, key=lambda keys: (len(set(held) - set(keys)), len(set(keys) - set(held))))


def scripted_characters(scenario: Scenario) -> set[str]:
    return {item.who for item in scenario.script if isinstance(item, KeyInput) and item.who}


def _needed_names(level: Level) -> Iterator[str]:
    """Yields the names that a win or a rule wants in some place, other than at the hero's side."""
    for outer in filter(None, (level.win, *(rule.when for rule in level.rules))):
        for _, condition in outer.walk():
            if (pair := condition.touch or condition.inside) and HERO not in pair:
                yield from pair[:1] if condition.inside else set(pair) - {"solid"}


def _steered_by_code(world: World) -> set[str]:
    """Returns the characters whose keys the code holds within a second of the start."""
    steered: set[str] = set()
    with suppress(SimulationError):
        for _ in range(world.level.tick_rate):
            world.advance(1)
            steered.update(body.id for body in world.scene.characters if body.keys.meanings)
    return steered
