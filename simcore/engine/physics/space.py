"""The rigid bodies of a world, kept in step with its stage."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from functools import lru_cache
from itertools import chain
from math import gcd, inf
from typing import Any, NamedTuple

from simcore import limits
from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import substance
from simcore.engine.character.body import CharacterBody
from simcore.engine.physics import layout as at
from simcore.engine.physics.backend import step_loop
from simcore.engine.physics.chipmunk import address, check_layout, doubles, ffi, lib
from simcore.engine.physics.fixtures import Fixture, fixtures_of
from simcore.engine.physics.joints import Joint
from simcore.engine.physics.loop import probe, set_pose
from simcore.engine.physics.objects import Objects, set_mass
from simcore.engine.physics.terrain import terrain
from simcore.engine.scene import Scene
from simcore.engine.tolerances import REST_SPIN, rest_speed
from simcore.errors import SimulationError
from simcore.geometry.convex import middle
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import Point, distance
from simcore.model.level import Level

Watch = Callable[[Collider], tuple[int, int]]  # The pairs, as bits, in which a part is first and second.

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
    def __init__(self, scene: Scene, level: Level, slop: float, watch: Watch) -> None:
        check_layout()
        self._scene, self._gravity, self._slop, self._watch = scene, level.gravity, slop, watch
        self._run = step_loop().run
        self._objects = objects = Objects()
        lib.cpSpaceSetCollisionSlop(objects.space, slop)
        values = [level.tick_rate, level.substeps, 0.0, slop, inf, *scene.bounds, rest_speed(slop), REST_SPIN]
        self._world = ffi.new("double[]", [*values, 0.0, -1.0, 0.0, 0.0, *_biases(level.tick_rate)])
        self._addresses = [address(a) for a in (objects.space, objects.walls, objects.handler, self._world)]
        self._ties = [Joint(joint, scene) for joint in level.joints]
        self._held: dict[Body, _Held] = {}
        self._shapes: dict[Collider, list[Any]] = {}
        self._terrain: dict[Fixture, Any] = {}
        self._ground, self._nowhere = objects.static_body(), objects.static_body()
        # A static body in a joint stays out of the terrain, so that Chipmunk can tell its contacts apart.
        self._posts = {
            end: objects.static_body() for tie in self._ties for end in tie.ends if end and not end.moves
        }
        self._leashed: list[Any] = []
        self._bodies, self._joints = array("Q"), array("Q")
        self._noted = b""
        self.contacts: list[tuple[Collider, Collider]] = []  # Watched pairs that touched in the last tick.
        self._lay_terrain()
        for post, body in self._posts.items():
            for collider in post.colliders:
                self._add_shapes(
                    collider, body, fixtures_of(collider, collider.placed(), sensor=not collider.blocks)
                )
        for body in scene.recorded_bodies:
            self._hold(body)
        if isinstance(scene.hero, CharacterBody):
            self._hold_proxy(scene.hero)
        self._make_ties(self._ties)

    def add(self, stroke: Body) -> None:
        self._hold(stroke)
        if not stroke.moves:
            for fixture in terrain(
                stroke.colliders, [collider for collider in stroke.colliders if any(self._watch(collider))]
            ):
                self._lay(fixture)

    def remove(self, colliders: Sequence[Collider]) -> None:
        """Takes out parts that the stage has just lost."""
        for collider in colliders:
            self._objects.remove_shapes(self._shapes.pop(collider, ()))
        self._untie([tie for tie in self._ties if any(end and end.gone for end in tie.ends)])
        gone = [body for body in dict.fromkeys(p.body for p in colliders) if body in self._held and body.gone]
        for body in gone:
            held = self._held.pop(body)
            if body.moves:
                self._objects.remove_body(held.body)
        if gone:
            self._bodies = array("Q", chain.from_iterable(held.addresses for held in self._held.values()))
        fixed = [collider for collider in colliders if not collider.body.moves]
        if any(collider.blocks for collider in fixed):
            self._lay_terrain()
        elif numbers := {collider.number for collider in fixed if any(self._watch(collider))}:
            self._lift([fixture for fixture in self._terrain if fixture.collider in numbers])

    def cut(self, name: str) -> bool:
        """Takes out the joint with this id, and tells whether there was one."""
        ties = [tie for tie in self._ties if tie.spec.id == name]
        self._untie(ties)
        return bool(ties)

    def wake(self, body: DynamicBody) -> None:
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

    def recheck_after(self, body: Body, way: float = inf, turn: float = inf) -> None:
        """Ends the next run once the body has gone or turned this far."""
        _, slots, record, _ = self._held[body]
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
        world, movers = self._world, self._scene.movers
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
            self._noted, colliders = noted, self._scene.colliders
            pairs = [
                (colliders[pair >> 32], colliders[pair & 0xFFFFFFFF]) for pair in memoryview(noted).cast("Q")
            ]
            self.contacts = [(a, b) for a, b in pairs if a.body.dynamic or b.body.dynamic]
        return count, states, int(world[at.CALM]), bool(world[at.ESCAPED])

    def _lay_terrain(self) -> None:
        """Brings the terrain up to date. Shapes that have not changed keep their contacts."""
        colliders = [
            p for p in self._scene.colliders if not (p.gone or p.body.moves or p.body in self._posts)
        ]
        watched = [collider for collider in colliders if any(self._watch(collider))]
        source = [collider.design for collider in colliders], [collider.number for collider in watched]
        wanted = self._scene.cache.get(
            ("terrain", bool(self._terrain)), source, lambda: dict.fromkeys(terrain(colliders, watched))
        )
        self._lift([fixture for fixture in self._terrain if fixture not in wanted])
        for fixture in _scattered([fixture for fixture in wanted if fixture not in self._terrain]):
            self._lay(fixture)

    def _lay(self, fixture: Fixture) -> None:
        if fixture not in self._terrain:
            watch = self._watch(self._scene.colliders[fixture.collider]) if fixture.collider >= 0 else (0, 0)
            self._terrain[fixture] = self._objects.add_shape(self._ground, fixture, 0.0, watch)

    def _lift(self, fixtures: list[Fixture]) -> None:
        self._objects.remove_shapes([self._terrain.pop(fixture) for fixture in fixtures])

    def _add_shapes(self, collider: Collider, body: Any, fixtures: Iterable[Fixture]) -> None:
        watch, listed = self._watch(collider), list(fixtures)
        self._shapes[collider] = [
            self._objects.add_shape(body, fixture, collider.min_thickness / 2.0, watch)
            for fixture in (_scattered(listed) if len(listed) > _FEW_SHAPES else listed)
            if not collider.gone and (any(watch) or not fixture.sensor)
        ]

    def _enlist(self, body: Body, kind: int, core: float) -> _Held:
        cp_body = self._objects.static_body() if kind == at.STILL else self._objects.moving_body()
        record = ffi.new("double[]", at.BODY_SIZE)
        held = self._held[body] = _Held(
            cp_body, doubles(cp_body), record, (address(cp_body), address(record))
        )
        record[at.KIND], record[at.CORE], record[at.LEASH], record[at.ANGLE_LEASH] = kind, core, inf, inf
        self._bodies.extend(held.addresses)
        if kind in (at.DYNAMIC, at.PROXY):
            self._world[at.THINNEST] = min(self._world[at.THINNEST], core)
        return held

    def _hold(self, body: Body) -> None:
        solid = substance(body)
        kind = at.DYNAMIC if body.dynamic else at.MOVER if body.moves else at.STILL
        cp_body, slots, record, _ = self._enlist(
            body, kind, min(collider.min_thickness for collider in solid) / 2.0
        )
        pieces = [piece for collider in solid for piece in collider.pieces]
        cog = body.centre if body.dynamic else (0.0, 0.0)
        slots[at.COG_X], slots[at.COG_Y] = cog
        set_pose(slots, *body.pose.to_world(cog), body.start_angle if body.dynamic else body.state()[2])
        if not body.moves:
            return
        record[at.REACH] = max(distance(cog, point) for piece in pieces for point in piece.points)
        for collider in body.colliders:
            soft = body.dynamic and collider in solid and not collider.blocks
            sensor = not (soft or collider.blocks)
            self._add_shapes(
                collider, cp_body, fixtures_of(collider, collider.pieces, at.SOFT if soft else 0, sensor)
            )
        if isinstance(body, DynamicBody):
            body.slots = slots
            x, y = middle(max(pieces, key=lambda piece: mass_of([piece]).area))
            record[at.PROBE_X], record[at.PROBE_Y] = x - cog[0], y - cog[1]
            record[at.SAFE_X], record[at.SAFE_Y] = probe(slots, record)
            record[at.CATEGORY], record[at.MASK] = solid[0].category, solid[0].mask
            record[at.DAMPING], record[at.SPIN_DAMPING] = body.damping, body.spin_damping
            if not body.waiting:
                self._release(body)

    def _release(self, body: DynamicBody) -> None:
        _, slots, record, _ = self._held[body]
        set_mass(slots, body.mass, body.inertia)
        slots[at.VX], slots[at.VY], slots[at.SPIN] = *body.velocity, body.spin
        record[at.FORCE_X], record[at.FORCE_Y] = (body.mass * body.gravity_scale * g for g in self._gravity)

    def _hold_proxy(self, character: CharacterBody) -> None:
        """The hero as rigid bodies meet it. They sink through its skin, and so stop at the true box."""
        self._proxy = self._enlist(character, at.PROXY, character.collider.min_thickness / 2.0)
        set_mass(self._proxy.slots, character.mass)
        set_pose(self._proxy.slots, character.x, character.y, 0.0)
        fixtures = fixtures_of(character.collider, character.collider.pieces, at.SOFT | at.DEAD)
        self._add_shapes(
            character.collider, self._proxy.body, (f._replace(radius=self._slop) for f in fixtures)
        )

    def _make_ties(self, ties: list[Joint]) -> None:
        for tie in ties:
            self._objects.remove_constraints(tie.constraints)
            ends = [
                self._posts.get(end) or self._held[end].body if end else self._nowhere for end in tie.ends
            ]
            for constraint in tie.make(*ends):
                self._objects.add_constraint(constraint)
        self._joints = array("Q", map(address, self._objects.constraints))

    def _untie(self, ties: list[Joint]) -> None:
        for tie in ties:
            self._objects.remove_constraints(tie.constraints)
            self._ties.remove(tie)
        self._make_ties([])


def _scattered(fixtures: list[Fixture]) -> list[Fixture]:
    """Chipmunk's tree never rebalances, and shapes added in a row would make it a list."""
    count = len(fixtures)
    stride = next(n for n in range(int(count * 0.618) + 1, 2 * count + 3) if gcd(n, count) == 1)
    return [fixtures[number * stride % count] for number in range(count)]
