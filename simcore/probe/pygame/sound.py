"""Plays pygame's sounds and music on the game's clock, since games wait for them to end.

They are heard only while someone is playing, and the game never learns what the real mixer is doing.
"""

from __future__ import annotations

import io
import math
import os
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from ..picture.origins import Asset, digest
from ..picture.sounds import Listener, Voice
from ..session import Session
from .events import EventQueue, after

_UNKNOWN_LENGTH = 180.0  # Seconds, for music that cannot be loaded as a sound and measured.
_MOST_BYTES = 64_000  # In a second of compressed music.


class _Playback:
    """What the music or one channel is playing. Every sound starts in `play`, and stops in `_end`."""

    def __init__(
        self, session: Session, events: EventQueue, listener: Listener | None, **fields: int
    ) -> None:
        self.volume: Callable[[], float] = lambda: 1.0
        self.sides = 1.0  # The volume of the louder side, if the two are set apart.
        self._listener = listener
        self._voice: Voice | None = None
        self.item: Any = None
        self.latest: Any = None  # It stays when the item ends. For the music, it is what is loaded.
        self.queued: tuple[Any, int] | None = None  # With its `times`.
        self.end_event = 0
        self.fading = False
        self._clock, self._events, self._fields = session.clock, events, fields
        self._started = self._skipped = 0.0
        self._times: float = 1
        self._round = 1
        self._limit = math.inf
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

    def play(
        self, item: Any, times: int = 1, limit: float = math.inf, start: float = 0, fade_ms: int = 0
    ) -> None:
        """Plays a sound or a track so many times, or for ever if that is negative."""
        self._end(announce=False)
        self.item = self.latest = item
        self._times, self._limit = math.inf if times < 0 else times, limit
        self._started, self._skipped, self._paused_at, self._round = self._clock.now, start, None, 1
        self._start_voice(start, fade_ms)

    def seek(self, position: float) -> None:
        length = self.item.get_length() if self.elapsed else 0
        played = self.elapsed + self._skipped
        self._skipped += position - (played % length if length else played)
        self._silence()
        self._start_voice(position)

    def stop(self, announce: bool = True) -> None:
        self.queued = None
        if not (announce and self.end_event) or self.is_busy():
            self._end(announce)

    def skip(self) -> None:
        """Stops, and goes on to what is queued."""
        following = self.queued
        self._end(announce=True)
        if following:
            self.queued = None
            self.play(*following)

    def fadeout(self, milliseconds: int) -> None:
        if self.item is not None:
            self._limit, self.fading = min(self._limit, self.elapsed + milliseconds / 1000), True

    def wait_for_fade(self) -> None:
        if self.fading and self.is_busy() and not self.paused:
            self._clock.advance(self._length() - self.elapsed)

    def pause(self) -> None:
        if self._paused_at is None:
            self._paused_at = self._clock.now
        if self._voice:
            self._voice.paused = True

    def unpause(self) -> None:
        self._started, self._paused_at = self._clock.now - self.elapsed, None
        if self._voice:
            self._voice.paused = False

    def _is_over(self) -> bool:
        """Whether the item has played to its own end."""
        return self._times != math.inf and self._has_played(self._times)

    def _has_played(self, rounds: float) -> bool:
        """Music is not decoded, to measure it, while it cannot have."""
        played = min(self.elapsed, self._limit) + self._skipped
        if isinstance(self.item, _Track) and played < self.item.shortest:
            return False
        return bool(played >= round(self.item.get_length(), 2) * rounds)

    def _start_voice(self, start: float, fade_ms: int = 0) -> None:
        if self._listener:
            manner = f" from {start:g} s" if start else ""
            manner += f" fading in for {fade_ms:g} ms" if fade_ms else ""
            asset = getattr(self.item, "_asset", None) or Asset("", digest(self.item.get_raw()), 0)
            times = -1 if self._times == math.inf else int(self._times)
            self._voice = self._listener.start(asset, manner, times, self.volume, self._is_over)
            self._voice.paused = self.paused

    def _silence(self) -> None:
        if self._listener and self._voice:
            with suppress(RuntimeError):  # After `pygame.quit`, a sound cannot be asked anything.
                self._listener.stop(self._voice)
            self._voice = None

    def _end(self, announce: bool) -> None:
        if self.item is not None:
            self._silence()
            self.item, self.fading = None, False
            if announce and self.end_event:
                self._events.add(self.end_event, **self._fields)

    def _length(self) -> float:
        whole = math.inf if self._times == math.inf else round(self.item.get_length(), 2) * self._times
        return min(whole - self._skipped, self._limit)

    def _check_end(self, asked: bool = False) -> None:
        """Measuring music means decoding it, so that waits until the game can tell."""
        if self.elapsed >= self._limit:
            self._silence()
        if self._listener and self._voice and self._round < self._times and self._has_played(self._round):
            self._listener.repeat(self._voice)
            self._round += 1
        while self.item is not None and (asked or self.end_event or self.queued):
            late = self.elapsed - self._length()
            if late < 0:
                return
            self.skip()
            self._started -= late


class _Track:
    """A piece of music."""

    def __init__(self, sound_class: Any, file: Any, listener: Listener | None) -> None:
        self._sound_class, self._length = sound_class, 0.0
        self._asset = (listener and listener.origins.asset(file)) or Asset("", "", 0)
        self.shortest = 0 if self._asset.name.endswith((".wav", ".flac")) else self._asset.size / _MOST_BYTES
        if hasattr(file, "read"):  # The mixer will read it as it plays, so measuring needs a copy.
            start = file.tell()
            self._file: Any = io.BytesIO(file.read())
            file.seek(start)
        else:
            self._file = os.path.abspath(os.fsdecode(file))  # noqa: PTH100

    def get_length(self) -> float:
        if not self._length:
            try:
                self._length = self._sound_class(file=self._file).get_length()
            except (RuntimeError, OSError):  # pygame.error is a RuntimeError.
                self._length = _UNKNOWN_LENGTH
        return self._length


def install(pygame: Any, session: Session, events: EventQueue, listener: Listener | None) -> None:
    mixer = pygame.mixer
    if type(mixer).__name__ == "MissingModule":
        return
    music = _Playback(session, events, listener)
    playbacks: dict[int, _Playback] = {}
    _patch_music(pygame, session, music, listener)
    _patch_sounds(pygame, session, events, playbacks, listener)
    if hasattr(pygame, "Sound"):
        pygame.Sound, pygame.Channel = mixer.Sound, mixer.Channel

    def silence() -> None:
        music.stop(announce=False)
        music.latest = None
        for playback in playbacks.values():
            playback.stop(announce=False)
            playback.end_event = 0

    def quit() -> None:
        silence()
        real_quit()

    real_quit, mixer.quit = mixer.quit, quit
    events.on_quit.append(silence)


def _patch_music(pygame: Any, session: Session, playback: _Playback, listener: Listener | None) -> None:
    music, sound_class = pygame.mixer.music, pygame.mixer.Sound
    real = SimpleNamespace(**vars(music))
    playback.volume = real.get_volume

    def replace(track: _Track | None = None) -> None:
        playback.wait_for_fade()  # As SDL does, before it frees the music.
        playback.stop(announce=False)
        playback.latest = track

    def load(filename: Any, *args: Any, **options: Any) -> None:
        track = _Track(sound_class, filename, listener)
        real.load(filename, *args, **options)
        replace(track)

    def play(loops: int = 0, start: float = 0.0, fade_ms: int = 0) -> None:
        if session.playing or not playback.latest:  # Or it raises pygame's error.
            real.play(loops, start, fade_ms)
        playback.play(playback.latest, loops or 1, math.inf, start, fade_ms)  # `loops` is how often it plays.

    def queue(filename: Any, namehint: str = "", loops: int = 0) -> None:
        track = _Track(sound_class, filename, listener)
        real.queue(filename, *([namehint] if namehint else []), loops=loops)
        playback.queued = track, loops or 1

    def set_pos(position: float) -> None:
        if not playback.is_busy():
            raise pygame.error("Music isn't playing")
        if session.playing:
            with suppress(pygame.error):  # The real music may have ended a little sooner.
                real.set_pos(position)
        playback.seek(position)

    def fadeout(time: int) -> None:
        real.fadeout(time)
        playback.queued = None
        playback.fadeout(time)

    music.load, music.play, music.queue, music.set_pos, music.fadeout = load, play, queue, set_pos, fadeout
    after(music, "unload", replace)
    music.rewind = lambda: set_pos(0) if playback.is_busy() else None
    for name in ("stop", "pause", "unpause"):
        after(music, name, getattr(playback, name))
    music.get_busy = lambda: playback.is_busy() and not playback.paused
    music.get_pos = lambda: int(playback.elapsed * 1000) if playback.is_busy() else -1
    music.set_endevent = lambda event_type=0: setattr(playback, "end_event", event_type)
    music.get_endevent = lambda: playback.end_event


def _patch_sounds(
    pygame: Any,
    session: Session,
    events: EventQueue,
    playbacks: dict[int, _Playback],
    listener: Listener | None,
) -> None:
    mixer = pygame.mixer
    real_channel, real_sound, real_set_num_channels = mixer.Channel, mixer.Sound, mixer.set_num_channels
    reserved = 0

    class Channel:
        def __init__(self, id: int) -> None:
            self.id, self._real = id, real_channel(id)
            if id not in playbacks:
                playbacks[id] = _Playback(session, events, listener, code=id)
                playbacks[id].volume = self._volume
            self._playback = playbacks[id]

        def __getattr__(self, name: str) -> Any:
            real = getattr(self._real, name)
            if name not in ("fadeout", "pause", "unpause"):
                return real
            return lambda *args: real(*args) or getattr(self._playback, name)(*args)

        def play(self, Sound: Any, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
            if session.playing or not isinstance(Sound, real_sound):  # Or it raises pygame's error.
                self._real.play(Sound, loops, maxtime or -1, fade_ms)
            self._playback.stop()
            limit = maxtime / 1000 if maxtime > 0 else math.inf
            self._playback.play(Sound, -1 if loops < 0 else loops + 1, limit, 0, fade_ms)

        def set_volume(self, *volumes: float) -> None:
            self._real.set_volume(*volumes)
            self._playback.sides = min(1, max(volumes)) if len(volumes) > 1 else 1

        def _volume(self) -> float:
            return float(self._real.get_volume() * self._playback.sides * self._playback.item.get_volume())

        def stop(self) -> None:
            self._real.stop()
            if self._playback.queued and self.get_busy():
                self._playback.skip()
                if getattr(pygame, "IS_CE", False):  # Its mixer lets the queued sound play on.
                    return
            self._playback.stop()

        def queue(self, sound: Any) -> None:
            if not self.get_busy():
                self.play(sound)
                return
            if session.playing:
                self._real.queue(sound)
            self._playback.queued = sound, 1

        def get_busy(self) -> bool:
            return self._playback.is_busy()

        def get_sound(self) -> Any:
            return self._playback.item if self.get_busy() else None

        def get_queue(self) -> Any:
            return self._playback.queued and self._playback.queued[0]

        def set_endevent(self, event_type: int = 0) -> None:
            self._playback.end_event = event_type

        def get_endevent(self) -> int:
            return self._playback.end_event

    def channels(first: int = 0) -> list[Channel]:
        return [Channel(number) for number in range(first, mixer.get_num_channels())]

    def first_free(first: int) -> Channel | None:
        return next((channel for channel in channels(first) if not channel.get_busy()), None)

    def find_channel(force: bool = False) -> Channel | None:
        """Unlike `Sound.play`, it may give a reserved channel."""
        return first_free(0) or (
            max(channels(), key=lambda channel: channel._playback.elapsed) if force else None
        )

    def set_reserved(count: int) -> int:
        nonlocal reserved
        reserved = max(0, min(count, mixer.get_num_channels()))
        return reserved

    def set_num_channels(count: int) -> None:
        on_all("stop", channels(count))
        real_set_num_channels(count)

    def on_all(name: str, chosen: Any, *args: Any) -> None:
        for channel in chosen:
            getattr(channel, name)(*args)

    class Sound(real_sound):  # type: ignore[misc, valid-type]
        def __init__(self, *args: Any, **options: Any) -> None:
            file = args[0] if args else options.get("file")
            self._asset = listener.origins.asset(file) if listener and not isinstance(file, bytes) else None
            super().__init__(*args, **options)

        def play(self, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> Channel | None:
            channel = first_free(reserved)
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

    mixer.Sound, mixer.Channel, mixer.ChannelType = Sound, Channel, Channel
    mixer.find_channel, mixer.set_reserved, mixer.set_num_channels = (
        find_channel,
        set_reserved,
        set_num_channels,
    )
    mixer.get_busy = lambda: any(playback.is_busy() for playback in playbacks.values())
    for name in ("stop", "fadeout", "pause", "unpause"):
        setattr(mixer, name, lambda *args, name=name: on_all(name, channels(), *args))
