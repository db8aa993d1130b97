/* The step loop in C. loop.py is its twin and explains it; layout.py names the offsets.
 *
 * The two must give the same bits, so every expression here keeps the order of its twin's, and the file
 * is built with fused multiply-adds off. Chipmunk is reached through addresses that bind() is given.
 */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h" /* Written from layout.py when this file is built. */

typedef struct { double x, y; } Vect;
typedef struct { uintptr_t group; unsigned int categories, mask; } Filter;
typedef struct { int count; Vect normal; struct { Vect a, b; double distance; } points[2]; } Contact;
typedef struct { uintptr_t types[2]; void *begin; void (*pre_solve)(void *, void *, void *);
                 void *post_solve, *separate, *data; } Handler;
typedef struct { void *shape; Vect point, normal; double alpha; } Hit;
typedef struct { int count, capacity; double **items; } Array;
typedef struct { double *body, *record; } Body;
typedef struct { double *slots, *record; } Constraint;

/* In the order of FUNCTIONS below. */
static struct {
    void (*step)(void *, double);
    void (*set_collision_bias)(void *, double);
    void (*set_last_step)(void *, double);
    void (*set_error_bias)(void *, double);
    void *(*first_hit)(void *, Vect, Vect, double, Filter, Hit *);
    double *(*shape_record)(void *);
    double *(*shape_body)(void *);
    void (*shapes)(void *, void **, void **);
    Contact (*contact)(void *);
    unsigned char (*is_first)(void *);
    void *(*held)(void *);
    void (*set_held)(void *, void *);
    void (*set_solve)(void *, unsigned char);
    void (*set_friction)(void *, double);
    void (*set_bounce)(void *, double);
} cp;
static const char FUNCTIONS[] =
    "cpSpaceStep cpSpaceSetCollisionBias cpSpaceSetCurrentTimeStep cpConstraintSetErrorBias "
    "cpSpaceSegmentQueryFirst cpShapeGetUserData "
    "cpShapeGetBody cpArbiterGetShapes cpArbiterGetContactPointSet cpArbiterIsFirstContact "
    "cpArbiterGetUserData cpArbiterSetUserData cpArbiterSetProcessCollision cpArbiterSetFriction "
    "cpArbiterSetRestitution";

typedef struct {
    void *space, *walls;
    double *world;
    Body *bodies;
    Constraint *constraints;
    size_t body_count, constraint_count;
    uint64_t *touching;
    size_t touching_count, touching_capacity;
    int out_of_memory;
    struct Felt { double field, earlier; } *felt; /* A list for each body, which starts at its LAST_FELT. */
    size_t felt_count, felt_capacity;
} Run;

/* Python's min and max: the first wins a tie, which decides the sign of a zero. */
static double min_of(double a, double b) { return b < a ? b : a; }
static double max_of(double a, double b) { return b > a ? b : a; }
static double norm(double x, double y) { return sqrt(x * x + y * y); }

#include "solver.h"
#include "islands.h"
#include "steps.h"

static void portable_sincos(double radians, double *sine, double *cosine) {
    double size = fabs(radians);
    int64_t quarters = (int64_t)(size * 0.6366197723675814 + 0.5);
    double x = (size - (double)quarters * 1.5707963109016418) - (double)quarters * 1.5893254773528196e-08;
    double q = x * x;
    double s = 1 / 6227020800.0 - q * (1 / 1307674368000.0);
    s = 1 / 6.0 - q * (1 / 120.0 - q * (1 / 5040.0 - q * (1 / 362880.0 - q * (1 / 39916800.0 - q * s))));
    s = x - x * q * s;
    double c = 1 / 479001600.0 - q * (1 / 87178291200.0 - q * (1 / 20922789888000.0));
    c = 1 / 2.0 - q * (1 / 24.0 - q * (1 / 720.0 - q * (1 / 40320.0 - q * (1 / 3628800.0 - q * c))));
    c = 1.0 - q * c;
    if (quarters & 1) { double old = s; s = c; c = -old; }
    if (quarters & 2) { s = -s; c = -c; }
    *sine = radians < 0.0 ? -s : s;
    *cosine = c;
}

static void set_pose(double *body, double x, double y, double angle) {
    double s, c;
    portable_sincos(angle, &s, &c);
    body[X] = x; body[Y] = y; body[ANGLE] = angle;
    body[COS] = c; body[SIN] = s; body[MINUS_SIN] = -s; body[COS_AGAIN] = c;
    body[TX] = x - (body[COG_X] * c - body[COG_Y] * s);
    body[TY] = y - (body[COG_X] * s + body[COG_Y] * c);
}

#include "forces.h"

static void start_movers(Run *run, const double *plan) {
    double rate = run->world[TICK_RATE];
    for (size_t i = 0; i < run->body_count; i++) {
        if (run->bodies[i].record[KIND] != MOVER) continue;
        double *body = run->bodies[i].body;
        body[X] = plan[0]; body[Y] = plan[1]; body[ANGLE] = plan[2];
        body[VX] = (plan[3] - plan[0]) * rate;
        body[VY] = (plan[4] - plan[1]) * rate;
        body[SPIN] = (plan[5] - plan[2]) * rate;
        plan += 6;
    }
}

/* Puts each mover exactly where its tick ends, and returns the next tick's plan. */
static const double *finish_movers(Run *run, const double *plan) {
    for (size_t i = 0; i < run->body_count; i++) {
        if (run->bodies[i].record[KIND] != MOVER) continue;
        set_pose(run->bodies[i].body, plan[3], plan[4], plan[5]);
        plan += 6;
    }
    return plan;
}

static int find_wall(void *walls, const double *record, Vect probe, Hit *hit) {
    Vect safe = {record[SAFE_X], record[SAFE_Y]};
    Filter meets = {0, (unsigned int)record[CATEGORY], (unsigned int)record[MASK]};
    if (!cp.first_hit(walls, safe, probe, 0.0, meets, hit)) return 0;
    meets.group = ONE_WAY_GROUP;
    if (cp.first_hit(walls, safe, probe, 0.0, meets, hit) && hit->alpha != 0.0) return 1;
    meets.group = SOLID_GROUP;
    return record[PASSING] == 0.0 && cp.first_hit(walls, safe, probe, 0.0, meets, hit) && hit->alpha != 0.0
        && hit->normal.y >= ONE_WAY_NORMAL;
}

static void prevent_tunnelling(void *walls, double *body, double *record) {
    Vect probe = {body[X] + (record[PROBE_X] * body[COS] - record[PROBE_Y] * body[SIN]),
                  body[Y] + (record[PROBE_X] * body[SIN] + record[PROBE_Y] * body[COS])};
    double dx = probe.x - record[SAFE_X], dy = probe.y - record[SAFE_Y];
    if (16.0 * (dx * dx + dy * dy) <= record[HALF_THICKNESS] * record[HALF_THICKNESS]) return;
    Hit hit;
    if (!find_wall(walls, record, probe, &hit)) {
        record[SAFE_X] = probe.x; record[SAFE_Y] = probe.y; record[PASSING] = 0.0;
        return;
    }
    set_pose(body, body[X] - dx, body[Y] - dy, body[ANGLE]);
    double inward = min_of(body[VX] * hit.normal.x + body[VY] * hit.normal.y, 0.0);
    body[VX] -= inward * hit.normal.x;
    body[VY] -= inward * hit.normal.y;
}

static int integrate(Run *run, double dt) {
    for (size_t i = 0; i < run->body_count; i++) {
        double *body = run->bodies[i].body, *record = run->bodies[i].record;
        if (record[KIND] == STATIC) continue;
        double x = body[X] + (body[VX] + body[BIAS_VX]) * dt;
        double y = body[Y] + (body[VY] + body[BIAS_VY]) * dt;
        double angle = body[ANGLE] + (body[SPIN] + body[BIAS_SPIN]) * dt;
        if (!(fabs(x) + fabs(y) + fabs(angle) < HUGE_STATE)) {
            run->world[NOT_FINITE] = (double)(i + 1);
            return 0;
        }
        set_pose(body, x, y, angle);
        body[BIAS_VX] = body[BIAS_VY] = body[BIAS_SPIN] = 0.0;
        body[FX] = record[FORCE_X]; body[FY] = record[FORCE_Y];
        if (record[KIND] != DYNAMIC) continue;
        record[LAST_FELT] = 0.0;
        if (record[DAMPING] != 0.0 || record[SPIN_DAMPING] != 0.0) {
            double drag = 1.0 + dt * record[DAMPING];
            body[VX] /= drag; body[VY] /= drag;
            body[SPIN] /= 1.0 + dt * record[SPIN_DAMPING];
        }
        prevent_tunnelling(run->walls, body, record);
    }
    return 1;
}

static int write_states(Run *run, double **states) {
    double *world = run->world;
    int stop = 0, at_rest = 1;
    for (size_t i = 0; i < run->body_count; i++) {
        const double *body = run->bodies[i].body, *record = run->bodies[i].record;
        if (record[KIND] == PROXY) continue;
        double x = body[X], y = body[Y], angle = body[ANGLE], vx = body[VX], vy = body[VY], spin = body[SPIN];
        double state[6] = {body[TX], body[TY], angle, vx, vy, spin};
        memcpy(*states, state, sizeof state);
        *states += 6;
        if (!(fabs(vx) + fabs(vy) + fabs(spin) < HUGE_STATE)) { world[NOT_FINITE] = (double)(i + 1); stop = 1; }
        if (!(world[LEFT] <= x && x <= world[RIGHT] && world[BOTTOM] <= y && y <= world[TOP])) {
            world[OUT_OF_BOUNDS] = 1.0; stop = 1;
        }
        double moved = fabs(x - record[RECHECK_X]) + fabs(y - record[RECHECK_Y]);
        if (moved >= record[RECHECK_DISTANCE] || fabs(angle - record[RECHECK_ANGLE]) >= record[RECHECK_TURN]) stop = 1;
        double rest = record[KIND] == MOVER ? 0.0 : 1.0;
        if (norm(vx, vy) > rest * world[REST_SPEED] || fabs(spin) > rest * world[REST_SPIN]) at_rest = 0;
    }
    world[REST_TICKS] = at_rest ? world[REST_TICKS] + 1.0 : 0.0;
    return stop || world[REST_TICKS] == world[REST_GOAL];
}

static void add_contact(Run *run, uint64_t pair) {
    if (run->touching_count && run->touching[run->touching_count - 1] == pair) return;
    if (run->touching_count == run->touching_capacity) {
        size_t room = 2 * run->touching_capacity + 64;
        uint64_t *grown = realloc(run->touching, room * sizeof *grown);
        if (!grown) { run->out_of_memory = 1; return; }
        run->touching = grown; run->touching_capacity = room;
    }
    run->touching[run->touching_count++] = pair;
}

static int by_value(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void sort_contacts(Run *run) {
    if (run->touching_count < 2) return;
    qsort(run->touching, run->touching_count, sizeof *run->touching, by_value);
    size_t kept = 1;
    for (size_t i = 1; i < run->touching_count; i++)
        if (run->touching[i] != run->touching[kept - 1]) run->touching[kept++] = run->touching[i];
    run->touching_count = kept;
}

static double speed_along(const double *body, Vect point, Vect normal) {
    double vx = body[VX] - body[SPIN] * (point.y - body[Y]), vy = body[VY] + body[SPIN] * (point.x - body[X]);
    return vx * normal.x + vy * normal.y;
}

static int came_from_above(const double *world, void *arbiter, void **shapes, const Contact *contact, double depth) {
    if (cp.held(arbiter) && !cp.is_first(arbiter)) return 1;
    const double *a = cp.shape_body(shapes[0]), *b = cp.shape_body(shapes[1]);
    double closing = 0.0;
    for (int i = 0; i < contact->count; i++) {
        Vect point = contact->points[i].a;
        closing = max_of(closing, speed_along(a, point, contact->normal) - speed_along(b, point, contact->normal));
    }
    return depth <= 3.0 * world[SLOP] + 1.5 * closing / (world[TICK_RATE] * world[STEPS]);
}

static void feel_field(Run *run, const double *field, void *zone, void *shape) {
    double *body = cp.shape_body(shape), *record = record_of(body);
    if (record[KIND] != DYNAMIC || !((uint64_t)record[CATEGORY] & (uint64_t)field[AFFECTS]) || body[INVERSE_MASS] == 0.0) return;
    for (size_t place = (size_t)record[LAST_FELT]; place; place = (size_t)run->felt[place - 1].earlier)
        if (run->felt[place - 1].field == field[FIELD_NUMBER]) return;
    if (run->felt_count == run->felt_capacity) {
        size_t room = 2 * run->felt_capacity + 64;
        struct Felt *grown = realloc(run->felt, room * sizeof *grown);
        if (!grown) { run->out_of_memory = 1; return; }
        run->felt = grown; run->felt_capacity = room;
    }
    run->felt[run->felt_count].field = field[FIELD_NUMBER];
    run->felt[run->felt_count].earlier = record[LAST_FELT];
    record[LAST_FELT] = (double)++run->felt_count;
    apply_field(field, cp.shape_body(zone), body);
}

static int is_step(const double *proxy, const Contact *contact) {
    double top = max_of(contact->points[0].a.y, contact->points[contact->count - 1].a.y);
    return fabs(contact->normal.y) < 0.1 && top <= proxy[Y] - record_of(proxy)[STEP_DEPTH];
}

static const double *material(const double *shape, double x, double y) {
    double along = (x - shape[FROM_X]) * shape[ALONG_X] + (y - shape[FROM_Y]) * shape[ALONG_Y];
    size_t low = 0, high = (size_t)shape[SPANS] - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (along > shape[FIRST_SPAN + 3 * middle]) low = middle + 1; else high = middle;
    }
    return shape + FIRST_SPAN + 3 * low + 1;
}

static void pre_solve(void *arbiter, void *space, void *data) {
    Run *run = data;
    void *shapes[2];
    (void)space;
    cp.shapes(arbiter, &shapes[0], &shapes[1]);
    const double *a = cp.shape_record(shapes[0]), *b = cp.shape_record(shapes[1]);
    if (((uint64_t)a[WATCH_FIRST] & (uint64_t)b[WATCH_SECOND]) || ((uint64_t)b[WATCH_FIRST] & (uint64_t)a[WATCH_SECOND]))
        add_contact(run, (uint64_t)min_of(a[COLLIDER], b[COLLIDER]) << 32 | (uint64_t)max_of(a[COLLIDER], b[COLLIDER]));
    int flags_a = (int)a[FLAGS], flags_b = (int)b[FLAGS];
    if (flags_a & FIELD) feel_field(run, a, shapes[0], shapes[1]);
    if (flags_b & FIELD) feel_field(run, b, shapes[1], shapes[0]);
    Contact contact = cp.contact(arbiter);
    int last = contact.count - 1;
    double depth = -min_of(contact.points[0].distance, contact.points[last].distance);
    double x = (contact.points[0].a.x + contact.points[last].a.x) / 2.0;
    double y = (contact.points[0].a.y + contact.points[last].a.y) / 2.0;
    int solve = !(flags_a & flags_b & GHOST);
    if ((flags_a | flags_b) & FILL) {
        solve = depth > (flags_a & FILL ? b : a)[SHAPE_HALF_THICKNESS];
    } else if ((flags_a | flags_b) & ONE_WAY) {
        double up = flags_a & ONE_WAY ? contact.normal.y : -contact.normal.y;
        if (flags_a & flags_b & ONE_WAY) up = fabs(up);
        solve = up >= ONE_WAY_NORMAL && came_from_above(run->world, arbiter, shapes, &contact, depth);
        cp.set_held(arbiter, (void *)(uintptr_t)solve);
        if (!solve) record_of(cp.shape_body(shapes[0]))[PASSING] = record_of(cp.shape_body(shapes[1]))[PASSING] = 1.0;
    }
    if ((flags_a | flags_b) & CHARACTER && is_step(cp.shape_body(shapes[!(flags_a & CHARACTER)]), &contact)) solve = 0;
    cp.set_solve(arbiter, (unsigned char)solve);
    const double *of_a = material(a, x, y), *of_b = material(b, x, y);
    cp.set_friction(arbiter, of_a[0] * of_b[0]);
    double bounce = (flags_a | flags_b) & CHARACTER ? 0.0 : max_of(of_a[1], of_b[1]);
    cp.set_bounce(arbiter, bounce);
    if (bounce > ELASTIC) run->world[ANY_ELASTIC] = 1.0;
}

/* Returns the ticks run, and leaves `states` after the last one written. */
static Py_ssize_t run_ticks(Run *run, const double *plan, const Py_buffer *contacts, Py_ssize_t ticks, double **states) {
    int checks = needs_checking(run);
    for (Py_ssize_t tick = 0; tick < ticks; tick++) {
        run->touching_count = 0;
        start_movers(run, plan);
        int steps = choose_steps(run);
        if (steps != run->world[STEPS]) set_steps(run, steps);
        double dt = 1.0 / (run->world[TICK_RATE] * steps);
        for (int step = 0; step < steps; step++) {
            if (!integrate(run, dt)) return tick + 1;
            if (step == steps - 1) plan = finish_movers(run, plan);
            for (size_t i = 0; i < run->constraint_count; i++) drive(run->constraints[i], run->world, dt);
            run->felt_count = 0;
            cp.step(run->space, dt);
            if (checks != NEVER || run->world[ANY_ELASTIC] != 0.0) finish_solving(run, dt, checks == ALWAYS);
        }
        int stop = write_states(run, states);
        sort_contacts(run);
        size_t size = run->touching_count * sizeof *run->touching;
        if (stop || size != (size_t)contacts->len || (size && memcmp(run->touching, contacts->buf, size))) return tick + 1;
    }
    return ticks;
}

static PyObject *py_run(PyObject *module, PyObject *args) {
    unsigned long long space, walls, handler, settings;
    Py_buffer bodies, constraints, moves, contacts;
    Py_ssize_t ticks;
    (void)module;
    if (!PyArg_ParseTuple(args, "KKKKy*y*y*y*n", &space, &walls, &handler, &settings, &bodies, &constraints, &moves, &contacts, &ticks))
        return NULL;
    Run run = {(void *)(uintptr_t)space, (void *)(uintptr_t)walls, (double *)(uintptr_t)settings, bodies.buf, constraints.buf,
               (size_t)bodies.len / sizeof(Body), (size_t)constraints.len / sizeof(Constraint), NULL, 0, 0, 0, NULL, 0, 0};
    Handler *hook = (Handler *)(uintptr_t)handler;
    hook->pre_solve = pre_solve;
    hook->data = &run;
    double *states = malloc(((size_t)ticks * run.body_count * 6 + 1) * sizeof(double)), *end = states;
    if (states) {
        Py_BEGIN_ALLOW_THREADS
        ticks = run_ticks(&run, moves.buf, &contacts, ticks, &end);
        Py_END_ALLOW_THREADS
    }
    PyObject *result = !states || run.out_of_memory ? PyErr_NoMemory() : Py_BuildValue(
        "ny#y#", ticks, (const char *)states, (Py_ssize_t)((size_t)(end - states) * sizeof(double)),
        run.touching ? (const char *)run.touching : "", (Py_ssize_t)(run.touching_count * sizeof *run.touching));
    free(states);
    free(run.touching);
    free(run.felt);
    PyBuffer_Release(&bodies);
    PyBuffer_Release(&constraints);
    PyBuffer_Release(&moves);
    PyBuffer_Release(&contacts);
    return result;
}

static PyObject *py_bind(PyObject *module, PyObject *args) {
    Py_buffer addresses;
    (void)module;
    if (!PyArg_ParseTuple(args, "y*", &addresses)) return NULL;
    int fits = (size_t)addresses.len == sizeof cp;
    if (fits) memcpy(&cp, addresses.buf, sizeof cp);
    PyBuffer_Release(&addresses);
    if (!fits) return PyErr_Format(PyExc_ValueError, "bind() takes one address for each name in FUNCTIONS");
    Py_RETURN_NONE;
}

static PyMethodDef METHODS[] = {
    {"run", py_run, METH_VARARGS, "The twin of loop.run."},
    {"bind", py_bind, METH_VARARGS, "Takes the addresses of Chipmunk's functions."},
    {NULL, NULL, 0, NULL},
};
static struct PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, "_native", NULL, -1, METHODS, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&MODULE);
    if (module && PyModule_AddStringConstant(module, "FUNCTIONS", FUNCTIONS) < 0) Py_CLEAR(module);
    return module;
}
