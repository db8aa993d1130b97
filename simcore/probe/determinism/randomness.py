"""Seeds every source of randomness that a game is likely to use, and counts the draws from `random`."""

from __future__ import annotations

import os
import random
import sys
from types import FrameType, MethodType
from typing import TYPE_CHECKING, Any

from ..source import PROBE

if TYPE_CHECKING:
    from ..session import Session

_NOT_DRAWS = ("seed", "getstate", "setstate")


def install(session: Session) -> None:
    source, seed = session.source, session.job["seed"]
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
    _count_draws(session)
    if hasattr(os, "register_at_fork"):
        _survive_forks(seed)


def _count_draws(session: Session) -> None:
    """Keeps the fact `draws`: `[file, line, function, first tick, last tick, count]` for each call site.

    The calls that the job lists as `own_stream` draw from another generator, so they shift no other's values.
    """
    files, shared = session.source.files, vars(random)["_inst"]
    apart = random.Random(f"{session.job['seed']} apart")
    rows: list[list[Any]] = []

    def counted(name: str) -> MethodType:
        real, sites = getattr(shared, name), dict[tuple[str, int], Any]()

        def draw(self: random.Random, /, *args: Any, **options: Any) -> Any:
            frame: FrameType | None = sys._getframe().f_back
            while frame and frame.f_code.co_filename not in files:  # A library draws for its caller.
                frame = frame.f_back
            if not frame:
                return real(*args, **options)
            if (place := (frame.f_code.co_filename, frame.f_lineno)) not in sites:
                call = [files[place[0]].name, place[1], name]
                rows.append([*call, session.tick, 0, 0])
                sites[place] = rows[-1], getattr(apart, name) if call in session.job["own_stream"] else real
            row, function = sites[place]
            row[4:] = session.tick, row[5] + 1
            session.facts["draws"] = rows
            return function(*args, **options)

        draw.__name__ = name
        return MethodType(draw, shared)  # As the original is, so that it stays itself in a class.

    for name in random.__all__:
        if name not in _NOT_DRAWS and getattr(getattr(random, name), "__self__", None) is shared:
            setattr(random, name, counted(name))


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
