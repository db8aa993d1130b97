"""Masks secrets, the names of the user and the host, and absolute paths, in text that is stored or shown.

It errs towards keeping short and ordinary text, since a test cannot see a change in what is masked.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

MASK = "<masked>"

_DISTINCT = 8  # Text of this length is not part of another by chance.
_MOST_KNOWN = 1000  # For a game that makes a new token on every tick.
_MOST_CACHED = 1 << 14

# These match a name in snake case.
_SECRET_NAME = re.compile(
    r"(^|[_.])(token|secret|passw(or)?d|passphrase|authorization|(api|access|auth|secret|private)_?key)$"
)
_DOUBTFUL_NAME = re.compile(  # As in `secret_door`, `tokens[2]` or `credentials.steam`.
    r"(^|[_.])((token|secret|password|credential|api_key)s?(_[^.]*)?|(token|secret|password|credential)s\.[^.]*)$"
)
_GAME_PIECE = re.compile(r".{0,5}|[A-Za-z]{1,10}\d?")  # What a board game calls a `token`.
_ORDINARY = re.compile(r".{0,7}|.*\s.*|([A-Za-z]{1,12}\d{0,2}(_\d{0,2}|$)){1,4}|.*\.[a-z]\w{1,3}", re.DOTALL)
_LABELLED = re.compile(
    r"""(?i)((?:token|secret|password|api_?key)["']?\s?[=:]\s?["']?|\bbearer )([\w.~+/=-]+)"""
)
_RESOURCE = r"(?<!\w):\w+:/[\w./-]*"  # Arcade's `:resources:/images/coin.png` is no path of the machine's.
_PART = r"[\\/]+[\w.@+~-]+"


def is_secret(name: str, text: str) -> bool:
    """Whether text is a secret, going by the name that it is held under."""
    harmless = _harmless_under(name)
    return harmless is not None and text != "" and not harmless.fullmatch(text)


@lru_cache(_MOST_CACHED)
def _harmless_under(name: str) -> re.Pattern[str] | None:
    """Returns what a name may hold that is no secret, or None if that is anything."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name.partition("[")[0]).lower()
    if _SECRET_NAME.search(name):
        return _GAME_PIECE if name.endswith("token") else re.compile("")
    return _ORDINARY if _DOUBTFUL_NAME.search(name) else None


def may_be_same(a: object, b: object) -> bool:
    """Whether two unequal values may differ only through masking.

    If only one is masked, the other may be anything: it is from before masking, or from a machine that has
    no such secret. If both are, the text around the masks must agree.
    """
    masked = [value for value in (a, b) if isinstance(value, str) and MASK in value]
    return len(masked) == 1 or (len(masked) == 2 and (fits(*masked) or fits(*masked[::-1])))


def fits(masked: str, text: str) -> bool:
    """Whether some text in place of each mask gives `text`."""
    if MASK not in masked:
        return masked == text
    first, *middle, last = masked.split(MASK)
    place = len(first)
    for part in middle:
        if (found := text.find(part, place)) < 0:
            return False
        place = found + len(part)
    return text.startswith(first) and text[place:].endswith(last)


class Masker:
    """Learns what is private, and masks it. `is_literal` tells text that is written in the game's code."""

    def __init__(self, is_literal: Callable[[str], bool] = lambda text: False) -> None:
        self.is_literal = is_literal
        self.known: dict[str, bool] = {}  # What is masked within other text, and whether even in a literal.
        self._marked: dict[str, str] = {}
        self._cache: dict[str, str] = {}
        self._paths = _path_pattern(())

    def learn_machine(
        self, environment: Mapping[str, str], names: Iterable[str], folders: Iterable[str]
    ) -> None:
        """Learns what is private even if the game never asks. `names` are the user's and the host's."""
        for name, text in environment.items():
            self.learn_named(name, text)
        for text in names:
            if not _ORDINARY.fullmatch(text):
                self.learn(text)
        self._paths = _path_pattern(folders)

    def learn_named(self, name: str, text: str) -> bool:
        """Learns text if the name that it is held under makes it a secret, and returns whether it does."""
        if not is_secret(name, text):
            return False
        if len(text) >= (_DISTINCT if text.isalpha() else _DISTINCT - 2):
            self.learn(text, always=True)
        return True

    def learn(self, text: str, always: bool = False, shortest: int = 3) -> None:
        """Masks each line of some text from now on, wherever it is. A short one is masked only as a word."""
        for line in map(str.strip, text.splitlines()):
            is_word = len(line) >= shortest and any(map(str.isalpha, line))
            is_new = line not in self.known or always > self.known[line]
            if is_new and (always or is_word or len(line) >= _DISTINCT) and len(self.known) < _MOST_KNOWN:
                self.known[line] = always
                self._cache.clear()

    def mark(self, text: str) -> str:
        """Returns a copy of some text. That very object is masked however short it is, and no equal one."""
        if text not in self._marked:
            self._marked[text] = "".join([text, ""])  # Python shares a string of one character otherwise.
        return self._marked[text]

    def hides(self, name: str, text: str) -> bool:
        """Whether a value is masked whole."""
        return self.learn_named(name, text) or (text != "" and self._marked.get(text) is text)

    def mask(self, text: str) -> str:
        if text not in self._cache:
            if len(self._cache) > _MOST_CACHED:
                self._cache.clear()
            self._cache[text] = self._mask(text)
        return self._cache[text]

    def _mask(self, text: str) -> str:
        lower = text.lower()
        found = [known for known in self.known if known.lower() in lower]
        if found and self.is_literal(text):
            found = [known for known in found if self.known[known]]
        secrets = f"(?i:{'|'.join(map(_as_pattern, sorted(found, key=len, reverse=True))) or '(?!)'})"
        if "/" in text or "\\" in text:  # In one pass: a path may hold a name, and a key may hold slashes.
            text = re.sub(f"{secrets}|{self._paths}", _mask_path, text)
        text = re.sub(secrets, MASK, text) if found else text
        return _LABELLED.sub(lambda pair: pair[0] if _ORDINARY.fullmatch(pair[2]) else pair[1] + MASK, text)


def _as_pattern(known: str) -> str:
    return re.escape(known) if len(known) >= _DISTINCT else rf"(?<![^\W\d_]){re.escape(known)}(?![^\W\d_])"


def _path_pattern(folders: Iterable[str]) -> str:
    """Matches an absolute path. Only in one of these folders may it have a space, or a single part."""
    known = sorted((folder for folder in folders if len(folder) > 3), key=len, reverse=True)
    starts = [rf"{re.escape(folder)}(?![\w-])" for folder in known]
    starts += [r"(?<![/\\])/[\w.@+~-]*\w(?=/[\w.])", r"[A-Za-z]:(?=[\\/]+\w\w)"]
    return rf"(?<![\w.>~-])(?:{'|'.join(starts)})((?:{_PART})*)|({_RESOURCE})"


def _mask_path(path: re.Match[str]) -> str:
    """Keeps what is the same on every machine: a file's name, or its place in an installed package."""
    kept = re.search(r"(?<=-packages)/.*|/[^/]*\w\.[A-Za-z]+\.?$", re.sub(r"\\+", "/", path[1] or ""))
    return path[2] or MASK + (kept[0] if kept else "")
