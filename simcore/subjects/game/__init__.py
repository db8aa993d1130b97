"""A user's own rules: the `Game`, what its handlers are given, and how they run in the tick."""
