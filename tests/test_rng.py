"""The seeded generator."""

from collections import Counter
from random import Random

import pytest

from simcore.rng import SeededRandom


def test_the_draws_are_those_of_the_mersenne_twister():
    ours, twister = SeededRandom(7, "play", 3), Random("7/play/3")
    assert [ours.random() for _ in range(1000)] == [twister.random() for _ in range(1000)]


def test_a_kept_state_rewinds_in_any_order():
    rng, states, draws = SeededRandom(1), [], []
    for _ in range(700):
        states.append(rng.state)
        draws.append(rng.random())
    for start in (300, 0, 128, 127, 256):
        rng.state = states[start]
        assert [rng.random() for _ in range(400)] == draws[start : start + 400]


def test_randint_is_even_and_includes_both_ends():
    rng = SeededRandom(2)
    counts = Counter(rng.randint(-1, 2) for _ in range(4000))
    assert sorted(counts) == [-1, 0, 1, 2] and all(900 < count < 1100 for count in counts.values())


def test_uniform_fills_its_range():
    rng = SeededRandom(3)
    draws = [rng.uniform(-2, 6) for _ in range(1000)]
    assert -2 <= min(draws) < -1.9 and 5.9 < max(draws) < 6


def test_an_empty_range_is_refused():
    with pytest.raises(ValueError, match="from 3 to 2"):
        SeededRandom(0).randint(3, 2)
    with pytest.raises(IndexError, match="empty"):
        SeededRandom(0).choice([])
