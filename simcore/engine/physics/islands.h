/* The twin of islands.py, which explains it. _native.c includes this. */

static int needs_checking(const Run *run) {
    int when = NEVER;
    double heaviest = 0.0, lightest = INFINITY;
    for (size_t i = 0; i < run->body_count; i++) {
        const double *body = run->bodies[i].body, *record = run->bodies[i].record;
        if (record[KIND] == MOVER || record[KIND] == PROXY) when = ON_CONTACT;
        if (body[INVERSE_MASS] == 0.0) continue;
        heaviest = max_of(heaviest, body[MASS]);
        lightest = min_of(lightest, body[MASS]);
    }
    for (size_t i = 0; i < run->constraint_count; i++)
        if (run->constraints[i].record[TOLERANCE] < INFINITY) return ALWAYS;
    return heaviest / lightest >= HEAVY_RATIO ? ALWAYS : when;
}

static double top_speed(const double *body, const double *record) {
    return norm(body[VX], body[VY]) + fabs(body[SPIN]) * record[SWEEP_RADIUS];
}

static int root(const Body *bodies, const double *body) {
    int number = (int)record_of(body)[PARENT];
    for (int parent; (parent = (int)bodies[number].record[PARENT]) != number; number = parent)
        bodies[number].record[PARENT] = bodies[parent].record[PARENT];
    return number;
}

/* `ends` points at the two bodies of an arbiter or a constraint. */
static int root_of(const Body *bodies, const double *ends) {
    return root(bodies, pointer_at(ends, pointer_at(ends, 0)[INVERSE_MASS] == 0.0));
}

static void join(const Body *bodies, const double *ends) {
    const double *a = pointer_at(ends, 0), *b = pointer_at(ends, 1);
    if (a[INVERSE_MASS] == 0.0 || b[INVERSE_MASS] == 0.0) return;
    int one = root(bodies, a), other = root(bodies, b);
    int first = one < other ? one : other, second = one < other ? other : one;
    int heavier = bodies[second].body[MASS] > bodies[first].body[MASS] ? second : first;
    double *top = bodies[heavier].record, *under = bodies[first + second - heavier].record;
    under[PARENT] = heavier;
    top[ISLAND_TOLERANCE] = min_of(top[ISLAND_TOLERANCE], under[ISLAND_TOLERANCE]);
}

static int would_sink(const double *world, double error, double ratio, Body heaviest, double dt) {
    return min_of(error, 4.0 * top_speed(heaviest.body, heaviest.record)) * ratio * dt > MAX_SINK * world[SLOP];
}

static double tolerance_of(const double *world, const double *arbiter, double load) {
    const double *a = pointer_at(arbiter, ARBITER_A), *b = pointer_at(arbiter, ARBITER_B);
    double first = record_of(a)[KIND], second = record_of(b)[KIND];
    if (arbiter[ARBITER_BOUNCE] > ELASTIC) return world[REST_SPEED];
    if (((first == PROXY && second == DYNAMIC) || (first == DYNAMIC && second == PROXY)) && fabs(arbiter[NORMAL_Y]) > 0.5)
        return LANDING_TOLERANCE * world[SLOP];
    if (first == MOVER || second == MOVER) {
        const double *mover = first == MOVER ? a : b, *pushed = first == MOVER ? b : a;
        double impulse = -load;
        for (int i = 0; i < contact_count(arbiter); i++) impulse += contact_at(arbiter, i)[NORMAL_IMPULSE];
        double speed = impulse > 0.0 ? top_speed(mover, record_of(mover)) : 0.0;
        if (speed != 0.0 && impulse > HEAVY_RATIO * pushed[MASS] * speed) {
            double *record = record_of(pushed);
            record[PRESSED] = (int)record[PRESSED] | 1;
            if (record[PRESSED] == 7.0) return max_of(0.25 * speed, world[REST_SPEED]);
        }
    }
    return INFINITY;
}

static int contact_is_unsolved(const double *world, const double *arbiter, Body heaviest, double dt) {
    double ratio = heaviest.body[MASS] / min_of(pointer_at(arbiter, ARBITER_A)[MASS], pointer_at(arbiter, ARBITER_B)[MASS]);
    if (ratio < HEAVY_RATIO && heaviest.record[ISLAND_TOLERANCE] == INFINITY) return 0;
    double error = contact_error(arbiter, &VELOCITY);
    if (error > heaviest.record[ISLAND_TOLERANCE]) return 1;
    return ratio >= HEAVY_RATIO && (would_sink(world, error, ratio, heaviest, dt)
        || (heaviest.record[LAST_RESULT] == SOLVED && contact_error(arbiter, &BIAS) * ratio * dt > MAX_SINK * world[SLOP]));
}

static int joint_is_unsolved(const double *world, Constraint constraint, Body heaviest, double dt) {
    double lighter = min_of(pointer_at(constraint.slots, CONSTRAINT_A)[MASS], pointer_at(constraint.slots, CONSTRAINT_B)[MASS]);
    double ratio = heaviest.body[MASS] / lighter, tolerance = constraint.record[TOLERANCE];
    if (ratio < HEAVY_RATIO && tolerance == INFINITY) return 0;
    double error = sqrt(solve_constraint(constraint, dt, 0) / lighter);
    if (error > tolerance * world[SLOP]) {
        constraint.record[TOLERANCE] = SOLVED_SPEED;
        return 1;
    }
    return ratio >= HEAVY_RATIO && would_sink(world, error, ratio, heaviest, dt);
}

static void give_way(const double *arbiter) {
    for (int i = 0; i < contact_count(arbiter); i++) contact_at(arbiter, i)[NORMAL_IMPULSE] = contact_at(arbiter, i)[TANGENT_IMPULSE] = 0.0;
    for (int i = 0; i < 2; i++) {
        double *mover = pointer_at(arbiter, ARBITER_A + i), *body = pointer_at(arbiter, ARBITER_B - i);
        if (record_of(mover)[KIND] != MOVER) continue;
        body[VX] = mover[VX] - mover[SPIN] * (body[Y] - mover[Y]);
        body[VY] = mover[VY] + mover[SPIN] * (body[X] - mover[X]);
        body[SPIN] = body[INVERSE_INERTIA] != 0.0 ? mover[SPIN] : 0.0;
        body[BIAS_VX] = body[BIAS_VY] = body[BIAS_SPIN] = 0.0;
    }
}

static void conserve_energy(const double *world, const double *arbiter) {
    const double *a = record_of(pointer_at(arbiter, ARBITER_A)), *b = record_of(pointer_at(arbiter, ARBITER_B));
    double nx = arbiter[NORMAL_X], ny = arbiter[NORMAL_Y], slop = world[SLOP];
    for (int i = 0; i < contact_count(arbiter); i++) {
        double *contact = contact_at(arbiter, i);
        double lever_a = (contact[ARM_A_X] * ny - contact[ARM_A_Y] * nx) * (a[FORCE_Y] != 0.0);
        double lever_b = (contact[ARM_B_X] * ny - contact[ARM_B_Y] * nx) * (b[FORCE_Y] != 0.0);
        if (fabs(lever_a) + fabs(lever_b) > slop && fabs(contact[BOUNCE_SPEED]) > MAX_KICK * slop) {
            apply_impulse(arbiter, contact, -nx * contact[BIAS_IMPULSE], -ny * contact[BIAS_IMPULSE], &BIAS);
            contact[NORMAL_IMPULSE] = contact[TANGENT_IMPULSE] = 0.0;
        }
    }
}

static void solve_island(Run *run, const Array *arbiters, int number, double dt) {
    size_t bodies = run->body_count, contacts = (size_t)arbiters->count, constraints = run->constraint_count;
    Island island = {malloc(bodies * sizeof(double *)), malloc((contacts + 1) * sizeof(double *)),
                     malloc((constraints + 1) * sizeof(Constraint)),
                     malloc((3 * bodies + 4 * contacts + 2 * constraints) * sizeof(Unknown)), 0, 0, 0};
    if (island.bodies && island.arbiters && island.constraints && island.unknowns) {
        for (size_t i = 0; i < bodies; i++)
            if (root(run->bodies, run->bodies[i].body) == number) island.bodies[island.body_count++] = run->bodies[i].body;
        for (size_t i = 0; i < contacts; i++)
            if (root_of(run->bodies, arbiters->items[i] + ARBITER_A) == number)
                island.arbiters[island.arbiter_count++] = arbiters->items[i];
        for (size_t i = 0; i < constraints; i++)
            if (root_of(run->bodies, run->constraints[i].slots + CONSTRAINT_A) == number)
                island.constraints[island.constraint_count++] = run->constraints[i];
        int solved = solve(island, run->world, dt);
        for (size_t i = 0; i < island.body_count; i++) {
            record_of(island.bodies[i])[LAST_RESULT] = solved ? SOLVED : JAMMED;
            if (!solved) record_of(island.bodies[i])[WAS_JAMMED] = 1.0;
        }
        for (size_t i = 0; i < island.arbiter_count && !solved; i++) give_way(island.arbiters[i]);
    } else {
        run->out_of_memory = 1;
    }
    free(island.bodies);
    free(island.arbiters);
    free(island.constraints);
    free(island.unknowns);
}

static void solve_islands(Run *run, const Array *arbiters, double dt) {
    const Body *bodies = run->bodies;
    for (size_t i = 0; i < run->body_count; i++) { bodies[i].record[PARENT] = (double)i; bodies[i].record[SCRATCH] = 0.0; }
    for (int i = 0; i < arbiters->count; i++) join(bodies, arbiters->items[i] + ARBITER_A);
    for (size_t i = 0; i < run->constraint_count; i++) join(bodies, run->constraints[i].slots + CONSTRAINT_A);
    /* SCRATCH marks the root of each unsolved island. */
    for (int i = 0; i < arbiters->count; i++) {
        Body heaviest = bodies[root_of(bodies, arbiters->items[i] + ARBITER_A)];
        if (contact_is_unsolved(run->world, arbiters->items[i], heaviest, dt)) heaviest.record[SCRATCH] = 1.0;
    }
    for (size_t i = 0; i < run->constraint_count; i++) {
        Body heaviest = bodies[root_of(bodies, run->constraints[i].slots + CONSTRAINT_A)];
        if (joint_is_unsolved(run->world, run->constraints[i], heaviest, dt)) heaviest.record[SCRATCH] = 1.0;
    }
    for (size_t i = 0; i < run->body_count; i++) bodies[i].record[LAST_RESULT] = LEFT_ALONE;
    for (size_t i = 0; i < run->body_count; i++)
        if (bodies[i].record[SCRATCH] != 0.0) solve_island(run, arbiters, (int)i, dt);
}

static void finish_solving(Run *run, double dt, int always) {
    const Array *arbiters = arbiters_of(run->space);
    double weight = 0.0;
    for (size_t i = 0; i < run->body_count; i++) {
        double *record = run->bodies[i].record;
        weight += fabs(record[FORCE_X]) + fabs(record[FORCE_Y]);
        record[PRESSED] = (int)record[PRESSED] << 1 & 7;
        record[ISLAND_TOLERANCE] = record[LAST_RESULT] == JAMMED ? run->world[REST_SPEED] : INFINITY;
        if (record[LAST_RESULT] != LEFT_ALONE) always = 1;
    }
    for (int i = 0; i < arbiters->count; i++) {
        const double *arbiter = arbiters->items[i], *a = pointer_at(arbiter, ARBITER_A);
        double tolerance = tolerance_of(run->world, arbiter, weight * dt);
        if (!(tolerance < INFINITY)) continue;
        double *record = record_of(a[INVERSE_MASS] != 0.0 ? a : pointer_at(arbiter, ARBITER_B));
        record[ISLAND_TOLERANCE] = min_of(record[ISLAND_TOLERANCE], tolerance);
        always = 1;
    }
    if (!always) return;
    solve_islands(run, arbiters, dt);
    for (int i = 0; i < arbiters->count; i++)
        if (arbiters->items[i][ARBITER_BOUNCE] > LOSSLESS) conserve_energy(run->world, arbiters->items[i]);
}
