"""What a run says of its picture and sound, whatever library draws it. Both ends of the pipe use this.

Keys of the job, each off or empty if it is missing:

    pixels      Whether to hash each frame.
    sound       Whether to report sounds.
    drawn       Whether to list what each frame shows. This is the costly one.
    text_sizes  A golden's `text_sizes`, joined. The game is given these in place of this machine's.

Keys of a frame's message. The first two are missing when they are as in the frame before:

    pixels      A hash of the frame, or `UNJUDGED`.
    drawn       The frame's items, bottom first, as `ListWriter` writes them.
    looks       The looks that `drawn` uses for the first time.
    sounds      Each `Sound` of the tick, as a list.
    text_sizes  `[font, text, *numbers]` for each text that the game first measured or drew in this tick.

Facts, each sent whole when it changes:

    canary      A hash for each part of this machine's drawing that the run used: see `draws_alike`.
    unseen      Sentences on what the list, or the hash too, cannot see in this game.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

UNJUDGED = ""  # The hash of a frame that only its list can judge, such as one that shows masked text.

IMAGE, TEXT, SHAPE, FILL, PIXELS = KINDS = "image", "text", "shape", "fill", "pixels"
BY_LIST = "list"  # A part of the canary: the hashes are of the list, so only equal ones decide.
START, STOP, PAUSE, RESUME, VOLUME = SOUND_EVENTS = "start", "stop", "pause", "resume", "volume"


class Look(NamedTuple):
    """What an item looks like, wherever it is. A colour is `#rrggbb`, or `#rrggbbaa` if it is translucent.

    kind    name                    source
    image   its file's path         (hash of its content,)
    text    the string              (font, size in px, style, colour, background or "", width, height)
    shape   rect, ellipse, circle,  (colour, line width or 0 if filled, *numbers). The numbers are the x and y
            polygon, lines, arc...  of each point, or else a width and a height and then any radii or angles
    fill    its colour              ()
    pixels  ""                      (hash of the pixels,)

    A font is `default`, a system font's name as the game asked for it, or `PATH#HASH` for the game's own.
    Its style has any of b, i, u and s, and j if it is jagged, and then any other setting after a space.
    Raw pixels that may show masked text have the mask as their name.

    The steps are done to the source in order, and give an image of `width` by `height`:

    ("crop", x, y, width, height)   What lies outside the source is clear.
    ("scale", width, height)
    ("flip", across, down)          Each is 0 or 1.
    ("rotate", degrees)             Anticlockwise. The image grows to hold its corners.
    ("alpha", 0 to 255)
    ("key", colour)                 That colour is clear.
    ("blend", mode)                 How it joins what is under it: add, sub, mult, min, max...
    (any other name, ...)           An effect that only tells two looks apart.
    """

    kind: str
    name: str
    source: tuple[Any, ...]
    steps: tuple[tuple[Any, ...], ...]
    width: int
    height: int

    @property
    def identity(self) -> tuple[Any, ...]:
        """What is compared. An image or a font is its content, so its file may be renamed."""
        if self.kind == TEXT:
            return self._replace(source=(self.source[0].rpartition("#")[2], *self.source[1:]))
        return self._replace(name="") if self.kind == IMAGE else self


class Item(NamedTuple):
    """A look with its top left corner on the screen, in px from the top left. It may reach off the screen."""

    look: Look
    x: int
    y: int
    by: str  # The game's function that drew it, as `player.py:Player.draw`. It is never compared.

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.look.identity, self.x, self.y

    def overlaps(self, other: Item) -> bool:
        across = -other.look.width < other.x - self.x < self.look.width
        return across and -other.look.height < other.y - self.y < self.look.height


class Sound(NamedTuple):
    """Something that the player hears happen. A sound that plays to its end has no `STOP`."""

    event: str
    name: str  # Its file's path, or `sound 1a2b3c4d` if it has none.
    content: str  # A hash, so that its file may be renamed.
    volume: int  # Of 100, at the end of the tick. Nothing is said of a sound while it is silent.
    times: int  # How often a `START` is to play it, or -1 for ever. Each later round is a `START` with 0.
    by: str  # As for an item.

    @property
    def is_repeat(self) -> bool:
        return self.event == START and not self.times

    @property
    def identity(self) -> tuple[Any, ...]:
        """What is compared. A tick's sounds are sorted by it."""
        return self.event, self.content, self.volume


def draws_alike(canary: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """Whether two runs' pixels can be compared. The parts are `library`, `blitter` and `font NAME`.

    A font that only one run used is a change in the game, and not in the machine.
    """
    if BY_LIST in canary or BY_LIST in other:
        return False
    return all(canary[part] == other[part] for part in canary.keys() & other.keys())


def differences(old: Sequence[Item], new: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Returns the items that only `old` shows, and those that only `new` does.

    Order counts only between items that overlap. If nothing else differs, each side has the one on top.
    """
    before, after = [item.identity for item in old], [item.identity for item in new]
    if before == after:
        return [], []
    gone, come = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if gone or come:
        return [i for i in old if i.identity in gone], [i for i in new if i.identity in come]
    waiting = list(old)
    for item, identity in zip(new, after):
        place = before.index(identity)
        if under := next(filter(item.overlaps, waiting[:place]), None):
            return [item], [under]
        del waiting[place], before[place]
    return [], []


class ListWriter:
    """Writes each frame's items as pieces of the frame before, so that a scrolling level takes a few numbers.

    A piece is `[look, x, y]` for one item, or `[first, count, dx, dy]` for a run of the last frame's, moved.
    Looks are numbered from 0 in the order that they are sent, each as `[*look, by]`.
    """

    def __init__(self) -> None:
        self._numbers: dict[tuple[Look, str], int] = {}
        self._last: list[tuple[int, int, int]] = []

    def write(self, items: Iterable[tuple[Look, int, int, str]]) -> dict[str, Any]:
        """Returns the keys for a frame's message."""
        numbers, known = self._numbers, len(self._numbers)
        rows = [(numbers.setdefault((look, by), len(numbers)), x, y) for look, x, y, by in items]
        if rows == self._last:
            return {}
        message: dict[str, Any] = {"drawn": _pieces(self._last, rows)}
        if len(numbers) > known:
            new = zip(range(len(numbers) - known), reversed(numbers))
            message["looks"] = [[*look, by] for _, (look, by) in new][::-1]
        self._last = rows
        return message


def _pieces(last: list[tuple[int, int, int]], rows: list[tuple[int, int, int]]) -> list[list[int]]:
    places = {row: place for place, row in enumerate(last)}
    alike: dict[int, list[int]] = {}
    for place, row in enumerate(last):
        alike.setdefault(row[0], []).append(place)
    pieces: list[list[int]] = []
    following = dx = dy = -1  # Where the last piece ended, if it is a run, and how the last run moved.
    for look, x, y in rows:
        moved = look, x - dx, y - dy
        if 0 <= following < len(last) and last[following] == moved:
            pieces[-1][1] += 1
            following += 1
        elif look in alike:
            first = places.get(moved, places.get((look, x, y)))
            if first is None:
                first = min(alike[look][:64], key=lambda at: abs(last[at][1] - x) + abs(last[at][2] - y))
            following, dx, dy = first + 1, x - last[first][1], y - last[first][2]
            pieces.append([first, 1, dx, dy])
        else:
            following = -1
            pieces.append([look, x, y])
    return pieces


class ListReader:
    """Follows the messages of a `ListWriter`, from the first."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._looks: list[tuple[Look, str]] = []

    def read(self, message: Mapping[str, Any]) -> list[Item]:
        """Returns a frame's items. It is the very same list as before if nothing changed."""
        for kind, name, source, steps, width, height, by in message.get("looks", ()):
            self._looks.append((Look(kind, name, tuple(source), tuple(map(tuple, steps)), width, height), by))
        if "drawn" in message:
            last, self.items = self.items, []
            for piece in message["drawn"]:
                if len(piece) == 3:
                    look, by = self._looks[piece[0]]
                    self.items.append(Item(look, piece[1], piece[2], by))
                else:
                    first, count, dx, dy = piece
                    self.items += [
                        Item(i.look, i.x + dx, i.y + dy, i.by) for i in last[first : first + count]
                    ]
        return self.items
