"""Limits on the size of inputs. docs/scenario.md lists these for users."""

FILE_BYTES = 64 * 1024 * 1024
UNPACKED_BYTES = 512 * 1024 * 1024
NESTING = 64
TICKS = 1_000_000
BODIES = 5_000
CELLS = 16_000_000
STROKE_POINTS = 100_000
CONTROL_POINTS = 64
POLYGON_POINTS = 2_000
COORDINATE = 10_000_000
BOUNCE = 100
SMALLEST = 0.001  # px.
SUBSTEPS = 64
MASS_RATIO = 1_000  # A level past this gets a warning, and still runs.
GROUP_NAMES = 31
ACTIONS = 32
VARIABLES = 256  # Of the world, of one body, or in `tuning`.
VARIABLE_TEXT = 1_000  # Characters.
VARIABLE_INTEGER = 2**63 - 1
SPAWNS = 100_000  # In a whole run.
LIVE_SNAPSHOTS = 32  # Of a program. Older ones are played again when they are restored.
SNAPSHOT_BYTES = 2 << 30  # That a search's live snapshots may hold, for each worker.
COMMANDS = 100_000  # That game code gives in one tick.
DRAWN_ITEMS = 200_000  # In one frame of a program.
