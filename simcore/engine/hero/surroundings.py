"""The obstacles near the hero, and what it feels of them."""

from simcore.engine.hero.figure import Figure, Support
from simcore.engine.stage import Stage
from simcore.engine.things import Moving, Part
from simcore.geometry.boxes import grown
from simcore.geometry.convex import Convex, convex, gap
from simcore.geometry.maths import TOUCH, Box, distance, norm
from simcore.geometry.sweeps import Obstacle

_LOOK_AHEAD = 2.0  # In hero sizes. Looking wider than needed lets one look serve many ticks.
_REMEMBERED = 4096  # Static obstacles kept ready-made.


class Surroundings:
    """`solids` stop the hero; `sensors` only notice it. A ladder is among both, for its top."""

    def __init__(self, figure: Figure, stage: Stage) -> None:
        self._figure, self._stage = figure, stage
        self.solids: list[Obstacle[Part]] = []
        self.sensors: list[Obstacle[Part]] = []
        self.stirred = False  # Whether any of them moves.
        self._fixed: tuple[list[Obstacle[Part]], list[Obstacle[Part]]] = [], []
        self._known: dict[tuple[int, Convex], Obstacle[Part]] = {}
        self._seen: Box = (0.0, 0.0, 0.0, 0.0)
        self._version = -1

    def look(self, reach: float) -> None:
        """Finds all that the hero could meet within `reach` of where it is, or of where it may be pushed."""
        figure, stage = self._figure, self._stage
        x, y = figure.x, figure.y
        moving: list[tuple[Part, Convex]] = []
        if stage.moving:
            moving, reach = self._moving_near(reach)
        x0, y0, x1, y1 = self._seen
        if (
            stage.version != self._version
            or x - reach < x0
            or x + reach > x1
            or y - reach < y0
            or y + reach > y1
        ):
            self._version = stage.version
            self._seen = grown((x, y, x, y), reach + _LOOK_AHEAD * max(figure.settings.size))
            self._fixed = self._sorted(
                [self._remembered(*found) for found in stage.fixed_near(self._hull(self._seen))]
            )
        self.solids, self.sensors = self._fixed
        self.stirred = bool(moving)
        if moving:
            solids, sensors = self._sorted([self._obstacle(*found) for found in moving])
            self.solids, self.sensors = self.solids + solids, self.sensors + sensors

    def _hull(self, centres: Box) -> Box:
        half_width, half_height, _ = self._figure.box
        x0, y0, x1, y1 = grown(centres, TOUCH)
        return x0 - half_width, y0 - half_height, x1 + half_width, y1 + half_height

    def _moving_near(self, reach: float) -> tuple[list[tuple[Part, Convex]], float]:
        figure = self._figure
        x, y = figure.x, figure.y
        size = figure.box.half_width + figure.box.half_height
        travels, push = [], 0.0
        for body in self._stage.moving:
            travel = norm(*body.shift_at((x, y))) + body.swing() * size
            travels.append(travel)
            if travel > push and norm(body.pose.x - x, body.pose.y - y) <= body.radius + size + 3.0 * travel:
                push = travel
        reach += 2.0 * push * (1.0 + figure.steepest) + size / 2.0
        found = []
        for body, travel in zip(self._stage.moving, travels, strict=True):
            found += body.pieces_near(self._hull(grown((x, y, x, y), reach + travel)))
        return found, reach

    def _obstacle(self, part: Part, piece: Convex) -> Obstacle[Part]:
        return Obstacle(piece, self._figure.box, part, one_way=part.role != "solid")

    def _remembered(self, part: Part, piece: Convex) -> Obstacle[Part]:
        key = part.number, piece
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            self._known[key] = self._obstacle(part, piece)
        return self._known[key]

    def _sorted(self, obstacles: list[Obstacle[Part]]) -> tuple[list[Obstacle[Part]], list[Obstacle[Part]]]:
        solids, sensors = [], []
        for obstacle in obstacles:
            part, piece = obstacle.owner, obstacle.piece
            if not part.meets(self._figure.part):
                continue
            if obstacle.one_way and piece.seams:  # On its way through, the hero must not land on a seam.
                sensors.append(obstacle)
                if part.role in ("one_way", "ladder"):
                    least = self._figure.box.floor_normal
                    floors = [(a, b) for a, b in piece.tops() if a[0] - b[0] >= least * distance(a, b)]
                    solids += [self._obstacle(part, convex(floor)) for floor in floors]
                continue
            if part.blocks or part.role == "ladder":
                solids.append(obstacle)
            if not part.blocks:
                sensors.append(obstacle)
        return solids, sensors

    def blocking(self) -> list[Obstacle[Part]]:
        """The solids, less the platforms that the hero is dropping or climbing through."""
        figure = self._figure
        if figure.climbing:
            bottom = min(ladder.piece.box[1] for ladder in figure.ladders)
            return [
                o
                for o in self.solids
                if not o.one_way or (o.owner.blocks and o.piece.box[3] <= bottom + TOUCH)
            ]
        return [obstacle for obstacle in self.solids if obstacle.owner not in figure.dropping]

    def feel(self, blocking: list[Obstacle[Part]], from_x: float, from_y: float) -> None:
        """Works out anew what the hero stands on and touches, having come from there."""
        figure = self._figure
        x, y = figure.x, figure.y
        supports, touching = [], []
        margin = figure.lip if self.stirred else TOUCH
        left, right, low, high = x - margin, x + margin, y - margin, y + margin
        for obstacle in self.solids:
            if left <= obstacle.x1 and right >= obstacle.x0 and low <= obstacle.y1 and high >= obstacle.y0:
                part = obstacle.owner
                outside = obstacle.nearest_plane(x, y)[0] if self.stirred or not obstacle.upright else 0.0
                if outside <= (margin if part.body.dynamic else TOUCH) and part not in touching:
                    touching.append(part)
                if outside <= TOUCH and figure.vy <= 0.0 and obstacle in blocking:
                    slope = obstacle.floor_under(x, y, sunk=part.body.dynamic and not obstacle.one_way)
                    if slope is not None:
                        supports.append(Support(obstacle, slope))
        figure.supports, figure.grounded = supports, bool(supports)
        if self.sensors or figure.ladders:
            self._sense(touching, from_x, from_y)
        figure.touching = touching

    def _sense(self, touching: list[Part], from_x: float, from_y: float) -> None:
        figure = self._figure
        x, y = figure.x, figure.y
        figure.ladders = []
        for obstacle in self.sensors:
            part, sx, sy = obstacle.owner, from_x, from_y
            if isinstance(part.body, Moving):
                shift = part.body.shift_at((sx, sy))
                sx, sy = sx + shift[0], sy + shift[1]
            if (
                (x < obstacle.x0 - TOUCH > sx)
                or (x > obstacle.x1 + TOUCH < sx)
                or (y < obstacle.y0 - TOUCH > sy)
                or (y > obstacle.y1 + TOUCH < sy)
            ):
                continue
            touches = obstacle.nearest_plane(x, y)[0] <= TOUCH
            if touches and obstacle.piece.radius:  # The facets stand a little proud of a round shape.
                touches = gap(figure.part.placed()[0], obstacle.piece) <= TOUCH
            elif not touches and obstacle.nearest_plane(sx, sy)[0] > TOUCH:  # It may have gone right through.
                touches = obstacle.crossing(sx, sy, x - sx, y - sy) is not None
            if touches and part not in touching:
                touching.append(part)
            if part.role == "ladder" and obstacle.holds(x, y):
                figure.ladders.append(obstacle)
