"""Moves a character through a tick, and finds the characters that touch each other."""

from collections.abc import Sequence
from math import copysign
from operator import itemgetter

from simcore.engine.bodies import Collider, DynamicBody, Kind
from simcore.engine.character.body import CharacterBody
from simcore.engine.character.controller import Controller
from simcore.engine.character.movement import Obstacles, rise_or_fall, walk
from simcore.engine.character.nearby import NearbyObstacles
from simcore.engine.character.riding import carrier, ride
from simcore.engine.physics.physics import Physics
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.errors import ScenarioError
from simcore.geometry.convex import gap
from simcore.geometry.maths import TOUCH, Point, distance, lerp


class Character:
    """A character's body with its controller, which steers before other bodies move; `move` comes after."""

    def __init__(self, body: CharacterBody, scene: Scene) -> None:
        self.body = body
        self.controller = Controller(body)
        self._nearby = NearbyObstacles(body, scene)
        self._dt = 1.0 / body.tick_rate
        self._carrier_velocity: Point = (0.0, 0.0)  # The carrier's velocity, as given to the proxy.
        self._last_vx = 0.0
        self._knocked = False  # Whether it took speed from a rigid body in the last tick.
        self.find_contacts()

    def save(self) -> Saved:
        return (
            self._carrier_velocity,
            self._last_vx,
            self._knocked,
            self.controller.save(),
            self._nearby.save(),
        )

    def restore(self, saved: Saved) -> None:
        self._carrier_velocity, self._last_vx, self._knocked, controller, nearby = saved
        self.controller.restore(controller)
        self._nearby.restore(nearby)

    def find_contacts(self) -> None:
        """Finds what it stands on and touches, where it has just been put."""
        body, nearby = self.body, self._nearby
        nearby.query_nearby(0.0)
        nearby.update_contacts(nearby.solids, [(body.x, body.y)])
        body.climbing = body.climbing and self._still_climbing()
        body.air_ticks = 0 if body.supports or body.climbing else max(body.air_ticks, 1)

    def sync_proxy(self, physics: Physics) -> None:
        """Puts the proxy that rigid bodies meet on the character, going where it is about to go."""
        body = self.body
        carrying = carrier(body)
        carried = carrying[0].velocity_at(carrying[1]) if carrying else (0.0, 0.0)
        if carrying and isinstance(carrying[0], DynamicBody) and carrying[0].mass < body.mass:
            # What is lighter than the character slips from under it, rather than snatch it away.
            grip, change = body.settings.acceleration * self._dt, distance(self._carrier_velocity, carried)
            carried = lerp(self._carrier_velocity, carried, grip / change) if change > grip else carried
        cx, cy = self._carrier_velocity = carried
        vy = body.vy
        standing = bool(body.supports) and vy <= 0.0
        if standing:
            vy = max(support.slope * self._last_vx for support in body.supports)
        push = (body.vx - self._last_vx) * body.tick_rate
        physics.place_proxy(body, (cx + self._last_vx, cy + vy), push, standing)

    def move(self, physics: Physics | None) -> None:
        """Moves the character among the new poses."""
        body, nearby = self.body, self._nearby
        body.previous, body.wall = (body.x, body.y), 0
        path = [body.previous]
        dx, dy = body.vx * self._dt, body.vy * self._dt
        nearby.query_nearby(abs(dx) * (1.0 + body.max_gradient) + abs(dy) + body.step_height)
        obstacles = nearby.blocking() if body.climbing or body.dropping else nearby.solids
        if nearby.any_moving:
            dx, dy = self._ride(obstacles, dx, dy, physics)
        wedged = not body.crushed and self._sweep(obstacles, dx, dy, physics, path)
        self._knocked = bool(physics and nearby.any_moving and self._take_momentum(obstacles, physics))
        if body.climbing and dy > 0.0:
            body.vy = 0.0  # It stops at a ladder's top, rather than fly on.
        nearby.update_contacts(obstacles, path)
        if body.climbing and not self._still_climbing():
            body.climbing = False
            nearby.update_contacts(nearby.solids, path)
        if body.dropping:  # One tick takes it below a fixed platform; a moving one may keep ahead of it.
            landed = body.supports or body.climbing
            body.dropping = {collider for collider in body.dropping if collider.body.moves and not landed}
        self._last_vx = body.vx
        if body.supports:
            body.vy, body.air_ticks = 0.0, 0.0
        else:
            body.air_ticks = 0 if body.climbing or wedged else body.air_ticks + 1

    def _ride(self, obstacles: Obstacles, dx: float, dy: float, physics: Physics | None) -> Point:
        """Lets moving bodies carry and push it, and returns what is left of its own move."""
        body = self.body
        x, y = body.x, body.y
        if physics is None:
            ride(body, obstacles, 0.0, jammed=False)
            return dx, dy
        unpushed = (x, y) if self._knocked else (x + dx, y + dy)
        ride(body, obstacles, distance(physics.proxy_position(body), unpushed), physics.proxy_jammed(body))
        if not self._knocked:
            return dx, dy
        # It has its speed from what pushes it, so the push is part of its own move and not on top of it.
        carried_x, carried_y = self._carrier_velocity
        return _less(dx, body.x - x - carried_x * self._dt), _less(dy, body.y - y - carried_y * self._dt)

    def _sweep(
        self, obstacles: Obstacles, dx: float, dy: float, physics: Physics | None, path: list[Point]
    ) -> bool:
        """Makes its own move, adding each bend to `path`. Tells whether something stopped its fall."""
        body = self.body
        if dx:
            x, height = body.x, body.y
            if wall := walk(body, obstacles, dx, dy, path):
                body.vx = self._speed_against(wall.owner, physics, 0, (body.x - x) / self._dt)
                body.wall = 1 if dx > 0.0 else -1
            if dy > 0.0 or not body.supports:  # What a slope has made it rise or fall counts.
                dy = _less(dy, body.y - height)
        if body.climbing and dy > 0.0:
            tops = [
                o.y1 for o in self._nearby.sensors if o.owner.role == "ladder" and o.holds(body.x, body.y)
            ]
            dy = min(dy, max(tops, default=body.y + dy) - body.y)
        height = body.y
        if dy and (stop := rise_or_fall(body, obstacles, dy)):
            risen = body.y - height if dy > 0.0 else 0.0
            body.vy = self._speed_against(stop.owner, physics, 1, risen / self._dt)
            return dy < 0.0
        return False

    def _take_momentum(self, obstacles: Obstacles, physics: Physics) -> bool:
        """Gives it the speed that a rigid body has given its proxy, and tells whether there was any."""
        body, knocked = self.body, False
        least = body.settings.acceleration * self._dt  # Its own braking would undo this much at once.
        carried, proxy = self._carrier_velocity, physics.proxy_velocity(body)
        vx, vy = proxy[0] - carried[0], proxy[1] - carried[1]
        if min(body.vx, -least) <= vx <= max(body.vx, least) and vy >= min(body.vy, -least):
            return False
        for obstacle in obstacles:
            other = obstacle.owner.body
            if not isinstance(other, DynamicBody) or obstacle.one_way:
                continue
            outside, (nx, ny, _) = obstacle.nearest_plane(body.x, body.y)
            axis = int(abs(ny) >= body.box.floor_normal)
            if outside > body.step_height or (axis and (ny > 0.0 or body.climbing)):
                continue
            way = copysign(1.0, ny if axis else nx)
            speed = (
                min(way * proxy[axis], way * other.velocity_at((body.x, body.y))[axis]) - way * carried[axis]
            )
            if speed > max(way * (body.vx, body.vy)[axis], least):
                body.vx, body.vy = (body.vx, way * speed) if axis else (way * speed, body.vy)
                knocked = True
        return knocked

    def _speed_against(self, collider: Collider, physics: Physics | None, axis: int, speed: float) -> float:
        """Returns the speed left on meeting something: for a rigid body, the proxy's, up to `speed`."""
        if physics is None or not collider.body.dynamic:
            return 0.0
        kept = physics.proxy_velocity(self.body)[axis] - self._carrier_velocity[axis]
        return min(max(kept, min(speed, 0.0)), max(speed, 0.0))

    def _still_climbing(self) -> bool:
        body = self.body
        return not body.supports and any(body.y < ladder.y1 - TOUCH for ladder in body.ladders)


def check_not_inside_solid(body: CharacterBody, scene: Scene) -> None:
    """Refuses a level in which a character starts inside something solid."""
    (box,) = body.collider.placed()
    for other, piece in scene.near(box.box):
        if other.role == "solid" and other.meets(body.collider) and not isinstance(other.body, CharacterBody):
            if (depth := -gap(box, piece)) > TOUCH:
                tiles = other.body.kind is Kind.TILES
                what = f"tiles {other.address['characters']!r}" if tiles else repr(other.body.id)
                place, who = ("hero", "hero") if body is scene.hero else (f"bodies.{body.id}", "character")
                raise ScenarioError(
                    f"level.{place}.position: at [{body.x:g}, {body.y:g}] the {who} starts {depth:g} px "
                    f"inside the solid {what}; the position is the centre of its box"
                )


def _less(move: float, done: float) -> float:
    """Returns what is left of a move, once so much is done. A step the other way leaves it as it is."""
    return max(0.0, move - max(done, 0.0)) if move > 0.0 else min(0.0, move - min(done, 0.0))


def add_overlaps(characters: Sequence[CharacterBody]) -> None:
    """Adds to each one's `touching` those that it passed through in the last move, in order of creation."""
    spans = []
    for number, body in enumerate(characters):
        low, high = (body.x, body.previous[0]) if body.x < body.previous[0] else (body.previous[0], body.x)
        spans.append((low - body.box.half_width, high + body.box.half_width + TOUCH, number))
    spans.sort(key=itemgetter(0))
    pairs: list[tuple[int, int]] = []
    for place, (_, right, number) in enumerate(spans):  # Sweep and prune.
        for later in range(place + 1, len(spans)):
            left, _, other = spans[later]
            if left > right:
                break
            if _met(characters[number], characters[other]):
                pairs += (number, other), (other, number)
    for number, other in sorted(pairs):
        characters[number].touching = [*characters[number].touching, characters[other].collider]


def _met(a: CharacterBody, b: CharacterBody) -> bool:
    """Tells whether two boxes touch now, or were apart and have passed through each other."""
    starts = a.previous[0] - b.previous[0], a.previous[1] - b.previous[1]
    ends = a.x - b.x, a.y - b.y
    reaches = a.box.half_width + b.box.half_width + TOUCH, a.box.half_height + b.box.half_height + TOUCH
    enter, leave = 0.0, 1.0
    for start, end, reach in zip(starts, ends, reaches, strict=True):
        if min(start, end) > reach or max(start, end) < -reach:
            return False
        if start != end:
            first, second = (-reach - start) / (end - start), (reach - start) / (end - start)
            enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
    return enter <= leave and (enter > 0.0 or leave == 1.0) and a.collider.meets(b.collider)
