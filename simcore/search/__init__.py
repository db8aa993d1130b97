"""Searching for input: solve, repair and audit."""
