"""Searching for input: solve, repair and audit."""

BUDGET = 2_000_000  # Ticks, by default. It is here so that `--help` can have it without loading the engine.
