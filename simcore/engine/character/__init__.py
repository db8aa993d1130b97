"""The platformer hero: a swept box under its own controller."""
