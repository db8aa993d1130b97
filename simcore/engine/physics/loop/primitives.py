"""Memory, sets and calls into C, for the plain step loop. primitives.pxd defines the same for Cython."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles, address, doubles, ffi, lib

Pointer = Any  # To something that only Chipmunk looks into.

_POINTERS, _INTS = ffi.typeof("double **"), ffi.typeof("int *")
_APPLY_IMPULSE = ffi.typeof("void (*)(void *, double)")


class Arbiter(NamedTuple):
    """Two shapes in contact: a cpArbiter, its two bodies and its one or two cpContacts."""

    slots: Doubles
    a: Doubles
    b: Doubles
    contacts: list[Doubles]
    contact_count: int


class Constraint(NamedTuple):
    """A cpConstraint and its two bodies, with our record of it."""

    slots: Doubles
    a: Doubles
    b: Doubles
    record: Doubles


@dataclass(slots=True)
class Row:
    """One direction in which a contact is solved: its normal, or with `friction` its tangent."""

    a: Doubles
    b: Doubles
    contact: Doubles
    x: float
    y: float
    friction: float
    place: int  # In its island's `energies`.
    wave: int


class Island:
    """Room for any one island: bodies of finite mass that contacts and constraints join."""

    def __init__(self, bodies: int, arbiters: int, constraints: int) -> None:
        self.bodies: list[Doubles] = [None] * bodies
        self.arbiters: list[Any] = [None] * arbiters
        self.constraints: list[Any] = [None] * constraints
        self.unknowns: list[Doubles] = [None] * (3 * bodies + 4 * arbiters + 2 * constraints)
        self.saved, self.plain = [0.0] * len(self.unknowns), [0.0] * len(self.unknowns)
        self.rows: list[Any] = [None] * (4 * arbiters)
        self.energies = [0.0] * (4 * arbiters)  # Of each row's last change.
        self.body_count = self.arbiter_count = self.constraint_count = self.unknown_count = self.row_count = 0


@dataclass
class Run:
    """What one call of the loop works on."""

    space: Pointer
    walls: Pointer
    world: Doubles
    bodies: list[Doubles]
    body_count: int
    constraints: list[Constraint]
    constraint_count: int
    moves: Doubles  # Of the tick at hand.
    states: Doubles  # Where the next one goes.
    watched_before: bytes
    watched: set[int] = field(default_factory=set)
    felt: set[tuple[float, int]] = field(default_factory=set)
    arbiters: list[Arbiter] = field(default_factory=list)
    arbiter_count: int = 0
    island: Island = field(init=False)


def call_loop(
    run_ticks: Callable[[Run, int], int],
    pre_solve: Callable[[Pointer, Pointer, Run], None],
    addresses: tuple[int, ...],
    bodies: "array[int]",
    constraints: "array[int]",
    moves: "array[float]",
    watched: bytes,
    ticks: int,
) -> tuple[int, bytes, bytes]:
    """Makes a `Run` of the arguments of `ticks.advance`, and that function's result of what it leaves."""
    space, walls, handler, world = map(void_pointer, addresses)
    slots = list(map(doubles, bodies))
    joints = [Constraint(*map(doubles, constraints[i : i + 4])) for i in range(0, len(constraints), 4)]
    plan, states = ffi.from_buffer("double[]", moves), ffi.new("double[]", 6 * ticks * len(slots))
    start = doubles(states)
    run = Run(space, walls, doubles(world), slots, len(slots), joints, len(joints), plan, start, watched)
    callback = ffi.callback(
        "cpCollisionPreSolveFunc", lambda arbiter, space, _: pre_solve(arbiter, space, run)
    )
    ffi.cast("cpCollisionHandler *", handler).preSolveFunc = callback
    ticks = run_ticks(run, ticks)
    return ticks, ffi.buffer(states, 8 * (run.states - start))[:], array("Q", sorted(run.watched)).tobytes()


def void_pointer(number: int) -> Pointer:
    return ffi.cast("void *", number)


def record_of(body: Doubles) -> Doubles:
    return ffi.cast(_POINTERS, body)[at.BODY_RECORD]


def arbiters_of(space: Pointer) -> list[Arbiter]:
    listed, found = ffi.cast("cpArray *", ffi.cast(_POINTERS, space)[at.SPACE_ARBITERS]), []
    for slots in ffi.cast(_POINTERS, listed.arr)[0 : listed.num]:
        pointers, count = ffi.cast(_POINTERS, slots), ffi.cast(_INTS, slots)[2 * at.ARBITER_COUNT]
        first = pointers[at.ARBITER_CONTACTS]
        contacts = [first, first + at.CONTACT_SIZE]
        found.append(Arbiter(slots, pointers[at.ARBITER_A], pointers[at.ARBITER_B], contacts, count))
    return found


def read_arbiters(run: Run) -> None:
    """Lists the contacts that the last step solved, and makes room for an island of them all."""
    run.arbiters = arbiters_of(run.space)
    run.arbiter_count = len(run.arbiters)
    run.island = Island(run.body_count, run.arbiter_count, run.constraint_count)


def shapes_of(arbiter: Pointer) -> tuple[Pointer, Pointer]:
    shapes = ffi.new("cpShape *[2]")
    lib.cpArbiterGetShapes(arbiter, shapes, shapes + 1)
    return shapes[0], shapes[1]


def first_hit(
    space: Pointer, start: tuple[float, float], end: tuple[float, float], meets: tuple[int, int, int]
) -> Any:
    """Returns a cpSegmentQueryInfo, whose `shape` is null if the line meets none."""
    hit = ffi.new("cpSegmentQueryInfo *")
    lib.cpSpaceSegmentQueryFirst(space, start, end, 0.0, meets, hit)
    return hit


def apply_constraint(slots: Doubles, dt: float) -> None:
    """Has Chipmunk make one pass over a constraint."""
    functions = ffi.cast(_POINTERS, ffi.cast(_POINTERS, slots)[0])
    ffi.cast(_APPLY_IMPULSE, functions[at.APPLY_IMPULSE])(slots, dt)


def sort_rows(island: Island) -> None:
    island.rows[: island.row_count] = sorted(island.rows[: island.row_count], key=lambda row: row.wave)


def clear_watched(run: Run) -> None:
    run.watched.clear()


def add_watched(run: Run, pair: int) -> None:
    run.watched.add(pair)


def watched_changed(run: Run) -> bool:
    return array("Q", sorted(run.watched)).tobytes() != run.watched_before


def clear_felt(run: Run) -> None:
    run.felt.clear()


def add_felt(run: Run, force_field: float, record: Doubles) -> bool:
    """Notes that a body has felt a force field, and tells whether that is news."""
    before = len(run.felt)
    run.felt.add((force_field, address(record)))
    return len(run.felt) > before
