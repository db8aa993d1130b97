"""Turns a character's keys into its velocity, and tells a search what the keys can do."""

from collections.abc import Hashable
from math import inf

from simcore.engine.character.body import CharacterBody
from simcore.engine.snapshot import Saved
from simcore.geometry.maths import TOUCH


class Controller:
    def __init__(self, character: CharacterBody) -> None:
        self._character, self._keys = character, character.keys
        settings = self._settings = character.settings
        self._speed_step = settings.acceleration / character.tick_rate
        self._fall_step = settings.gravity / character.tick_rate
        self._climb_speed = settings.max_speed / 2.0 if settings.climb_speed is None else settings.climb_speed
        self._jump_buffer = 0  # For how many more ticks a jump press still counts, this one included.
        self._can_cut = False

    def save(self) -> Saved:
        return self._jump_buffer, self._can_cut

    def restore(self, saved: Saved) -> None:
        self._jump_buffer, self._can_cut = saved

    def useful_keys(self) -> list[tuple[str, ...]]:
        """Returns each set of keys that could do something of its own, if held from now on."""
        character = self._character
        upright: list[tuple[str, ...]] = [()]
        if "jump" in self._keys.meanings:
            if character.vy > 0.0 and self._settings.jump_cut < 1.0:
                upright.append(("jump",))
        elif self._can_jump():
            upright.append(("jump",))
            if self._can_drop():
                upright.append(("down", "jump"))
        if character.ladders:
            upright += [("up",), ("down",)]
        return [(*across, *keys) for keys in upright for across in (("right",), ("left",), ())]

    def mode(self) -> Hashable:
        """Returns what, besides its position and velocity, decides what the character can do next."""
        return self._character.grounded, self._character.climbing, "jump" in self._keys.meanings

    def steer(self) -> bool:
        """Sets the velocity for the coming tick, and tells whether the character jumped."""
        character, keys, settings = self._character, self._keys, self._settings
        wanted = keys.across * settings.max_speed
        short = wanted - character.vx
        if abs(short) <= self._speed_step * (1.0 + 1e-12):  # The margin lets a sum of steps end on time.
            character.vx = wanted
        else:
            character.vx += self._speed_step if short > 0.0 else -self._speed_step

        at_ladder = bool(character.ladders) and self._grab_ladder()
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

    def _grab_ladder(self) -> bool:
        """Starts a climb if the keys ask for one, and tells whether there is ladder to go up."""
        character, keys = self._character, self._keys
        above = any(character.y < ladder.y1 - TOUCH for ladder in character.ladders)
        # A key that was held through a jump does not grab again until the rise is over.
        ready = character.vy <= 0.0 or "up" in keys.pressed or "down" in keys.pressed
        if ready and keys.upward > 0 and above:
            character.climbing = True
        elif ready and keys.upward < 0 and "jump" not in keys.pressed:
            bottom = min(ladder.piece.box[1] for ladder in character.ladders)
            if character.y - character.box.half_height > bottom + TOUCH and self._only_on_one_way():
                character.climbing = True
        return above

    def _only_on_one_way(self) -> bool:
        return all(support.obstacle.one_way for support in self._character.supports)

    def _can_drop(self) -> bool:
        return bool(self._character.supports) and self._only_on_one_way()

    def _can_jump(self) -> bool:
        return self._character.climbing or self._character.air_ticks <= self._settings.coyote_ticks

    def _try_jump(self) -> bool:
        character = self._character
        self._jump_buffer -= 1
        if not self._can_jump():
            return False
        self._jump_buffer, character.air_ticks, character.climbing = 0, inf, False
        if self._keys.upward < 0 and self._can_drop():
            character.dropping = {support.obstacle.owner for support in character.supports}
            character.supports = []
            return False
        character.vy = self._settings.jump_speed
        self._can_cut = True
        return True
