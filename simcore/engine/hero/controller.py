"""From keys to the hero's velocity."""

from math import inf

from simcore.engine.hero.figure import Figure
from simcore.engine.hero.keys import Keys
from simcore.geometry.maths import TOUCH


class Controller:
    def __init__(self, figure: Figure, keys: Keys) -> None:
        self._figure, self._keys = figure, keys
        settings = self._settings = figure.settings
        self._speed_step = settings.acceleration / figure.tick_rate
        self._fall_step = settings.gravity / figure.tick_rate
        self._climb_speed = settings.max_speed / 2.0 if settings.climb_speed is None else settings.climb_speed
        self._wish = 0  # For how many more ticks a jump press still counts, this one included.
        self._can_cut = False

    def steer(self) -> bool:
        """Sets the velocity for the coming tick, and tells whether the hero jumped."""
        figure, keys, settings = self._figure, self._keys, self._settings
        wanted = keys.across * settings.max_speed
        short = wanted - figure.vx
        if abs(short) <= self._speed_step * (1.0 + 1e-12):  # The margin lets a sum of steps end on time.
            figure.vx = wanted
        else:
            figure.vx += self._speed_step if short > 0.0 else -self._speed_step

        at_ladder = bool(figure.ladders) and self._grip_ladder()
        if keys.pressed:
            if "jump" in keys.pressed or ("up" in keys.pressed and not at_ladder):
                self._wish = settings.jump_buffer_ticks + 1
            keys.pressed.clear()
        jumped = self._wish > 0 and self._try_jump()

        if self._can_cut and (figure.vy <= 0.0 or not ("jump" in keys.meanings or "up" in keys.meanings)):
            figure.vy = min(figure.vy, figure.vy * settings.jump_cut)
            self._can_cut = False
        if figure.climbing:
            figure.vy = keys.upward * self._climb_speed
        else:
            figure.vy = max(figure.vy - self._fall_step, -settings.max_fall_speed)
        return jumped

    def _grip_ladder(self) -> bool:
        """Starts a climb if the keys ask for one, and tells whether there is ladder to go up."""
        figure, keys = self._figure, self._keys
        above = any(figure.y < ladder.y1 - TOUCH for ladder in figure.ladders)
        # A key that was held through a jump does not grip again until the rise is over.
        ready = figure.vy <= 0.0 or "up" in keys.pressed or "down" in keys.pressed
        if ready and keys.upward > 0 and above:
            figure.climbing = True
        elif ready and keys.upward < 0 and "jump" not in keys.pressed:
            bottom = min(ladder.piece.box[1] for ladder in figure.ladders)
            if figure.y - figure.box.half_height > bottom + TOUCH and self._can_sink():
                figure.climbing = True
        return above

    def _can_sink(self) -> bool:
        return all(support.obstacle.one_way for support in self._figure.supports)

    def _try_jump(self) -> bool:
        figure = self._figure
        self._wish -= 1
        if not figure.climbing and figure.air_ticks > self._settings.coyote_ticks:
            return False
        self._wish, figure.air_ticks, figure.climbing = 0, inf, False
        if self._keys.upward < 0 and figure.supports and self._can_sink():
            figure.dropping = {support.obstacle.owner for support in figure.supports}
            figure.supports = []
            return False
        figure.vy = self._settings.jump_speed
        self._can_cut = True
        return True
