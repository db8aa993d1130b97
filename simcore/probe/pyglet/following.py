"""Follows the library's objects from where they are made to where they are seen or heard."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable
from functools import wraps
from typing import Any

from ..picture.origins import Asset, Origins


class Notes(dict):  # type: ignore[type-arg]
    """What is known of the library's objects, by `id`. They are not changed, hashed or kept alive."""

    def put(self, thing: Any, note: Any) -> Any:
        if id(thing) not in self:
            weakref.finalize(thing, self.pop, id(thing), None).atexit = False
        self[id(thing)] = note
        return note


def around(owner: Any, name: str, stand_in: Callable[..., Any]) -> None:
    """Replaces a function, if this version has it, with one that is given the real one first."""
    if real := vars(owner).get(name):
        setattr(owner, name, wraps(real)(lambda *args, **options: stand_in(real, *args, **options)))


def asset_of(origins: Origins, file: Any) -> Asset | None:
    """Identifies a file. One that comes with Arcade is named as a game asks for it."""
    asset = origins.asset(file) if file else None
    return asset and asset._replace(name=re.sub(r".*/arcade/resources/(assets/)?", ":resources:", asset.name))
