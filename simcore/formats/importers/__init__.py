"""Imports levels from other editors, as plain level data with a report of what was guessed."""
