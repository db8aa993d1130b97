"""Seeds every source of randomness that a game is likely to use."""

from __future__ import annotations

import os
import random
import sys
from typing import Any

from ..source import PROBE, GameSource


def install(source: GameSource, seed: int) -> None:
    streams: dict[str, random.Random] = {}
    real_seed, real_urandom = random.Random.seed, os.urandom

    def stream() -> random.Random:
        """Returns the calling package's own generator, so that one library's draws do not shift another's."""
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("random", "secrets", "uuid"):
            frame = frame.f_back
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in streams:
            streams[package] = random.Random(f"{seed} {package}")
        return streams[package]

    def reseed(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, stream().getrandbits(64) if a is None else a, version)

    def seeded_bytes(size: int) -> bytes:
        return stream().randbytes(size)

    def urandom(size: int) -> bytes:
        for_game = source.is_caller() or sys._getframe(1).f_globals.get("__name__") == "uuid"
        return stream().randbytes(size) if for_game else real_urandom(size)

    module: Any = random
    module.Random.seed = reseed
    module.seed = module._inst.seed
    module._urandom = seeded_bytes  # Behind SystemRandom, secrets and numpy's unseeded generators.
    os.urandom = urandom
    random.seed(seed)
    if hasattr(os, "register_at_fork"):
        _survive_forks(seed)


def _survive_forks(seed: int) -> None:
    """Python reseeds `random` in a forked child. A fork by the probe goes on as its parent would have.

    A child that the game forks gets values of its own, as it does without simcore, but the same in every run.
    """
    state: Any = None
    children = 0

    def before() -> None:
        nonlocal state, children
        by_probe = sys._getframe(1).f_globals.get("__name__", "").startswith(PROBE)
        children += not by_probe
        state = (random if by_probe else random.Random(f"{seed} child {children}")).getstate()

    os.register_at_fork(before=before, after_in_child=lambda: random.setstate(state))
