"""Runs scenarios × values × strokes, and writes a row for each job."""
