"""Finds the user's code that differs between two replays, and the line that caused a difference."""

from dataclasses import dataclass
from itertools import groupby, takewhile, zip_longest
from operator import itemgetter

from simcore.compare.formatting import truncate
from simcore.compare.verdicts import Divergence
from simcore.engine.frames import Command
from simcore.replay.replay import Replay
from simcore.usercode import Fingerprint, Fingerprints
from simcore.usercode.fingerprints import ABSENT, STATEMENT_BYTES, file_of

_TOLD_BY_USERS = ("import", "module", "data")
_MAX_LINES = 4


@dataclass(frozen=True)
class CodeEdit:
    """A function, an assignment or a data file that differs. None stands for an absent one."""

    path: str  # As in `rules.py:stomp`.
    old: Fingerprint | None
    new: Fingerprint | None
    lines: tuple[int, ...] = ()  # Those that matter, if trials have shown which.
    role: str = ""  # What it has to do with the first difference, as in `it sets score`.

    @property
    def first_tick(self) -> int | None:
        """When it first ran or was read, in either run."""
        ticks = [one.first_tick for one in (self.old, self.new) if one and one.first_tick is not None]
        return min(ticks, default=None)

    def has_acted(self, tick: int) -> bool:
        """Tells whether it had run or been read by a tick. A variable is set on import, read or not."""
        is_set = self.role and any(one and one.kind == "assignment" for one in (self.old, self.new))
        return bool(is_set) or (self.first_tick is not None and self.first_tick <= tick)

    @property
    def is_function(self) -> bool:
        return any(one and one.kind in ("function", "module") for one in (self.old, self.new))

    @property
    def is_minor(self) -> bool:
        """Whether it is an import or has been removed, so that some other edit likely says more."""
        return not self.new or self.new.kind == "import"

    @property
    def line(self) -> int | None:
        """The line of the first statement that differs, in the new code."""
        if not self.old or not self.new or not self.new.statement_lines:
            return self.new and self.new.line
        pairs = zip_longest(self.old.statement_hashes, self.new.statement_hashes)
        index = next((n for n, (old, new) in enumerate(pairs) if old != new), 0) // STATEMENT_BYTES
        return self.new.line + self.new.statement_lines[min(index, len(self.new.statement_lines) - 1)]

    def covers(self, command: Command) -> bool:
        """Tells whether this is the function that gave a command."""
        file, _, name = self.path.rpartition(":")
        if not command.source or command.source.file != file:
            return False
        return name.partition("#")[0].rpartition(".")[2] == command.source.function.rpartition(".")[2]

    def __str__(self) -> str:
        if self.new is None:
            return f"{self.path} removed"
        was = self.old.hash if self.old else ABSENT
        verb = "added" if was == ABSENT else "removed" if self.new.hash == ABSENT else "changed"
        if self.new.kind == "data":
            return f"{self.path} {verb}"
        lines = truncate(list(map(str, self.lines if self.old and self.lines else [self.line])), _MAX_LINES)
        where = f"line{'s' if len(lines) > 1 else ''} {', '.join(lines)}"
        return f"{self.path} moved to {where}" if was == self.new.hash else f"{self.path} {verb} at {where}"


def code_edits(a: Replay, b: Replay) -> list[CodeEdit]:
    """Lists what differs. An import or a data file that only one run used is left out: its user says more."""
    if not (a.complete and b.complete):  # Fingerprints are in the footer.
        return []
    old, new = a.fingerprints or {}, b.fingerprints or {}
    # A file joins a game only by an edit to another. Without one, it is simcore that lists more or fewer.
    shared, code = _files(old) & _files(new), [_files(side, "data") for side in (old, new)]
    hashes = [
        {path: one.hash for path, one in side.items() if file_of(path, one) in shared} for side in (old, new)
    ]
    if shared and hashes[0] == hashes[1] and (code[0] <= code[1] or code[1] <= code[0]):  # Else code moved.
        return []
    edits = []
    for path in new | old:
        sides = [side[path] for side in (old, new) if path in side]
        if sides[0].hash != sides[1].hash if len(sides) == 2 else sides[0].kind not in _TOLD_BY_USERS:
            edits.append(CodeEdit(path, old.get(path), new.get(path)))
    return edits


def _files(fingerprints: Fingerprints, but_kind: str = "") -> set[str]:
    return {file_of(path, one) for path, one in fingerprints.items() if one.kind != but_kind}


def is_reordered(a: Replay, b: Replay) -> bool:
    """Tells whether the definitions that both runs used are written in another order."""
    old, new = (
        [path for path, one in (run.fingerprints or {}).items() if one.first_tick is not None]
        for run in (a, b)
    )
    return [path for path in old if path in new] != [path for path in new if path in old]


@dataclass(frozen=True)
class CommandChange:
    """A command that only one run has, or that has another value in each."""

    tick: int
    old: Command | None
    new: Command | None

    @property
    def command(self) -> Command:
        found = self.new or self.old
        assert found
        return found

    def sets(self, found: Divergence) -> bool:
        """Tells whether it sets the very field that differs."""
        _, _, action, target, key, _ = self.command
        fields = ("x", "y") if key == "position" else (f"vars.{key}" if action == "var" else key,)
        return (self.tick, target) == (found.tick, found.body) and found.field in fields


def command_behind(a: Replay, b: Replay, found: Divergence) -> CommandChange | None:
    """Returns the command that set the field that differs, or else the first that differs up to its tick."""
    old, new = (
        {
            tick: [command for _, command in group]
            for tick, group in groupby(
                takewhile(lambda c: c[0] <= found.tick, run.game_commands()), itemgetter(0)
            )
        }
        for run in (a, b)
    )
    changes = (
        change
        for tick in sorted(old.keys() | new.keys())
        for change in _command_changes(tick, old.get(tick, []), new.get(tick, []))
    )
    last = _command_changes(found.tick, old.get(found.tick, []), new.get(found.tick, []))
    return next((change for change in last if change.sets(found)), None) or next(changes, None)


def _command_changes(tick: int, old: list[Command], new: list[Command]) -> list[CommandChange]:
    """Pairs one tick's commands by what they act on, whichever line gave them."""
    unmatched, fresh = list(old), []
    for command in new:
        if twin := next((other for other in unmatched if other[2:] == command[2:]), None):
            unmatched.remove(twin)
        else:
            fresh.append(command)
    changes = []
    for command in fresh:
        if twin := next((other for other in unmatched if other[2:5] == command[2:5]), None):
            unmatched.remove(twin)
        changes.append(CommandChange(tick, twin, command))
    return changes + [CommandChange(tick, command, None) for command in unmatched]
