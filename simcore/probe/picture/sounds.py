"""Turns what a library plays into what the player hears, so that code that sounds alike reports alike.

Channels, the order of calls within a tick, and stopping what is silent or over make no difference.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..determinism.clock import Clock
from .messages import PAUSE, RESUME, START, STOP, VOLUME, Sound
from .origins import Asset, Origins


class Voice:
    """One playing of a sound. The library sets `paused`, and calls `Listener.stop`."""

    def __init__(self, sound: Sound, started: float, volume: Callable[[], float], over: Callable[[], bool]):
        self.sound, self.started, self.volume, self.over = sound, started, volume, over
        self.paused = False
        self.told_paused = False
        self.told_volume: int | None = None  # None until it is first heard.


class Listener:
    def __init__(self, clock: Clock, origins: Origins) -> None:
        self.origins = origins
        self._clock = clock
        self._voices: list[Voice] = []
        self._heard: list[Sound] = []

    def start(
        self, asset: Asset, manner: str, times: int, volume: Callable[[], float], over: Callable[[], bool]
    ) -> Voice:
        """Notes a sound that starts.

        `manner` is anything else that changes how it sounds, as " from 2 s". `volume` gives 0 to 1. `over`
        says whether it has played to its end, and is asked only when there would be something to report.
        """
        name = asset.name or f"sound {asset.content}"
        sound = Sound(START, name + manner, asset.content + manner, 0, times, self.origins.function())
        self._voices.append(Voice(sound, self._clock.now, volume, over))
        return self._voices[-1]

    def stop(self, voice: Voice) -> None:
        if voice in self._voices:
            self._voices.remove(voice)
            if voice.told_volume is None and self._clock.now > voice.started:  # It was all within one tick.
                self._listen(voice)
            if voice.told_volume and not (voice.told_paused or voice.over()):
                self._tell(voice, STOP, 0, self.origins.function())

    def repeat(self, voice: Voice) -> None:
        """Notes that a loop comes round."""
        if voice.told_volume:
            self._tell(voice, START, voice.told_volume)

    def report(self, message: dict[str, Any]) -> None:
        for voice in self._voices:
            self._listen(voice)
        if self._heard:
            message["sounds"], self._heard = sorted(self._heard, key=lambda sound: sound.identity), []

    def _listen(self, voice: Voice) -> None:
        volume = math.ceil(round(100 * voice.volume(), 3))
        if voice.told_volume is None:
            if volume and not voice.paused:
                self._heard.append(voice.sound._replace(volume=volume))
                voice.told_volume = volume
        elif voice.paused != voice.told_paused:
            if volume and not voice.over():
                self._tell(voice, PAUSE if voice.paused else RESUME, volume)
            voice.told_paused, voice.told_volume = voice.paused, volume
        elif volume != voice.told_volume and not voice.paused:
            if not voice.over():
                self._tell(voice, VOLUME, volume)
            voice.told_volume = volume

    def _tell(self, voice: Voice, event: str, volume: int, by: str = "") -> None:
        self._heard.append(voice.sound._replace(event=event, volume=volume, times=0, by=by or voice.sound.by))
