"""The rigid bodies of a world, kept in step with its stage."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from functools import lru_cache
from itertools import chain
from math import gcd, inf
from typing import Any, NamedTuple

from simcore import limits
from simcore.engine.build import substance
from simcore.engine.hero.figure import Figure
from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import address, check_layout, doubles, ffi, lib
from simcore.engine.physics.fixtures import Fixture, fixtures_of
from simcore.engine.physics.joints import Tie
from simcore.engine.physics.loop import probe, set_pose
from simcore.engine.physics.objects import Objects, set_mass
from simcore.engine.physics.terrain import terrain
from simcore.engine.physics.twins import step_loop
from simcore.engine.rest import REST_SPIN, rest_speed
from simcore.engine.stage import Stage
from simcore.engine.things import Part, Rigid, Thing
from simcore.errors import SimulationError
from simcore.geometry.convex import middle
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import Point, distance
from simcore.model.level import Level

Watch = Callable[[Part], tuple[int, int]]  # The pairs, as bits, in which a part is first and second.

_MENDING_RATE = 12.0  # The share of an overlap, or of a joint's error, that is mended in a second.
_MOST_STATES = 16384  # In one run of the loop, so that it returns soon enough to be interrupted.
_FEW_SHAPES = 64
_MOST_PLANNED = 32  # Ticks of movers' places worked out ahead.


class _Held(NamedTuple):
    body: Any  # The cpBody.
    slots: Any
    record: Any
    addresses: tuple[int, int]  # Of the body and its record.


@lru_cache(maxsize=8)
def _biases(tick_rate: int) -> list[float]:
    """For each count of steps, the bias whose power Chipmunk takes with the platform's `pow`.

    Each is an exact double raised to the steps in a second. Its root then lies within a hundredth of a
    unit of that double, and every maths library rounds it there.
    """
    context = Context(prec=40)
    rates = [tick_rate * steps for steps in range(1, limits.SUBSTEPS + 1)]
    return [float(context.power(Decimal(max(0.8, 1.0 - _MENDING_RATE / rate)), rate)) for rate in rates]


class Physics:
    def __init__(self, stage: Stage, level: Level, slop: float, watch: Watch) -> None:
        check_layout()
        self._stage, self._gravity, self._slop, self._watch = stage, level.gravity, slop, watch
        self._run = step_loop().run
        self._objects = objects = Objects()
        lib.cpSpaceSetCollisionSlop(objects.space, slop)
        values = [level.tick_rate, level.substeps, 0.0, slop, inf, *stage.bounds, rest_speed(slop), REST_SPIN]
        self._world = ffi.new("double[]", [*values, 0.0, -1.0, 0.0, 0.0, *_biases(level.tick_rate)])
        self._addresses = [address(a) for a in (objects.space, objects.walls, objects.handler, self._world)]
        self._ties = [Tie(joint, stage) for joint in level.joints]
        self._held: dict[Thing, _Held] = {}
        self._shapes: dict[Part, list[Any]] = {}
        self._terrain: dict[Fixture, Any] = {}
        self._ground, self._nowhere = objects.static_body(), objects.static_body()
        # A static body in a joint stays out of the terrain, so that Chipmunk can tell its contacts apart.
        self._posts = {
            end: objects.static_body() for tie in self._ties for end in tie.ends if end and not end.moves
        }
        self._leashed: list[Any] = []
        self._bodies, self._joints = array("Q"), array("Q")
        self._noted = b""
        self.contacts: list[tuple[Part, Part]] = []  # Watched pairs that touched in the last tick.
        self._lay_terrain()
        for post, body in self._posts.items():
            for part in post.parts:
                self._add_shapes(part, body, fixtures_of(part, part.placed(), sensor=not part.blocks))
        for thing in stage.cast:
            self._hold(thing)
        if isinstance(stage.hero, Figure):
            self._hold_proxy(stage.hero)
        self._make_ties(self._ties)

    def add(self, stroke: Thing) -> None:
        self._hold(stroke)
        if not stroke.moves:
            for fixture in terrain(stroke.parts, [part for part in stroke.parts if any(self._watch(part))]):
                self._lay(fixture)

    def remove(self, parts: Sequence[Part]) -> None:
        """Takes out parts that the stage has just lost."""
        for part in parts:
            self._objects.remove_shapes(self._shapes.pop(part, ()))
        self._untie([tie for tie in self._ties if any(end and end.gone for end in tie.ends)])
        gone = [thing for thing in dict.fromkeys(p.body for p in parts) if thing in self._held and thing.gone]
        for thing in gone:
            held = self._held.pop(thing)
            if thing.moves:
                self._objects.remove_body(held.body)
        if gone:
            self._bodies = array("Q", chain.from_iterable(held.addresses for held in self._held.values()))
        fixed = [part for part in parts if not part.body.moves]
        if any(part.blocks for part in fixed):
            self._lay_terrain()
        elif numbers := {part.number for part in fixed if any(self._watch(part))}:
            self._lift([fixture for fixture in self._terrain if fixture.part in numbers])

    def cut(self, name: str) -> bool:
        """Takes out the joint with this id, and tells whether there was one."""
        ties = [tie for tie in self._ties if tie.spec.id == name]
        self._untie(ties)
        return bool(ties)

    def wake(self, body: Rigid) -> None:
        """Lets go of a body that has just stopped waiting."""
        self._release(body)
        self._make_ties([tie for tie in self._ties if body in tie.ends])

    def place_proxy(self, position: Point, velocity: Point, push: float, standing: bool) -> None:
        """`push` is the hero's acceleration across. Standing, it weighs by the level's gravity."""
        _, slots, record, _ = self._proxy
        set_pose(slots, *position, 0.0)
        slots[at.VX], slots[at.VY] = velocity
        slots[at.BIAS_VX] = slots[at.BIAS_VY] = 0.0
        record[at.FORCE_X] = slots[at.MASS] * push
        record[at.FORCE_Y] = slots[at.MASS] * self._gravity[1] if standing else 0.0

    def proxy_position(self) -> Point:
        return self._proxy.slots[at.X], self._proxy.slots[at.Y]

    def proxy_velocity(self) -> Point:
        return self._proxy.slots[at.VX], self._proxy.slots[at.VY]

    def leash(self, thing: Thing, way: float = inf, turn: float = inf) -> None:
        """Ends the next run once the body has gone or turned this far."""
        _, slots, record, _ = self._held[thing]
        record[at.POST_X], record[at.POST_Y], record[at.POST_ANGLE] = (
            slots[at.X],
            slots[at.Y],
            slots[at.ANGLE],
        )
        record[at.LEASH], record[at.ANGLE_LEASH] = (
            min(record[at.LEASH], way),
            min(record[at.ANGLE_LEASH], turn),
        )
        self._leashed.append(record)

    def run(self, tick: int, most: int, calm: int, calm_goal: int) -> tuple[int, bytes, int, bool]:
        """Runs on from a tick, until something happens or `calm` ticks at rest have grown to the goal.

        Returns the ticks run, the cast's states in each, the new `calm`, and whether any is out of bounds.
        """
        world, movers = self._world, self._stage.movers
        ticks = min(most, _MOST_PLANNED if movers else most, _MOST_STATES // (len(self._held) + 1) + 1)
        moves = array("d")
        if movers:
            plans = [mover.plan(ticks) for mover in movers]
            for number in range(ticks):
                for plan in plans:
                    moves.extend(plan[number][0] + plan[number][1])
        world[at.CALM], world[at.CALM_GOAL], world[at.ESCAPED] = calm, calm_goal, 0.0
        count, states, noted = self._run(
            *self._addresses, self._bodies, self._joints, moves, self._noted, ticks
        )
        if world[at.BROKEN]:
            name = list(self._held)[int(world[at.BROKEN]) - 1].id
            raise SimulationError(
                f"at tick {tick + count} the state of {name!r} stopped being finite; "
                "look for extreme speeds, masses, bounces or motors near it"
            )
        while self._leashed:
            record = self._leashed.pop()
            record[at.LEASH] = record[at.ANGLE_LEASH] = inf
        if noted != self._noted:
            self._noted, parts = noted, self._stage.parts
            pairs = [(parts[pair >> 32], parts[pair & 0xFFFFFFFF]) for pair in memoryview(noted).cast("Q")]
            self.contacts = [(a, b) for a, b in pairs if a.body.dynamic or b.body.dynamic]
        return count, states, int(world[at.CALM]), bool(world[at.ESCAPED])

    def _lay_terrain(self) -> None:
        """Brings the terrain up to date. Shapes that have not changed keep their contacts."""
        parts = [p for p in self._stage.parts if not (p.gone or p.body.moves or p.body in self._posts)]
        watched = [part for part in parts if any(self._watch(part))]
        source = [part.design for part in parts], [part.number for part in watched]
        wanted = self._stage.memo.get(
            ("terrain", bool(self._terrain)), source, lambda: dict.fromkeys(terrain(parts, watched))
        )
        self._lift([fixture for fixture in self._terrain if fixture not in wanted])
        for fixture in _scattered([fixture for fixture in wanted if fixture not in self._terrain]):
            self._lay(fixture)

    def _lay(self, fixture: Fixture) -> None:
        if fixture not in self._terrain:
            watch = self._watch(self._stage.parts[fixture.part]) if fixture.part >= 0 else (0, 0)
            self._terrain[fixture] = self._objects.add_shape(self._ground, fixture, 0.0, watch)

    def _lift(self, fixtures: list[Fixture]) -> None:
        self._objects.remove_shapes([self._terrain.pop(fixture) for fixture in fixtures])

    def _add_shapes(self, part: Part, body: Any, fixtures: Iterable[Fixture]) -> None:
        watch, listed = self._watch(part), list(fixtures)
        self._shapes[part] = [
            self._objects.add_shape(body, fixture, part.girth / 2.0, watch)
            for fixture in (_scattered(listed) if len(listed) > _FEW_SHAPES else listed)
            if not part.gone and (any(watch) or not fixture.sensor)
        ]

    def _enlist(self, thing: Thing, kind: int, core: float) -> _Held:
        body = self._objects.static_body() if kind == at.STILL else self._objects.moving_body()
        record = ffi.new("double[]", at.BODY_SIZE)
        held = self._held[thing] = _Held(body, doubles(body), record, (address(body), address(record)))
        record[at.KIND], record[at.CORE], record[at.LEASH], record[at.ANGLE_LEASH] = kind, core, inf, inf
        self._bodies.extend(held.addresses)
        if kind in (at.DYNAMIC, at.PROXY):
            self._world[at.THINNEST] = min(self._world[at.THINNEST], core)
        return held

    def _hold(self, thing: Thing) -> None:
        solid = substance(thing)
        kind = at.DYNAMIC if thing.dynamic else at.MOVER if thing.moves else at.STILL
        body, slots, record, _ = self._enlist(thing, kind, min(part.girth for part in solid) / 2.0)
        pieces = [piece for part in solid for piece in part.pieces]
        cog = thing.centre if thing.dynamic else (0.0, 0.0)
        slots[at.COG_X], slots[at.COG_Y] = cog
        set_pose(slots, *thing.pose.to_world(cog), thing.start_angle if thing.dynamic else thing.state()[2])
        if not thing.moves:
            return
        record[at.REACH] = max(distance(cog, point) for piece in pieces for point in piece.points)
        for part in thing.parts:
            soft = thing.dynamic and part in solid and not part.blocks
            sensor = not (soft or part.blocks)
            self._add_shapes(part, body, fixtures_of(part, part.pieces, at.SOFT if soft else 0, sensor))
        if isinstance(thing, Rigid):
            thing.slots = slots
            x, y = middle(max(pieces, key=lambda piece: mass_of([piece]).area))
            record[at.PROBE_X], record[at.PROBE_Y] = x - cog[0], y - cog[1]
            record[at.SAFE_X], record[at.SAFE_Y] = probe(slots, record)
            record[at.CATEGORY], record[at.MASK] = solid[0].category, solid[0].mask
            record[at.DAMPING], record[at.SPIN_DAMPING] = thing.damping, thing.spin_damping
            if not thing.waiting:
                self._release(thing)

    def _release(self, body: Rigid) -> None:
        _, slots, record, _ = self._held[body]
        set_mass(slots, body.mass, body.inertia)
        slots[at.VX], slots[at.VY], slots[at.SPIN] = *body.velocity, body.spin
        record[at.FORCE_X], record[at.FORCE_Y] = (body.mass * body.gravity_scale * g for g in self._gravity)

    def _hold_proxy(self, figure: Figure) -> None:
        """The hero as rigid bodies meet it. They sink through its skin, and so stop at the true box."""
        self._proxy = self._enlist(figure, at.PROXY, figure.part.girth / 2.0)
        set_mass(self._proxy.slots, figure.mass)
        set_pose(self._proxy.slots, figure.x, figure.y, 0.0)
        fixtures = fixtures_of(figure.part, figure.part.pieces, at.SOFT | at.DEAD)
        self._add_shapes(figure.part, self._proxy.body, (f._replace(radius=self._slop) for f in fixtures))

    def _make_ties(self, ties: list[Tie]) -> None:
        for tie in ties:
            self._objects.remove_constraints(tie.constraints)
            ends = [
                self._posts.get(end) or self._held[end].body if end else self._nowhere for end in tie.ends
            ]
            for constraint in tie.make(*ends):
                self._objects.add_constraint(constraint)
        self._joints = array("Q", map(address, self._objects.constraints))

    def _untie(self, ties: list[Tie]) -> None:
        for tie in ties:
            self._objects.remove_constraints(tie.constraints)
            self._ties.remove(tie)
        self._make_ties([])


def _scattered(fixtures: list[Fixture]) -> list[Fixture]:
    """Chipmunk's tree never rebalances, and shapes added in a row would make it a list."""
    count = len(fixtures)
    stride = next(n for n in range(int(count * 0.618) + 1, 2 * count + 3) if gcd(n, count) == 1)
    return [fixtures[number * stride % count] for number in range(count)]
