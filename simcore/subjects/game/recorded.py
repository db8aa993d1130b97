"""Plays back what game code did, from a replay, with no code."""

from collections.abc import Iterable, Sequence
from math import inf

from simcore import limits
from simcore.engine.bodies import Contact
from simcore.engine.frames import Command
from simcore.engine.hooks import Phase
from simcore.engine.snapshot import Saved
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.subjects.game.actions import ACTIONS, POINT, WATCH


class RecordedGame:
    """Gives each stored command again, at its tick and phase. They are read as the run reaches them."""

    is_busy = True

    def __init__(self, commands: Iterable[tuple[int, Command]]) -> None:
        self._commands = iter(commands)
        self._watches: list[Command] = []
        self._next = next(self._commands, None)
        while self._next and self._next[1].action in (POINT, WATCH):
            self._watches.append(self._next[1])
            self._next = next(self._commands, None)
        self.touches = [(str(one.key), str(one.value)) for one in self._watches if one.action == WATCH]

    def save(self) -> Saved:
        raise SimulationError("a run from a replay's stored commands cannot be rewound")

    def restore(self, saved: Saved) -> None:
        self.save()

    def start(self, world: World) -> None:
        self._world = world
        for command in self._watches:
            world.commands.pen_only_points |= command.action == POINT
            world.sink.note("commands", command)

    def fingerprints(self) -> None:
        return None

    def next_due(self, tick: int) -> float:
        if self._next is None:
            return inf
        frame, command = self._next
        return frame - 1 if command.phase == Phase.INPUT else frame

    def must_judge(self, tick: int) -> bool:
        return self._next is not None and self._next[0] == tick

    def run_phase(self, phase: Phase, tick: int, contacts: Sequence[Contact] = ()) -> None:
        world = self._world
        for _ in range(limits.COMMANDS):
            if not (self._next and self._next[0] == tick and self._next[1].phase == phase):
                return
            command, self._next = self._next[1], next(self._commands, None)
            try:
                has_body = command.target is not None and command.action != "spawn"
                body = world.scene.bodies[command.target or ""] if has_body else None
                if body and body.gone:
                    raise LookupError(f"{body.id!r} has been removed")
                ACTIONS[command.action](world, body, command.key, command.value)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                stored = f"the stored command {command.action!r} at tick {tick}"
                raise SimulationError(f"{stored} cannot be given: {error}") from None
            world.sink.note("commands", command)
