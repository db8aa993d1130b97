"""Reports the picture of a game in pygame, pygame-ce or Pygame Zero."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...imports import ImportHook
from ...masking import MASK
from ...session import Session
from ..messages import PIXELS, TEXT, UNJUDGED, ListWriter
from ..origins import Origins
from ..text_sizes import TextSizes
from .drawing import Drawing
from .fonts import Fonts
from .pixels import FrameHasher, canary
from .tracker import Tracker

_ONLY_PIXELS = (
    "The game draws with OpenGL or a Renderer, so only its pixels are compared: a failure cannot say what"
    " changed, and a machine that draws differently needs its own golden."
)


class Screen:
    """Adds the picture's keys to a message. `shown` gives the surface, and whether it is a copy."""

    def __init__(
        self,
        session: Session,
        hook: ImportHook,
        pygame: Any,
        origins: Origins,
        shown: Callable[[], tuple[Any, bool]],
    ) -> None:
        self._session, self._shown = session, shown
        self._pygame = pygame
        self._canary: dict[str, str] = {}
        self._parts_sent = 0
        self._hasher, self._writer = FrameHasher(pygame), ListWriter()
        self._tracker = Tracker(pygame, origins) if session.job.get("drawn") else None
        self._sizes = TextSizes(session.job.get("text_sizes") or ())
        self._sent: str | None = None
        self._shows_masked = self._warned = False
        fonts = Fonts(pygame, origins, self._sizes, self._tracker, self._canary)
        fonts.install()
        hook.after("pygame.freetype", fonts.install_freetype)
        if self._tracker:
            Drawing(self._tracker).install()

    def report(self, message: dict[str, Any]) -> None:
        if not self._parts_sent:  # Only now, since `pygame.init` chooses the blitter.
            self._canary.update(canary(self._pygame))
        if len(self._canary) > self._parts_sent:
            self._session.facts["canary"], self._parts_sent = self._canary, len(self._canary)
        surface, is_copy = self._shown()
        if is_copy and not self._warned:
            self._warned, self._session.facts["unseen"] = True, [_ONLY_PIXELS]
        pixels = "0" * 8 if surface is None else self._hasher.hash(surface)
        if self._tracker:
            items = [] if surface is None else self._tracker.items(surface, pixels)
            if items is not None:
                self._shows_masked = any(MASK in i.look.name for i in items if i.look.kind in (TEXT, PIXELS))
                message.update(self._writer.write(items))
        pixels = UNJUDGED if self._shows_masked else pixels
        if pixels != self._sent and self._session.job.get("pixels"):
            message["pixels"] = self._sent = pixels
        self._sizes.report(message)
