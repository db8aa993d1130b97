"""Which keys a character holds, and which were pressed since the last tick."""

from typing import Final

from simcore.engine.snapshot import Saved
from simcore.model.inputs import meaning_of

_ACROSS: Final = {"left": -1, "right": 1}
_UPWARD: Final = {"down": -1, "up": 1}


class Keys:
    def __init__(self) -> None:
        self.across = 0  # By the newest of the opposed keys that is held, or was pressed for this tick.
        self.upward = 0
        self.facing = 1  # The last `across` that was not 0.
        self.meanings: list[str] = []  # Of the held keys, oldest first.
        self.pressed: tuple[str, ...] = ()  # The meanings of those pressed since the last tick, held or not.
        self._held: dict[str, str] = {}

    def save(self) -> Saved:
        return self.across, self.upward, self.facing, self.meanings, self.pressed, self._held.copy()

    def restore(self, saved: Saved) -> None:
        self.across, self.upward, self.facing, self.meanings, self.pressed, held = saved
        self._held = held.copy()

    def press(self, key: str) -> bool:
        """Presses a key, and tells whether it was up."""
        if key in self._held:
            return False
        self._held[key] = meaning_of(key)
        self.pressed += (self._held[key],)
        self._update_axes()
        return True

    def release(self, key: str) -> bool:
        """Releases a key, and tells whether it was down."""
        if self._held.pop(key, None) is None:
            return False
        self._update_axes()
        return True

    def steer(self, direction: int) -> None:
        """Holds `left`, `right` or neither, in place of any key that means one of them."""
        self._held = {key: meaning for key, meaning in self._held.items() if meaning not in _ACROSS}
        self.pressed = tuple(meaning for meaning in self.pressed if meaning not in _ACROSS)
        if direction:
            self.press("right" if direction > 0 else "left")
        self._update_axes()

    def end_tick(self) -> None:
        """Forgets the presses that the controller has just acted on."""
        self.pressed = ()
        self._update_axes()

    def _update_axes(self) -> None:
        self.meanings = list(self._held.values())
        self.across = self.upward = 0
        for meaning in (*self.meanings, *self.pressed):
            self.across = _ACROSS.get(meaning, self.across)
            self.upward = _UPWARD.get(meaning, self.upward)
        self.facing = self.across or self.facing
