"""Searching for input: solve, repair, explore and audit."""

# The default budgets, in ticks. They are here so that `--help` can have them without loading the engine.
LEVEL_BUDGET = 2_000_000
PROGRAM_BUDGET = 200_000
