"""Plays a level on simcore's own engine."""
