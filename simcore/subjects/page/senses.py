"""Turns what the probe lists as drawn and played into the terms of `probe.picture.messages`."""

from array import array
from types import SimpleNamespace
from typing import Any

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from simcore.probe.masking import Masker
from simcore.probe.picture.messages import TEXT, ListWriter, Look
from simcore.probe.picture.origins import Asset
from simcore.probe.picture.sounds import Listener, Voice
from simcore.probe.picture.text_sizes import masked


class Senses:
    def __init__(self, hashes: bool, lists: bool, masker: Masker) -> None:
        self._hashes, self._writer, self._masker = hashes, ListWriter() if lists else None, masker
        self._looks: list[Look] = []  # By the probe's number, as are
        self._identities: list[int] = []  # their hashes.
        self._hash = ""
        timeless: Any = SimpleNamespace(now=0, function=str)  # The probe tells of a tick's end alone.
        self._listener = Listener(timeless, timeless)
        self._voices: dict[int, tuple[Voice, SimpleNamespace]] = {}

    def report(self, frame: dict[str, Any], message: dict[str, Any]) -> None:
        if "reset" in frame:
            self._looks, self._identities = [], []
            for number in list(self._voices):
                self._hear(number, "stop")
        self._looks += map(self._look, frame.get("looks", ()))
        for look in self._looks[len(self._identities) :]:
            self._identities.append(xxh3_64_intdigest(ascii(look.identity).encode()) >> 1)
        if (rows := frame.get("rows")) is not None:
            self._see(rows, message)
        for event in frame.get("voices", ()):
            self._hear(*event)
        self._listener.report(message)
        if sizes := frame.get("text_sizes"):
            message["text_sizes"] = [[font, masked(text, self._masker), *rest] for font, text, *rest in sizes]

    def _look(self, given: list[Any]) -> Look:
        kind, name, source, steps, width, height = given
        name = masked(name, self._masker) if kind == TEXT else name
        # What an engine lacks, or holds as NaN, comes as None.
        source, *steps = (tuple(0 if part is None else part for part in parts) for parts in (source, *steps))
        return Look(kind, name, source, tuple(steps), width, height)

    def _see(self, rows: list[int], message: dict[str, Any]) -> None:
        if self._writer:
            looks = map(self._looks.__getitem__, rows[::3])
            message |= self._writer.write(
                (*item, "") for item in zip(looks, rows[1::3], rows[2::3], strict=True)
            )
        rows[::3] = map(self._identities.__getitem__, rows[::3])
        if self._hashes and (found := xxh3_64_hexdigest(array("q", rows))[:10]) != self._hash:
            message["pixels"] = self._hash = found

    def _hear(self, number: int, event: str, *details: Any) -> None:
        if event == "start":
            name, content, manner, times = details
            state = SimpleNamespace(volume=0.0, over=False)
            voice = self._listener.start(
                Asset(name, content, 0), manner, times, lambda: state.volume, lambda: state.over
            )
            self._voices[number] = voice, state
            return
        voice, state = self._voices[number]
        if event == "set":
            state.volume, voice.paused = details
        elif event == "repeat":
            self._listener.repeat(voice)
        else:
            state.over = event == "over"
            self._listener.stop(self._voices.pop(number)[0])
