"""What an agent sees of a world: its state as numbers, or a picture."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from simcore.engine.bodies import Collider, Kind
from simcore.engine.cache import BuildCache
from simcore.engine.world import World
from simcore.errors import SimcoreError
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Box
from simcore.model.variables import Value, full_name
from simcore.replay.frames import Frame
from simcore.subjects.protocol import Playthrough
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
    """The tick, each body of some typical frames, some later bodies, and every variable that is not text."""

    def __init__(self, playthrough: Playthrough, frames: list[Frame], later_bodies: bool) -> None:
        self._playthrough, self._slots = playthrough, _LATER_BODIES if later_bodies else 0
        self._bodies = dict.fromkeys(
            [*playthrough.bodies(), *(name for frame in frames for name in frame.bodies)]
        )
        self._variables = {
            name: len(_as_numbers(value)) for name, value in variables_in(frames, self._bodies).items()
        }
        ids = [*self._bodies, *(f"later-{n + 1}" for n in range(self._slots))]
        self.names = ["tick", *(f"{name}.{field}" for name in ids for field in _FIELDS)]
        for name, width in self._variables.items():
            self.names += [f"vars.{name}{axis}" for axis in ((), ("",), (".x", ".y"))[width]]
        self.space: spaces.Space[Any] = spaces.Box(-_LARGEST, _LARGEST, (len(self.names),), np.float32)

    def observe(self) -> NDArray[np.float32]:
        playthrough = self._playthrough
        present, numbers = playthrough.bodies(), [float(playthrough.tick)]
        later = [name for name in present if name not in self._bodies][: self._slots] if self._slots else []
        for name in (*self._bodies, *later):
            numbers += (1.0, *present[name]) if name in present else _ABSENT
        numbers += _ABSENT * (self._slots - len(later))
        for name, width in self._variables.items():
            found = _as_numbers(playthrough.variable(name))
            numbers += found if len(found) == width else (0.0,) * width
        return np.array(numbers, np.float32)


def variables_in(frames: list[Frame], bodies: Iterable[str]) -> dict[str, Value]:
    """Returns the variables of the world and then of each body, by their full names."""
    tables: list[tuple[str | None, Mapping[str, Value]]] = [(None, frame.vars) for frame in frames]
    tables += [(name, frame.bodies[name].vars) for name in bodies for frame in frames if name in frame.bodies]
    return {full_name(owner, name): value for owner, table in tables for name, value in table.items()}


def _as_numbers(value: Value | None) -> tuple[float, ...]:
    numbers = (
        ()
        if value is None or isinstance(value, str)
        else value
        if isinstance(value, tuple)
        else (float(value),)
    )
    return tuple(max(-_LARGEST, min(number, _LARGEST)) for number in numbers)


class WindowObservations:
    """The game's own picture, scaled."""

    def __init__(self, playthrough: Playthrough, size: tuple[int, int]) -> None:
        self._playthrough, self._size = playthrough, size
        self.names: list[str] = []
        self.space: spaces.Space[Any] = spaces.Box(0, 255, (size[1], size[0], 3), np.uint8)

    def observe(self) -> NDArray[np.uint8]:
        if not (picture := self._playthrough.picture()):
            raise SimcoreError("the game has no window, so it has no pixels to observe")
        return np.array(picture.resize(self._size, Image.Resampling.BOX))


class LevelObservations:
    """A picture in the viewer's colours: of the whole level, or of what is round the hero in a large one."""

    def __init__(self, world: World, size: tuple[int, int]) -> None:
        self._scene, self._size, self._blank = world.scene, size, raster.blank_image(size)
        self._cache = BuildCache()
        self.names: list[str] = []
        self.space: spaces.Space[Any] = spaces.Box(0, 255, (size[1], size[0], 3), np.uint8)

    def observe(self) -> NDArray[np.uint8]:
        viewport = Viewport(self._area(), self._size)
        pieces = self._scene.near(viewport.area)
        static = [entry for entry in pieces if not entry[0].body.moves]  # They come first.
        ground = self._cache.get("", (viewport, static), lambda: _paint(self._blank, static, viewport))
        return np.array(_paint(ground, pieces[len(static) :], viewport))

    def _area(self) -> Box:
        """Returns an area with the picture's own proportions."""
        (x0, y0, x1, y1), hero, aspect = self._scene.extent, self._scene.hero, self._size[0] / self._size[1]
        x, y, height = (x0 + x1) / 2.0, (y0 + y1) / 2.0, max(y1 - y0, (x1 - x0) / aspect, 1.0)
        if hero and height > (near := _VIEW_HEIGHT * hero.settings.size[1]):
            x, y, height = hero.x, hero.y, near
        return x - height * aspect / 2.0, y - height / 2.0, x + height * aspect / 2.0, y + height / 2.0


def _paint(image: Image.Image, pieces: list[tuple[Collider, Convex]], viewport: Viewport) -> Image.Image:
    shapes: dict[Collider, tuple[list[Any], list[Polyline]]] = {}
    for collider, piece in pieces:
        loops, lines = shapes.setdefault(collider, ([], []))
        if piece.radius:
            lines.append(Polyline(viewport.points(piece.points), piece.radius * viewport.scale))
        else:
            loops.append(viewport.points(piece.points))
    filled = (FilledShape(*shapes[c], _colour(c), 1.0 if c.blocks else 0.6) for c in shapes)
    return raster.paint(image, filled)


def _colour(collider: Collider) -> str:
    own = _KIND_COLOURS.get(collider.body.kind) if collider.role == "solid" else None
    return own or palette.ROLES[collider.role]
