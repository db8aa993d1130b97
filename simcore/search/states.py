"""Tells a search's states apart, and lists the keys worth trying from each."""

from collections.abc import Hashable
from math import tau
from typing import NamedTuple

from simcore.engine.world import World
from simcore.geometry.maths import norm
from simcore.search.heuristic import Heuristic
from simcore.search.scripts import Keys

_BODY_RANGE = 12.0  # In hero sizes. A body beyond it counts only if it is dynamic, and then coarsely.
_STILL = 0.01  # In hero sizes a second.


class View(NamedTuple):
    """What a search sees of a state. Each measure is in units of what one tick can change."""

    measures: list[float]  # Of the hero.
    bodies: list[float]  # Of the moving bodies near it.
    exact: Hashable  # What is never rounded.
    hero_cell: Hashable
    body_cells: tuple[Hashable, ...]
    progress: Hashable
    grounded: bool
    in_motion: bool  # Whether the world would change with no key held.

    def key(self, stride: int) -> Hashable:
        """Returns a key that is equal for states which moves of this many ticks cannot tell apart."""
        return self.exact, *[round(measure / stride) for measure in self.measures + self.bodies]

    def cell(self) -> Hashable:
        """Returns a coarse key, which many states share."""
        return self.hero_cell, self.body_cells, self.progress

    def features(self) -> list[Hashable]:
        """Returns the separate facts of the state. It is novel if any of them has seldom been seen."""
        return [(self.hero_cell, self.progress), *((self.hero_cell, cell) for cell in self.body_cells)]


class StateKeys:
    """Reads the states of one world."""

    def __init__(self, world: World, heuristic: Heuristic) -> None:
        assert world.scene.hero
        self._world, self._heuristic = world, heuristic
        settings, rate = world.scene.hero.settings, world.level.tick_rate
        self.cell_size = max(settings.size)
        self.px_per_tick = max(settings.max_speed, 1.0) / rate
        self._position_step = min(self.cell_size / 8.0, self.px_per_tick / 2.0)
        self._vx_step = max(min(settings.acceleration / rate, settings.max_speed / 8.0), 1e-3)
        self._vy_step = max(settings.gravity / rate, 1e-3)

    def choices(self, held: Keys) -> list[Keys]:
        """Returns the keys that the controller has a use for, those nearest to the held ones first."""
        (character,) = self._world.motion.characters
        useful = [tuple(sorted(keys)) for keys in character.controller.useful_keys()]
        return sorted(useful, key=lambda keys: (len(set(held) - set(keys)), len(set(keys) - set(held))))

    def look(self) -> View:
        world, size, step = self._world, self.cell_size, self._position_step
        hero, (character,) = world.scene.hero, world.motion.characters
        assert hero
        bodies, cells, exact, in_motion = list[float](), list[Hashable](), list[Hashable](), False
        for body in world.scene.moving:
            x, y, angle, vx, vy, spin = body.state()
            near = norm(x - hero.x, y - hero.y) < _BODY_RANGE * size + body.radius
            if near:
                bodies += x / step, y / step, (angle + 0.1) % tau * body.radius / step
                exact.append(body.dynamic or (vx > 0.0, vy > 0.0))
            if near or body.dynamic:
                cells.append((body.id, x // (2.0 * size), y // (2.0 * size)))
                in_motion |= norm(vx, vy) + abs(spin) * body.radius > _STILL * size
        progress, timer = self._heuristic.progress(world), world.rules.context.due - world.tick
        return View(
            [hero.x / step, hero.y / step, hero.vx / self._vx_step, hero.vy / self._vy_step],
            bodies,
            (character.controller.mode(), progress, timer, *exact, *cells),
            (hero.x // size, hero.y // size, hero.grounded),
            tuple(cells),
            progress,
            hero.grounded,
            in_motion,
        )
