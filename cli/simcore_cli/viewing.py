"""Commands that show runs and serve them."""

COMMANDS = ()
