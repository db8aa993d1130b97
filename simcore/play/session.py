"""Answers the requests of one play page."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from simcore.errors import SimcoreError, SimulationError
from simcore.formats.curves import sample_mover_path
from simcore.formats.importers.convert import ImportOptions
from simcore.play import messages
from simcore.play.loading import LoadedLevel, fit_hero, load_for_play
from simcore.play.saving import save_play
from simcore.play.take import Take
from simcore.play.watcher import FileWatcher

OnSave = Callable[[Path, Path], object]


class Session:
    def __init__(
        self,
        file: Path,
        folder: Path,
        on_save: OnSave,
        options: ImportOptions,
        known_files: Iterable[Path] = (),
    ) -> None:
        """`known_files` are those to watch even if the level cannot be read far enough to name them."""
        self.watcher = FileWatcher(known_files)
        self._file, self._folder, self._on_save, self._options = file, folder, on_save, options
        self._playing: tuple[LoadedLevel, Take] | None = None
        self._file_error: str | None = None  # Why the files failed to load, the last time.

    def reply(self, text: str) -> dict[str, Any]:
        try:
            return self._reply(messages.parse_request(text))
        except SimcoreError as error:
            return {"error": str(error)}

    def load(self, hero: tuple[float, float] | None = None) -> tuple[LoadedLevel, Take]:
        """Reads the files as they are now, and starts a take on them."""
        self.watcher = FileWatcher(self.watcher.files)
        loaded = load_for_play(self._file, self._options, hero, self.watcher)
        return loaded, Take(self._file.name, loaded.simulation())

    def _reply(self, request: messages.Request) -> dict[str, Any]:
        match request:
            case messages.CheckFiles():
                return {"changed": self.watcher.has_changed()}
            case messages.Start():
                with _collecting_warnings() as warnings:
                    return {**self._start(request), "fileError": self._file_error, "warnings": warnings}
        if self._playing is None:
            raise SimulationError("no play has started")
        loaded, take = self._playing
        match request:
            case messages.Step():
                return take.step(request.ticks, request.inputs)
            case messages.Rewind():
                return take.rewind(request.tick)
            case messages.Preview():
                return {"events": take.preview(request.tick, request.inputs)}
            case messages.SampleCurve():
                return {"samples": sample_mover_path(request.path, loaded.scenario.level.tick_rate)}
            case messages.FitHero():
                level = fit_hero(self._file, self._options, request.at)
                return {"at": level and level.hero_start()}
            case messages.Save():
                return self._save(loaded, take, request.tick)

    def _start(self, request: messages.Start) -> dict[str, Any]:
        try:
            self._playing, self._file_error = self.load(request.hero), None
        except SimcoreError as error:
            self._file_error = str(error)
            if self._playing is None:
                return {}
            loaded, _ = self._playing  # The last files that loaded are played on.
            self._playing = loaded, Take(self._file.name, loaded.simulation())
        loaded, take = self._playing
        reply = take.play(request.script, request.ticks)
        return {**reply, "run": {**reply["run"], "art": loaded.art}, "setup": loaded.setup()}

    def _save(self, loaded: LoadedLevel, take: Take, tick: int) -> dict[str, Any]:
        if self.watcher.has_changed():
            raise SimcoreError("Not saved: the files have just changed. Look at the play, and save again.")
        if self._file_error:
            raise SimcoreError("Not saved: a test needs files that load. Fix them, and save again.")
        scenario, golden, is_new = save_play(take.replay(tick), loaded, self._folder)
        if is_new:
            self._on_save(scenario, golden)
        return {"scenario": str(scenario), "golden": str(golden), "isNew": is_new}


@contextmanager
def _collecting_warnings() -> Iterator[list[str]]:
    """Lists what this thread warns of in the block. As a filter, it leaves the terminal its copy."""
    logger, thread, warnings = logging.getLogger("simcore"), threading.get_ident(), list[str]()

    def collect(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.getMessage() not in warnings:
            warnings.append(record.getMessage())
        return True

    logger.addFilter(collect)
    try:
        yield warnings
    finally:
        logger.removeFilter(collect)
