"""A user's own program, as the subject of a scenario."""

import re
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from simcore.model.base import Flag, Table, one_of
from simcore.model.conditions import Condition, check_on_variables
from simcore.model.problems import Problem

_Text = Annotated[str, Field(strict=True, max_length=4096, pattern=r"^[^\x00]*$")]
_Word = Annotated[_Text, Field(min_length=1)]
_Path = Annotated[_Word, BeforeValidator(lambda path: fspath(path) if isinstance(path, PathLike) else path)]
_Side = Annotated[int, Field(strict=True, ge=16, le=4096)]


def is_address(page: str) -> bool:
    return re.match("https?://", page) is not None


class Program(Table):
    """A Python game or a web page, which runs unmodified in a process of its own."""

    run: _Path | None = Field(None, description="The game's entry file.")
    module: _Word | None = Field(None, description="The game's entry module, as for `python -m`.")
    page: _Path | None = Field(None, description="The game's HTML file, or a dev server's address.")
    size: tuple[_Side, _Side] | None = Field(None, description="A page's window; by default 1280 × 720.")
    touch: Flag | None = Field(None, description="Whether a page's pen is a finger, and not the mouse.")
    routes: dict[_Word, _Path] | None = Field(None, description="The file to serve a page for each address.")
    args: list[_Text] = []
    cwd: _Path | None = Field(None, description="By default the entry file's folder.")
    python: _Path | None = Field(None, description="The game's interpreter; by default simcore's.")
    compare: list[Literal["picture", "sound", "state"]] = Field(
        ["picture", "sound", "state"], min_length=1, description="What decides a test's verdict."
    )
    watch: list[_Word] = Field([], description="Patterns on the names to compare; by default all.")
    ignore: list[_Word] = Field([], description="Patterns on the names to leave out.")
    screen: Flag = Field(False, description="Also keeps a checksum of the pixels, as the variable `screen`.")
    timeout: Annotated[float, Field(strict=True, gt=0, le=86400)] = Field(
        30.0, description="Real seconds without a frame, after which the game is taken to hang."
    )
    saves: _Path | None = Field(None, description="A folder whose `game` and `home` are laid over those two.")
    network: Flag = Field(False, description="Lets the game reach other machines.")
    win: Condition | None = None
    lose: Condition | None = None

    _from_replay: bool = PrivateAttr(False)  # Then it is never run: a replay may come from anyone.
    _first_saves: dict[str, str | None] = PrivateAttr({})  # As its golden found them; None for no file.
    _old_files: dict[str, bytes | None] = PrivateAttr({})  # Earlier code and data, to lay over the game's.
    _own_stream: list[tuple[str, int, str]] = PrivateAttr([])  # Calls of `random` that shift no others.
    _text_sizes: list[Any] = PrivateAttr([])  # As its golden measured them, in place of this machine's.

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        one_of(self, "run", "module", "page")
        for key in ("python", "screen") if self.page else ("size", "touch", "routes"):
            if getattr(self, key):
                raise Problem("does not go with `page`" if self.page else "is only for a `page`", key)
        for key, condition in (("win", self.win), ("lose", self.lose)):
            if condition:
                check_on_variables(condition, key)
        return self
