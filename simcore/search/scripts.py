"""Filters, builds and saves scripts."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from simcore.files import FilePath, atomic_write
from simcore.formats.documents import relative_path
from simcore.formats.programs import with_relative_paths
from simcore.formats.writing import format_json
from simcore.game.game import Game
from simcore.game.loading import GameFile, GameModule, handlers_of
from simcore.model.game import GameSource, game_name
from simcore.model.inputs import (
    Curve,
    Hold,
    Input,
    Pen,
    Place,
    Press,
    Release,
    Stroke,
    meaning_of,
    script_adapter,
)
from simcore.model.level import Level, PenSettings
from simcore.model.scenario import Scenario, with_changes

Script = list[Input]
HERO = "hero"
OPPOSITE_KEYS = {"left": "right", "right": "left", "up": "down", "down": "up"}


class Key(NamedTuple):
    who: str
    name: str

    @property
    def addressee(self) -> str | None:
        """The `who` of an input, which is left out for the hero."""
        return None if self.who == HERO else self.who


Keys = tuple[Key, ...]  # Sorted, as the order in which a script presses them.
Move = tuple[Keys, int]  # The keys that are down, and for how many ticks.

KEY_INPUTS = Press, Release, Hold
PEN_INPUTS = Pen, Stroke, Curve

PLAYER_INPUTS = *KEY_INPUTS, *PEN_INPUTS, Place

InputKind = Literal["keys", "pen", "place"]
INPUT_TYPES: dict[InputKind, tuple[type, ...]] = {"keys": KEY_INPUTS, "pen": PEN_INPUTS, "place": (Place,)}

DOT_WIDTHS = 2.0  # A stroke no longer than so many widths of the pen is a dot.


def without(script: Script, kinds: tuple[type, ...]) -> Script:
    return [item for item in script if not isinstance(item, kinds)]


def end_of(item: Input) -> int:
    """Returns the tick at which an input is over."""
    return (item.tick or 0) + (item.ticks if isinstance(item, Hold) else 0)


def is_drawing_level(level: Level) -> bool:
    """Tells whether the player is meant to draw. Every level has a pen, even if it is played otherwise."""
    only_way = level.hero_start() is None and not level.place
    return level.pen.strokes != 0 and (only_way or level.pen != PenSettings())


def moves_to_holds(moves: Iterable[Move]) -> Script:
    """Returns a `hold` for each unbroken time that a key is down."""
    spans: list[tuple[int, Key, int]] = []
    since: dict[Key, int] = {}
    tick = 0
    for keys, ticks in (*moves, ((), 0)):
        spans += [(since.pop(key), key, tick) for key in list(since) if key not in keys]
        since |= {key: tick for key in keys if key not in since}
        tick += ticks
    return [Hold(key.name, end - start, tick=start, who=key.addressee) for start, key, end in sorted(spans)]


def holds_to_moves(script: Script, longest: int) -> Iterator[Move]:
    """Yields the moves that hold what a script holds, up to its last input. None is longer than given."""
    changes: dict[int, list[tuple[Key, bool]]] = {0: []}
    for item in sorted(script, key=lambda item: item.tick or 0):
        match item:
            case Press(press=name) | Release(release=name) | Hold(hold=name):
                key = Key(item.who or HERO, meaning_of(name))
                changes.setdefault(item.tick or 0, []).append((key, not isinstance(item, Release)))
                if isinstance(item, Hold):
                    changes.setdefault(end_of(item), []).append((key, False))
    held: dict[Key, bool] = {}
    for start, end in pairwise([*sorted(changes), max(changes) + longest]):
        held.update(changes[start])
        keys = tuple(sorted(key for key, down in held.items() if down))
        yield from ((keys, min(longest, end - tick)) for tick in range(start, end, longest))


def input_data(item: Input) -> dict[str, Any]:
    (data,) = script_adapter().dump_python([item], mode="json", exclude_defaults=True)
    return dict(_whole_floats_as_ints(data))


def scenario_data(scenario: Scenario) -> dict[str, Any]:
    """Returns the scenario as plain data with its level written in, less the defaults."""
    rest = with_changes(scenario, script=[]).model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {
        "ticks": scenario.ticks,
        "script": list(map(input_data, scenario.script)),
        **_whole_floats_as_ints(rest),
    }


def validated(data: dict[str, Any], original: Scenario) -> Scenario:
    """Makes a scenario from data that came from the original, and so may run its code."""
    return Scenario.model_validate(data | {"game": original.game} if original.game else data)


def save_scenario(scenario: Scenario, path: FilePath) -> None:
    """Writes the scenario as JSON, with an input, a body or a row of tiles on each line."""
    data = scenario_data(scenario)
    if scenario.game:
        data["game"] = name_from(Path(path).parent, scenario.game)
    if scenario.program:
        data["program"] = with_relative_paths(data["program"], Path(path).parent)
    with atomic_write(path) as file:
        file.write(format_json(data).encode())


def name_from(folder: Path, game: GameSource | str) -> str:
    """Returns what a scenario file in this folder must call the game."""
    file = None
    if isinstance(game, GameModule):
        file = game.path if isinstance(game, GameFile) else game.folder / f"{game.name}.py"
    elif isinstance(game, Game) and (handlers := handlers_of(game)):
        file = Path(getattr(getattr(handlers[0].function, "__code__", None), "co_filename", ""))
    if not (file and file.is_file()):
        return game_name(game)
    try:
        return relative_path(folder, file)
    except ValueError:  # It is on another drive.
        return file.resolve().as_posix()


def _whole_floats_as_ints(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _whole_floats_as_ints(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_whole_floats_as_ints, data))
    return (
        int(data) if isinstance(data, float) and repr(data).endswith(".0") and repr(data) != "-0.0" else data
    )
