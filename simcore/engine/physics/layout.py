"""Where things are in the arrays of doubles that the step loop shares with its C twin.

_native.c repeats these numbers; the tests hold the two loops to the same bits.
"""

# A cpBody, seen as doubles. chipmunk.py checks this once against pymunk's own getters.
MASS, INVERSE_MASS, INERTIA, INVERSE_INERTIA, COG_X, COG_Y, X, Y, VX, VY, FX, FY, ANGLE, SPIN = range(2, 16)
COS, SIN, MINUS_SIN, COS_AGAIN, TX, TY = range(17, 23)
BIAS_VX, BIAS_VY, BIAS_SPIN = range(24, 27)

# Our record of a body.
(
    KIND,
    CORE,  # Half its thickness.
    REACH,  # How far from the centre of gravity its turning moves its outline.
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
    POST_X,  # A run ends when the body is farther from its post than its leash.
    POST_Y,
    POST_ANGLE,
    LEASH,
    ANGLE_LEASH,
    BODY_SIZE,
) = range(19)
STILL, DYNAMIC, MOVER, PROXY = range(4)

# Our record of a shape. After SPANS come three numbers for each: where it ends, root friction, bounce.
PART, FLAGS, SHAPE_CORE, WATCH_FIRST, WATCH_SECOND, FROM_X, FROM_Y, ALONG_X, ALONG_Y, SPANS, FIRST_SPAN = (
    range(11)
)
WALL = 1  # No probe may cross it.
ONE_WAY = 2
FILL = 4  # Behind an outline: it acts only on what has got inside.
SOFT = 8  # Stopped by solids, but not by others like it.
DEAD = 16  # Nothing bounces off it.

# The settings and the state of a space.
(
    TICK_RATE,
    LEAST_STEPS,
    STEPS,
    SLOP,
    THINNEST,  # The least CORE of any dynamic body.
    LEFT,
    BOTTOM,
    RIGHT,
    TOP,
    REST_SPEED,
    REST_SPIN,
    CALM,  # Ticks in a row at rest.
    CALM_GOAL,  # A run ends when CALM reaches this.
    ESCAPED,  # Set when a body is out of bounds.
    BROKEN,  # One more than the number of the body whose state stopped being finite.
    FIRST_BIAS,  # Then the collision bias for each count of steps, from 1.
) = range(16)

SPECIAL = 1  # The collision type of shapes whose contacts go through our pre-solve function.
ONE_WAY_NORMAL = 0.5  # The least upward part of a normal that a one-way platform holds.
HUGE = 1e15  # A state past this counts as no longer finite.
