"""The probe: it runs inside a game's own interpreter, and reports each tick to simcore.

It needs only the standard library of Python 3.9, and imports nothing else of simcore. Game libraries are
patched when the game imports them, so they are typed as `Any` here.
"""
