"""The world, and the order of its tick."""

from math import inf

from simcore.engine.build import build_hero
from simcore.engine.cache import BuildCache
from simcore.engine.commands import Commands
from simcore.engine.frame_writer import FrameWriter
from simcore.engine.frames import FrameSink
from simcore.engine.hooks import GameHooks, Phase
from simcore.engine.motion import Motion
from simcore.engine.pen import PenTool
from simcore.engine.rest import NO_GOAL
from simcore.engine.rules.level_rules import LevelRules
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Part, Saved, restore_all, save_all
from simcore.engine.tile_map import TileMap
from simcore.model.base import each
from simcore.model.level import Level
from simcore.model.scenario import Outcome


class World:
    """`apply` acts on the current frame. `advance` makes the next frames, and writes them to the sink."""

    def __init__(
        self, level: Level, sink: FrameSink, cache: BuildCache | None = None, game: GameHooks | None = None
    ) -> None:
        self.level, self.sink, self.game, self.tick = level, sink, game, 0
        self.outcome: Outcome = "undecided"
        self.scene = scene = Scene(level, cache)
        if start := scene.cache.get("start", level, level.hero_start):
            scene.add(build_hero(level, start, scene.slop))
        self.tiles, self.pen = TileMap(each(level.tiles), scene), PenTool(scene, level.pen)
        self._frames = FrameWriter(sink, scene, self.pen)
        self.rules = LevelRules(level, scene, game)
        self.motion = Motion(level, scene, self._frames, self.rules.contacts.watch_bits)
        self.commands = Commands(level, scene, self.tiles, self.motion, self.pen, self._frames)
        self.apply = self.commands.apply
        self._parts: list[Part] = [
            scene,
            self.tiles,
            self.pen,
            self._frames,
            self.rules,
            self.motion,
            self.commands,
        ]
        if game:
            self._parts.append(game)
            game.start(self)
        self._frames.write(None)
        self.commands.begin_tick(0, self.outcome)

    @property
    def over(self) -> bool:
        rest = self.motion.rest
        rested = rest.goal != NO_GOAL and rest.ticks >= rest.goal
        idle = rested and self.commands.next_due() == self.rules.context.due == inf
        return idle or self.outcome != "undecided"

    def stop_at_rest(self) -> None:
        """Lets the run end after a second at rest. For the caller to ask, once it has no more input."""
        self.motion.rest.goal = self.level.tick_rate

    def advance(self, ticks: int) -> None:
        """Runs so many ticks, or until the run is over."""
        end, rest = self.tick + ticks, self.motion.rest
        while self.tick < end and self.outcome == "undecided" and (rest.goal == NO_GOAL or not self.over):
            self._tick(end)

    def _tick(self, end: int) -> None:
        """Runs one tick. With no character, quiet ticks up to `end` may go before it, in the step loop."""
        motion, rules, commands = self.motion, self.rules, self.commands
        if self.game is not None and (self.game.is_busy or commands.queued):
            self.game.run_phase(Phase.INPUT, self.tick + 1)
        motion.steer_characters()
        most = 1 if motion.characters else self._quiet_ticks(end)
        ticks, states = motion.move_bodies(self.tick, most, rules.context.rechecks)
        commands.frame = self.tick = self.tick + ticks
        uneventful = motion.move_characters()  # After the bodies, so that no overlap is left.
        self.outcome = rules.judge(self.tick, motion, commands, uneventful)
        self._frames.write(None if commands.changed else states)
        commands.begin_tick(self.tick, self.outcome)

    def _quiet_ticks(self, end: int) -> int:
        """Returns how many ticks the step loop may run by itself."""
        due = min(end, self.rules.next_due(self.commands), self.commands.next_due())
        return max(int(min(due, self.game.next_due(self.tick)) if self.game else due) - self.tick, 1)

    def snapshot(self) -> Saved:
        """Saves the whole state, for `restore` on this same world, any number of times."""
        return self.tick, self.outcome, save_all(self._parts)

    def restore(self, snapshot: Saved) -> None:
        """Goes back, or forward, to a snapshot. The sink is not rewound with it."""
        self.tick, self.outcome, parts = snapshot
        restore_all(parts)
