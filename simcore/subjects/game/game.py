"""The `Game`, on which a user's rules register their handlers."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from inspect import getattr_static
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Literal, NamedTuple, Protocol, TypeVar

from simcore.model.game import GameSource
from simcore.usercode import Fingerprints, GameCode, fingerprint_data

F = TypeVar("F", bound=Callable[..., object])

Trigger = Literal["on_press", "on_release", "on_pen", "each_tick", "on_touch", "on_event"]

_CALL_DEPTH = 3


class Handler(NamedTuple):
    trigger: Trigger
    names: tuple[str, ...]  # The key, the pen's action, the event's type, or the bodies' names.
    every: int
    function: Callable[..., object]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    def mentions(self, word: str) -> bool:
        """Tells whether it has this text or attribute in it, or a function does that it seems to call."""
        return word in _words_in(self.function, _CALL_DEPTH)


def _words_in(function: object, depth: int) -> Iterator[object]:
    function = function.__func__ if isinstance(function, MethodType | staticmethod) else function
    if not isinstance(function, FunctionType):
        return
    codes = [function.__code__]
    for code in codes:  # Lambdas and comprehensions join the list.
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
        yield from (one for one in (*code.co_consts, *code.co_names) if isinstance(one, str))
        for owner in map(function.__globals__.get, code.co_names if depth else ()):
            for called in (owner, *(getattr_static(owner, name, None) for name in code.co_names)):
                yield from _words_in(called, depth - 1)


class Origin(Protocol):
    """The file or module that a game was loaded from."""

    code: GameCode | None

    @property
    def folder(self) -> Path: ...

    def load(self) -> "Game": ...


class Game(GameSource):
    """A game's rules. Each method is a decorator for a handler; handlers run in the order written."""

    # If simcore loaded it: where from, and what that imported and read.
    _source: Origin | None = None
    _modules: Sequence[Path] = ()
    _data_files: Sequence[Path] = ()

    def __init__(self) -> None:
        self._handlers: list[Handler] = []

    def on_press(self, key: str) -> Callable[[F], F]:
        """Calls `handler(world, character)` when a key goes down. With no hero, the character is None."""
        return self._decorator("on_press", key)

    def on_release(self, key: str) -> Callable[[F], F]:
        """Calls `handler(world, character)` when a key comes up. With no hero, the character is None."""
        return self._decorator("on_release", key)

    def on_pen(self, action: Literal["down", "move", "up"]) -> Callable[[F], F]:
        """Calls `handler(world, point)` when the mouse or a finger does this, before anything moves."""
        if isinstance(action, str) and action not in ("down", "move", "up"):
            raise ValueError(f'on_pen takes "down", "move" or "up", not {action!r}')
        return self._decorator("on_pen", action)

    def each_tick(self, name: str | None = None, every: int = 1) -> Callable[[F], F]:
        """Calls `handler(world)`, or `handler(world, body)` for each body with the name, before they move."""
        if type(every) is not int or every < 1:
            raise ValueError(f"`every` must be a whole number of ticks from 1, not {every!r}")
        return self._decorator("each_tick", *(() if name is None else (name,)), every=every)

    def on_touch(self, a: str, b: str) -> Callable[[F], F]:
        """Calls `handler(world, first, second, contact)` when bodies with these names begin to touch."""
        return self._decorator("on_touch", a, b)

    def on_event(self, type: str) -> Callable[[F], F]:
        """Calls `handler(world, event)` for each event of this type, in the tick that it happens in."""
        return self._decorator("on_event", type)

    def _decorator(self, trigger: Trigger, *names: object, every: int = 1) -> Callable[[F], F]:
        if any(map(callable, names)):
            raise TypeError(f"call it to get the decorator: @game.{trigger}(...), with brackets")
        if not all(isinstance(name, str) and name for name in names):
            raise TypeError(f"{trigger} takes names as text, not {', '.join(map(repr, names))}")

        def register(function: F) -> F:
            self._handlers.append(Handler(trigger, tuple(map(str, names)), every, function))
            self.__dict__.pop("_code", None)
            return function

        return register

    def _name(self) -> str:
        codes = (getattr(handler.function, "__code__", None) for handler in self._handlers)
        return next((Path(code.co_filename).name for code in codes if code), "game")

    @cached_property
    def _code(self) -> GameCode:
        """The source of the handlers, as blame needs it."""
        functions = (handler.function for handler in self._handlers)
        if self._source is None:
            return GameCode(functions)
        self._source.code = self._source.code or GameCode(functions, self._modules)
        return self._source.code

    def _data_fingerprints(self) -> Fingerprints:
        root = self._source.folder if self._source else Path()
        return fingerprint_data(
            root, {Path(os.path.relpath(file.resolve(), root)).as_posix(): 0 for file in self._data_files}
        )

    def __getstate__(self) -> dict[str, object]:
        return {"_handlers": self._handlers}
