"""Makes pyglet's players, and so Arcade's sounds, keep time and end on the simulated clock."""

from __future__ import annotations

import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from ..imports import ImportHook
from ..session import Session

_AUDIBLE_DRIVERS = ("openal", "pulse", "xaudio2", "directsound")


class Sounds:
    def __init__(self, session: Session) -> None:
        self._clock = session.clock
        self._playing: WeakKeyDictionary[Any, None] = WeakKeyDictionary()  # In the order of starting.

    def patch_loop(self, app: Any) -> None:
        """Drops the end that the real driver posts, which comes at a different time in every run."""
        real_post = app.platform_event_loop.post_event

        def post_event(dispatcher: Any, event: str, *args: Any) -> None:
            if event != "on_eos" or not hasattr(dispatcher, "_audio_player"):
                real_post(dispatcher, event, *args)

        app.platform_event_loop.post_event = post_event

    def patch_player(self, module: Any) -> None:
        def now() -> float:
            return self._clock.now

        module.time = SimpleNamespace(time=now, perf_counter=now)
        for name in ("_set_playing", "delete"):
            setattr(module.Player, name, self._then_follow(getattr(module.Player, name)))
        self._clock.listeners.append(self._end_due)

    def _then_follow(self, real: Any) -> Any:
        def call(player: Any, *args: Any) -> None:
            real(player, *args)
            self._set_heard(player, bool(player._playing and player._audio_player))

        return call

    def _set_heard(self, player: Any, is_heard: bool) -> None:
        """Every start and stop of a sound comes through here."""
        if is_heard:
            self._playing[player] = None
        else:
            self._playing.pop(player, None)

    def _end_due(self) -> None:
        for player in list(self._playing):
            start, duration = getattr(player, "last_seek_time", 0), player.source.duration
            if duration is not None and start + (player.time - start) * player.pitch >= duration:
                self._set_heard(player, False)
                loop = import_module("pyglet.app").platform_event_loop
                type(loop).post_event(loop, player, "on_eos")


def install(session: Session, hook: ImportHook) -> None:
    sounds = Sounds(session)
    hook.after("pyglet.app", sounds.patch_loop)
    hook.after("pyglet.media.player", sounds.patch_player)
    if not session.playing:
        hook.after("pyglet", _hide_drivers)
        hook.after("pyglet.media.player_worker_thread", _stop_worker)


def _hide_drivers(pyglet: Any) -> None:
    """Leaves pyglet only its silent driver, whichever the game or Arcade asks for."""
    sys.modules.update(dict.fromkeys(f"pyglet.media.drivers.{name}" for name in _AUDIBLE_DRIVERS))  # type: ignore[arg-type]


def _stop_worker(module: Any) -> None:
    """The silent driver's thread only finds the ends of sounds."""
    module.PlayerWorkerThread.start = lambda thread: None
