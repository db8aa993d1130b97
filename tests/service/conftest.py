"""A running service, with one real worker."""

import pytest

from simcore.workers.local import LocalPool
from support.service import serving


@pytest.fixture(scope="package")
def pool():
    with LocalPool(1) as pool:
        yield pool


@pytest.fixture
def client(pool, tmp_path):
    with serving(tmp_path / "store", pool) as client:
        yield client
