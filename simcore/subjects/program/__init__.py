"""Runs a user's own program in a child process, under the probe, and makes a replay of what it reports."""
