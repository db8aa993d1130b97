"""Changes a method of a type that is written in C. A subclass would show in `type`, `repr` and pickles."""

from __future__ import annotations

import gc
import sys
from typing import Any

_replaced: list[Any] = []  # The interpreter's caches may still point at these.


def replace_method(kind: type, name: str, method: Any) -> None:
    (attributes,) = gc.get_referents(vars(kind))
    _replaced.append(attributes.get(name))
    attributes[name] = method
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
