"""Removes whatever differs from run to run: time, chance, the turns of threads, and orders."""
