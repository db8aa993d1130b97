"""Reads and writes scenarios, levels, scripts and other editors' files."""
