"""A reel as the JSON that the page's `Run` takes."""

from base64 import b64encode
from typing import Any

from simcore.viewer.framing import framing
from simcore.viewer.reel import Reel

_FRAMED_TICKS = 600  # The opening view suits this much of the run; looking at all would unpack all.


class Feed:
    """`opening` gives all that the reel holds; after that, `news` gives what it has gained."""

    def __init__(self, reel: Reel) -> None:
        self._reel = reel
        self._sent: dict[str, int] = {}

    def opening(self) -> dict[str, Any]:
        reel, scenery = self._reel, self._reel.scenery
        start = reel.chunks[0].first
        level = scenery and {
            "rate": scenery.level.tick_rate,
            "penWidth": scenery.level.pen.width,
            "penArea": scenery.level.pen.area,
            "curves": scenery.curves,
            "links": [vars(link) for link in scenery.links],
        }
        facts = {"name": reel.name, "complete": reel.complete, "level": level}
        return {**facts, "home": framing(reel, start, start + _FRAMED_TICKS), **self.news()}

    def news(self) -> dict[str, Any]:
        reel, scenery = self._reel, self._reel.scenery
        lists: dict[str, list[Any]] = {
            "chunks": reel.chunks,
            "events": reel.events,
            "stances": reel.stances,
            "drawing": reel.drawing,
            "marks": reel.marks,
            "figures": scenery.figures if scenery else [],
            "gone": list(scenery.gone.items()) if scenery else [],
        }
        news = {key: items[self._sent.get(key, 0) :] for key, items in lists.items()}
        self._sent = {key: len(items) for key, items in lists.items()}
        news["figures"] = [vars(figure) for figure in news["figures"]]
        news["chunks"] = [{**one._asdict(), "poses": b64encode(one.poses).decode()} for one in news["chunks"]]
        return {"ticks": reel.ticks, "outcome": reel.outcome, **news}
