/* The twin of solver.py, which explains it. _native.c includes this. */

typedef struct { int vx, vy, spin, impulse; } Channel;
static const Channel VELOCITY = {VX, VY, SPIN, NORMAL_IMPULSE}, BIAS = {BIAS_VX, BIAS_VY, BIAS_SPIN, BIAS_IMPULSE};

typedef struct { double *value, saved, plain; } Unknown;
typedef struct {
    double **bodies, **arbiters;
    Constraint *constraints;
    Unknown *unknowns; /* Room for all of them. */
    size_t body_count, arbiter_count, constraint_count;
} Island;

static double *pointer_at(const void *block, int slot) { return ((double *const *)block)[slot]; }
static double *record_of(const double *body) { return pointer_at(body, BODY_RECORD); }
static const Array *arbiters_of(const void *space) { return ((Array *const *)space)[SPACE_ARBITERS]; }
static int contact_count(const double *arbiter) { return *(const int *)(arbiter + ARBITER_COUNT); }
static double *contact_at(const double *arbiter, int i) { return pointer_at(arbiter, ARBITER_CONTACTS) + CONTACT_SIZE * i; }

static double relative_speed(const double *arbiter, const double *contact, double nx, double ny, const Channel *c) {
    const double *a = pointer_at(arbiter, ARBITER_A), *b = pointer_at(arbiter, ARBITER_B);
    double x = (b[c->vx] - b[c->spin] * contact[ARM_B_Y]) - (a[c->vx] - a[c->spin] * contact[ARM_A_Y]);
    double y = (b[c->vy] + b[c->spin] * contact[ARM_B_X]) - (a[c->vy] + a[c->spin] * contact[ARM_A_X]);
    return x * nx + y * ny;
}

static void apply_impulse(const double *arbiter, const double *contact, double jx, double jy, const Channel *c) {
    double *a = pointer_at(arbiter, ARBITER_A), *b = pointer_at(arbiter, ARBITER_B);
    if (a[INVERSE_MASS] != 0.0) {
        a[c->vx] -= jx * a[INVERSE_MASS];
        a[c->vy] -= jy * a[INVERSE_MASS];
        a[c->spin] -= (contact[ARM_A_X] * jy - contact[ARM_A_Y] * jx) * a[INVERSE_INERTIA];
    }
    if (b[INVERSE_MASS] != 0.0) {
        b[c->vx] += jx * b[INVERSE_MASS];
        b[c->vy] += jy * b[INVERSE_MASS];
        b[c->spin] += (contact[ARM_B_X] * jy - contact[ARM_B_Y] * jx) * b[INVERSE_INERTIA];
    }
}

static double normal_change(const double *arbiter, const double *contact, const Channel *channel) {
    double speed = relative_speed(arbiter, contact, arbiter[NORMAL_X], arbiter[NORMAL_Y], channel);
    double target = channel == &BIAS ? contact[BIAS_SPEED] : -contact[BOUNCE_SPEED];
    return max_of((target - speed) * contact[NORMAL_MASS], -contact[channel->impulse]);
}

static double contact_error(const double *arbiter, const Channel *channel) {
    double error = 0.0;
    for (int i = 0; i < contact_count(arbiter); i++) {
        const double *contact = contact_at(arbiter, i);
        error = max_of(error, fabs(normal_change(arbiter, contact, channel)) / contact[NORMAL_MASS]);
    }
    return error;
}

static double solve_contacts(const double *arbiter, const Channel *channel) {
    double nx = arbiter[NORMAL_X], ny = arbiter[NORMAL_Y], friction = arbiter[ARBITER_FRICTION], energy = 0.0;
    for (int i = 0; i < contact_count(arbiter); i++) {
        double *contact = contact_at(arbiter, i), change = normal_change(arbiter, contact, channel);
        contact[channel->impulse] += change;
        apply_impulse(arbiter, contact, nx * change, ny * change, channel);
        energy += change * change / contact[NORMAL_MASS];
        if (friction == 0.0 || channel != &VELOCITY) continue;
        double most = friction * contact[NORMAL_IMPULSE], old = contact[TANGENT_IMPULSE];
        double wanted = old - relative_speed(arbiter, contact, -ny, nx, channel) * contact[TANGENT_MASS];
        contact[TANGENT_IMPULSE] = min_of(max_of(wanted, -most), most);
        change = contact[TANGENT_IMPULSE] - old;
        apply_impulse(arbiter, contact, -ny * change, nx * change, channel);
        energy += change * change / contact[TANGENT_MASS];
    }
    return energy;
}

static double solve_constraint(Constraint constraint, double dt, int keep) {
    double *ends[2] = {pointer_at(constraint.slots, CONSTRAINT_A), pointer_at(constraint.slots, CONSTRAINT_B)};
    double *impulses = constraint.slots + (int)constraint.record[IMPULSE_AT], old_impulses[2], old[2][3], energy = 0.0;
    size_t size = (size_t)constraint.record[IMPULSES] * sizeof(double);
    memcpy(old_impulses, impulses, size);
    for (int i = 0; i < 2; i++) { old[i][0] = ends[i][VX]; old[i][1] = ends[i][VY]; old[i][2] = ends[i][SPIN]; }
    (*(void (***)(void *, double))constraint.slots)[APPLY_IMPULSE](constraint.slots, dt);
    for (int i = 0; i < 2; i++) {
        double *body = ends[i], vx = body[VX] - old[i][0], vy = body[VY] - old[i][1], spin = body[SPIN] - old[i][2];
        if (body[INVERSE_MASS] != 0.0) energy += (vx * vx + vy * vy) * body[MASS];
        if (body[INVERSE_INERTIA] != 0.0) energy += spin * spin * body[INERTIA];
        if (!keep) { body[VX] = old[i][0]; body[VY] = old[i][1]; body[SPIN] = old[i][2]; }
    }
    if (!keep) memcpy(impulses, old_impulses, size);
    return energy;
}

/* Returns the end of the list. */
static Unknown *list_unknowns(const Island *island, const Channel *channel) {
    Unknown *end = island->unknowns;
    for (size_t i = 0; i < island->body_count; i++) {
        end++->value = island->bodies[i] + channel->vx;
        end++->value = island->bodies[i] + channel->vy;
        end++->value = island->bodies[i] + channel->spin;
    }
    for (size_t i = 0; i < island->arbiter_count; i++)
        for (int k = 0; k < contact_count(island->arbiters[i]); k++) {
            end++->value = contact_at(island->arbiters[i], k) + channel->impulse;
            if (channel == &VELOCITY) end++->value = contact_at(island->arbiters[i], k) + TANGENT_IMPULSE;
        }
    for (size_t i = 0; i < island->constraint_count; i++) {
        Constraint constraint = island->constraints[i];
        for (int k = 0; k < (int)constraint.record[IMPULSES]; k++)
            end++->value = constraint.slots + (int)constraint.record[IMPULSE_AT] + k;
    }
    return end;
}

static int converge(const Island *island, const Channel *channel, const double *world, double dt) {
    double rows = max_of((double)(island->arbiter_count + island->constraint_count), 1.0);
    int passes = (int)min_of(max_of(floor(MAX_WORK / (world[STEPS] * rows)), MIN_PASSES), MAX_PASSES);
    double lightest = INFINITY, heaviest = 0.0, solved = SOLVED_SPEED * world[SLOP];
    for (size_t i = 0; i < island->body_count; i++) {
        lightest = min_of(lightest, island->bodies[i][MASS]);
        heaviest = max_of(heaviest, island->bodies[i][MASS]);
    }
    double patience = PATIENCE * (10.0 + rows * sqrt(heaviest / lightest));
    double energy = 0.0, first = 0.0, progress = 0.0, best = INFINITY, least = INFINITY, streak = 0.0;
    Unknown *end = list_unknowns(island, channel);
    for (Unknown *u = island->unknowns; u < end; u++) u->saved = u->plain = *u->value;
    for (int pass = 0; pass < passes; pass++) {
        energy = 0.0;
        for (size_t i = 0; i < island->arbiter_count; i++) energy += solve_contacts(island->arbiters[i], channel);
        for (size_t i = 0; i < island->constraint_count; i++) energy += solve_constraint(island->constraints[i], dt, 1);
        if (energy <= lightest * solved * solved) return 1;
        if (pass == 0) {
            first = energy;
            progress = max_of(0.01 * energy, lightest * world[REST_SPEED] * world[REST_SPEED]);
        }
        if (pass > patience && best >= progress) break;
        if (energy > 4.0 * least) { least = energy; streak = 0.0; }
        best = min_of(best, energy);
        least = min_of(least, energy);
        double momentum = pass < passes - 1 ? streak / (streak + 3.0) : 0.0;
        streak += 1.0;
        for (Unknown *u = island->unknowns; u < end; u++) {
            double old = u->plain;
            u->plain = *u->value;
            *u->value = u->plain + momentum * (u->plain - old);
        }
    }
    int cut_short = passes <= patience;
    if (energy < progress || (cut_short && energy < first)) return 1;
    for (Unknown *u = island->unknowns; u < end; u++) *u->value = u->saved;
    return cut_short;
}

static int solve(Island island, const double *world, double dt) {
    if (!converge(&island, &VELOCITY, world, dt)) return 0;
    island.constraint_count = 0;
    converge(&island, &BIAS, world, dt);
    return 1;
}
