"""Commands that compare runs and keep goldens."""

COMMANDS = ()
