"""Platformer characters: swept boxes, each under its own controller. The hero is the first."""
