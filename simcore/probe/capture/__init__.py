"""Finds the bodies and variables that a game holds, and what changed in them at each tick."""
