"""A character's state, its keys, and the measures that follow from its settings."""

from math import inf
from typing import ClassVar, Final, NamedTuple

from simcore.engine.bodies import Body, Collider, Kind, State
from simcore.engine.snapshot import Saved
from simcore.geometry.convex import Pose, rectangle
from simcore.geometry.maths import Point, sincos_degrees
from simcore.geometry.sweeps import Obstacle, Sweeper
from simcore.model.inputs import meaning_of
from simcore.model.level import Hero

_SLOPE_MARGIN: Final = 1e-9  # So that a slope of exactly `max_slope` is a floor however it rounds.
_ACROSS: Final = {"left": -1, "right": 1}
_UPWARD: Final = {"down": -1, "up": 1}


class Keys:
    """Which keys a character holds, and which were pressed since the last tick."""

    def __init__(self) -> None:
        self.across = 0  # By the newest of the opposed keys that is held, or was pressed for this tick.
        self.upward = 0
        self.facing = 1  # The last `across` that was not 0.
        self.meanings: list[str] = []  # Of the held keys, oldest first.
        self.pressed: tuple[str, ...] = ()  # The meanings of those pressed since the last tick, held or not.
        self._held: dict[str, str] = {}

    def save(self) -> Saved:
        return self.across, self.upward, self.facing, self.meanings, self.pressed, self._held.copy()

    def restore(self, saved: Saved) -> None:
        self.across, self.upward, self.facing, self.meanings, self.pressed, held = saved
        self._held = held.copy()

    def press(self, key: str) -> bool:
        """Presses a key, and tells whether it was up."""
        if key in self._held:
            return False
        self._held[key] = meaning_of(key)
        self.pressed += (self._held[key],)
        self._update_axes()
        return True

    def release(self, key: str) -> bool:
        """Releases a key, and tells whether it was down."""
        if self._held.pop(key, None) is None:
            return False
        self._update_axes()
        return True

    def steer(self, direction: int) -> None:
        """Holds `left`, `right` or neither, in place of any key that means one of them."""
        self._held = {key: meaning for key, meaning in self._held.items() if meaning not in _ACROSS}
        self.pressed = tuple(meaning for meaning in self.pressed if meaning not in _ACROSS)
        if direction:
            self.press("right" if direction > 0 else "left")
        self._update_axes()

    def end_tick(self) -> None:
        """Forgets the presses that the controller has just acted on."""
        self.pressed = ()
        self._update_axes()

    def _update_axes(self) -> None:
        self.meanings = list(self._held.values())
        self.across = self.upward = 0
        for meaning in (*self.meanings, *self.pressed):
            self.across = _ACROSS.get(meaning, self.across)
            self.upward = _UPWARD.get(meaning, self.upward)
        self.facing = self.across or self.facing


class Support(NamedTuple):
    """A floor that a character stands on."""

    obstacle: Obstacle[Collider]
    slope: float
    swing: float  # Of its body, in the tick that found it; see `MovingBody.swing`.


class CharacterBody(Body):
    """A character as a body in the scene. Its velocity is relative to what carries it."""

    moves: ClassVar[bool] = True

    def __init__(
        self, name: str, kind: Kind, settings: Hero, position: Point, tick_rate: int, slop: float
    ) -> None:
        super().__init__(name, kind, Pose(*position))
        self.tick_rate, self._slop = tick_rate, slop
        self.collider = Collider(self, "solid", frozenset({name}), [], 0.0, {"body": name})
        self.colliders.append(self.collider)
        self.configure(settings)

        self.keys = Keys()
        self.x, self.y = position
        self.previous = position  # Where its last move began.
        self.vx = self.vy = 0.0
        self.supports: list[Support] = []
        self.ladders: list[Obstacle[Collider]] = []  # Those that it overlaps or stands on.
        self.touching: list[Collider] = []
        self.grounded = False  # As of the last frame.
        self.climbing = False
        self.wall = 0  # The side, -1 or 1, on which a wall stopped its last move.
        self.dropping: set[Collider] = set()  # One-way platforms that it is dropping through.
        self.air_ticks = inf  # Frames without support; infinite after a jump, which ends coyote time.
        self.crushed = False

    def configure(self, settings: Hero) -> None:
        """Takes its settings, and works out the measures that follow from them."""
        self.settings = settings
        width, height = settings.size
        sin, cos = sincos_degrees(settings.max_slope)
        self.box = Sweeper(width / 2.0, height / 2.0, max(cos - _SLOPE_MARGIN, _SLOPE_MARGIN))
        self.max_gradient = sin / cos
        self.mass = settings.mass or width * height
        # Rigid bodies sink and jitter, so a character forgives them steps this high.
        self.step_height = max(5.0 * self._slop, min(width, height) / 24.0)
        self.collider.pieces = [rectangle((-width / 2.0, -height / 2.0, width / 2.0, height / 2.0))]
        self.collider.min_thickness = min(width, height)

    def save(self) -> Saved:
        return (
            (self.x, self.y, self.vx, self.vy, self.previous, self.vars),
            (self.supports, self.ladders, self.touching, self.dropping),  # Replaced, never altered.
            (self.grounded, self.climbing, self.wall, self.air_ticks, self.crushed),
            self.keys.save(),
            self.settings,
        )

    def restore(self, saved: Saved) -> None:
        (
            (self.x, self.y, self.vx, self.vy, self.previous, self.vars),
            (self.supports, self.ladders, self.touching, self.dropping),
            (self.grounded, self.climbing, self.wall, self.air_ticks, self.crushed),
            keys,
            settings,
        ) = saved
        self.keys.restore(keys)
        if settings is not self.settings:
            self.configure(settings)

    def set_velocity(self, velocity: Point) -> None:
        self.vx, self.vy = velocity
        self.climbing = False

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y)

    def state(self) -> State:
        return self.x, self.y, 0.0, self.vx, self.vy, 0.0

    def foot(self, support: Support) -> Point:
        """Returns the point at which it stands on a floor."""
        half_width, half_height, _ = self.box
        if support.slope:
            return self.x + (half_width if support.slope > 0.0 else -half_width), self.y - half_height
        left, right, _, _ = next(floor for floor in support.obstacle.floors if not floor[3])
        return min(max(self.x, left + half_width), right - half_width), self.y - half_height
