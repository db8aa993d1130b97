"""Plays a game by itself, to reach its code, its bugs or its win."""
