"""Turns a character's keys into its velocity, and tells a search what the keys can do."""

from collections.abc import Hashable
from math import inf

from simcore.engine.character.body import CharacterBody
from simcore.engine.snapshot import Saved
from simcore.geometry.maths import TOUCH


class Controller:
    def __init__(self, character: CharacterBody) -> None:
        self._character, self._keys = character, character.keys
        self._jump_buffer = 0  # For how many more ticks a jump press still counts, this one included.
        self._can_cut = False
        self._air_jumps = 0  # Made since it last stood, climbed or jumped off a wall.

    def save(self) -> Saved:
        return self._jump_buffer, self._can_cut, self._air_jumps

    def restore(self, saved: Saved) -> None:
        self._jump_buffer, self._can_cut, self._air_jumps = saved

    def useful_keys(self) -> list[tuple[str, ...]]:
        """Returns each set of keys that could do something of its own, if held from now on."""
        character = self._character
        upright: list[tuple[str, ...]] = [()]
        if "jump" in self._keys.meanings:
            if character.vy > 0.0 and character.settings.jump_cut < 1.0:
                upright.append(("jump",))
        elif self._has_footing() or self._can_wall_jump() or self._can_air_jump():
            upright.append(("jump",))
            if self._can_drop():
                upright.append(("down", "jump"))
        if character.ladders:
            upright += [("up",), ("down",)]
        return [(*across, *keys) for keys in upright for across in (("right",), ("left",), ())]

    def mode(self) -> Hashable:
        """Returns what, besides its position and velocity, decides what the character can do next."""
        character = self._character
        jumps = (0 if self._has_footing() else self._air_jumps), self._can_wall_jump()
        return character.grounded, character.climbing, "jump" in self._keys.meanings, jumps

    def steer(self) -> bool:
        """Sets the velocity for the coming tick, and tells whether the character jumped."""
        character, keys = self._character, self._keys
        settings, rate = character.settings, character.tick_rate
        acceleration = settings.acceleration
        if character.air_ticks == 0:
            self._air_jumps = 0
        elif settings.air_acceleration is not None:
            acceleration = settings.air_acceleration
        wanted, step = keys.across * settings.max_speed, acceleration / rate
        short = wanted - character.vx
        if abs(short) <= step * (1.0 + 1e-12):  # The margin lets a sum of steps end on time.
            character.vx = wanted
        else:
            character.vx += step if short > 0.0 else -step

        at_ladder = bool(character.ladders) and self._grab_ladder()
        if keys.pressed and ("jump" in keys.pressed or ("up" in keys.pressed and not at_ladder)):
            self._jump_buffer = settings.jump_buffer_ticks + 1
        jumped = self._jump_buffer > 0 and self._try_jump()

        if self._can_cut and (character.vy <= 0.0 or not ("jump" in keys.meanings or "up" in keys.meanings)):
            character.vy = min(character.vy, character.vy * settings.jump_cut)
            self._can_cut = False
        if character.climbing:
            speed = settings.max_speed / 2.0 if settings.climb_speed is None else settings.climb_speed
            character.vy = keys.upward * speed
        else:
            character.vy = max(character.vy - settings.gravity / rate, -settings.max_fall_speed)
            if settings.wall_slide_speed is not None and character.wall * keys.across > 0:
                character.vy = max(character.vy, -settings.wall_slide_speed)
            for collider in character.touching:
                if collider.body.force_field:
                    self._feel_force_fields()
                    break
        if keys.pressed:
            keys.end_tick()
        return jumped

    def _feel_force_fields(self) -> None:
        character = self._character
        names = {*character.collider.names, character.group}
        zones = {c.body: field for c in character.touching if (field := c.force_field) and not c.gone}
        for zone, field in zones.items():
            if field.affects is None or not names.isdisjoint(field.affects):
                ax, ay = field.placed(zone.pose).acceleration_at((character.x, character.y))
                character.vx += ax / character.tick_rate
                character.vy += ay / character.tick_rate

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

    def _has_footing(self) -> bool:
        character = self._character
        return character.climbing or character.air_ticks <= character.settings.coyote_ticks

    def _can_wall_jump(self) -> bool:
        return bool(self._character.wall and self._character.settings.wall_jump)

    def _can_air_jump(self) -> bool:
        return self._air_jumps < (self._character.settings.air_jumps or 0)

    def _try_jump(self) -> bool:
        """Jumps from a floor or a ladder, else off a wall, else in the air."""
        character, settings = self._character, self._character.settings
        self._jump_buffer -= 1
        speed = settings.jump_speed
        if self._has_footing():
            pass
        elif settings.wall_jump and self._can_wall_jump():
            character.vx, speed = -character.wall * settings.wall_jump[0], settings.wall_jump[1]
            character.wall = self._air_jumps = 0
        elif self._can_air_jump():
            self._air_jumps += 1
        else:
            return False
        self._jump_buffer, character.air_ticks, character.climbing = 0, inf, False
        if self._keys.upward < 0 and self._can_drop():
            character.dropping = {support.obstacle.owner for support in character.supports}
            character.supports = []
            return False
        character.vy = speed
        self._can_cut = True
        return True
