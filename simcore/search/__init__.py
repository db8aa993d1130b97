"""Searching for input: solve, repair and audit."""

BUDGET = 2_000_000  # Ticks, by default. It is here so that `--help` can have it without loading the engine.
PROGRAM_BUDGET = 60_000  # The default for a user's program, whose ticks are far slower.
START_TICKS = 100  # What starting a program is charged, so that short runs cannot make a search endless.
