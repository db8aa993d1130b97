"""From keys to the hero's velocity."""

from math import inf

from simcore.engine.character.body import CharacterBody
from simcore.engine.character.keys import Keys
from simcore.geometry.maths import TOUCH


class Controller:
    def __init__(self, character: CharacterBody, keys: Keys) -> None:
        self._character, self._keys = character, keys
        settings = self._settings = character.settings
        self._speed_step = settings.acceleration / character.tick_rate
        self._fall_step = settings.gravity / character.tick_rate
        self._climb_speed = settings.max_speed / 2.0 if settings.climb_speed is None else settings.climb_speed
        self._jump_buffer = 0  # For how many more ticks a jump press still counts, this one included.
        self._can_cut = False

    def steer(self) -> bool:
        """Sets the velocity for the coming tick, and tells whether the hero jumped."""
        character, keys, settings = self._character, self._keys, self._settings
        wanted = keys.across * settings.max_speed
        short = wanted - character.vx
        if abs(short) <= self._speed_step * (1.0 + 1e-12):  # The margin lets a sum of steps end on time.
            character.vx = wanted
        else:
            character.vx += self._speed_step if short > 0.0 else -self._speed_step

        at_ladder = bool(character.ladders) and self._grip_ladder()
        if keys.pressed:
            if "jump" in keys.pressed or ("up" in keys.pressed and not at_ladder):
                self._jump_buffer = settings.jump_buffer_ticks + 1
            keys.pressed.clear()
        jumped = self._jump_buffer > 0 and self._try_jump()

        if self._can_cut and (character.vy <= 0.0 or not ("jump" in keys.meanings or "up" in keys.meanings)):
            character.vy = min(character.vy, character.vy * settings.jump_cut)
            self._can_cut = False
        if character.climbing:
            character.vy = keys.upward * self._climb_speed
        else:
            character.vy = max(character.vy - self._fall_step, -settings.max_fall_speed)
        return jumped

    def _grip_ladder(self) -> bool:
        """Starts a climb if the keys ask for one, and tells whether there is ladder to go up."""
        character, keys = self._character, self._keys
        above = any(character.y < ladder.y1 - TOUCH for ladder in character.ladders)
        # A key that was held through a jump does not grip again until the rise is over.
        ready = character.vy <= 0.0 or "up" in keys.pressed or "down" in keys.pressed
        if ready and keys.upward > 0 and above:
            character.climbing = True
        elif ready and keys.upward < 0 and "jump" not in keys.pressed:
            bottom = min(ladder.piece.box[1] for ladder in character.ladders)
            if character.y - character.box.half_height > bottom + TOUCH and self._can_sink():
                character.climbing = True
        return above

    def _can_sink(self) -> bool:
        return all(support.obstacle.one_way for support in self._character.supports)

    def _try_jump(self) -> bool:
        character = self._character
        self._jump_buffer -= 1
        if not character.climbing and character.air_ticks > self._settings.coyote_ticks:
            return False
        self._jump_buffer, character.air_ticks, character.climbing = 0, inf, False
        if self._keys.upward < 0 and character.supports and self._can_sink():
            character.dropping = {support.obstacle.owner for support in character.supports}
            character.supports = []
            return False
        character.vy = self._settings.jump_speed
        self._can_cut = True
        return True
