"""Rewinding the recorder."""

import random
import tracemalloc

from simcore.engine.frames import STATE
from simcore.replay.recorder import Recorder, header
from simcore.replay.replay import bytes_of
from support.scenarios import scenario

HEADER = header(scenario({}), 1, {"name": "none", "version": "0"}, "0" * 16)


def feed(recorder, seed):
    """Records a stretch that depends on the seed alone: other bodies, notes, and up to 700 frames."""
    rng = random.Random(seed)
    ids = ["hero", *(f"b{n}" for n in range(rng.choice([0, 1, 60])))]
    recorder.set_bodies(ids)
    if rng.random() < 0.5:
        recorder.note("hero", {"grounded": rng.random() < 0.5, "climbing": False, "touching": []})
        recorder.note("events", {"type": f"e{seed}"})
        recorder.note("drawing", (0, [(rng.random(), 1.0)]))
        recorder.note("removed", {"joint": "rope"})
    count = rng.choice([1, 30, 700])
    recorder.frames(b"".join(STATE.pack(rng.random(), 0, 0, 0, 0, 0) * len(ids) for _ in range(count)), count)


def recorded(seeds, encode=True):
    recorder = Recorder(encode)
    for seed in seeds:
        feed(recorder, seed)
    return recorder


def test_a_rewound_recorder_writes_the_bytes_of_an_undisturbed_one():
    rng, recorder, history = random.Random(1), recorded([0]), [0]
    saves = []
    for seed in range(1, 30):
        saves.append((recorder.snapshot(), history))
        if rng.random() < 0.4:
            saved, history = rng.choice(saves[-5:])  # As often forward, into a dropped branch, as back.
            recorder.restore(saved)
            del saves[rng.randrange(len(saves))]
        feed(recorder, seed)
        history = [*history, seed]
    for saved, history in saves[::3]:
        recorder.restore(saved)
        straight = recorded(history)
        assert recorder.last_frame() == straight.last_frame()
        assert bytes_of(recorder.replay(HEADER, "won")) == bytes_of(straight.replay(HEADER, "won"))
    assert straight.last_frame().tick > 2048


def test_a_rewind_drops_events_when_nothing_is_encoded():
    recorder = recorded(range(5), encode=False)
    saved, before = recorder.snapshot(), (recorder.events(), recorder.hash())
    for seed in range(5, 20):
        feed(recorder, seed)
    assert len(recorder.events()) > len(before[0])
    recorder.restore(saved)
    assert (recorder.events(), recorder.hash()) == before


def test_rewinds_reuse_the_storage_of_the_chunks_that_they_drop():
    recorder = Recorder(encode=True)
    recorder.set_bodies(["ball"])
    states = b"".join(STATE.pack(n**1.7 % 99, 0, 0, 0, 0, 0) for n in range(1100))
    saved, sizes = recorder.snapshot(), []
    tracemalloc.start()
    for _ in range(30):
        recorder.frames(states, 1100)
        recorder.restore(saved)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[9] < 20_000  # The checks alone of twenty chunks would take twice that.
