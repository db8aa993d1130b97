"""Runs pyglet's players, and so Arcade's sounds, on the simulated clock, and reports what is heard."""

from __future__ import annotations

import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary, ref

from ..imports import ImportHook
from ..picture.origins import Asset, Origins, digest
from ..picture.sounds import Listener, Voice
from ..session import Session
from .following import Notes, around, asset_of

_AUDIBLE_DRIVERS = ("openal", "pulse", "xaudio2", "directsound")


class Sounds:
    def __init__(self, session: Session, origins: Origins) -> None:
        self._clock = session.clock
        self.listener = Listener(session.clock, origins) if session.job.get("sound") else None
        self._origins = origins
        self._assets, self._voices = Notes(), Notes()  # Of sources, and of players.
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
        around(module.Player, "_set_playing", self._then_follow)
        around(module.Player, "delete", self._then_follow)
        around(module.Player, "seek", self._seek)
        self._clock.listeners.append(self._end_due)

    def patch_media(self, media: Any) -> None:
        around(media, "load", self._load)
        around(media.StaticSource, "__init__", self._keep_in_memory)
        around(media.StaticSource, "get_queue_source", self._queue)

    def _load(self, real: Any, filename: Any, file: Any = None, *args: Any, **options: Any) -> Any:
        asset = asset_of(self._origins, file or filename)
        source = real(filename, file, *args, **options)
        self._assets.put(source, asset)
        return source

    def _keep_in_memory(self, real: Any, static: Any, source: Any) -> None:
        asset = self._asset(source)
        real(static, source)
        self._assets.put(static, asset if asset.size else Asset("", digest(static._data or b""), 0))

    def _queue(self, real: Any, static: Any) -> Any:
        if source := real(static):
            self._assets.put(source, self._asset(static))
        return source

    def _asset(self, source: Any) -> Asset:
        """A source that has no file is known by what it is made from."""
        return self._assets.get(id(source)) or Asset("", digest(repr(_recipe(source)).encode()), 0)

    def _then_follow(self, real: Any, player: Any, *args: Any) -> None:
        real(player, *args)
        self._set_heard(player, bool(player._playing and player._audio_player))

    def _seek(self, real: Any, player: Any, *args: Any, **options: Any) -> None:
        self._stop(player)
        real(player, *args, **options)

    def _set_heard(self, player: Any, is_heard: bool) -> None:
        """Every start and stop of a sound comes through here."""
        if is_heard:
            self._playing[player] = None
        else:
            self._playing.pop(player, None)
        if not player._audio_player:
            self._stop(player)
        elif voice := self._voices.get(id(player)):
            voice.paused = not is_heard
        elif is_heard and self.listener and player.source:
            self._voices.put(player, self._start(self.listener, player))

    def _start(self, listener: Listener, player: Any) -> Voice:
        """Each round of a loop is a start, since a game may set `loop` at any time."""
        manner = f" from {player.time:.1f} s" if player.time >= 0.05 else ""
        manner += f" at pitch {player.pitch:.3g}" if player.pitch != 1 else ""
        alive, last = ref(player), player.volume

        def volume() -> float:
            nonlocal last
            last = getattr(alive(), "volume", last)
            return min(float(last), 1)

        return listener.start(self._asset(player.source), manner, 1, volume, lambda: False)

    def _stop(self, player: Any, is_over: bool = False) -> None:
        if self.listener and (voice := self._voices.get(id(player))):
            self._voices[id(player)], voice.over = None, lambda: is_over
            self.listener.stop(voice)

    def _end_due(self) -> None:
        for player in list(self._playing):
            start, duration = getattr(player, "last_seek_time", 0), player.source.duration
            if duration is not None and start + (player.time - start) * player.pitch >= duration:
                self._stop(player, is_over=True)
                self._set_heard(player, False)
                loop = import_module("pyglet.app").platform_event_loop
                type(loop).post_event(loop, player, "on_eos")


def _recipe(thing: Any, depth: int = 2) -> Any:
    """Returns the numbers that a synthesized source is made from. pyglet 2 keeps them in generators."""
    frame = getattr(thing, "gi_frame", None)
    if isinstance(thing, (int, float)) or not depth:
        return float(thing) if isinstance(thing, (int, float)) else None
    parts = frame.f_locals if frame else getattr(thing, "__dict__", {})
    name = thing.__name__ if frame else type(thing).__name__
    return name, [_recipe(part, depth - 1) for key, part in parts.items() if key != "is_player_source"]


def install(session: Session, hook: ImportHook, origins: Origins) -> None:
    sounds = Sounds(session, origins)
    if listener := sounds.listener:
        hook.after("pyglet.media", sounds.patch_media)
        hook.after("pyglet.media", lambda media: session.reporters.append(listener.report))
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
