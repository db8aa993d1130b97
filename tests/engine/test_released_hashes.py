"""No level's run differs by a bit from what release 0.2 gave."""

import json

import pytest

from support.frozen_runs import GROUPS, hashes
from support.paths import ROOT

RELEASED = json.loads((ROOT / "tests/frozen/0.2.0/hashes.json").read_text())


@pytest.mark.parametrize("group", GROUPS)
def test_runs_have_their_released_hashes(group):
    assert hashes(group) == RELEASED[group]
