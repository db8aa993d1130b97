/* The twin of forces.py, which explains it. _native.c includes this. */

typedef struct { double length, x, y, lever[2], speed; } Span;

static double speed_within_limits(const double *record, double position, double dt) {
    double back = min_of(2.0 * CORRECTION_RATE, 1.0 / dt);
    double low = record[LOWER_LIMIT] - position, high = record[UPPER_LIMIT] - position;
    return min_of(max_of(record[MOTOR_SPEED], low > 0.0 ? low * back : low / dt), high < 0.0 ? high * back : high / dt);
}

static Vect arm(const double *body, const double *anchor) {
    double x = anchor[0] - body[COG_X], y = anchor[1] - body[COG_Y];
    Vect turned = {x * body[COS] - y * body[SIN], x * body[SIN] + y * body[COS]};
    return turned;
}

static Span span_of(const double *slots) {
    const double *a = pointer_at(slots, CONSTRAINT_A), *b = pointer_at(slots, CONSTRAINT_B);
    Vect from = arm(a, slots + ANCHOR_A), to = arm(b, slots + ANCHOR_B);
    double dx = (b[X] + to.x) - (a[X] + from.x), dy = (b[Y] + to.y) - (a[Y] + from.y), length = norm(dx, dy);
    double x = length != 0.0 ? dx / length : 0.0, y = length != 0.0 ? dy / length : 0.0;
    double lever_a = from.x * y - from.y * x, lever_b = to.x * y - to.y * x;
    double speed = (b[VX] - a[VX]) * x + (b[VY] - a[VY]) * y;
    Span span = {length, x, y, {lever_a, lever_b}, speed + (b[SPIN] * lever_b - a[SPIN] * lever_a)};
    return span;
}

static void pull(Constraint spring, double dt) {
    const double *a = pointer_at(spring.slots, CONSTRAINT_A), *b = pointer_at(spring.slots, CONSTRAINT_B), *record = spring.record;
    Span span = span_of(spring.slots);
    double give = a[INVERSE_MASS] + b[INVERSE_MASS];
    give += span.lever[0] * span.lever[0] * a[INVERSE_INERTIA] + span.lever[1] * span.lever[1] * b[INVERSE_INERTIA];
    double stiffness = min_of(record[STIFFNESS], 0.5 / (give * dt * dt));
    double damper = min_of(record[DAMPER] / (1.0 + 0.5 * record[DAMPER] * give * dt), 0.75 / (give * dt));
    double tension = stiffness * (span.length - record[REST_LENGTH]) + damper * span.speed;
    for (int i = 0; i < 2; i++) {
        double *body = pointer_at(spring.slots, CONSTRAINT_A + i), force = i ? -tension : tension;
        if (body[INVERSE_MASS] == 0.0) continue;
        body[FX] += force * span.x;
        body[FY] += force * span.y;
        body[TORQUE] += force * span.lever[i];
    }
}

static void undo_overshoot(Constraint limit, const double *world, double dt) {
    const double *a = pointer_at(limit.slots, CONSTRAINT_A), *b = pointer_at(limit.slots, CONSTRAINT_B);
    Span span = span_of(limit.slots);
    double hair = 0.01 * world[SLOP];
    double excess = span.length - min_of(max_of(span.length, limit.record[LOWER_LIMIT] - hair), limit.record[UPPER_LIMIT] + hair);
    if (excess == 0.0) return;
    double most = (fabs(span.speed) + CORRECTION_RATE * fabs(excess)) * dt;
    double shift = min_of(max_of(excess, -most), most) / (a[INVERSE_MASS] + b[INVERSE_MASS]);
    for (int i = 0; i < 2; i++) {
        double *body = pointer_at(limit.slots, CONSTRAINT_A + i), way = (i ? -shift : shift) * body[INVERSE_MASS];
        if (way != 0.0) set_pose(body, body[X] + way * span.x, body[Y] + way * span.y, body[ANGLE]);
    }
}

static void drive(Constraint constraint, const double *world, double dt) {
    double *slots = constraint.slots, *record = constraint.record;
    const double *a = pointer_at(slots, CONSTRAINT_A), *b = pointer_at(slots, CONSTRAINT_B);
    if (record[DRIVE] == TURNING_MOTOR) slots[MOTOR_RATE] = -speed_within_limits(record, b[ANGLE] - a[ANGLE], dt);
    else if (record[DRIVE] == SLIDING_MOTOR) slots[MAX_BIAS] = speed_within_limits(record, span_of(slots).length, dt);
    else if (record[DRIVE] == SLIDER_LIMIT) undo_overshoot(constraint, world, dt);
    else if (record[DRIVE] == SPRING) pull(constraint, dt);
}

static void apply_field(const double *field, const double *zone, double *body) {
    double c = zone[COS], s = zone[SIN], x = field[FIELD_X], y = field[FIELD_Y];
    double ax = x * c - y * s, ay = x * s + y * c;
    x = field[FIELD_CENTRE_X]; y = field[FIELD_CENTRE_Y];
    double dx = zone[TX] + (x * c - y * s) - body[X], dy = zone[TY] + (x * s + y * c) - body[Y], length = norm(dx, dy);
    if (length != 0.0) { ax += field[ATTRACT] * dx / length; ay += field[ATTRACT] * dy / length; }
    body[FX] += body[MASS] * ax;
    body[FY] += body[MASS] * ay;
}
