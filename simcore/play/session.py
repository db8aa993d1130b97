"""Answers the requests of one play page."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from simcore.errors import SimcoreError, SimulationError
from simcore.formats.curves import sample_path
from simcore.formats.importers.convert import ImportOptions
from simcore.play import messages
from simcore.play.loading import LoadedLevel, load_for_play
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
        self._saved: dict[tuple[str, str], tuple[Path, Path]] = {}  # By the scenario and hash of the play.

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
            case messages.SampleCurve(path=path):
                return {"samples": sample_path(path.curves(), path.ticks or 1, path.pace == "distance")}
            case messages.Start():
                return self._start(request)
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
            case messages.Save():
                return self._save(loaded, take)

    def _start(self, request: messages.Start) -> dict[str, Any]:
        try:
            loaded, take = self._playing = self.load(request.hero)
        except SimcoreError as error:
            if self._playing is None:
                return {"fileError": str(error)}
            loaded, _ = self._playing  # The last files that loaded are played on.
            take = Take(self._file.name, loaded.simulation())
            self._playing = loaded, take
            return {**self._play(loaded, take, request), "fileError": str(error)}
        return self._play(loaded, take, request)

    @staticmethod
    def _play(loaded: LoadedLevel, take: Take, request: messages.Start) -> dict[str, Any]:
        reply = take.play(request.script, request.ticks)
        return {**reply, "run": {**reply["run"], "art": loaded.art}, "setup": loaded.setup()}

    def _save(self, loaded: LoadedLevel, take: Take) -> dict[str, Any]:
        """Saves the play, unless this very play has been saved and is still there."""
        replay = take.replay()
        key = replay.scenario.model_dump_json(), replay.hash
        if key not in self._saved or not all(file.exists() for file in self._saved[key]):
            self._saved[key] = save_play(replay, loaded, self._folder)
            self._on_save(*self._saved[key])
        scenario, golden = self._saved[key]
        return {"scenario": str(scenario), "golden": str(golden)}
