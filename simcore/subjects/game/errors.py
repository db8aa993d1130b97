"""Reports a fault in game code with the user's own traceback."""

from pathlib import Path
from traceback import TracebackException

from simcore.errors import Fault

# Files left out of tracebacks. A compiled module's frames have a relative path.
_OURS = (str(Path(__file__).parents[2] / "x")[:-1], "simcore/", "simcore\\", "<frozen importlib")


class GameError(Fault):
    """Game code raised an exception. The message is one line, and then the traceback."""

    handler: str | None = None


def game_error(error: BaseException, place: str) -> GameError:
    """Returns the error to raise in place of one from game code."""
    report = TracebackException.from_exception(error)
    link: TracebackException | None = report
    while link:
        link.stack[:] = [frame for frame in link.stack if not _is_ours(frame.filename)]
        link = link.__cause__ or link.__context__
    kind, text = type(error).__name__, str(error).partition("\n")[0]
    summary = f"{place}: {kind}: {text}".removesuffix(": ")
    has_place = report.stack or isinstance(error, SyntaxError)
    made = GameError(f"{summary}\n{''.join(report.format()).rstrip()}" if has_place else summary)
    made.cause = kind + "".join(f" at {Path(f.filename).name}:{f.lineno}" for f in report.stack[-1:])
    made.place = next(((f.filename, f.lineno or 1, f.name) for f in report.stack[-1:]), None)
    return made


def _is_ours(filename: str) -> bool:
    return filename.startswith(_OURS) or filename.endswith("importlib/__init__.py")
