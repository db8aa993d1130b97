"""Runs a test once for each of a few seeds; `make soak` asks for many more."""

import os
from random import Random

import pytest

_TIMES = int(os.environ.get("SIMCORE_SOAK_SEEDS", "1"))


def seeded(count):
    """Gives the test a `draw` argument, which is a seeded `Random`."""
    seeds = range(count * _TIMES)
    with_draws = pytest.mark.parametrize("draw", [Random(seed) for seed in seeds], ids=map(str, seeds))
    return lambda test: pytest.mark.seeded(with_draws(test))
