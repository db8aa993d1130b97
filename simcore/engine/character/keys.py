"""Which keys are held, and which were pressed since the last tick."""

from simcore.engine.snapshot import Saved
from simcore.model.inputs import KEY_MEANINGS

_ACROSS = {"left": -1, "right": 1}
_UPWARD = {"down": -1, "up": 1}


class Keys:
    def __init__(self) -> None:
        self.across = 0  # By the newest of the opposed keys that is still held.
        self.upward = 0
        self.meanings: list[str] = []  # Of the held keys, oldest first.
        self.pressed: set[str] = set()  # Meanings; the controller clears this each tick.
        self._held: dict[str, str] = {}

    def save(self) -> Saved:
        return self.across, self.upward, self.meanings, self.pressed.copy(), self._held.copy()

    def restore(self, saved: Saved) -> None:
        self.across, self.upward, self.meanings, pressed, held = saved
        self.pressed, self._held = pressed.copy(), held.copy()

    def press(self, key: str) -> None:
        if key not in self._held:
            self._held[key] = KEY_MEANINGS[key]
            self.pressed.add(KEY_MEANINGS[key])
            self._update_axes()

    def release(self, key: str) -> None:
        self._held.pop(key, None)
        self._update_axes()

    def _update_axes(self) -> None:
        self.meanings = list(self._held.values())
        self.across = self.upward = 0
        for meaning in self.meanings:
            self.across = _ACROSS.get(meaning, self.across)
            self.upward = _UPWARD.get(meaning, self.upward)
