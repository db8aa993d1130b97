"""The tick. No files, clocks or chance: the same level and inputs give the same bits."""

RULES_VERSION = 2  # Rises whenever a released scenario would give other bits.
