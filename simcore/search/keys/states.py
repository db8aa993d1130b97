"""Tells a search's states apart."""

from collections.abc import Hashable, Iterator
from math import tau
from typing import NamedTuple

from simcore.engine.character.body import CharacterBody
from simcore.engine.world import World
from simcore.geometry.maths import norm
from simcore.model.variables import Value, full_name
from simcore.search.heuristic import Heuristic

_BODY_RANGE = 12.0  # In hero sizes. A body beyond it counts only if it is dynamic, and then coarsely.
_STILL = 0.01  # In hero sizes a second.
_MAX_VALUES = 16  # A variable with more is taken for a timer, and ignored unless a condition names it.
_MOVEMENT_KEYS = {"left", "right", "up", "down", "jump"}


class StateView(NamedTuple):
    """What a search sees of a state."""

    measures: list[float]  # Of the players and the bodies near them, in units of what one tick can change.
    exact: Hashable  # What is never rounded.
    player_cells: Hashable
    body_cells: tuple[Hashable, ...]
    progress: Hashable
    variables: tuple[tuple[str, Value], ...]
    grounded: bool
    in_motion: bool  # Whether the world could change with no key held.

    def key(self, stride: int) -> Hashable:
        """Returns a key that is equal for states which moves of this many ticks cannot tell apart."""
        return self.exact, *[round(measure / stride) for measure in self.measures]

    def cell(self) -> Hashable:
        """Returns a coarse key, which many states share."""
        return self.player_cells, self.body_cells, self.progress

    def features(self) -> list[Hashable]:
        """Returns the separate facts of the state. It is novel if any of them has seldom been seen."""
        return [(self.player_cells, fact) for fact in (self.progress, *self.body_cells, *self.variables)]


class StateKeys:
    """Reads the states of one world, as its players meet them."""

    def __init__(self, world: World, heuristic: Heuristic, players: list[str]) -> None:
        assert world.scene.hero
        self._world, self._heuristic, self._players = world, heuristic, players
        settings, rate = world.scene.hero.settings, world.level.tick_rate
        self.cell_size = max(settings.size)
        self.px_per_tick = max(settings.max_speed, 1.0) / rate
        self._position_step = min(self.cell_size / 8.0, self.px_per_tick / 2.0)
        self._vx_step = max(min(settings.acceleration / rate, settings.max_speed / 8.0), 1e-3)
        self._vy_step = max(settings.gravity / rate, 1e-3)
        self._values_seen: dict[str, set[Value]] = {}

    def view(self) -> StateView:
        world, size, step = self._world, self.cell_size, self._position_step
        measures, exact, players = list[float](), list[Hashable](), list[CharacterBody]()
        for character in world.motion.characters:
            if (player := character.body).id in self._players:
                players.append(player)
                measures += player.x / step, player.y / step
                measures += player.vx / self._vx_step, player.vy / self._vy_step
                exact += character.controller.mode(), frozenset(player.keys.meanings) - _MOVEMENT_KEYS

        def is_near(x: float, y: float, radius: float) -> bool:
            return any(norm(x - player.x, y - player.y) < _BODY_RANGE * size + radius for player in players)

        cells, in_motion = list[Hashable](), world.game is not None
        for body in world.scene.moving:
            x, y, angle, vx, vy, spin = body.state()
            if near := is_near(x, y, body.radius):
                measures += x / step, y / step, (angle + 0.1) % tau * body.radius / step
                exact.append(body.dynamic or (vx > 0.0, vy > 0.0))
            if (near or body.dynamic) and self._heuristic.is_original(body.colliders[0]):
                cells.append((body.id, x // (2.0 * size), y // (2.0 * size)))
                in_motion |= norm(vx, vy) + abs(spin) * body.radius > _STILL * size
        for other in world.scene.characters:
            if other not in players and is_near(other.x, other.y, 0.0):
                measures += other.x / step, other.y / step
                exact.append((other.vx > 0.0, *other.vars.values()))
        variables = tuple(self._variables(players))
        flags = tuple(entry for entry in variables if isinstance(entry[1], bool | str))
        progress, timer = (self._heuristic.progress(world), flags), world.rules.context.due - world.tick
        return StateView(
            measures,
            (progress, timer, variables, *exact, *cells),
            tuple((player.x // size, player.y // size, player.grounded) for player in players),
            tuple(cells),
            progress,
            variables,
            all(player.grounded for player in players),
            in_motion,
        )

    def _variables(self, players: list[CharacterBody]) -> Iterator[tuple[str, Value]]:
        """Yields the variables of the world, the players and the level's other bodies, less the timers."""
        scene = self._world.scene
        owners = [(body.id, body.vars) for body in (*players, *scene.recorded) if body.vars]
        for owner, variables in ((None, scene.vars), *owners):
            for key, value in variables.items():
                seen = self._values_seen.setdefault(name := full_name(owner, key), set())
                if len(seen) <= _MAX_VALUES:
                    seen.add(value)
                if len(seen) <= _MAX_VALUES or name in self._heuristic.variables:
                    yield name, value
