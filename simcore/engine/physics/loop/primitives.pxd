# What primitives.py defines, and the little of `math` and chipmunk.py that the loop imports, for Cython.

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc cimport math
from libc.math cimport INFINITY as inf, sqrt
from libc.stdint cimport int64_t, uint64_t, uintptr_t
from libc.stdlib cimport free, malloc, qsort, realloc
from libc.string cimport memcmp, memset

cimport layout as at

ctypedef double *Doubles
ctypedef void *Pointer
ctypedef (double, double) Point
ctypedef (uintptr_t, unsigned int, unsigned int) Filter

# Chipmunk's public structs and functions.

cdef struct Vect:
    double x, y

cdef struct ContactPoint:
    Vect pointA, pointB
    double distance

cdef struct ContactSet:
    int count
    Vect normal
    ContactPoint points[2]

cdef struct Hit:
    Pointer shape
    Vect point, normal
    double alpha

cdef struct Array:
    int num, max
    Doubles *arr

cdef struct Handler:
    uintptr_t typeA, typeB
    Pointer beginFunc, preSolveFunc, postSolveFunc, separateFunc, userData

cdef struct Chipmunk:
    void (*cpSpaceStep)(Pointer, double) noexcept nogil
    void (*cpSpaceSetCollisionBias)(Pointer, double) noexcept nogil
    void (*cpSpaceSetCurrentTimeStep)(Pointer, double) noexcept nogil
    Pointer (*cpSpaceSegmentQueryFirst)(Pointer, Point, Point, double, Filter, Hit *) noexcept nogil
    Pointer (*cpShapeGetUserData)(Pointer) noexcept nogil
    Pointer (*cpShapeGetBody)(Pointer) noexcept nogil
    void (*cpArbiterGetShapes)(Pointer, Pointer *, Pointer *) noexcept nogil
    ContactSet (*cpArbiterGetContactPointSet)(Pointer) noexcept nogil
    unsigned char (*cpArbiterIsFirstContact)(Pointer) noexcept nogil
    Pointer (*cpArbiterGetUserData)(Pointer) noexcept nogil
    void (*cpArbiterSetUserData)(Pointer, Pointer) noexcept nogil
    void (*cpArbiterSetProcessCollision)(Pointer, unsigned char) noexcept nogil
    void (*cpArbiterSetFriction)(Pointer, double) noexcept nogil
    void (*cpArbiterSetRestitution)(Pointer, double) noexcept nogil

cdef Chipmunk lib

# Takes the addresses of those functions, in order. The compiled module calls this when it is imported.
cdef inline bind(list addresses):
    cdef Py_ssize_t number
    for number in range(len(addresses)):
        (<uintptr_t *>&lib)[number] = addresses[number]

# Our own structs.

cdef struct Arbiter:
    Doubles slots, a, b
    Doubles contacts[2]
    int contact_count

cdef struct Constraint:
    Doubles slots, a, b, record

cdef struct Row:
    Doubles a, b, contact
    double x, y, friction
    Py_ssize_t place, wave

cdef struct Island:
    Doubles *bodies
    Arbiter *arbiters
    Constraint *constraints
    Doubles *unknowns
    Row *rows
    Doubles saved, plain, energies
    Py_ssize_t body_count, arbiter_count, constraint_count, unknown_count, row_count

cdef struct Felt:  # A body's are chained, from the LAST_FELT of its record.
    Doubles record
    double force_field, earlier

cdef struct Run:
    Pointer space, walls
    Doubles world, moves, states
    Doubles *bodies
    Constraint *constraints
    Arbiter *arbiters
    Island *island
    Py_buffer *watched_before
    uint64_t *watched
    Felt *felt
    Py_ssize_t body_count, constraint_count, arbiter_count, watched_count, felt_count
    Py_ssize_t arbiter_room, watched_room, felt_room
    bint out_of_memory

ctypedef Py_ssize_t (*RunTicks)(Run *, Py_ssize_t) noexcept nogil
ctypedef void (*PreSolve)(Pointer, Pointer, Run *) noexcept nogil

cdef inline tuple call_loop(
    RunTicks run_ticks, PreSolve pre_solve, addresses, bodies, constraints, moves, watched, Py_ssize_t ticks
):
    cdef Py_buffer views[4]
    cdef Run run
    cdef Doubles states = NULL
    cdef Handler *handler = <Handler *>void_pointer(addresses[2])
    memset(views, 0, sizeof(views))
    memset(&run, 0, sizeof(run))
    try:
        PyObject_GetBuffer(bodies, &views[0], PyBUF_SIMPLE)
        PyObject_GetBuffer(constraints, &views[1], PyBUF_SIMPLE)
        PyObject_GetBuffer(moves, &views[2], PyBUF_SIMPLE)
        PyObject_GetBuffer(watched, &views[3], PyBUF_SIMPLE)
        run.space, run.walls = void_pointer(addresses[0]), void_pointer(addresses[1])
        run.world = <Doubles>void_pointer(addresses[3])
        run.bodies, run.body_count = <Doubles *>views[0].buf, views[0].len // sizeof(Doubles)
        run.constraints, run.constraint_count = <Constraint *>views[1].buf, views[1].len // sizeof(Constraint)
        run.moves, run.watched_before = <Doubles>views[2].buf, &views[3]
        run.states = states = <Doubles>malloc(8 * (6 * ticks * run.body_count + 1))
        handler.preSolveFunc, handler.userData = <Pointer>pre_solve, &run
        if not states or not _make_room(&run, 0):
            raise MemoryError
        with nogil:
            ticks = run_ticks(&run, ticks)
        if run.out_of_memory:
            raise MemoryError
        touching = (<char *>run.watched)[: 8 * run.watched_count] if run.watched else b""
        return ticks, (<char *>states)[: 8 * (run.states - states)], touching
    finally:
        free(states)
        free(run.island)
        free(run.watched)
        free(run.felt)
        for number in range(4):
            PyBuffer_Release(&views[number])

# Allocates, in one block, the island with its lists and a list of so many arbiters.
cdef inline bint _make_room(Run *run, Py_ssize_t arbiters) noexcept nogil:
    cdef Py_ssize_t unknowns = 3 * run.body_count + 4 * arbiters + 2 * run.constraint_count
    cdef size_t structs = arbiters * (2 * sizeof(Arbiter) + 4 * sizeof(Row)) + run.constraint_count * sizeof(Constraint)
    cdef size_t words = run.body_count + 3 * unknowns + 4 * arbiters
    cdef Island *island = <Island *>malloc(sizeof(Island) + structs + 8 * words)
    if not island:
        run.out_of_memory = True
        return False
    free(run.island)
    run.island, run.arbiters, run.arbiter_room = island, <Arbiter *>(island + 1), arbiters
    island.arbiters = run.arbiters + arbiters
    island.constraints = <Constraint *>(island.arbiters + arbiters)
    island.bodies = <Doubles *>(island.constraints + run.constraint_count)
    island.unknowns = island.bodies + run.body_count
    island.saved = <Doubles>(island.unknowns + unknowns)
    island.plain = island.saved + unknowns
    island.energies = island.plain + unknowns
    island.rows = <Row *>(island.energies + 4 * arbiters)
    return True

# Makes room for one more item in a list.
cdef inline bint _grow(Run *run, Pointer *items, Py_ssize_t count, Py_ssize_t *room, size_t size) noexcept nogil:
    if count < room[0]:
        return True
    cdef Pointer grown = realloc(items[0], (2 * count + 64) * size)
    if not grown:
        run.out_of_memory = True
        return False
    items[0], room[0] = grown, 2 * count + 64
    return True

cdef inline int64_t trunc(double number) noexcept nogil:
    return <int64_t>number

cdef inline int64_t floor(double number) noexcept nogil:
    cdef int64_t whole = <int64_t>number
    return whole - (whole > number)

cdef inline int64_t ceil(double number) noexcept nogil:
    return <int64_t>math.ceil(number)

cdef inline Doubles doubles(Pointer pointer) noexcept nogil:
    return <Doubles>pointer

cdef inline Pointer void_pointer(uintptr_t number) noexcept nogil:
    return <Pointer>number

cdef inline Doubles record_of(Doubles body) noexcept nogil:
    return (<Doubles *>body)[at.BODY_RECORD]

cdef inline void read_arbiters(Run *run) noexcept nogil:
    cdef Array *listed = (<Array **>run.space)[at.SPACE_ARBITERS]
    run.arbiter_count = listed.num if listed.num <= run.arbiter_room or _make_room(run, listed.num + 16) else 0
    for number in range(run.arbiter_count):
        arbiter, slots = run.arbiters + number, listed.arr[number]
        pointers = <Doubles *>slots
        arbiter.slots, arbiter.a, arbiter.b = slots, pointers[at.ARBITER_A], pointers[at.ARBITER_B]
        arbiter.contacts[0] = pointers[at.ARBITER_CONTACTS]
        arbiter.contacts[1] = pointers[at.ARBITER_CONTACTS] + at.CONTACT_SIZE
        arbiter.contact_count = (<int *>slots)[2 * at.ARBITER_COUNT]

cdef inline (Pointer, Pointer) shapes_of(Pointer arbiter) noexcept nogil:
    cdef Pointer a, b
    lib.cpArbiterGetShapes(arbiter, &a, &b)
    return a, b

cdef inline Hit first_hit(Pointer space, Point start, Point end, Filter meets) noexcept nogil:
    cdef Hit hit
    lib.cpSpaceSegmentQueryFirst(space, start, end, 0.0, meets, &hit)
    return hit

ctypedef void (*ApplyImpulse)(Pointer, double) noexcept nogil

cdef inline void apply_constraint(Doubles slots, double dt) noexcept nogil:
    (<ApplyImpulse **>slots)[0][at.APPLY_IMPULSE](slots, dt)

cdef inline int _by_wave(const void *a, const void *b) noexcept nogil:
    return <int>((<const Row *>a).wave - (<const Row *>b).wave)

cdef inline void sort_rows(Island *island) noexcept nogil:
    qsort(island.rows, island.row_count, sizeof(Row), _by_wave)

cdef inline void clear_watched(Run *run) noexcept nogil:
    run.watched_count = 0

cdef inline void add_watched(Run *run, uint64_t pair) noexcept nogil:
    if run.watched_count and run.watched[run.watched_count - 1] == pair:
        return
    if _grow(run, <Pointer *>&run.watched, run.watched_count, &run.watched_room, sizeof(pair)):
        run.watched[run.watched_count] = pair
        run.watched_count += 1

cdef inline int _by_value(const void *a, const void *b) noexcept nogil:
    cdef uint64_t first = (<const uint64_t *>a)[0], second = (<const uint64_t *>b)[0]
    return <int>(first > second) - <int>(first < second)

# Also sorts the pairs, and drops those that repeat.
cdef inline bint watched_changed(Run *run) noexcept nogil:
    cdef Py_ssize_t count = run.watched_count
    if count > 1:
        qsort(run.watched, count, 8, _by_value)
        run.watched_count = 0
        for pair in run.watched[:count]:
            add_watched(run, pair)
    cdef Py_ssize_t size = 8 * run.watched_count
    return size != run.watched_before.len or (size != 0 and memcmp(run.watched, run.watched_before.buf, size) != 0)

cdef inline void clear_felt(Run *run) noexcept nogil:
    for felt in run.felt[: run.felt_count]:
        felt.record[at.LAST_FELT] = 0.0
    run.felt_count = 0

cdef inline bint add_felt(Run *run, double force_field, Doubles record) noexcept nogil:
    cdef double place = record[at.LAST_FELT]
    while place:
        if run.felt[trunc(place) - 1].force_field == force_field:
            return False
        place = run.felt[trunc(place) - 1].earlier
    if _grow(run, <Pointer *>&run.felt, run.felt_count, &run.felt_room, sizeof(Felt)):
        run.felt[run.felt_count] = Felt(record, force_field, record[at.LAST_FELT])
        run.felt_count += 1
        record[at.LAST_FELT] = run.felt_count
    return True
