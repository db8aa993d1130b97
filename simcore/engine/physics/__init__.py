"""Rigid bodies, on pymunk."""
