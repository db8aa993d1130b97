"""Plays pygame's sounds and music on the game's clock, since games wait for them to end.

They are heard only while someone is playing, and the game never learns what the real mixer is doing.
"""

from __future__ import annotations

import math
import os
from typing import Any

from ..session import Session
from .events import EventQueue

_UNKNOWN_LENGTH = 180.0  # Seconds, for music that cannot be loaded as a sound and measured.


class _Playback:
    """When what one channel is playing will end."""

    def __init__(self, session: Session, events: EventQueue) -> None:
        self.item: Any = None
        self.queued: Any = None
        self.end_event = 0
        self._clock, self._events = session.clock, events
        self._started = 0.0
        self._loops, self._limit = 0, math.inf
        self._paused_at: float | None = None
        session.clock.listeners.append(self._check_end)

    @property
    def paused(self) -> bool:
        return self._paused_at is not None

    @property
    def elapsed(self) -> float:
        return (self._clock.now if self._paused_at is None else self._paused_at) - self._started

    def is_busy(self) -> bool:
        self._clock.read()  # A game may spin until the sound ends.
        self._check_end(asked=True)
        return self.item is not None

    def play(self, item: Any, loops: int = 0, limit: float = math.inf) -> None:
        self.item, self._loops, self._limit = item, loops, limit
        self._started, self._paused_at = self._clock.now, None

    def stop(self) -> None:
        if self.is_busy() and self.end_event:
            self._events.add(self.end_event)
        self.item = self.queued = None

    def fadeout(self, milliseconds: int) -> None:
        self._limit = min(self._limit, self.elapsed + milliseconds / 1000)

    def pause(self) -> None:
        if self._paused_at is None:
            self._paused_at = self._clock.now

    def unpause(self) -> None:
        self._started, self._paused_at = self._clock.now - self.elapsed, None

    def _check_end(self, asked: bool = False) -> None:
        """Measuring music means decoding it, so that waits until the game can tell."""
        if self.item is None or not (asked or self.end_event or self.queued):
            return
        length = math.inf if self._loops < 0 else round(self.item.get_length(), 2) * (self._loops + 1)
        if self.elapsed >= min(length, self._limit):
            following, self.queued = self.queued, None
            self.play(following)
            if self.end_event:
                self._events.add(self.end_event)


class _Track:
    """A piece of music."""

    def __init__(self, sound_class: Any, file: Any) -> None:
        self._sound_class, self._length = sound_class, 0.0
        self._file = os.path.abspath(file) if isinstance(file, (str, os.PathLike)) else None  # noqa: PTH100

    def get_length(self) -> float:
        if not self._length:
            try:
                self._length = self._sound_class(self._file).get_length()
            except (RuntimeError, TypeError):  # pygame.error is a RuntimeError.
                self._length = _UNKNOWN_LENGTH
        return self._length


def install(pygame: Any, session: Session, events: EventQueue) -> None:
    if type(pygame.mixer).__name__ != "MissingModule":
        _patch_music(pygame.mixer, session, _Playback(session, events))
        _patch_sounds(pygame.mixer, session, events)
        if hasattr(pygame, "Sound"):
            pygame.Sound, pygame.Channel = pygame.mixer.Sound, pygame.mixer.Channel


def _patch_music(mixer: Any, session: Session, playback: _Playback) -> None:
    music, sound_class = mixer.music, mixer.Sound
    real_load, real_play = music.load, music.play
    loaded: list[_Track] = []

    def load(filename: Any, *args: Any, **options: Any) -> None:
        real_load(filename, *args, **options)
        loaded[:] = [_Track(sound_class, filename)]
        playback.play(None)

    def play(loops: int = 0, *args: Any, **options: Any) -> None:
        if session.playing or not loaded:  # With nothing loaded, it raises pygame's error.
            real_play(loops, *args, **options)
        playback.play(loaded[0], loops)

    def mirror(name: str, fake: Any) -> None:
        real = getattr(music, name)

        def both(*args: Any, **options: Any) -> None:
            if session.playing:
                real(*args, **options)
            fake(*args, *options.values())

        setattr(music, name, both)

    for name in ("stop", "fadeout", "pause", "unpause"):
        mirror(name, getattr(playback, name))
    mirror("set_pos", lambda position: None)
    mirror("queue", lambda file, *_: setattr(playback, "queued", _Track(sound_class, file)))
    music.load, music.play = load, play
    music.get_busy = lambda: playback.is_busy() and not playback.paused
    music.get_pos = lambda: int(playback.elapsed * 1000) if playback.is_busy() else -1
    music.set_endevent = lambda event_type=0: setattr(playback, "end_event", event_type)
    music.get_endevent = lambda: playback.end_event


def _patch_sounds(mixer: Any, session: Session, events: EventQueue) -> None:
    real_channel = mixer.Channel
    playbacks: dict[int, _Playback] = {}
    reserved = 0

    class Channel:
        def __init__(self, id: int) -> None:
            self.id, self._real = id, real_channel(id)
            if id not in playbacks:
                playbacks[id] = _Playback(session, events)
            self._playback = playbacks[id]

        def __getattr__(self, name: str) -> Any:
            real = getattr(self._real, name)
            if name not in ("stop", "fadeout", "pause", "unpause"):
                return real
            return lambda *args: real(*args) or getattr(self._playback, name)(*args)

        def play(self, sound: Any, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
            if session.playing:
                self._real.play(sound, loops, maxtime or -1, fade_ms)
            self._playback.play(sound, loops, maxtime / 1000 if maxtime > 0 else math.inf)

        def queue(self, sound: Any) -> None:
            if not self.get_busy():
                self.play(sound)
                return
            if session.playing:
                self._real.queue(sound)
            self._playback.queued = sound

        def get_busy(self) -> bool:
            return self._playback.is_busy()

        def get_sound(self) -> Any:
            return self._playback.item if self.get_busy() else None

        def get_queue(self) -> Any:
            return self._playback.queued

        def set_endevent(self, event_type: int = 0) -> None:
            self._playback.end_event = event_type

        def get_endevent(self) -> int:
            return self._playback.end_event

    def channels(first: int = 0) -> list[Channel]:
        return [Channel(number) for number in range(first, mixer.get_num_channels())]

    def find_channel(force: bool = False) -> Channel | None:
        free = next((channel for channel in channels(reserved) if not channel.get_busy()), None)
        return free or (max(channels(), key=lambda channel: channel._playback.elapsed) if force else None)

    def set_reserved(count: int) -> int:
        nonlocal reserved
        reserved = count
        return count

    def on_all(name: str, chosen: Any, *args: Any) -> None:
        for channel in chosen:
            getattr(channel, name)(*args)

    class Sound(mixer.Sound):  # type: ignore[misc]
        def play(self, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> Channel | None:
            channel = find_channel()
            if channel:
                channel.set_volume(1.0)
                channel.play(self, loops, maxtime, fade_ms)
            return channel

        def stop(self) -> None:
            on_all("stop", self._channels())

        def fadeout(self, time: int) -> None:
            on_all("fadeout", self._channels(), time)

        def get_num_channels(self) -> int:
            return len(self._channels())

        def _channels(self) -> list[Channel]:
            return [channel for channel in channels() if channel.get_sound() is self]

    mixer.Sound, mixer.Channel, mixer.find_channel, mixer.set_reserved = (
        Sound,
        Channel,
        find_channel,
        set_reserved,
    )
    mixer.get_busy = lambda: any(playback.is_busy() for playback in playbacks.values())
    for name in ("stop", "fadeout", "pause", "unpause"):
        setattr(mixer, name, lambda *args, name=name: on_all(name, channels(), *args))
