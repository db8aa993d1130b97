"""How a scenario refers to game code."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from simcore.model.problems import Problem


class GameSource:
    """Game code that may be run: a `Game`, or a file or module that a loaded scenario file named.

    A scenario's data holds only the name. A bare name, as in a replay, never runs anything.
    """

    def _name(self) -> str:
        raise NotImplementedError


def game_name(game: GameSource | str) -> str:
    return game if isinstance(game, str) else game._name()


def _game(value: Any) -> GameSource | str:
    if isinstance(value, GameSource) or (isinstance(value, str) and 0 < len(value) <= 4096):
        return value
    raise Problem("must be a Python file, a module's name, or in Python a `simcore.Game`")


GameReference = Annotated[
    GameSource | str,
    PlainValidator(_game, json_schema_input_type=str),
    PlainSerializer(game_name, return_type=str),
]
