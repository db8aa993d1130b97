"""Works out how far a pygame game has scrolled, so that outlines land on its picture.

pygame has no camera, so the answer comes from the game's `blit` calls. It is used for pictures only.
"""

from __future__ import annotations

import sys
from collections import Counter
from types import FrameType
from typing import Any

from ..capture.poses import attributes_of
from ..determinism.builtin_types import replace_method
from ..session import Session

_ALIGNED = 5  # px. Games round where they draw.


class ScrollTracker:
    def __init__(self, pygame: Any, session: Session) -> None:
        self._pygame, self._session = pygame, session
        self._tick = -1
        self._votes: Counter[tuple[float, float]] = Counter()
        self._canvases: set[int] = set()  # The ids of the surfaces that were drawn on in this tick.

    def follow(self, caller: FrameType, target: Any, args: tuple[Any, ...]) -> None:
        if (
            self._session.wants_pixels
            and caller.f_code.co_filename in self._session.source.files
            and len(args) > 1
        ):
            if self._tick != self._session.tick:
                self._tick, self._votes, self._canvases = self._session.tick, Counter(), set()
            self._canvases.add(id(target))
            if target is self._pygame.display.get_surface():
                self._vote(target, caller.f_locals, *args[:3])

    def _vote(self, screen: Any, local_values: Any, source: Any, place: Any, area: Any = None) -> None:
        x, y = tuple(self._pygame.Rect(place) if len(place) != 2 else place)[:2]
        if not isinstance(x, (int, float)):
            x, y = x
        if self._session.flipped_space is not None:
            self._vote_by_physics(screen, source.get_rect(topleft=(x, y)).center)
        elif id(source) in self._canvases and not screen.get_rect().contains(source.get_rect()):
            left, top = self._pygame.Rect(area).topleft if area else (0, 0)
            self._votes[left - x, top - y] += 1000  # The whole level was drawn there, and this is the view.
        else:
            self._vote_by_sprite(list(local_values.values()), source.get_size(), x, y)
        for view, votes in self._votes.most_common(1):
            if votes > 1 or self._session.flipped_space is None:  # One body may be in line by chance.
                self._session.view = view

    def _vote_by_sprite(self, local_values: list[Any], size: tuple[int, int], x: float, y: float) -> None:
        """Takes a sprite of the image's size, among the caller's variables, for the one being drawn."""
        for held in map(attributes_of, local_values):
            rect: Any = held.get("rect", held.get("_Sprite__rect"))
            if hasattr(rect, "topleft") and rect.size == size:
                self._votes[round(rect.x - x), round(rect.y - y)] += 1

    def _vote_by_physics(self, screen: Any, centre: tuple[int, int]) -> None:
        """Takes a body in line with the image for the one being drawn, to find where y = 0 is drawn."""
        for x, y in (body.position for body in self._session.flipped_space.bodies):
            if abs(x - centre[0]) < _ALIGNED and abs(y) < 1e9:
                height = y + centre[1] - screen.get_height()
                self._votes[0, round(height / _ALIGNED) * _ALIGNED] += 1


def install(pygame: Any, session: Session) -> None:
    tracker, real = ScrollTracker(pygame, session), pygame.Surface.blit

    def blit(target: Any, *args: Any, **options: Any) -> Any:
        result = real(target, *args, **options)
        tracker.follow(sys._getframe(1), target, args)
        return result

    replace_method(pygame.Surface, "blit", blit)
