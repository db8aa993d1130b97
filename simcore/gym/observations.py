"""What an agent sees of a world: its state as numbers, or a picture."""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simcore.engine.bodies import Body, Collider, Kind
from simcore.engine.world import World
from simcore.geometry.maths import DEGREES, Box
from simcore.model.variables import Value, full_name
from simcore.viewer import palette, raster
from simcore.viewer.drawables import Polyline
from simcore.viewer.drawing import FilledShape, Viewport

_LATER_BODIES = 8  # Strokes and spawned copies in a state: the oldest that are still there.
_FIELDS = "present", "x", "y", "angle", "vx", "vy", "spin"
_ABSENT = (0.0,) * len(_FIELDS)
_LARGEST = 1e30
_VIEW_HEIGHT = 16.0  # In hero heights, where the picture follows the hero.
_KIND_COLOURS = {Kind.HERO: palette.HERO, Kind.STROKE: palette.INK, Kind.MOVER: palette.MOVER}
_KIND_COLOURS |= {Kind.DYNAMIC: palette.DYNAMIC[1], Kind.CHARACTER: palette.DYNAMIC[0]}


class Observations(Protocol):
    space: spaces.Space[Any]
    names: list[str]  # Of the numbers in a state.

    def observe(self) -> NDArray[Any]: ...


class StateObservations:
    """The tick, each body of frame 0, some later bodies, and every variable that is not text."""

    def __init__(self, world: World, later_bodies: bool) -> None:
        scene = self._scene = world.scene
        self._world, self._slots = world, _LATER_BODIES * later_bodies
        self._bodies: dict[Body, None] = dict.fromkeys([*scene.characters, *scene.recorded])
        self._variables = {
            full_name(owner, name): len(_as_numbers(value))
            for owner, table in [(None, scene.vars), *((body.id, body.vars) for body in self._bodies)]
            for name, value in table.items()
        }
        ids = [*(body.id for body in self._bodies), *(f"later-{n + 1}" for n in range(self._slots))]
        self.names = ["tick", *(f"{name}.{field}" for name in ids for field in _FIELDS)]
        for name, width in self._variables.items():
            self.names += [f"vars.{name}{axis}" for axis in ((), ("",), (".x", ".y"))[width]]
        self.space: spaces.Space[Any] = spaces.Box(-_LARGEST, _LARGEST, (len(self.names),), np.float32)

    def observe(self) -> NDArray[np.float32]:
        scene, numbers = self._scene, [float(self._world.tick)]
        for body in self._bodies:
            numbers += _ABSENT if body.gone else _state_of(body)
        later = [body for body in (*scene.characters, *scene.recorded) if body not in self._bodies]
        for body in sorted(later, key=lambda body: body.colliders[0].number)[: self._slots]:
            numbers += _state_of(body)
        numbers += _ABSENT * max(self._slots - len(later), 0)
        for name, width in self._variables.items():
            value = scene.variable(name)
            numbers += (0.0,) * width if value is None else _as_numbers(value)
        return np.array(numbers, np.float32)


def _state_of(body: Body) -> tuple[float, ...]:
    x, y, angle, vx, vy, spin = body.state()
    return 1.0, x, y, angle * DEGREES, vx, vy, spin * DEGREES


def _as_numbers(value: Value) -> tuple[float, ...]:
    numbers = () if isinstance(value, str) else value if isinstance(value, tuple) else (float(value),)
    return tuple(max(-_LARGEST, min(number, _LARGEST)) for number in numbers)


class PixelObservations:
    """A picture in the viewer's colours: of the whole level, or of what is round the hero in a large one."""

    def __init__(self, world: World, size: tuple[int, int]) -> None:
        self._scene, self._size, self._blank = world.scene, size, raster.blank_image(size)
        self.names: list[str] = []
        self.space: spaces.Space[Any] = spaces.Box(0, 255, (size[1], size[0], 3), np.uint8)

    def observe(self) -> NDArray[np.uint8]:
        viewport = Viewport(self._area(), self._size)
        shapes: dict[Collider, tuple[list[Any], list[Polyline]]] = {}
        for collider, piece in self._scene.near(viewport.area):
            loops, lines = shapes.setdefault(collider, ([], []))
            if piece.radius:
                lines.append(Polyline(viewport.points(piece.points), piece.radius * viewport.scale))
            else:
                loops.append(viewport.points(piece.points))
        filled = (FilledShape(*shapes[c], _colour(c), 1.0 if c.blocks else 0.6) for c in shapes)
        return np.array(raster.paint(self._blank, filled))

    def _area(self) -> Box:
        """Returns an area with the picture's own proportions."""
        (x0, y0, x1, y1), hero, aspect = self._scene.extent, self._scene.hero, self._size[0] / self._size[1]
        x, y, height = (x0 + x1) / 2.0, (y0 + y1) / 2.0, max(y1 - y0, (x1 - x0) / aspect, 1.0)
        if hero and height > (near := _VIEW_HEIGHT * hero.settings.size[1]):
            x, y, height = hero.x, hero.y, near
        return x - height * aspect / 2.0, y - height / 2.0, x + height * aspect / 2.0, y + height / 2.0


def _colour(collider: Collider) -> str:
    own = _KIND_COLOURS.get(collider.body.kind) if collider.role == "solid" else None
    return own or palette.ROLES[collider.role]
