"""Offsets and constants of the arrays of doubles that the step loop works on."""

# A cpBody, seen as doubles. chipmunk.py checks this once against pymunk's own getters.
MASS, INVERSE_MASS, INERTIA, INVERSE_INERTIA, COG_X, COG_Y, X, Y, VX, VY, FX, FY, ANGLE, SPIN = range(2, 16)
TORQUE, COS, SIN, MINUS_SIN, COS_AGAIN, TX, TY = range(16, 23)
BODY_RECORD, BIAS_VX, BIAS_VY, BIAS_SPIN = range(23, 27)  # The first is its user data: our record.

# Chipmunk's other structs, in slots of eight bytes. The tests check them against its getters.
SPACE_ARBITERS = 20
ARBITER_BOUNCE, ARBITER_FRICTION, ARBITER_A, ARBITER_B = 0, 1, 7, 8
ARBITER_COUNT, ARBITER_CONTACTS, NORMAL_X, NORMAL_Y = range(13, 17)
ARM_A_X, ARM_A_Y, ARM_B_X, ARM_B_Y, NORMAL_MASS, TANGENT_MASS, BOUNCE_SPEED = range(7)  # Of a cpContact.
NORMAL_IMPULSE, TANGENT_IMPULSE, BIAS_IMPULSE, BIAS_SPEED, CONTACT_SIZE = 7, 8, 9, 10, 12
ERROR_BIAS, MAX_BIAS, MOTOR_RATE = 7, 8, 13  # Of a cpConstraint.
ANCHOR_A, ANCHOR_B = 13, 15  # Of a pin joint or a slide joint.
APPLY_IMPULSE = 2  # In the table of functions that a constraint's first slot points to.

# Our record of a body.
(
    KIND,
    HALF_THICKNESS,
    SWEEP_RADIUS,  # How far from the centre of gravity its outline reaches.
    FORCE_X,
    FORCE_Y,
    DAMPING,
    SPIN_DAMPING,
    PROBE_X,  # A point inside it, from the centre of gravity.
    PROBE_Y,
    SAFE_X,  # Where the probe last was, known not to have crossed a wall.
    SAFE_Y,
    CATEGORY,
    MASK,
    RECHECK_X,  # The loop returns once the body is RECHECK_DISTANCE or RECHECK_TURN from this pose.
    RECHECK_Y,
    RECHECK_ANGLE,
    RECHECK_DISTANCE,
    RECHECK_TURN,
    PASSING,  # Set if a one-way platform has let it through since it was at its safe place.
    STEP_DEPTH,  # Of a proxy: what meets its side this far below its centre, it steps over.
    LAST_RESULT,  # What became of its island in the last step.
    WAS_JAMMED,  # Set whenever that is JAMMED.
    PRESSED,  # A bit for each of the last three steps in which a mover pressed it hard, the newest lowest.
    PARENT,  # From here on is working space.
    ISLAND_TOLERANCE,
    UNSOLVED,  # Set on the root of an island.
    LAST_FELT,
    WAVE,
    BODY_SIZE,
) = range(29)
STATIC, DYNAMIC, MOVER, PROXY = range(4)
NEVER, ON_CONTACT, ALWAYS = range(3)  # When islands are looked at.
LEFT_ALONE, SOLVED, JAMMED = range(3)
VELOCITY, BIAS = range(2)  # The channels of solver.py.
NUMBER, SUPPORT = PARENT, UNSOLVED  # The same slots, while stacks are counted: it, and the one beneath it.
NO_SUPPORT, MANY_SUPPORTS = -1, -2

# Our record of a constraint.
(
    IMPULSE_AT,  # The slot of the constraint in which its impulses start, and how many it has.
    IMPULSES,
    TOLERANCE,  # The error, in slops a second, past which it counts as unsolved.
    DRIVE,  # What the loop does to it before each step.
    MOTOR_SPEED,
    LOWER_LIMIT,
    UPPER_LIMIT,
    REST_LENGTH,
    STIFFNESS,
    DAMPER,
    STEP_RATE,  # The steps that it needs in a second.
    CONSTRAINT_SIZE,
) = range(12)
PASSIVE, TURNING_MOTOR, SLIDING_MOTOR, SLIDER_LIMIT, SPRING = range(5)

# Our record of a shape.
(
    COLLIDER,
    FLAGS,
    SHAPE_HALF_THICKNESS,
    WATCH_FIRST,
    WATCH_SECOND,
    FROM_X,
    FROM_Y,
    ALONG_X,
    ALONG_Y,
    SPANS,
    FIRST_SPAN,  # Then three numbers for each span of one material: where it ends, root friction, bounce.
) = range(11)
# A force field's shape has one span, and then these. AFFECTS is a mask of categories.
FIELD_NUMBER, AFFECTS, FIELD_X, FIELD_Y, ATTRACT, FIELD_CENTRE_X, FIELD_CENTRE_Y = range(13, 20)
WALL = 1  # No probe may cross it.
ONE_WAY = 2
FILL = 4  # Behind an outline: it acts only on what has got inside.
GHOST = 8  # Stopped by solids, but passes through other ghosts.
CHARACTER = 16  # Of a proxy. Nothing bounces off it.
FIELD = 32
SOLID_GROUP, ONE_WAY_GROUP = 1, 2  # In the space of walls. A query in a group passes over that group.

# The settings and the state of a space.
(
    TICK_RATE,
    MIN_STEPS,
    STEPS,
    SLOP,
    THINNEST,  # The least HALF_THICKNESS of any dynamic body.
    LEFT,
    BOTTOM,
    RIGHT,
    TOP,
    REST_SPEED,
    REST_SPIN,
    REST_TICKS,  # Ticks in a row at rest.
    REST_GOAL,  # The loop returns when REST_TICKS reaches this.
    OUT_OF_BOUNDS,  # Set when a body is.
    NOT_FINITE,  # One more than the number of the body whose state stopped being finite.
    ANY_ELASTIC,  # Set by the first contact whose bounce is over ELASTIC.
    FIRST_BIAS,  # Then the collision bias for each count of steps, from 1.
) = range(17)

MAX_STEPS = 64  # In a tick. No level may ask for more: see limits.SUBSTEPS.
PRE_SOLVE = 1  # The collision type of shapes whose contacts go through our pre-solve function.
ONE_WAY_NORMAL = 0.5  # The least upward part of a normal that a one-way platform holds.
HUGE_STATE = 1e15  # A state past this counts as no longer finite.
CORRECTION_RATE = 12.0  # The share of an overlap, or of a joint's error, that is corrected in a second.
TALL_STACK = 14  # A stack of so many bodies would sway for minutes, and gets more steps.
STEPS_PER_STOREY = 1.25

# When an island counts as unsolved, and how long solver.py works on it.
HEAVY_RATIO = 4.0
MAX_SINK = 10.0  # In slops: the error in speed, times the step and the ratio of masses.
ELASTIC, LOSSLESS = 0.9, 0.99  # Of `bounce`.
LANDING_TOLERANCE = 100.0  # In slops a second.
WELD_TOLERANCE, SOLVED_SPEED = 2.0, 0.02  # In slops a second.
MAX_KICK = 100.0  # In slops a second: what a longer step may add to an impact.
MIN_PASSES, MAX_PASSES = 20, 2000
UNSORTED_PASSES = 6  # Only an island that takes more is worth sorting.
PATIENCE = 10.0  # Scales the passes without progress after which an island counts as jammed.
MAX_WORK = 240_000  # Passes, times the island's contacts and constraints, times the steps of the tick.
