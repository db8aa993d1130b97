"""Recording frames, and the file that holds them. docs/replay-format.md specifies it."""
