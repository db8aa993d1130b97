"""Placing, emitters, counted conditions and the pen's limits."""

import math
import re
from random import Random

import pytest
from shapely import Point, Polygon

import simcore
from support.scenarios import ball, box, events, floor, play, scenario, ticks_of, track

DROP = {"shape": {"circle": 2}, "dynamic": True}
TOOLS = {
    "plank": {"shape": {"box": [60, 10]}},
    "fan": {"shape": [{"circle": 5}, {"circle": 500, "role": "zone"}]},
}


def placing(*inputs, **place):
    bodies = [floor(), ball("ball", 0, 200), box("ban", 100, 100, 150, 150, role="no_draw")]
    settings = {"prefabs": list(TOOLS), "area": [-200, -50, 200, 300], **place}
    return play(
        {"bodies": bodies, "prefabs": TOOLS, "place": settings}, [{"tick": 0, **item} for item in inputs], 90
    )


@pytest.mark.parametrize(
    ("prefab", "at", "angle", "reason"),
    [
        ("plank", [0, 5], 0, None),
        ("plank", [0, 4.9], 0, "blocked"),
        ("plank", [0, 29], 90, "blocked"),
        ("plank", [0, 30], 90, None),
        ("plank", [35, 200], 0, "blocked"),
        ("plank", [71, 120], 0, "no_draw"),
        ("plank", [70, 120], 0, None),
        ("plank", [171, 50], 0, "outside_area"),
        ("fan", [190, 50], 0, None),
    ],
)
def test_an_object_needs_room_within_the_area(prefab, at, angle, reason):
    (event,) = placing({"place": prefab, "at": at, "angle": angle})[1].events
    done = (
        {"type": "place_refused", "reason": reason} if reason else {"type": "placed", "body": f"{prefab}-1"}
    )
    assert event == done | {"prefab": prefab}


def test_only_what_is_placed_counts_and_takes_an_id():
    tries = [{"place": "plank", "at": at} for at in ([0, 0], [0, 100], [0, 104], [0, 50], [0, 150])]
    frames = placing(*tries, count=2)
    results = [event.get("reason") or event.body for event in frames[1].events]
    assert results == ["blocked", "plank-1", "blocked", "plank-2", "none_left"]
    assert frames[-1].bodies["ball"].y == pytest.approx(115, abs=0.2)


def test_a_rewind_gives_a_placement_back():
    sim = simcore.Simulation({"prefabs": TOOLS, "place": {"prefabs": ["plank"], "count": 1}})
    start = sim.snapshot()
    for x in (0, 10):
        assert sim.step([simcore.Place("plank", (x, 0))]).bodies["plank-1"].x == x
        assert simcore.verify(sim.replay()).ok
        sim.restore(start)


def tap(**emitter):
    return {
        "id": "tap",
        "shape": {"circle": 3},
        "role": "zone",
        "position": [5, 900],
        "emitter": {"prefab": "drop", **emitter},
    }


def births(frames):
    seen = {}
    for frame in frames:
        for name, state in frame.bodies.items():
            seen.setdefault(name, (frame.tick, state))
    return [found for name, found in seen.items() if name.startswith("drop")]


def test_an_emitter_keeps_its_period_and_count_and_turns_its_velocity_with_its_body():
    emitter = tap(every=7, count=40, velocity=[600, 0], spread=10) | {"angle": 90}
    level = {"gravity": [0, 0], "prefabs": {"drop": DROP}, "bodies": [emitter], "bounds": [-9e3, 0, 9e3, 9e3]}
    born = births(play(level, ticks=300))
    assert [tick for tick, _ in born] == [1 + 7 * n for n in range(40)]
    assert [math.hypot(state.vx, state.vy) for _, state in born] == pytest.approx([600] * 40)
    headings = sorted(math.degrees(math.atan2(state.vy, state.vx)) for _, state in born)
    assert headings == pytest.approx([80.25 + n / 2 for n in range(40)], abs=1)  # They fill the fan evenly.


def test_an_emitter_waits_to_be_woken_and_stops_when_it_is_removed():
    level = {"prefabs": {"drop": DROP}, "bodies": [tap(every=10) | {"waiting": True}]}
    frames = play(level, [{"tick": 20, "wake": "tap"}, {"tick": 45, "remove": "tap"}], 90)
    assert [tick for tick, _ in births(frames)] == [22, 32, 42]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("moving", [False, True])
def test_inside_counts_bodies_on_the_tick_that_shapely_does(seed, moving):
    """The run stays in the step loop for as long as no count could change, which must miss nothing."""
    rng, corners = Random(seed), [(-60, -40), (70, -30), (0, 5), (50, 60), (-50, 40)]
    zone = {"id": "pool", "shape": {"polygon": corners}, "role": "zone", "velocity": [20 * moving, 0]}
    balls = [
        ball(
            f"b{n}",
            x,
            y,
            1,
            tags=["drop"],
            velocity=[-x * rng.uniform(0.3, 1), -y * rng.uniform(0.3, 1)],
        )
        for n, (x, y) in enumerate((rng.uniform(-200, 200), rng.uniform(-200, 200)) for _ in range(20))
    ]
    level, count = {"gravity": [0, 0], "bodies": [zone, *balls]}, 2 + seed
    frames, shape = play(level, ticks=400), Polygon(corners)
    counts = [
        sum(
            shape.covers(Point(b.x - f.tick / 3 * moving, b.y))
            for name, b in f.bodies.items()
            if name != "pool"
        )
        for f in frames
    ]
    inside = {"inside": ["drop", "pool"], "count": count}
    filled = next(tick for tick in range(1, 401) if counts[tick] >= count)
    drained = next(tick for tick in range(filled, 401) if counts[tick] < count)
    assert simcore.run(scenario(level | {"win": inside}, ticks=400)).ticks == filled
    assert (
        simcore.run(scenario(level | {"win": {"all": [{"once": inside}, {"not": inside}]}}, ticks=400)).ticks
        == drained
    )


def test_touch_counts_different_bodies():
    balls = [ball(f"b{n}", 50 * n, 10 + 10 * n * n, tags=["ball"]) for n in range(1, 4)]
    for count in (1, 2, 3):  # The nth ball falls 10 n² px, in n/4 s.
        frames = play({"bodies": [floor(), *balls], "win": {"touch": ["ball", "floor"], "count": count}})
        assert ticks_of(frames, "won") == [15 * count + 1]


def test_a_stroke_is_cut_at_its_own_ink_and_refused_under_the_least_length():
    level = {"bodies": [floor()], "pen": {"ink": 130, "stroke_ink": 50, "min_length": 40, "width": 4}}
    lines = [[[0, y], [length, y]] for y, length in ((20, 39), (40, 40), (60, 99), (80, 99), (100, 99))]
    frames = play(level, [{"tick": 0, "stroke": line} for line in lines])
    assert [e.get("reason") or e.length for e in frames[1].events] == ["too_short", 40, 50, 40, "no_ink"]


def test_strokes_have_their_own_gravity_and_meet_only_what_they_list():
    pen = {"gravity_scale": 0.5, "group": "ink", "collides_with": ["floor"], "width": 4}
    bodies = [floor(), box("shelf", -50, 40, 50, 110), box("wall", 200, 0, 210, 300)]
    frames = play({"bodies": bodies, "pen": pen}, [{"tick": 0, "stroke": [[-90, 100], [90, 100]]}], 120)
    states = track(frames, "stroke-1")
    assert events(frames, "stroke_added")[0][1].length == 180
    assert states[29].vy == pytest.approx(-160 * 0.5) and states[-1].y == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("keys", "script", "message"),
    [
        (
            {"place": {"prefabs": ["drip"]}},
            [],
            "level.place.prefabs: no prefab is named 'drip'; did you mean 'drop'?",
        ),
        (
            {},
            [{"tick": 0, "place": "drop", "at": [0, 0]}],
            "script[0].place: no prefab in the level's `place`",
        ),
        ({"bodies": [tap(prefab="drip")]}, [], "level.bodies.tap.emitter.prefab: no prefab is named 'drip'"),
        ({"bodies": [tap(spread=5)]}, [], "emitter.spread: turns the `velocity`"),
        ({"win": {"out": "drop", "count": 2}}, [], "level.win.count: goes with `touch` or `inside`"),
        (
            {"pen": {"collides_with": ["drip"]}},
            [],
            "level.pen.collides_with: no group or thing is named 'drip'",
        ),
        ({"pen": {"min_length": 9, "stroke_ink": 8}}, [], "level.pen.min_length: is more than `stroke_ink`"),
    ],
)
def test_a_bad_key_names_its_place_and_cause(keys, script, message):
    with pytest.raises(simcore.ScenarioError, match=re.escape(message)):
        scenario({"prefabs": {"drop": DROP}, **keys}, script)
