"""The search for strokes and placements."""
