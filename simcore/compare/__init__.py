"""Compares two runs, grades the difference, and finds the edit that is to blame."""
