"""Reports the Python functions that start during a call, and leaves debuggers and coverage tools working."""

import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar

T = TypeVar("T")

if sys.version_info >= (3, 12):  # Here `setprofile` instruments all code again each time it is called.
    _TOOL_ID = 4  # One of the two that Python keeps for no tool.
    _files: set[Path] = set()
    _watched: set[str] = set()  # The same, as code objects name them.
    _current = threading.local()

    def watch_files(files: Iterable[Path]) -> None:
        """Makes sure that `call_watched` reports the functions of these files."""
        if sys.monitoring.get_tool(_TOOL_ID) is None:
            sys.monitoring.use_tool_id(_TOOL_ID, "simcore")
            sys.monitoring.register_callback(_TOOL_ID, sys.monitoring.events.PY_START, _on_start)
            sys.monitoring.set_events(_TOOL_ID, sys.monitoring.events.PY_START)
        if not _files.issuperset(files):
            _files.update(files)
            sys.monitoring.restart_events()

    def _on_start(code: CodeType, offset: int) -> object:
        if code.co_filename not in _watched:
            if Path(code.co_filename).resolve() not in _files:
                return sys.monitoring.DISABLE
            _watched.add(code.co_filename)
        if report := getattr(_current, "report", None):
            report(code)
        return None

    def call_watched(report: Callable[[CodeType], None], function: Callable[..., T], args: Any) -> T:
        outer, _current.report = getattr(_current, "report", None), report
        try:
            return function(*args)
        finally:
            _current.report = outer

else:

    def watch_files(files: Iterable[Path]) -> None:
        """Does nothing, since `call_watched` reports the functions of every file."""

    def call_watched(report: Callable[[CodeType], None], function: Callable[..., T], args: Any) -> T:
        if sys.getprofile():  # A profiler's hook could not be put back.
            return function(*args)

        def hook(frame: FrameType, event: str, _: object) -> None:
            if event == "call":
                report(frame.f_code)

        sys.setprofile(hook)
        try:
            return function(*args)
        finally:
            sys.setprofile(None)
