"""Connects pyglet, and Arcade on top of it, to the session."""

from .loop import install

__all__ = ["install"]
