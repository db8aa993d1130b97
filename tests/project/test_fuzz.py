"""However a file is spoiled, only our own errors come out: no other exception, warning, hang or abort.

SIMCORE_FUZZ_SECONDS gives each parser that long, with a new seed or SIMCORE_FUZZ_SEED, and adds the corpus.
"""

import os
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from support.fuzzing import PARSERS, confine, fuzz

SECONDS = float(os.environ.get("SIMCORE_FUZZ_SECONDS") or 0)
SEED = int(os.environ.get("SIMCORE_FUZZ_SEED") or (random.randrange(1 << 32) if SECONDS else 0))

pytestmark = [
    pytest.mark.release,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on memory and time"),
]


@pytest.fixture(scope="module")
def confined():
    with ProcessPoolExecutor(1, get_context("spawn"), confine) as pool:
        yield pool


@pytest.mark.parametrize("parser", PARSERS)
def test_a_spoiled_file_is_used_or_refused_in_our_own_words(confined, tmp_path, parser):
    print(f"\n{parser}, seed {SEED}, in {tmp_path}")  # After an abort, the spoiled file is still there.
    ends, faults = confined.submit(fuzz, parser, tmp_path, SEED, 30, SECONDS).result()
    print(dict(ends))
    assert not faults, "\n".join(faults)
    assert ends["used"]
    assert ends["refused"]
