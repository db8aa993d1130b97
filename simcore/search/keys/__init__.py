"""The search for key presses."""
