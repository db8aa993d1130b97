"""Mirrors a scene's bodies and joints in a Chipmunk space, and steps it."""

from array import array
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from functools import lru_cache
from math import inf
from typing import Any

from simcore.engine.bodies import Body, Collider, Contact, DynamicBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.physics import layout as at
from simcore.engine.physics.backend import step_loop
from simcore.engine.physics.chipmunk import address, ffi, lib
from simcore.engine.physics.fixtures import Fixture, WatchBits, field_values, fixtures_of, scattered
from simcore.engine.physics.joints import FAR, Joint
from simcore.engine.physics.loop.poses import probe, set_pose
from simcore.engine.physics.space import Space, SpaceBody, set_mass
from simcore.engine.physics.static_shapes import StaticShapes
from simcore.engine.rest import REST_SPIN, RestTimer, rest_speed
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.errors import SimulationError
from simcore.geometry.convex import Convex, Pose, middle
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import Point, distance, sincos
from simcore.model.level import Level

_MAX_STATES = 16384  # In one run of the loop, so that it returns soon enough to be interrupted.
_FEW_SHAPES = 64
_MAX_PLANNED_TICKS = 32  # Of movers' poses, worked out ahead.


@lru_cache(maxsize=8)
def _biases(tick_rate: int) -> list[float]:
    """Returns, for each count of steps, the bias whose power Chipmunk takes with the platform's `pow`.

    Each is an exact double raised to the steps in a second. Its root then lies within a hundredth of a
    unit of that double, and every maths library rounds it there.
    """
    context = Context(prec=40)
    rates = [tick_rate * steps for steps in range(1, at.MAX_STEPS + 1)]
    return [float(context.power(Decimal(max(0.8, 1.0 - at.CORRECTION_RATE / rate)), rate)) for rate in rates]


class Physics:
    """The rigid-body side of a world. It exists from the first dynamic body on."""

    def __init__(self, scene: Scene, level: Level, watch: WatchBits) -> None:
        self._scene, self._gravity, self._watch = scene, level.gravity, watch
        self._space = space = Space()
        self._advance = step_loop().advance
        slop = scene.slop
        lib.cpSpaceSetCollisionSlop(space.pointer, slop)
        self._world = world = ffi.new("double[]", [0.0] * at.FIRST_BIAS + _biases(level.tick_rate))
        world[at.TICK_RATE], world[at.MIN_STEPS], world[at.SLOP] = level.tick_rate, level.substeps, slop
        world[at.LEFT], world[at.BOTTOM], world[at.RIGHT], world[at.TOP] = scene.bounds
        world[at.THINNEST], world[at.REST_SPEED], world[at.REST_SPIN] = inf, rest_speed(slop), REST_SPIN
        self._world_bytes = ffi.buffer(self._world, 8 * at.FIRST_BIAS)
        self._addresses = tuple(map(address, (space.pointer, space.walls, space.handler, self._world)))
        self._joints: dict[Joint, list[Any]] = {Joint(joint, scene): [] for joint in level.joints}
        self._bodies: dict[Body, SpaceBody] = {}
        self._shapes: dict[Collider, list[Any]] = {}
        # Of climbing characters. Replaced, never altered.
        self._grips: dict[Body, tuple[SpaceBody, Any]] = {}
        self._body_addresses, self._constraint_addresses = array("Q"), array("Q")
        self._touching = b""  # `contacts`, as the loop gives them.
        self.contacts: list[Contact] = []  # Watched pairs that touched in the last tick.

        self._world_anchor = space.add_body(static=True)
        # A static body in a joint stays out of the terrain, so that Chipmunk can tell its contacts apart.
        ends = dict.fromkeys(end for joint in self._joints for end in joint.ends if end and not end.moves)
        self._jointed = {end: space.add_body(static=True) for end in ends}
        self._static = StaticShapes(space, scene, watch, self._jointed)
        for body, anchor in self._jointed.items():
            for c in body.colliders:
                self._add_shapes(c, anchor, fixtures_of(c, c.placed(), sensor=not c.blocks))
        for body in scene.recorded:
            self._add_body(body)
        for character in scene.characters:
            self._add_proxy(character)
        self._connect(list(self._joints))

    def save(self) -> Saved:
        return (
            self._space.save(),
            self._static.save(),
            self._world_bytes[:],
            (self._joints.copy(), self._bodies.copy(), self._shapes.copy(), self._body_addresses[:]),
            (self._constraint_addresses, self._touching, self.contacts, self._grips),
        )

    def restore(self, saved: Saved) -> None:
        space, static, self._world_bytes[:], (joints, bodies, shapes, addresses), plain = saved
        self._space.restore(space)
        self._static.restore(static)
        self._joints, self._bodies, self._shapes = joints.copy(), bodies.copy(), shapes.copy()
        self._body_addresses = addresses[:]
        self._constraint_addresses, self._touching, self.contacts, self._grips = plain

    @property
    def out_of_bounds(self) -> bool:
        """Tells whether the last run ended with a body out of bounds."""
        return bool(self._world[at.OUT_OF_BOUNDS])

    def add(self, body: Body) -> None:
        """Adds a body that the scene has just gained."""
        if isinstance(body, CharacterBody):
            self._add_proxy(body)
            return
        self._add_body(body)
        if not body.moves:
            self._static.update([], body.colliders)

    def remove(self, colliders: Sequence[Collider]) -> None:
        """Removes colliders that the scene has just lost, with any body and joint that goes with them."""
        for collider in colliders:
            self._space.remove_shapes(self._shapes.pop(collider, ()))
        self._disconnect([joint for joint in self._joints if any(end and end.gone for end in joint.ends)])
        if gone := [b for b in dict.fromkeys(c.body for c in colliders) if b in self._bodies and b.gone]:
            for body in gone:
                self._release_grip(body)
                self._space.remove_body(self._bodies.pop(body))
            self._list_bodies()
        if pieces := [(c, piece) for c in colliders if not c.body.moves for piece in c.placed()]:
            self._static.update(pieces, [])

    def replace_tiles(self, cut: Sequence[tuple[Collider, Convex]], added: Body) -> None:
        """Follows the scene's change of the same name."""
        self._static.update(cut, added.colliders)

    def teleport(self, body: DynamicBody, position: Point, angle: float) -> None:
        """Puts a body somewhere else at once, through any wall."""
        _, slots, record, _ = self._bodies[body]
        sin, cos = sincos(angle)
        set_pose(slots, *Pose(*position, cos, sin).to_world(body.centre), angle)
        record[at.SAFE_X], record[at.SAFE_Y] = probe(slots, record)
        body.note_moved()
        body.before = body.pose

    def reshape_proxy(self, character: CharacterBody) -> None:
        """Gives a character's proxy its new size and mass."""
        self._release_grip(character)
        self._space.remove_shapes(self._shapes.pop(character.collider))
        self._space.remove_body(self._bodies.pop(character))
        self._list_bodies()
        self._add_proxy(character)

    def remove_joint(self, name: str) -> bool:
        """Removes the joint with this id, and tells whether there was one."""
        joints = [joint for joint in self._joints if joint.spec.id == name]
        self._disconnect(joints)
        return bool(joints)

    def wake(self, body: DynamicBody) -> None:
        """Lets a body move that has just stopped waiting."""
        self._make_dynamic(body)
        self._connect([joint for joint in self._joints if body in joint.ends])

    def place_proxy(self, character: CharacterBody, velocity: Point, push: float, standing: bool) -> None:
        """Puts a character's proxy on it. `push` is its acceleration across; standing, it has weight."""
        _, slots, record, _ = self._bodies[character]
        set_pose(slots, character.x, character.y, 0.0)
        slots[at.VX], slots[at.VY] = velocity
        slots[at.BIAS_VX] = slots[at.BIAS_VY] = 0.0
        record[at.FORCE_X] = slots[at.MASS] * push
        record[at.FORCE_Y] = slots[at.MASS] * self._gravity[1] if standing else 0.0
        record[at.STEP_DEPTH] = character.box.half_height - character.step_height if standing else inf
        record[at.WAS_JAMMED] = 0.0
        if character.climbing:
            self._grip(character).slots[at.VY] = velocity[1] - max(character.vy, 0.0)
        elif self._grips:
            self._release_grip(character)

    def proxy_jammed(self, character: CharacterBody) -> bool:
        """Tells whether the last tick squeezed a proxy between things that cannot give way."""
        return bool(self._bodies[character].record[at.WAS_JAMMED])

    def proxy_position(self, character: CharacterBody) -> Point:
        slots = self._bodies[character].slots
        return slots[at.X], slots[at.Y]

    def proxy_velocity(self, character: CharacterBody) -> Point:
        slots = self._bodies[character].slots
        return slots[at.VX], slots[at.VY]

    def run(
        self, tick: int, most: int, rechecks: Sequence[tuple[Body, float, float]], rest: RestTimer
    ) -> tuple[int, bytes]:
        """Runs up to `most` ticks on from `tick`. Returns how many, and the recorded bodies' states in each.

        It stops after a tick in which a watched contact changed, a body left the bounds, the rest timer ran
        out, or a body of `rechecks` had moved or turned as far as is given with it.
        """
        world, movers = self._world, self._scene.movers
        ticks = min(most, _MAX_PLANNED_TICKS if movers else most, _MAX_STATES // (len(self._bodies) + 1) + 1)
        moves = array("d")
        if movers:
            plans = [mover.plan(ticks) for mover in movers]
            for number in range(ticks):
                for plan in plans:
                    moves.extend(plan[number][0] + plan[number][1])
        records = [self._set_recheck(*recheck) for recheck in rechecks]
        world[at.REST_TICKS], world[at.REST_GOAL], world[at.OUT_OF_BOUNDS] = rest.ticks, rest.goal, 0.0
        count, states, touching = self._advance(
            self._addresses, self._body_addresses, self._constraint_addresses, moves, self._touching, ticks
        )
        if world[at.NOT_FINITE]:
            name = list(self._bodies)[int(world[at.NOT_FINITE]) - 1].id
            raise SimulationError(
                f"at tick {tick + count} the state of {name!r} stopped being finite; "
                "look for extreme speeds, masses, bounces or motors near it"
            )
        rest.ticks = int(world[at.REST_TICKS])
        for record in records:
            record[at.RECHECK_DISTANCE] = record[at.RECHECK_TURN] = inf
        if touching != self._touching:
            self._touching, colliders = touching, self._scene.colliders
            pairs = [(colliders[n >> 32], colliders[n & 0xFFFFFFFF]) for n in memoryview(touching).cast("Q")]
            self.contacts = [(a, b) for a, b in pairs if a.body.dynamic or b.body.dynamic]
        return count, states

    def _list_bodies(self) -> None:
        self._body_addresses = array("Q", (address(body.pointer) for body in self._bodies.values()))

    def _set_recheck(self, body: Body, way: float, turn: float) -> Any:
        _, slots, record, _ = self._bodies[body]
        record[at.RECHECK_X], record[at.RECHECK_Y] = slots[at.X], slots[at.Y]
        record[at.RECHECK_ANGLE] = slots[at.ANGLE]
        record[at.RECHECK_DISTANCE] = min(record[at.RECHECK_DISTANCE], way)
        record[at.RECHECK_TURN] = min(record[at.RECHECK_TURN], turn)
        return record

    def _add_shapes(self, collider: Collider, body: SpaceBody, fixtures: Iterable[Fixture]) -> None:
        watch, field, listed = self._watch(collider), field_values(collider, self._scene), list(fixtures)
        self._shapes[collider] = [
            self._space.add_shape(body, fixture, collider.min_thickness / 2.0, watch, field)
            for fixture in (scattered(listed) if len(listed) > _FEW_SHAPES else listed)
            if not collider.gone and (any(watch) or field or not fixture.sensor)
        ]

    def _new_body(self, body: Body, kind: int) -> SpaceBody:
        made = self._bodies[body] = self._space.add_body(static=kind == at.STATIC)
        record, half_thickness = made.record, min(c.min_thickness for c in body.main_colliders()) / 2.0
        record[at.KIND], record[at.HALF_THICKNESS] = kind, half_thickness
        record[at.RECHECK_DISTANCE] = record[at.RECHECK_TURN] = inf
        self._body_addresses.append(address(made.pointer))
        if kind in (at.DYNAMIC, at.PROXY):
            self._world[at.THINNEST] = min(self._world[at.THINNEST], half_thickness)
        return made

    def _add_body(self, body: Body) -> None:
        made = self._new_body(body, at.DYNAMIC if body.dynamic else at.MOVER if body.moves else at.STATIC)
        slots, record, main = made.slots, made.record, body.main_colliders()
        pieces = [piece for collider in main for piece in collider.pieces]
        cog = body.centre if body.dynamic else (0.0, 0.0)
        slots[at.COG_X], slots[at.COG_Y] = cog
        set_pose(slots, *body.pose.to_world(cog), body.start_angle if body.dynamic else body.state()[2])
        if not body.moves:
            return
        record[at.SWEEP_RADIUS] = max(distance(cog, point) for piece in pieces for point in piece.points)
        for collider in body.colliders:
            ghost = body.dynamic and collider in main and not collider.blocks
            sensor = not (ghost or collider.blocks)
            fixtures = fixtures_of(collider, collider.pieces, at.GHOST if ghost else 0, sensor)
            self._add_shapes(collider, made, fixtures)
        if isinstance(body, DynamicBody):
            body.slots = slots
            x, y = middle(max(pieces, key=lambda piece: mass_of([piece]).area))
            record[at.PROBE_X], record[at.PROBE_Y] = x - cog[0], y - cog[1]
            record[at.SAFE_X], record[at.SAFE_Y] = probe(slots, record)
            record[at.CATEGORY], record[at.MASK] = main[0].category, main[0].mask
            record[at.DAMPING], record[at.SPIN_DAMPING] = body.damping, body.spin_damping
            if not body.waiting:
                self._make_dynamic(body)

    def _make_dynamic(self, body: DynamicBody) -> None:
        _, slots, record, _ = self._bodies[body]
        set_mass(slots, body.mass, body.inertia)
        slots[at.VX], slots[at.VY], slots[at.SPIN] = *body.velocity, body.spin
        record[at.FORCE_X], record[at.FORCE_Y] = (body.mass * body.gravity_scale * g for g in self._gravity)

    def _add_proxy(self, character: CharacterBody) -> None:
        """Adds the body that rigid bodies meet. They sink through its skin, and so stop at the true box."""
        proxy, collider = self._new_body(character, at.PROXY), character.collider
        set_mass(proxy.slots, character.mass)
        set_pose(proxy.slots, character.x, character.y, 0.0)
        fixtures = fixtures_of(collider, collider.pieces, at.GHOST | at.CHARACTER)
        self._add_shapes(collider, proxy, (f._replace(radius=self._scene.slop) for f in fixtures))

    def _grip(self, character: CharacterBody) -> SpaceBody:
        """Returns the anchor from which a climbing proxy hangs, by a taut rope from far above.

        No load can then push the proxy down faster than the anchor moves, yet it is free to go across.
        """
        if character not in self._grips:
            anchor, proxy = self._space.add_body(static=True), self._bodies[character]
            rope = lib.cpSlideJointNew(anchor.pointer, proxy.pointer, (0.0, FAR), (0.0, 0.0), 0.0, 0.0)
            lib.cpConstraintSetMaxBias(rope, 0.0)
            self._grips = {**self._grips, character: (anchor, self._space.add_constraint(rope, {}))}
            self._connect([])
        return self._grips[character][0]

    def _release_grip(self, body: Body) -> None:
        if body in self._grips:
            self._grips = self._grips.copy()
            anchor, rope = self._grips.pop(body)
            self._space.remove_constraints([rope])
            self._space.remove_body(anchor)
            self._connect([])

    def _connect(self, joints: list[Joint]) -> None:
        """Makes these joints' constraints anew."""
        for joint in joints:
            self._space.remove_constraints(self._joints[joint])
            ends = [
                (self._jointed.get(e) or self._bodies[e]) if e else self._world_anchor for e in joint.ends
            ]
            step = 1.0 / (self._world[at.TICK_RATE] * self._world[at.MIN_STEPS])
            made = joint.make(ends[0].pointer, ends[1].pointer, step)
            self._joints[joint] = [self._space.add_constraint(*constraint) for constraint in made]
        self._constraint_addresses = array("Q")
        for pointer, record in self._space.constraints.items():
            a, b = lib.cpConstraintGetBodyA(pointer), lib.cpConstraintGetBodyB(pointer)
            self._constraint_addresses.extend(map(address, (pointer, a, b, record)))

    def _disconnect(self, joints: list[Joint]) -> None:
        for joint in joints:
            self._space.remove_constraints(self._joints.pop(joint))
        self._connect([])
