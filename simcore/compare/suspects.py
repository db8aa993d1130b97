"""Ranks the edits to code and data that may have made a difference, without running anything."""

import re
from collections.abc import Sequence
from dataclasses import replace

from simcore.compare.code import CodeEdit
from simcore.compare.grading import Grade
from simcore.compare.verdicts import Divergence
from simcore.errors import Fault
from simcore.usercode.definitions import Definition, last_name

_SETS = "it sets"
_POSE = {"rect", "pos", "position", "x", "y", "center", "left", "right", "top", "bottom", "angle"}


def suspects(
    edits: Sequence[CodeEdit], found: Grade, tick: int, code: Sequence[Definition]
) -> list[CodeEdit]:
    """Returns the edits that ran by a difference's tick, the latest to do so first.

    If some are near what wrote that value or drew that item, as far as `code` shows, only those count.
    """
    roles = _roles(found, tick, code)
    edits = [replace(edit, role=roles.get(edit.path, "")) for edit in edits]
    ran = [edit for edit in edits if edit.has_acted(tick)]
    ran.sort(key=lambda edit: (not edit.role, not is_presenter(edit), edit.is_minor, -(edit.first_tick or 0)))
    by_path = {f"{one.file}:{one.name}": one for one in code}
    actors = [by_path[path] for path in roles if path in by_path]
    used = {name for one in actors for name in one.names | one.attributes}

    def is_near(edit: CodeEdit) -> bool:
        if edit.role or edit.first_tick == tick or not (one := by_path.get(edit.path)):
            return True
        return one.last_name in used or any(actor.last_name in one.calls for actor in actors)

    return list(filter(is_near, ran)) if any(edit.role for edit in ran) and code else ran


def is_presenter(edit: CodeEdit) -> bool:
    """Tells whether it draws or plays what differs. That is recorded, while who sets a value is a guess."""
    return bool(edit.role) and not edit.role.startswith(_SETS)


def near_fault(edits: Sequence[CodeEdit], fault: Fault) -> list[CodeEdit]:
    """Returns the edits that a failure's traceback goes through or names, the innermost first."""
    text = str(fault)

    def place(edit: CodeEdit) -> int:
        file, _, name = edit.path.rpartition(":")
        name = re.escape(last_name(name) if file else name)
        pattern = rf'{re.escape(file)}", line \d+, in {name}$' if edit.is_function else rf"\b{name}\b"
        return max((found.start() for found in re.finditer(pattern, text, re.MULTILINE)), default=-1)

    return sorted(
        (edit for edit in edits if place(edit) >= 0), key=lambda edit: (edit.is_minor, -place(edit))
    )


def _roles(found: Grade, tick: int, code: Sequence[Definition]) -> dict[str, str]:
    """Says what each function, variable or file has to do with what differs at a tick."""
    roles: dict[str, str] = {}
    for change in (one for one in found.shown.pictures if one.tick == tick):
        for item in change.gone + change.come:
            roles |= {item.by: "it draws what differs", item.look.name: "it is the image that differs"}
    for sound in (sound for one in found.shown.sounds if one.tick == tick for sound in (one.old, one.new)):
        if sound:
            roles |= {sound.by: "it plays what differs", sound.name: "it is the sound that differs"}
    state = [*found.variables.changed, found.first_in_state, found.motion and found.motion.first]
    for value in (one for one in state if isinstance(one, Divergence) and one.tick == tick):
        names = _POSE if value.field in _POSE else set(re.findall(r"\w+", value.field.removeprefix("vars.")))
        for one in (one for one in code if one.writes & names):
            roles.setdefault(f"{one.file}:{one.name}", f"{_SETS} {min(one.writes & names)}")
    return roles
