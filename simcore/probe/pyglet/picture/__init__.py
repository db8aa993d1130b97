"""Lists what a game in pyglet or Arcade shows. Pixels cost too much in software, so the list alone decides.

A library's drawing function claims the draw calls that it makes, and says what they show. OpenGL's state says
where. A draw call that nothing claims is listed as a hash of all that goes into it.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from ...imports import ImportHook
from ...picture.messages import PIXELS, TEXT, Item, ListWriter
from ...picture.origins import Origins
from ...picture.text_sizes import TextSizes
from ...session import Session
from .arcade import Arcade
from .graphics import Graphics
from .pieces import safe
from .targets import RAW, Targets
from .text import Texts

_RAW = (
    "Some draw calls use OpenGL, a shader or depth directly: {count} in the first such frame, as in {by}."
    " They are compared by their vertices, uniforms, shaders and textures, so a failure cannot say what"
    " changed, and a refactor of them may fail."
)
_PYOPENGL = "What the game draws with PyOpenGL is not compared. `program.screen = true` compares its pixels."


class Picture:
    def __init__(self, session: Session, origins: Origins, windows: Iterable[Any]) -> None:
        self._session, self._lists = session, bool(session.job.get("drawn"))
        self._sizes = TextSizes(session.job.get("text_sizes") or ())
        self._targets, self._texts = Targets(origins, windows), Texts(origins, self._sizes)
        self._writer = ListWriter()
        self._shown: list[Item] = []
        self._sent: list[Item] = []
        self._unseen: dict[str, str] = {}

    def install(self, hook: ImportHook) -> None:
        if self._lists or self._session.job.get("text_sizes"):
            self._texts.install(hook)
        if self._lists:
            for part in (self._targets, Graphics(self._targets, self._texts), Arcade(self._targets)):
                part.install(hook)

    def start(self) -> None:
        """Starts to report, now that pyglet is known to be the game's library."""
        if self._lists or self._session.job.get("pixels"):
            self._session.facts["canary"] = {}
            self._session.reporters.append(self._report)

    def keep_frame(self, window: Any) -> None:
        self._shown = self._targets.shown(window)

    def _report(self, message: dict[str, Any]) -> None:
        if self._shown is not self._sent:
            items = self._sent = self._shown
            message.update(
                self._writer.write((safe(i.look), *i[1:]) if i.look.kind == TEXT else i for i in items)
            )
            if RAW not in self._unseen and (raw := [i for i in items if i.look[:2] == (PIXELS, RAW)]):
                self._warn(RAW, _RAW.format(count=len(raw), by=raw[0].by or "a library"))
        if "OpenGL.GL" in sys.modules and "OpenGL.GL" not in self._unseen:
            self._warn("OpenGL.GL", _PYOPENGL)
        self._sizes.report(message)

    def _warn(self, kind: str, sentence: str) -> None:
        self._unseen[kind] = sentence
        self._session.facts["unseen"] = list(self._unseen.values())
