"""Works out how far a pygame game has scrolled, so that outlines land on its picture.

pygame has no camera, so the answer comes from the game's `blit` calls. It is used for pictures only.
"""

from __future__ import annotations

import builtins
import sys
from collections import Counter
from typing import Any

from .instrument import BLIT
from .session import Session


class ScrollTracker:
    def __init__(self, pygame: Any, session: Session) -> None:
        self._pygame, self._session = pygame, session
        self._tick = -1
        self._votes: Counter[tuple[float, float]] = Counter()
        self._canvases: set[int] = set()  # The ids of the surfaces that were drawn on in this tick.

    def blit(self, target: Any, *args: Any, **options: Any) -> Any:
        result = target.blit(*args, **options)
        if self._session.wants_pixels and isinstance(target, self._pygame.Surface) and len(args) > 1:
            if self._tick != self._session.tick:
                self._tick, self._votes, self._canvases = self._session.tick, Counter(), set()
            self._canvases.add(id(target))
            if target is self._pygame.display.get_surface():
                self._vote(target, sys._getframe(1).f_locals, *args[:3])
        return result

    def _vote(self, screen: Any, local_values: Any, source: Any, place: Any, area: Any = None) -> None:
        x, y = tuple(self._pygame.Rect(place) if len(place) != 2 else place)[:2]
        if not isinstance(x, (int, float)):
            x, y = x
        if id(source) in self._canvases and not screen.get_rect().contains(source.get_rect()):
            left, top = self._pygame.Rect(area).topleft if area else (0, 0)
            self._votes[left - x, top - y] += 1000  # The whole level was drawn there, and this is the view.
        for value in list(local_values.values()):
            held = getattr(value, "__dict__", {})
            rect: Any = held.get("rect", held.get("_Sprite__rect"))
            if hasattr(rect, "topleft") and rect.size == source.get_size():
                self._votes[round(rect.x - x), round(rect.y - y)] += 1
        if self._votes:
            self._session.view = self._votes.most_common(1)[0][0]


def install(pygame: Any, session: Session) -> None:
    setattr(builtins, BLIT, ScrollTracker(pygame, session).blit)
