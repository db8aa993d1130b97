"""Suites of golden replays."""
