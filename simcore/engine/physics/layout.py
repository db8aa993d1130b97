"""Offsets and constants of the arrays of doubles that both step loops work on.

Run as a script, this prints them as the C header that _native.c includes.
"""

# A cpBody, seen as doubles. chipmunk.py checks this once against pymunk's own getters.
MASS, INVERSE_MASS, INERTIA, INVERSE_INERTIA, COG_X, COG_Y, X, Y, VX, VY, FX, FY, ANGLE, SPIN = range(2, 16)
COS, SIN, MINUS_SIN, COS_AGAIN, TX, TY = range(17, 23)
BIAS_VX, BIAS_VY, BIAS_SPIN = range(24, 27)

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
    BODY_SIZE,
) = range(19)
STATIC, DYNAMIC, MOVER, PROXY = range(4)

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
WALL = 1  # No probe may cross it.
ONE_WAY = 2
FILL = 4  # Behind an outline: it acts only on what has got inside.
GHOST = 8  # Stopped by solids, but passes through other ghosts.
NO_BOUNCE = 16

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
    FIRST_BIAS,  # Then the collision bias for each count of steps, from 1.
) = range(16)

MAX_STEPS = 64  # In a tick. No level may ask for more: see limits.SUBSTEPS.
PRE_SOLVE = 1  # The collision type of shapes whose contacts go through our pre-solve function.
ONE_WAY_NORMAL = 0.5  # The least upward part of a normal that a one-way platform holds.
HUGE_STATE = 1e15  # A state past this counts as no longer finite.

if __name__ == "__main__":
    print(*(f"#define {name} {value!r}" for name, value in globals().items() if name.isupper()), sep="\n")
