"""What a scenario can play, behind one protocol: a level, a level under game code, or a program."""
