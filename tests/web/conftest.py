import os
import shutil

import pytest

from conftest import CHROMIUMS


@pytest.fixture(autouse=True)
def _needs_chromium():
    if not any(map(shutil.which, CHROMIUMS)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
