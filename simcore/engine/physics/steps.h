/* The twin of steps.py, which explains it. _native.c includes this. */

static double closing_steps(const Run *run, const double *mover, const double *mover_record, double rate) {
    double need = 0.0;
    for (size_t i = 0; i < run->body_count; i++) {
        const double *body = run->bodies[i].body, *record = run->bodies[i].record;
        if (record[KIND] != DYNAMIC) continue;
        double dx = body[X] - mover[X], dy = body[Y] - mover[Y], vx = body[VX] - mover[VX], vy = body[VY] - mover[VY];
        double room = record[HALF_THICKNESS] + mover_record[HALF_THICKNESS];
        double reach = record[SWEEP_RADIUS] + mover_record[SWEEP_RADIUS] + room + (fabs(vx) + fabs(vy)) / rate;
        if (!(dx * dx + dy * dy <= reach * reach)) continue;
        double speed = norm(vx + mover[SPIN] * dy, vy - mover[SPIN] * dx);
        speed += fabs(body[SPIN]) * record[SWEEP_RADIUS];
        need = max_of(need, speed / (room * rate));
    }
    return need;
}

static int tallest_stack(const Run *run) {
    const Array *arbiters = arbiters_of(run->space);
    for (size_t i = 0; i < run->body_count; i++) {
        run->bodies[i].record[PARENT] = (double)i;
        run->bodies[i].record[SCRATCH] = NO_SUPPORT;
    }
    for (int i = 0; i < arbiters->count; i++) {
        const double *arbiter = arbiters->items[i], *a = pointer_at(arbiter, ARBITER_A), *b = pointer_at(arbiter, ARBITER_B);
        if (!(contact_count(arbiter) == 2 && fabs(arbiter[NORMAL_Y]) > 0.9)) continue;
        if (a[INVERSE_MASS] == 0.0 || b[INVERSE_MASS] == 0.0) continue;
        double *lower = record_of(arbiter[NORMAL_Y] > 0.0 ? a : b), *upper = record_of(arbiter[NORMAL_Y] > 0.0 ? b : a);
        int alone = upper[SCRATCH] == NO_SUPPORT || upper[SCRATCH] == lower[PARENT];
        upper[SCRATCH] = alone ? lower[PARENT] : MANY_SUPPORTS;
    }
    int tallest = 0;
    for (size_t i = 0; i < run->body_count; i++) {
        int height = 1;
        for (double below = run->bodies[i].record[SCRATCH]; below >= 0.0 && height < MAX_STEPS; height++)
            below = run->bodies[(size_t)below].record[SCRATCH];
        if (height > tallest) tallest = height;
    }
    return tallest;
}

static int choose_steps(const Run *run) {
    const double *world = run->world;
    double rate = world[TICK_RATE], need = 0.0;
    for (size_t i = 0; i < run->body_count; i++) {
        const double *body = run->bodies[i].body, *record = run->bodies[i].record;
        double speed = top_speed(body, record);
        speed += norm(record[FORCE_X], record[FORCE_Y]) * body[INVERSE_MASS] / rate;
        double room = record[HALF_THICKNESS] + (record[KIND] == MOVER ? world[THINNEST] : 0.0);
        need = max_of(need, speed / (room * rate));
        if (record[KIND] == MOVER) need = max_of(need, closing_steps(run, body, record, rate));
    }
    for (size_t i = 0; i < run->constraint_count; i++) need = max_of(need, run->constraints[i].record[STEP_RATE] / rate);
    int height = run->body_count >= TALL_STACK ? tallest_stack(run) : 0;
    if (height >= TALL_STACK) need = max_of(need, STEPS_PER_STOREY * height);
    return (int)max_of(max_of(ceil(min_of(need, MAX_STEPS)), world[MIN_STEPS]), world[STEPS] - 1.0);
}

static int would_kick(const double *world, const double *arbiter, double scale) {
    double excess = arbiter[ARBITER_BOUNCE] > ELASTIC ? fabs(scale - 1.0) : scale - 1.0, most = MAX_KICK * world[SLOP];
    for (int i = 0; i < contact_count(arbiter); i++)
        if (excess * contact_at(arbiter, i)[NORMAL_IMPULSE] > most * contact_at(arbiter, i)[NORMAL_MASS]) return 1;
    return 0;
}

static void set_steps(Run *run, int steps) {
    const Array *arbiters = arbiters_of(run->space);
    double *world = run->world, scale = world[STEPS] / steps;
    int kick = 0;
    for (int i = 0; i < arbiters->count; i++) kick |= would_kick(world, arbiters->items[i], scale);
    if (kick) {
        for (int i = 0; i < arbiters->count; i++)
            for (int k = 0; k < contact_count(arbiters->items[i]); k++) {
                contact_at(arbiters->items[i], k)[NORMAL_IMPULSE] *= scale;
                contact_at(arbiters->items[i], k)[TANGENT_IMPULSE] *= scale;
            }
        for (size_t i = 0; i < run->constraint_count; i++) {
            Constraint constraint = run->constraints[i];
            for (int k = 0; k < (int)constraint.record[IMPULSES]; k++) constraint.slots[(int)constraint.record[IMPULSE_AT] + k] *= scale;
        }
        cp.set_last_step(run->space, 1.0 / (world[TICK_RATE] * steps));
    }
    world[STEPS] = steps;
    double bias = world[FIRST_BIAS + steps - 1];
    cp.set_collision_bias(run->space, bias);
    for (size_t i = 0; i < run->constraint_count; i++) cp.set_error_bias(run->constraints[i].slots, bias);
}
