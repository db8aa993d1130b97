"""The hero's part in a tick."""

from simcore.engine.hero.controller import Controller
from simcore.engine.hero.figure import Figure
from simcore.engine.hero.keys import Keys
from simcore.engine.hero.riding import carrier, ride
from simcore.engine.hero.surroundings import Surroundings
from simcore.engine.hero.walking import Obstacles, rise_or_fall, walk
from simcore.engine.physics.space import Physics
from simcore.engine.snapshot import Holder
from simcore.engine.stage import Stage
from simcore.engine.things import Part, Rigid
from simcore.errors import ScenarioError
from simcore.geometry.convex import gap
from simcore.geometry.maths import TOUCH, Point, distance, lerp


class Hero:
    """`steer` comes before the other bodies move, and `move` after."""

    def __init__(self, figure: Figure, stage: Stage, keys: Keys) -> None:
        self.figure = figure
        self._controller = Controller(figure, keys)
        self.steer = self._controller.steer
        self._around = Surroundings(figure, stage)
        self._dt = 1.0 / figure.tick_rate
        self._carried: Point = (0.0, 0.0)  # The carrier's velocity, as given to the proxy.
        self._last_vx = 0.0
        self._refuse_a_buried_start(stage)
        self._around.look(0.0)
        self._around.feel(self._around.solids, figure.x, figure.y)
        if figure.supports:
            figure.air_ticks = 0

    def holders(self) -> list[Holder]:
        return [(self, ()), (self.figure, ()), (self._controller, ()), (self._around, ())]

    def _refuse_a_buried_start(self, stage: Stage) -> None:
        figure = self.figure
        (box,) = figure.part.placed()
        for part, piece in stage.near(box.box):
            if part is not figure.part and part.role == "solid" and part.meets(figure.part):
                if (depth := -gap(box, piece)) > TOUCH:
                    what = (
                        f"tiles {part.address['characters']!r}"
                        if part.body.id == "tiles"
                        else repr(part.body.id)
                    )
                    raise ScenarioError(
                        f"level.hero.position: at [{figure.x:g}, {figure.y:g}] the hero starts {depth:g} px "
                        f"inside the solid {what}; the position is the centre of its box"
                    )

    def lean(self, physics: Physics) -> None:
        """Puts the proxy that rigid bodies meet on the hero, going where the hero is about to go."""
        figure = self.figure
        held = carrier(figure)
        carried = held[0].velocity_at(held[1]) if held else (0.0, 0.0)
        if held and isinstance(held[0], Rigid) and held[0].mass < figure.mass:
            # What is lighter than the hero slips from under it, rather than snatch it away.
            grip, change = figure.settings.acceleration * self._dt, distance(self._carried, carried)
            carried = lerp(self._carried, carried, grip / change) if change > grip else carried
        cx, cy = self._carried = carried
        vy = figure.vy
        standing = bool(figure.supports) and vy <= 0.0
        if standing:
            vy = max(support.slope * self._last_vx for support in figure.supports)
        push = (figure.vx - self._last_vx) * figure.tick_rate
        physics.place_proxy((figure.x, figure.y), (cx + self._last_vx, cy + vy), push, standing)

    def move(self, physics: Physics | None) -> None:
        """Moves the hero among the new poses."""
        figure, around = self.figure, self._around
        from_x, from_y = figure.x, figure.y
        dx, dy = figure.vx * self._dt, figure.vy * self._dt
        around.look(abs(dx) * (1.0 + figure.steepest) + abs(dy) + figure.lip)
        obstacles = around.blocking() if figure.climbing or figure.dropping else around.solids
        if around.stirred:
            shove = distance(physics.proxy_position(), (from_x + dx, from_y + dy)) if physics else 0.0
            ride(figure, obstacles, shove)
        if not figure.crushed:
            self._go(obstacles, dx, dy, physics)
        if figure.climbing and dy > 0.0:
            figure.vy = 0.0  # It stops at a ladder's top, rather than fly on.
        around.feel(obstacles, from_x, from_y)
        if figure.climbing and not self._still_climbing():
            figure.climbing = False
            around.feel(around.solids, from_x, from_y)
        if figure.dropping:  # One tick takes it below a fixed platform; a moving one may keep ahead of it.
            landed = figure.supports or figure.climbing
            figure.dropping = {part for part in figure.dropping if part.body.moves and not landed}
        self._last_vx = figure.vx
        if figure.supports:
            figure.vy, figure.air_ticks = 0.0, 0
        else:
            figure.air_ticks = 0 if figure.climbing else figure.air_ticks + 1

    def _go(self, obstacles: Obstacles, dx: float, dy: float, physics: Physics | None) -> None:
        figure = self.figure
        if dx:
            x, height = figure.x, figure.y
            if wall := walk(figure, obstacles, dx, dy <= 0.0 and bool(figure.supports)):
                figure.vx = self._speed_against(wall.owner, physics, 0, (figure.x - x) / self._dt)
            if dy > 0.0:  # What it gained on a slope counts toward the rise.
                dy = max(0.0, dy - (figure.y - height))
        if figure.climbing and dy > 0.0:
            tops = [
                o.y1 for o in self._around.sensors if o.owner.role == "ladder" and o.holds(figure.x, figure.y)
            ]
            dy = min(dy, max(tops, default=figure.y + dy) - figure.y)
        height = figure.y
        if dy and (stop := rise_or_fall(figure, obstacles, dy)):
            risen = figure.y - height if dy > 0.0 else 0.0
            figure.vy = self._speed_against(stop.owner, physics, 1, risen / self._dt)

    def _speed_against(self, part: Part, physics: Physics | None, axis: int, speed: float) -> float:
        """What is left on meeting something. Against a rigid body: what the proxy kept, up to `speed`."""
        if physics is None or not part.body.dynamic:
            return 0.0
        kept = physics.proxy_velocity()[axis] - self._carried[axis]
        return min(max(kept, min(speed, 0.0)), max(speed, 0.0))

    def _still_climbing(self) -> bool:
        figure = self.figure
        return not figure.supports and any(figure.y < ladder.y1 - TOUCH for ladder in figure.ladders)
