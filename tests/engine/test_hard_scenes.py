"""Small scenes that physics engines often get wrong. Each has its own `expect`, and a closer measure here."""

import math
from pathlib import Path

import pytest
from pytest import approx

import simcore
from simcore.subjects.level.playback import exact_frames
from support.scenarios import energy, ticks_of, track

FOLDER = Path(__file__).parent / "hard_scenes"
FILES = {file.name.split(".")[0]: file for file in sorted(FOLDER.iterdir())}


def last(frames, name):
    return track(frames, name)[-1]


def least_speed(frames):
    """Of the hero, across, once it has had 17 ticks to get going."""
    states = track(frames, "hero")
    start = next(n for n, state in enumerate(states) if state.vx)
    return min(state.vx for state in states[start + 17 :])


def rebound(frames):
    heights = [state.y for state in track(frames, "heavy")]
    landing = next(n for n in range(1, len(heights)) if heights[n] >= heights[n - 1] - 0.01)
    return max(heights[landing:]) - heights[landing]


def pivot_gap(frames):
    reach = track(frames, "arm")[0].x
    turned = [(state, math.radians(state.angle)) for state in track(frames, "arm")]
    return max(math.hypot(s.x - reach * math.cos(a), s.y - reach * math.sin(a)) for s, a in turned)


def gain(frames):
    level = simcore.load_scenario(FILES["elastic-boxes"]).level.model_dump()
    return max(energy(level, frame, floor=32) for frame in frames) / energy(level, frames[0], floor=32) - 1


RIGHT = {
    "500-bricks": lambda f: f[-1].tick == 510,  # benchmarks/tracing.py times it.
    "ball-through-mover-a": lambda f: last(f, "ball").y > last(f, "bat").y,
    "ball-through-mover-b": lambda f: last(f, "ball").y > 0,
    "ceiling-slope-stops-run": lambda f: least_speed(f) == 400,
    "dash-cuts-through-hill-a": lambda f: len(ticks_of(f, "pickup")) == 1,
    "dash-cuts-through-hill-b": lambda f: not ticks_of(f, "lost"),
    "direction-tap-is-lost": lambda f: abs(last(f, "hero").x) == approx(1500 / 60 / 60),
    "elastic-boxes": lambda f: gain(f) < 0.02,
    "fast-through-one-way": lambda f: last(f, "a").y == approx(34, abs=0.2),
    "floor-in-mid-ladder-a": lambda f: last(f, "hero").y == 15,
    "floor-in-mid-ladder-b": lambda f: last(f, "hero").y == 47,
    "heavy-sinks-through-light-a": lambda f: last(f, "heavy").y == approx(25.5, abs=1),
    "heavy-sinks-through-light-b": lambda f: last(f, "heavy").y == approx(42, abs=1),
    "hero-snags-on-level-crates-a": lambda f: least_speed(f) == 233,
    "hero-snags-on-level-crates-b": lambda f: least_speed(f) == 310,
    # Momentum is shared, and then the hero brakes both with 1500 px/s² times its own mass.
    "idle-hero-brakes-heavy-body-a": lambda f: (
        f[30].bodies["block"].vx == approx((4200 - 750) / 11, rel=0.02)
    ),
    "idle-hero-brakes-heavy-body-b": lambda f: (
        f[30].bodies["block"].vx == approx((12500 - 750) / 26, rel=0.02)
    ),
    "jump-on-spot-topples-crates": lambda f: max(abs(state.x) for state in track(f, "c2")) < 1,
    "knocked-through-one-way": lambda f: last(f, "small").y == approx(36, abs=0.5),
    "ladder-creep-under-load": lambda f: f[60].bodies["hero"].y == f[600].bodies["hero"].y,
    "motor-at-limit-tears-pivot": lambda f: pivot_gap(f) < 2 and last(f, "arm").angle == approx(35, abs=0.1),
    "mover-skips-zone": lambda f: len(ticks_of(f, "touch")) == 1,
    "one-way-ramp-jump-a": lambda f: last(f, "hero").y > 600,
    "one-way-ramp-jump-b": lambda f: last(f, "hero").y > 306,
    "rebound-with-no-bounce": lambda f: rebound(f) < 4,
    "spinning-hazard-misjudged-a": lambda f: not ticks_of(f, "lost"),
    "spinning-hazard-misjudged-b": lambda f: len(ticks_of(f, "lost")) == 1,
    "squeezed-crate-is-fired": lambda f: (
        max(math.hypot(s.vx, s.vy) for s in track(f, "crate")) < 5 * last(f, "piston").vx
    ),
    "tall-stack": lambda f: f[-1].tick <= 300 and last(f, "b14").y == approx(464, abs=2),
    "welded-beam-flaps": lambda f: max(abs(state.y) for frame in f for state in frame.bodies.values()) < 0.5,
}


@pytest.mark.parametrize("name", FILES)
def test_the_scene_gives_its_right_value(name):
    scenario = simcore.load_scenario(FILES[name])
    assert simcore.check(simcore.run(scenario)) == []
    assert (RIGHT.get(name) or RIGHT[name[:-2]])(list(exact_frames(scenario)))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith(("-b", "bricks"))])
def test_both_step_loops_give_the_same_bits(name, monkeypatch):
    scenario = simcore.load_scenario(FILES[name])
    scenario = scenario.model_copy(update={"ticks": min(scenario.ticks, 30 if name == "tall-stack" else 110)})
    native = simcore.run(scenario).hash
    monkeypatch.setenv("SIMCORE_PURE", "1")
    assert simcore.run(scenario).hash == native
