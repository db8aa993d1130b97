"""Saves a play as a test: a scenario that expects what happened, and its golden replay."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from simcore import limits
from simcore.compare.diff import diff
from simcore.errors import SimcoreError
from simcore.files import atomic_write, os_errors_as, read_text
from simcore.formats.documents import relative_path
from simcore.formats.writing import format_json
from simcore.model.scenario import Scenario
from simcore.play.loading import LoadedLevel
from simcore.replay.replay import Replay, load_replay
from simcore.runner.simulation import run
from simcore.subjects.game.loading import GameFile, GameModule

_GRACE_SECONDS = 1  # A win or a loss may come this much later and still be as expected.
_SPARE_SECONDS = 5  # The scenario runs on for this long, so that a late ending is reported as late.
# Any tuning changes the number of landings and touches, and `outcome` covers the other two.
_UNCOUNTED_EVENTS = {"land", "touch", "won", "lost"}
_MAX_CHECKPOINTS = 8


class SavedTest(NamedTuple):
    scenario: Path
    golden: Path
    is_new: bool


def save_play(played: Replay, loaded: LoadedLevel, folder: Path) -> SavedTest:
    """Writes `NAME-N.sim.json` and `NAME-N.replay` for the first free N, unless the folder has this test.

    The scenario names the level's file, so that must be as it was when it was loaded.
    """
    level, data = played.scenario.level, _scenario_data(played)
    game = loaded.source and _named_from(folder, loaded.source)
    code = {"game": game, "seed": loaded.scenario.seed} if game else {}
    golden = run(Scenario.model_validate({**data, **code, "level": level}))
    if golden.hash != played.hash:
        raise SimcoreError(
            f"the play is not saved, since its script gives another run:\n{diff(played, golden)}"
        )
    hero = {"hero": {"position": loaded.placed_hero}} if loaded.placed_hero else {}
    source, keys = relative_path(folder, loaded.file), {**loaded.options.source_keys(folder), **hero}
    data = {**golden.scenario.model_dump(mode="json", include=set(code), exclude_none=True), **data}
    text = format_json({"level": {"source": source, **keys} if keys else source, **data})
    with os_errors_as(folder, "used as a folder"):
        folder.mkdir(parents=True, exist_ok=True)
        names = sorted({file.name.partition(".")[0] for file in folder.iterdir()})

    def files_of(name: str) -> tuple[Path, Path]:
        return folder / f"{name}.sim.json", folder / f"{name}.replay"

    stem = loaded.file.name.lstrip(".").partition(".")[0]
    for files in (files_of(name) for name in names if name.startswith(f"{stem}-")):
        with suppress(SimcoreError):
            if read_text(files[0]) == text and load_replay(files[1]).hash == golden.hash:
                return SavedTest(*files, is_new=False)
    taken = {name.lower() for name in names}
    files = files_of(next(name for n in count(1) if (name := f"{stem}-{n}").lower() not in taken))
    with atomic_write(files[0]) as file:
        file.write(text.encode())
        golden.save(files[1])
    return SavedTest(*files, is_new=True)


def _named_from(folder: Path, game: GameModule) -> GameModule:
    """Returns the game under the name by which a scenario in the folder finds it."""
    if isinstance(game, GameFile):
        return replace(game, name=relative_path(folder, game.path))
    top = game.folder / game.name.partition(".")[0]
    if folder.resolve() != game.folder and (top.is_dir() or top.with_suffix(".py").is_file()):
        raise SimcoreError(
            f"{folder}: a test here would not find the module {game.name!r}; "
            f"save it in {game.folder}, or name the game by its file"
        )
    return game


def _scenario_data(played: Replay) -> dict[str, Any]:
    counts = Counter(event.type for _, event in played.events() if event.type not in _UNCOUNTED_EVENTS)
    expect: dict[str, Any] = {"outcome": played.outcome, "events": dict(counts)}
    ticks, rate = played.ticks, played.scenario.level.tick_rate
    if played.outcome == "undecided":
        expect["at"] = [
            {"tick": ticks, "body": name, "position": [round(state.x, 2), round(state.y, 2)]}
            for name, state in list(played.frame(ticks).bodies.items())[:_MAX_CHECKPOINTS]
        ]
    else:
        expect["by_tick"] = min(ticks + _GRACE_SECONDS * rate, limits.TICKS)
        ticks = min(ticks + _SPARE_SECONDS * rate, limits.TICKS)
    script = played.scenario.model_dump(mode="json", include={"script"}, exclude_defaults=True)
    return {"ticks": ticks, "expect": expect, "script": script.get("script", [])}
