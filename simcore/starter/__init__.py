"""Writes a user's first test: a scenario and its golden, from a template or from their own level."""
