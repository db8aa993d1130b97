import pytest


@pytest.fixture
def one_jittered_run(monkeypatch):
    """Skips most of the runs that measure an answer's robustness, which cost more than a short search."""
    monkeypatch.setattr("simcore.search.answers.RUNS", 1)
