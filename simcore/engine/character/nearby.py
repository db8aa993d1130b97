"""Finds the obstacles near a character, and what it stands on and touches."""

from itertools import accumulate, pairwise
from typing import Final

from simcore.engine.bodies import Collider, MovingBody
from simcore.engine.character.body import CharacterBody, Support
from simcore.engine.character.movement import Obstacles
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.geometry.boxes import grown
from simcore.geometry.convex import Convex, convex, gap, rectangle
from simcore.geometry.impact import meet_in_passing
from simcore.geometry.maths import TOUCH, Box, Point, distance, norm
from simcore.geometry.sweeps import Obstacle, Sweeper, sweep

_QUERY_MARGIN: Final = 2.0  # In character sizes. A query wider than needed serves many ticks.
_QUARTER_TURN: Final = 1.5
_CACHE_SIZE: Final = 4096  # Static obstacles kept ready-made.


class NearbyObstacles:
    """`solids` stop the character; `sensors` only notice it. A ladder is among both, for its top."""

    def __init__(self, character: CharacterBody, scene: Scene) -> None:
        self._character, self._scene = character, scene
        self.solids: list[Obstacle[Collider]] = []
        self.sensors: list[Obstacle[Collider]] = []
        self.any_moving = False  # Whether any of them moves.
        self._static: tuple[list[Obstacle[Collider]], list[Obstacle[Collider]]] = [], []
        self._cache: dict[tuple[Collider, Convex, Sweeper], Obstacle[Collider]] = {}  # A cache, and no state.
        self._queried: Box = (0.0, 0.0, 0.0, 0.0)
        self._version, self._box = -1, character.box  # What `_static` was found for.

    def save(self) -> Saved:
        return (
            self.solids,
            self.sensors,
            self.any_moving,
            self._static,
            self._queried,
            self._version,
            self._box,
        )

    def restore(self, saved: Saved) -> None:
        self.solids, self.sensors, self.any_moving, self._static, self._queried, self._version, self._box = (
            saved
        )

    def query_nearby(self, reach: float) -> None:
        """Finds all that it could meet within `reach` of where it is, or of where it may be pushed."""
        character, scene = self._character, self._scene
        x, y = character.x, character.y
        moving: list[tuple[Collider, Convex]] = []
        if scene.moving:
            moving, reach = self._moving_near(reach)
        x0, y0, x1, y1 = self._queried
        if (
            scene.static_version != self._version
            or character.box != self._box
            or x - reach < x0
            or x + reach > x1
            or y - reach < y0
            or y + reach > y1
        ):
            self._version, self._box = scene.static_version, character.box
            self._queried = grown((x, y, x, y), reach + _QUERY_MARGIN * max(character.settings.size))
            self._static = self._classify(
                [self._cached(*found) for found in scene.static_near(self._hull(self._queried))]
            )
        self.solids, self.sensors = self._static
        self.any_moving = bool(moving)
        if moving:
            solids, sensors = self._classify([self._obstacle(*found) for found in moving])
            self.solids, self.sensors = self.solids + solids, self.sensors + sensors

    def _hull(self, centres: Box) -> Box:
        half_width, half_height, _ = self._character.box
        x0, y0, x1, y1 = grown(centres, TOUCH)
        return x0 - half_width, y0 - half_height, x1 + half_width, y1 + half_height

    def _moving_near(self, reach: float) -> tuple[list[tuple[Collider, Convex]], float]:
        character = self._character
        x, y = character.x, character.y
        size = character.box.half_width + character.box.half_height
        travels, push = [], 0.0
        for body in self._scene.moving:
            dx, dy = body.shift_at((x, y))
            travel = norm(dx, dy) + body.swing() * size
            travels.append(travel)
            if travel > push and norm(body.pose.x - x, body.pose.y - y) <= body.radius + size + 3.0 * travel:
                push = travel
        reach += 2.0 * push * (1.0 + character.max_gradient) + size / 2.0
        found = []
        for number, body in enumerate(self._scene.moving):
            # If it has turned far, its poses do not tell where it was.
            turned = 2.0 * body.radius if abs(body.turn()) > _QUARTER_TURN else 0.0
            found += body.pieces_near(self._hull(grown((x, y, x, y), reach + travels[number] + turned)))
        return found, reach

    def _obstacle(self, collider: Collider, piece: Convex) -> Obstacle[Collider]:
        return Obstacle(piece, self._character.box, collider, one_way=collider.role != "solid")

    def _cached(self, collider: Collider, piece: Convex) -> Obstacle[Collider]:
        key = collider, piece, self._character.box
        if key not in self._cache:
            if len(self._cache) >= _CACHE_SIZE:
                self._cache.clear()
            self._cache[key] = self._obstacle(collider, piece)
        return self._cache[key]

    def _classify(
        self, obstacles: list[Obstacle[Collider]]
    ) -> tuple[list[Obstacle[Collider]], list[Obstacle[Collider]]]:
        solids, sensors = [], []
        ladders = [
            o for o in obstacles if o.owner.role == "ladder" and o.owner.meets(self._character.collider)
        ]
        for obstacle in obstacles:
            collider, piece = obstacle.owner, obstacle.piece
            if not collider.meets(self._character.collider):
                continue
            if obstacle.one_way and piece.seams:  # On its way through, the character must not land on a seam.
                sensors.append(obstacle)
                if collider.role in ("one_way", "ladder"):
                    least = self._character.box.floor_normal
                    floors = [(a, b) for a, b in piece.tops() if a[0] - b[0] >= least * distance(a, b)]
                    solids += [self._obstacle(collider, convex(floor)) for floor in floors]
                continue
            if collider.blocks:
                solids.append(obstacle)
            elif collider.role == "ladder":
                solids += _exposed_top(obstacle, ladders, self._character.box)
            if not collider.blocks:
                sensors.append(obstacle)
        return solids, sensors

    def blocking(self) -> list[Obstacle[Collider]]:
        """Returns the solids, less the platforms that the character is dropping or climbing through."""
        character = self._character
        if character.climbing:
            bottom = self._ladder_foot()
            return [
                o
                for o in self.solids
                if not o.one_way or (o.owner.blocks and o.piece.box[3] <= bottom + TOUCH)
            ]
        return [obstacle for obstacle in self.solids if obstacle.owner not in character.dropping]

    def _ladder_foot(self) -> float:
        """Returns the height at which the ladders that it is on begin, with those that they continue."""
        character = self._character
        bottom = min(ladder.piece.box[1] for ladder in character.ladders)
        below = [
            o for o in self.sensors if o.owner.role == "ladder" and o.x0 + TOUCH < character.x < o.x1 - TOUCH
        ]
        for _, y0, _, y1 in sorted((o.piece.box for o in below), key=lambda box: -box[3]):
            bottom = min(bottom, y0) if y1 >= bottom - TOUCH else bottom
        return bottom

    def update_contacts(self, blocking: list[Obstacle[Collider]], path: list[Point]) -> None:
        """Works out anew what the character stands on and touches. `path` is its start, and its bends."""
        character = self._character
        x, y = character.x, character.y
        supports, touching = [], []
        margin = character.step_height if self.any_moving else TOUCH
        left, right, low, high = x - margin, x + margin, y - margin, y + margin
        for obstacle in self.solids:
            if left <= obstacle.x1 and right >= obstacle.x0 and low <= obstacle.y1 and high >= obstacle.y0:
                collider = obstacle.owner
                outside = obstacle.nearest_plane(x, y)[0] if self.any_moving or not obstacle.upright else 0.0
                if outside <= (margin if collider.body.dynamic else TOUCH) and collider not in touching:
                    touching.append(collider)
                if outside <= TOUCH and character.vy <= 0.0 and obstacle in blocking:
                    slope = obstacle.floor_under(x, y, sunk=collider.body.dynamic and not obstacle.one_way)
                    if slope is not None:
                        swing = collider.body.swing() if isinstance(collider.body, MovingBody) else 0.0
                        supports.append(Support(obstacle, slope, swing))
        character.supports, character.grounded = supports, bool(supports)
        if self.sensors or character.ladders:
            self._update_sensors(touching, path)
        character.touching = touching

    def _update_sensors(self, touching: list[Collider], path: list[Point]) -> None:
        character = self._character
        x, y = character.x, character.y
        character.ladders = []
        from_x, from_y = path[0]
        straight = len(path) == 1
        for obstacle in self.sensors:
            collider = obstacle.owner
            if (
                straight
                and not collider.body.moves
                and (
                    (x < obstacle.x0 - TOUCH > from_x)
                    or (x > obstacle.x1 + TOUCH < from_x)
                    or (y < obstacle.y0 - TOUCH > from_y)
                    or (y > obstacle.y1 + TOUCH < from_y)
                )
            ):
                continue
            touches = obstacle.nearest_plane(x, y)[0] <= TOUCH
            if touches and obstacle.piece.radius:  # The facets stand a little proud of a round shape.
                touches = gap(character.collider.placed()[0], obstacle.piece) <= TOUCH
            elif not touches:
                touches = _passed_through(character, obstacle, path, self.solids)
            if touches and collider not in touching:
                touching.append(collider)
            if collider.role == "ladder" and obstacle.holds(x, y):
                character.ladders.append(obstacle)


def _exposed_top(
    ladder: Obstacle[Collider], ladders: list[Obstacle[Collider]], box: Sweeper
) -> list[Obstacle[Collider]]:
    """Returns the parts of a ladder's top that are floors: those from which no other ladder goes on."""
    x0, y0, x1, y1 = ladder.piece.box
    spans = [(ladder.x0, ladder.x1)]
    for other in ladders:
        left, bottom, right, top = other.piece.box
        if left < x1 - TOUCH and right > x0 + TOUCH and bottom - TOUCH <= y1 < top - TOUCH:
            cut = [part for a, b in spans for part in ((a, min(b, other.x0)), (max(a, other.x1), b))]
            spans = [(a, b) for a, b in cut if b - a > TOUCH and ladder.upright]
    if spans == [(ladder.x0, ladder.x1)]:
        return [ladder]
    parts = [rectangle((a + box.half_width, y0, b - box.half_width, y1)) for a, b in spans]
    return [Obstacle(part, box, ladder.owner, one_way=True) for part in parts]


def _passed_through(
    character: CharacterBody, sensor: Obstacle[Collider], path: list[Point], solids: Obstacles
) -> bool:
    """Tells whether it met a sensor that it touches at neither end of the tick.

    `path` holds where it started, and each point at which a slope turned it.
    """
    body = sensor.owner.body
    points = _round_corners(character, [*path, (character.x, character.y)], solids)
    lengths = list(accumulate((distance(a, b) for a, b in pairwise(points)), initial=0.0))
    times = [length / lengths[-1] for length in lengths[:-1]] + [1.0] if lengths[-1] else [0.0, 1.0]
    if isinstance(body, MovingBody) and body.turn():
        track = [(time, x, y, 0.0) for time, (x, y) in zip(times, points, strict=False)]
        (box,) = character.collider.pieces
        return meet_in_passing(box, track, sensor.piece.unplaced(body.pose), body.track())
    # Seen from the sensor in its new place, the character's earlier points lie where that has dragged them.
    sx, sy = body.shift_at(points[0]) if isinstance(body, MovingBody) else (0.0, 0.0)
    seen = [
        (x + sx * (1.0 - time), y + sy * (1.0 - time)) for time, (x, y) in zip(times, points, strict=False)
    ]
    return sensor.nearest_plane(*seen[0])[0] > TOUCH and any(
        sensor.crossing(x0, y0, x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in pairwise(seen)
    )


def _round_corners(character: CharacterBody, points: list[Point], solids: Obstacles) -> list[Point]:
    """Where the last stretch would cut through a static solid, makes it go across and then up or down."""
    (x0, y0), (x1, y1) = points[-2:]
    if x0 == x1 or y0 == y1:
        return points
    walls = [o for o in solids if not (o.one_way or o.owner.body.moves)]
    least = character.box.floor_normal
    cuts = sweep(walls, x0, y0, x1 - x0, y1 - y0, least) and not sweep(walls, x0, y0, x1 - x0, 0.0, least)
    return [*points[:-1], (x1, y0), points[-1]] if cuts else points
