"""The hero's part in a tick."""

from simcore.engine.bodies import Collider, DynamicBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.character.controller import Controller
from simcore.engine.character.keys import Keys
from simcore.engine.character.movement import Obstacles, rise_or_fall, walk
from simcore.engine.character.nearby import NearbyObstacles
from simcore.engine.character.riding import carrier, ride
from simcore.engine.physics.space import Physics
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Holder
from simcore.errors import ScenarioError
from simcore.geometry.convex import gap
from simcore.geometry.maths import TOUCH, Point, distance, lerp


class Hero:
    """`steer` comes before the other bodies move, and `move` after."""

    def __init__(self, character: CharacterBody, scene: Scene, keys: Keys) -> None:
        self.character = character
        self._controller = Controller(character, keys)
        self.steer = self._controller.steer
        self._around = NearbyObstacles(character, scene)
        self._dt = 1.0 / character.tick_rate
        self._carried: Point = (0.0, 0.0)  # The carrier's velocity, as given to the proxy.
        self._last_vx = 0.0
        self._refuse_a_buried_start(scene)
        self._around.query_nearby(0.0)
        self._around.update_contacts(self._around.solids, character.x, character.y)
        if character.supports:
            character.air_ticks = 0

    def holders(self) -> list[Holder]:
        return [(self, ()), (self.character, ()), (self._controller, ()), (self._around, ())]

    def _refuse_a_buried_start(self, scene: Scene) -> None:
        character = self.character
        (box,) = character.collider.placed()
        for collider, piece in scene.near(box.box):
            if (
                collider is not character.collider
                and collider.role == "solid"
                and collider.meets(character.collider)
            ):
                if (depth := -gap(box, piece)) > TOUCH:
                    what = (
                        f"tiles {collider.address['characters']!r}"
                        if collider.body.id == "tiles"
                        else repr(collider.body.id)
                    )
                    raise ScenarioError(
                        f"level.hero.position: at [{character.x:g}, {character.y:g}] the hero starts "
                        f"{depth:g} px inside the solid {what}; the position is the centre of its box"
                    )

    def sync_proxy(self, physics: Physics) -> None:
        """Puts the proxy that rigid bodies meet on the hero, going where the hero is about to go."""
        character = self.character
        held = carrier(character)
        carried = held[0].velocity_at(held[1]) if held else (0.0, 0.0)
        if held and isinstance(held[0], DynamicBody) and held[0].mass < character.mass:
            # What is lighter than the hero slips from under it, rather than snatch it away.
            grip, change = character.settings.acceleration * self._dt, distance(self._carried, carried)
            carried = lerp(self._carried, carried, grip / change) if change > grip else carried
        cx, cy = self._carried = carried
        vy = character.vy
        standing = bool(character.supports) and vy <= 0.0
        if standing:
            vy = max(support.slope * self._last_vx for support in character.supports)
        push = (character.vx - self._last_vx) * character.tick_rate
        physics.place_proxy((character.x, character.y), (cx + self._last_vx, cy + vy), push, standing)

    def move(self, physics: Physics | None) -> None:
        """Moves the hero among the new poses."""
        character, around = self.character, self._around
        from_x, from_y = character.x, character.y
        dx, dy = character.vx * self._dt, character.vy * self._dt
        around.query_nearby(abs(dx) * (1.0 + character.steepest) + abs(dy) + character.step_height)
        obstacles = around.blocking() if character.climbing or character.dropping else around.solids
        if around.stirred:
            shove = distance(physics.proxy_position(), (from_x + dx, from_y + dy)) if physics else 0.0
            ride(character, obstacles, shove)
        if not character.crushed:
            self._go(obstacles, dx, dy, physics)
        if character.climbing and dy > 0.0:
            character.vy = 0.0  # It stops at a ladder's top, rather than fly on.
        around.update_contacts(obstacles, from_x, from_y)
        if character.climbing and not self._still_climbing():
            character.climbing = False
            around.update_contacts(around.solids, from_x, from_y)
        if character.dropping:  # One tick takes it below a fixed platform; a moving one may keep ahead of it.
            landed = character.supports or character.climbing
            character.dropping = {
                collider for collider in character.dropping if collider.body.moves and not landed
            }
        self._last_vx = character.vx
        if character.supports:
            character.vy, character.air_ticks = 0.0, 0
        else:
            character.air_ticks = 0 if character.climbing else character.air_ticks + 1

    def _go(self, obstacles: Obstacles, dx: float, dy: float, physics: Physics | None) -> None:
        character = self.character
        if dx:
            x, height = character.x, character.y
            if wall := walk(character, obstacles, dx, dy <= 0.0 and bool(character.supports)):
                character.vx = self._speed_against(wall.owner, physics, 0, (character.x - x) / self._dt)
            if dy > 0.0:  # What it gained on a slope counts toward the rise.
                dy = max(0.0, dy - (character.y - height))
        if character.climbing and dy > 0.0:
            tops = [
                o.y1
                for o in self._around.sensors
                if o.owner.role == "ladder" and o.holds(character.x, character.y)
            ]
            dy = min(dy, max(tops, default=character.y + dy) - character.y)
        height = character.y
        if dy and (stop := rise_or_fall(character, obstacles, dy)):
            risen = character.y - height if dy > 0.0 else 0.0
            character.vy = self._speed_against(stop.owner, physics, 1, risen / self._dt)

    def _speed_against(self, collider: Collider, physics: Physics | None, axis: int, speed: float) -> float:
        """What is left on meeting something. Against a rigid body: what the proxy kept, up to `speed`."""
        if physics is None or not collider.body.dynamic:
            return 0.0
        kept = physics.proxy_velocity()[axis] - self._carried[axis]
        return min(max(kept, min(speed, 0.0)), max(speed, 0.0))

    def _still_climbing(self) -> bool:
        character = self.character
        return not character.supports and any(character.y < ladder.y1 - TOUCH for ladder in character.ladders)
