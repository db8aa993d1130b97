"""Runs jobs in other processes, such that one bad job harms no other."""
