"""Imports maps from Tiled, as XML or JSON."""
