"""A web page as a program: `PageProcess` plays it in Chromium, and answers as a game's own process does."""
