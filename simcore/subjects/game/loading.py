"""Loads a game from the Python file or module that a scenario file names."""

import linecache
import sys
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module, invalidate_caches
from io import StringIO
from pathlib import Path
from types import CodeType, ModuleType

from simcore.errors import ScenarioError
from simcore.files import note_read, watching_reads
from simcore.model.game import GameSource
from simcore.subjects.game.errors import game_error
from simcore.subjects.game.game import Game, Handler
from simcore.usercode import GameCode
from simcore.usercode.imports import own_imports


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
        read: list[Path] = []
        package = None if isinstance(self, GameFile) else self.name.partition(".")[0]
        with own_imports(self.folder, package) as modules, watching_reads(read.append):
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
        game._source, game._modules, game._data_files = self, modules, read
        for file in modules:
            if not (isinstance(self, GameFile) and file == self.path):  # Its text was read with the scenario.
                note_read(file)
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


def load_game(source: GameSource | str) -> Game:
    """Returns a scenario's game, loaded afresh if it comes from a file or a module."""
    if not isinstance(source, Game | GameModule):
        raise ScenarioError(
            f"game: {source!r} is only a name here, and simcore runs no code by name alone; "
            "read the scenario with `load_scenario`, or give it a `simcore.Game`"
        )
    return source if isinstance(source, Game) else source.load()


def handlers_of(source: GameSource | str) -> list[Handler]:
    return load_game(source)._handlers
