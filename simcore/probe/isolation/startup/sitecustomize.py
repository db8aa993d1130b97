"""Python runs this as it starts, in a process that the game started. It joins the game's overlay."""

import importlib
import importlib.util
import os
import sys

_NAME = "_simcore_probe"
_folder = os.path.dirname(__file__)

sys.path[:] = [entry for entry in sys.path if entry != _folder]
if sys.version_info[:2] >= (3, 9):  # noqa: UP036
    _spec = importlib.util.spec_from_file_location(_NAME, os.path.normpath(_folder + "/../../__init__.py"))
    assert _spec
    sys.modules[_NAME] = importlib.util.module_from_spec(_spec)
    importlib.import_module(_NAME + ".isolation").join()

# The interpreter may have one of its own. If not, `site` expects this very ImportError.
del sys.modules["sitecustomize"]
importlib.import_module("sitecustomize")
