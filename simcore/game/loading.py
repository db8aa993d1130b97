"""Loads a game from the Python file or module that a scenario file names."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module, invalidate_caches
from io import StringIO
from pathlib import Path
from threading import RLock
from types import CodeType, ModuleType

from simcore.errors import ScenarioError
from simcore.game.errors import game_error
from simcore.game.game import Game, Handler
from simcore.model.game import GameSource
from simcore.usercode import GameCode

_IMPORTING = RLock()  # `sys.path` and `sys.modules` are the whole process's.


@dataclass(eq=False)
class GameModule(GameSource):
    """A module that defines `game`. The scenario's folder is searched before Python's own path."""

    name: str
    folder: Path
    code: GameCode | None = None  # Its source is read once, for the first run that is recorded.

    def _name(self) -> str:
        return self.name

    def load(self) -> Game:
        """Runs the game's modules afresh, so that no run sees the global state of another."""
        with _IMPORTING, _own_imports(self.folder, self.name.partition(".")[0]):
            try:
                module = self._import()
            except ModuleNotFoundError as error:
                if f"{self.name}.".startswith(f"{error.name}."):
                    hint = 'a file\'s name ends in ".py"'
                    raise ScenarioError(f"game: no module is named {self.name!r}; {hint}") from None
                raise game_error(error, f"{self.name} failed to load") from None
            except (Exception, SystemExit) as error:
                raise game_error(error, f"{self.name} failed to load") from None
        if not isinstance(game := getattr(module, "game", None), Game):
            raise ScenarioError(f"game: {self.name} must define `game = simcore.Game()`")
        return game

    def _import(self) -> ModuleType:
        invalidate_caches()
        return import_module(self.name)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"code": None}


@dataclass(eq=False, kw_only=True)
class GameFile(GameModule):
    """A file that defines `game`. It holds the file's text, so it can be sent to another machine."""

    path: Path
    source: str

    def _import(self) -> ModuleType:
        module = ModuleType(f"_simcore_game_{self.path.stem}")
        module.__file__ = filename = str(self.path)
        code, lines = _compiled(filename, self.source)
        linecache.cache[filename] = len(self.source), None, lines, filename  # For tracebacks and blame.
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        exec(code, module.__dict__)
        return module


@lru_cache(maxsize=16)
def _compiled(filename: str, source: str) -> tuple[CodeType, list[str]]:
    return compile(source, filename, "exec", dont_inherit=True), StringIO(source, None).readlines()


@contextmanager
def _own_imports(folder: Path, package: str) -> Iterator[None]:
    """Lets a game import from its folder, and then forgets those modules, so that edits to them count.

    No bytecode is cached, since Python misses an edit that keeps a file's size within one second.
    """
    before, writes_no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_no_bytecode
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            file, top = Path(getattr(sys.modules[name], "__file__", None) or ""), name.partition(".")[0]
            library = top == "simcore" or "site-packages" in file.parts or file.suffix != ".py"
            if not library and (top == package or file.is_relative_to(folder)):
                del sys.modules[name]


def handlers_of(source: GameSource | str) -> list[Handler]:
    """Loads a scenario's game, and returns its handlers."""
    if not isinstance(source, Game | GameModule):
        raise ScenarioError(
            f"game: {source!r} is only a name here, and simcore runs no code by name alone; "
            "read the scenario with `load_scenario`, or give it a `simcore.Game`"
        )
    return (source if isinstance(source, Game) else source.load())._handlers


def code_of(source: GameSource | str, handlers: list[Handler]) -> GameCode:
    """Returns the source of a game's handlers, as blame needs it."""
    if isinstance(source, GameModule):
        source.code = source.code or GameCode(handler.function for handler in handlers)
        return source.code
    assert isinstance(source, Game)
    return source._code
