"""Starts the probe. It is loaded under a private name, so that its modules hide none of the game's."""

import importlib
import importlib.util
import sys
from pathlib import Path

NAME = "_simcore_probe"

if __name__ == "__main__":
    if sys.version_info[:2] < (3, 9):  # noqa: UP036
        sys.exit("simcore needs the game's interpreter to be Python 3.9 or newer")
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location(NAME, folder / "__init__.py")
    assert spec
    sys.modules[NAME] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{NAME}.launch").main()
