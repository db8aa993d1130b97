"""Where the project, its examples and the corpus are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "replays").glob("*.sim.*"))
GAME_EXAMPLES = sorted((ROOT / "replays").glob("*/*.sim.*"))
CORPUS = Path(os.environ.get("SIMCORE_CORPUS") or ROOT / "corpus")
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus of real files; see SIMCORE_CORPUS")


def golden_of(example):
    return example.with_name(example.name.split(".")[0] + ".replay")
