"""Importing this does what every command would do first, for the server that commands are forked from."""

import gc
import importlib
import math
import pkgutil

import simcore
import simcore_cli.main  # noqa: F401
import support.commands  # noqa: F401
from simcore.golden import suite
from simcore.model.base import Table

for name in simcore.__all__:
    getattr(simcore, name)
for package in ("batch", "compare", "formats", "golden", "search", "starter", "viewer"):
    path = importlib.import_module(f"simcore.{package}").__path__
    for module in pkgutil.walk_packages(path, f"simcore.{package}."):
        importlib.import_module(module.name)
models = [Table]
for model in models:  # It grows.
    model.model_rebuild()
    models += model.__subclasses__()
suite._POOL_THRESHOLD_SECONDS = math.inf  # Else whether workers start would depend on the load.
gc.freeze()  # Else each fork's collector would touch, and so copy, all of this.
