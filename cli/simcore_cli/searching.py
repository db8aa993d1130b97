"""Commands that search."""

COMMANDS = ()
