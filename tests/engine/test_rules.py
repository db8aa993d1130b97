"""Conditions, rules, pickups, bounds and rest. Bodies here move 1 px a tick, so times can be counted."""

import pytest
from pytest import approx

import simcore
from support.heroes import ground, hero, press, tiles, xs
from support.scenarios import ball, box, events, floor, mover, play, scenario, ticks_of
from support.transforms import in_both_directions

ZONE = box("zone", 30.5, -50, 60.5, 50, role="zone", tags=["bay"])
PUCKS = {
    "dynamic": ball("puck", 0, 0, velocity=[60, 0], spin=60, tags=["toy"]),
    "mover": ball("puck", 0, 0, velocity=[60, 0], spin=60, tags=["toy"], dynamic=False),
}


def ending(level, script=(), ticks=200, **others):
    """The outcome and its tick. A run and a tick-by-tick playback must agree on them."""
    replay = simcore.run(scenario(level, script, ticks, **others))
    frames = play(level, script, ticks, **others)
    assert list(replay.events()) == [(frame.tick, event) for frame in frames for event in frame.events]
    assert replay.ticks == frames[-1].tick
    return replay.outcome, replay.ticks


TOUCH, INSIDE = {"touch": ["puck", "zone"]}, {"inside": ["puck", "zone"]}


@pytest.mark.parametrize("puck", PUCKS)
@pytest.mark.parametrize(
    ("win", "tick"),
    [
        (TOUCH, 21),
        ({"touch": ["bay", "toy"]}, 21),
        ({**TOUCH, "ticks": 40}, 60),
        ({**TOUCH, "ticks": 60}, None),
        (INSIDE, 31),
        ({**INSIDE, "ticks": 30}, 60),
        ({**INSIDE, "ticks": 31}, None),
        ({"tilted": "puck", "beyond": 45}, 46),
        ({"tilted": "toy", "beyond": 170, "ticks": 25}, None),
        ({"out": "puck"}, 196),
        ({"event": "touch", "ticks": 2}, None),
        ({"all": [TOUCH, {"not": INSIDE}, {"once": INSIDE}]}, 61),
        ({"any": [INSIDE, {"tilted": "puck", "beyond": 25}]}, 26),
        ({"all": [{"not": {"once": TOUCH}, "ticks": 21}]}, None),
        ({"once": {**INSIDE, "ticks": 5}, "ticks": 100}, 134),
        ({"any": []}, None),
    ],
)
def test_each_condition_holds_from_the_tick_that_it_should(puck, win, tick):
    level = {"gravity": [0, 0], "bounds": [-99, -99, 195.5, 99], "bodies": [PUCKS[puck], ZONE], "win": win}
    assert ending(level) == (("won", tick) if tick else ("undecided", 200))


@pytest.mark.parametrize("puck", PUCKS)
def test_a_tilt_counts_from_the_first_angle(puck):
    bodies = [{**PUCKS[puck], "angle": 30}]
    assert ending({"gravity": [0, 0], "bodies": bodies, "win": {"tilted": "puck", "beyond": 45}}) == (
        "won",
        46,
    )


@pytest.mark.parametrize("puck", PUCKS)
def test_an_event_holds_for_its_own_tick_only(puck):
    ping = {"event": "ping"}
    level = {"gravity": [0, 0], "bodies": [PUCKS[puck]], "win": {"all": [{"once": ping}, {"not": ping}]}}
    assert ending(level, [{"tick": 10, "emit": "ping"}]) == ("won", 12)


@pytest.mark.parametrize(("puck", "tick"), [("dynamic", 61), ("mover", 101)])
def test_a_dynamic_body_is_out_by_its_centre_of_mass_and_a_mover_by_its_position(puck, tick):
    body = {**PUCKS[puck], "spin": 0, "shape": {"circle": 10, "offset": [40, 0]}}
    level = {"gravity": [0, 0], "bounds": [-99, -99, 100.5, 99], "bodies": [body], "win": {"out": "puck"}}
    assert ending(level) == ("won", tick)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("gap", "outcome"), [(0, "won"), (9e-7, "won"), (3e-6, "undecided")])
def test_things_within_a_millionth_of_a_pixel_touch(dynamic, gap, outcome):
    bodies = [ball("a", 0, 0, dynamic=dynamic), ball("b", 20 + gap, 0, dynamic=False)]
    assert ending({"gravity": [0, 0], "bodies": bodies, "win": {"touch": ["a", "b"]}}, ticks=3)[0] == outcome


def test_a_bounce_within_a_tick_is_a_touch():
    bodies = [ball("ball", 0, 31, velocity=[0, -600], bounce=1), floor()]
    level = {"gravity": [0, 0], "bodies": bodies, "win": {"touch": ["ball", "floor"]}}
    assert ending(level) == ("won", 3)


def test_a_zone_rides_in_a_moving_cup():
    cup = {"id": "cup", "velocity": [-60, 0], "position": [100, 0]}
    cup["shape"] = [{"box": [9, 9], "offset": [0, -50]}, {"box": [21, 21], "role": "zone", "tags": ["bowl"]}]
    level = {"gravity": [0, 0], "bodies": [PUCKS["dynamic"], cup], "win": {"inside": ["puck", "bowl"]}}
    assert ending(level) == ("won", 45)


def test_a_touch_event_marks_only_the_start_of_a_named_contact():
    bodies = [ball("ball", 0, 30, bounce=0.5), ball("other", 50, 30), floor()]
    frames = play({"bodies": bodies, "lose": {"touch": ["floor", "ball"], "ticks": 999}}, ticks=50)
    assert [(tick, event.bodies) for tick, event in events(frames, "touch")] == [
        (22, ["floor", "ball"]),
        (43, ["floor", "ball"]),
    ]


@in_both_directions
@pytest.mark.parametrize(
    ("row", "expected"), [("..G", "won"), ("..^", "lost"), (".o.", None), ("..X", "lost")]
)
def test_the_default_conditions_and_a_loss_beats_a_win(view, row, expected):
    both = {"shape": [{"box": [16, 16], "role": "goal"}, {"box": [16, 16], "role": "hazard"}]}
    frames = view.play(
        {"hero": hero(8), "tiles": [tiles(row, y=0, legend={"X": both}), ground()]}, [press(0, "right")]
    )
    ends = [(tick, kind) for kind in ("won", "lost") for tick in ticks_of(frames, kind)]
    assert ends == ([(9, expected)] if expected else [])


def test_leaving_the_bounds_loses_unless_lose_is_replaced():
    level = {"hero": hero(), "bounds": [-50, -50, 50, 50]}
    assert ending(level) == ("lost", 15)  # 15 · 16 / 4 = 60 px of fall.
    frames = play({**level, "lose": {"any": []}}, ticks=20)
    assert [(tick, event.body) for tick, event in events(frames, "out")] == [(15, "hero")]
    assert ["hero" in frame.bodies for frame in frames] == [True] * 15 + [False] * 6


def test_replacing_win_keeps_the_default_lose():
    level = {"hero": hero(8), "tiles": [tiles(".G^", y=0), ground()], "win": {"event": "jump"}}
    assert ending(level, [press(0, "right")]) == ("lost", 9)


def test_a_patrolling_hazard_catches_a_hero_who_stands_still():
    enemy = mover("enemy", 36, 0, 46, 10, by=(-90, 0), speed=60, repeat="ping_pong", role="hazard")
    assert ending({"hero": hero(), "bodies": [floor(), enemy]}) == ("lost", 30)


@pytest.mark.parametrize(
    ("collected", "tick"), [(1, 1), (2, 9), ("key", 17), ("gem", 42), ("all", 42), (5, None)]
)
def test_pickups_are_collected_one_by_one(collected, tick):
    layer = tiles(".ook", y=0, legend={"k": {"role": "pickup", "tags": ["key"]}})
    level = {"hero": hero(8), "tiles": [layer, ground()], "bodies": [box("gem", 98, 0, 99, 9, role="pickup")]}
    assert ending({**level, "win": {"collected": collected}}, [press(0, "right")])[1] == (tick or 200)
    found = events(play(level, [press(0, "right")]), "pickup")
    assert [(tick, event.body, event.get("cell")) for tick, event in found] == [
        *((1, "tiles", [1, 0]), (9, "tiles", [2, 0]), (17, "tiles", [3, 0]), (42, "gem", None))
    ]


def test_a_count_of_pickups_is_met_when_one_tick_passes_it():
    gems = [box(name, 30.5, -5, 40, 5, role="pickup") for name in "ab"]
    level = {"gravity": [0, 0], "bodies": [PUCKS["dynamic"], *gems], "win": {"collected": 1}}
    assert ending(level) == ("won", 21)


def test_without_a_hero_the_levels_dynamic_bodies_collect_but_strokes_do_not():
    stars = [box("star", 30.5, -5, 40, 5, role="pickup"), box("other", 0, 90, 9, 99, role="pickup")]
    frames = play(
        {"gravity": [0, 0], "bodies": [PUCKS["dynamic"], *stars]},
        [{"tick": 0, "stroke": [[0, 95], [50, 95]]}],
    )
    assert [(tick, event.body, event.by) for tick, event in events(frames, "pickup")] == [
        (21, "star", "puck")
    ]


@in_both_directions
def test_a_button_flush_in_the_floor_opens_a_door_of_tiles(view):
    legend = {"B": {"tags": ["button"]}, "D": {"tags": ["door"]}}
    level = {"hero": hero(8), "tiles": tiles("....D...|##B#####", legend=legend)}
    assert xs(view.play(level, [press(0, "right")], 50))[-1] == 58
    frames = view.play(
        {**level, "rules": [{"when": {"touch": ["hero", "button"]}, "remove": ["door"]}]},
        [press(0, "right")],
        50,
    )
    assert xs(frames)[-1] == approx(108)
    assert [(frame.tick, gone["characters"]) for frame in frames for gone in frame.removed] == [(9, "D")]


def test_a_trapdoor_of_tiles_drops_a_ball_and_the_rest_of_the_floor_still_holds():
    level = {
        "tiles": tiles("##TT##", legend={"T": {"tags": ["trap"]}}),
        "bodies": [ball("falls", 48, 10), ball("stays", 12, 10)],
        "rules": [{"when": {"touch": ["falls", "trap"], "ticks": 30}, "remove": "trap"}],
    }
    last = play(level, ticks=60)[-1].bodies
    assert (last["falls"].vy, last["stays"].y) == approx((-160, 10), abs=0.11)


def test_removing_a_shape_leaves_the_rest_of_its_body():
    jar = {"id": "jar", "shape": [{"box": [40, 4]}, {"box": [40, 4], "offset": [0, 50], "tags": ["lid"]}]}
    frames = play({"bodies": [jar, ball("ball", 0, 62)]}, [{"tick": 20, "remove": "lid"}], 90)
    assert [frames[tick].bodies["ball"].y for tick in (20, 90)] == approx([62, 12], abs=0.11)


def test_a_waiting_body_holds_still_blocks_others_and_wakes_with_its_velocity():
    bodies = [
        box("shelf", -20, -4, 20, 4, dynamic=True, waiting=True, velocity=[0, -60]),
        ball("ball", 0, 30),
    ]
    level = {"bodies": bodies, "rules": [{"when": {"event": "go"}, "wake": ["shelf"]}]}
    frames = play(level, [{"tick": 59, "emit": "go"}], 90)
    assert ticks_of(frames, "go") == [60]
    assert (frames[60].bodies["shelf"].y, frames[60].bodies["ball"].y) == approx((0, 14), abs=0.11)
    assert frames[90].bodies["shelf"].vy == approx(-60 - 160)


def test_a_rule_fires_once():
    script = [{"tick": tick, "stroke": [[0, tick * 5], [50, tick * 5]]} for tick in (0, 10)]
    frames = play({"rules": [{"when": {"event": "stroke_added"}, "remove": ["stroke"]}]}, script, 12)
    assert list(frames[-1].bodies) == ["stroke-2"]


def test_inputs_on_what_has_gone_or_not_yet_come_do_nothing():
    script = [
        {"tick": 1, "remove": "ball"},
        {"tick": 2, "set": "ball", "velocity": [9, 9]},
        {"tick": 2, "remove": "ball"},
    ]
    script += [
        {"tick": 3, "set": "stroke-4", "velocity": [9, 9]},
        {"tick": 4, "remove": "hero"},
        press(5, "jump"),
    ]
    frames = play({"hero": hero(99), "bodies": [floor(), ball("ball", 0, 10)]}, script, 9)
    assert [list(frame.bodies) for frame in frames[::2]] == [["hero", "ball"], ["hero"], ["hero"], [], []]


RESTING = {"bodies": [floor(), ball("ball", 0, 10)]}


@pytest.mark.parametrize(
    ("level", "script", "ends"),
    [
        (RESTING, [], 60),
        (RESTING, [{"tick": 100, "emit": "late"}], 160),
        ({"hero": hero(), "tiles": ground()}, [{"tick": 0, "hold": "right", "ticks": 90}], 150),
        ({"bodies": [*RESTING["bodies"], mover("m", 50, 0, 60, 9, (40, 0), 60)]}, [], 100),
        ({"bodies": [*RESTING["bodies"], box("fan", 50, 50, 60, 60, spin=0.1)]}, [], 400),
        ({**RESTING, "win": {"touch": ["ball", "floor"], "ticks": 300}}, [], 300),
        ({"bodies": [floor(), ball("ball", 0, 10, velocity=[9, 0])]}, [], 400),
    ],
)
def test_stop_at_rest_waits_for_input_movers_timers_and_a_still_second(level, script, ends):
    assert ending(level, script, 400, stop_at_rest=True)[1] == ends


def test_the_outcome_is_a_loss_when_both_conditions_hold():
    ping = {"event": "ping"}
    assert simcore.run(scenario({"win": ping, "lose": ping}, [{"tick": 3, "emit": "ping"}])).outcome == "lost"


def test_a_timer_starts_again_when_its_condition_breaks():
    pings = [{"tick": tick, "emit": "ping"} for tick in (0, 1, 10, 11, 12)]
    assert ending({"win": {"event": "ping", "ticks": 3}}, pings) == ("won", 13)


def test_a_zone_that_is_removed_from_a_moving_body_holds_nothing():
    shapes = [{"circle": 1, "offset": [0, 99]}, {"box": [30, 30], "tags": ["bay"]}]
    cart = {"id": "cart", "shape": shapes, "position": [45.5, 0], "velocity": [-60, 0], "role": "zone"}
    level = {"gravity": [0, 0], "bodies": [ball("puck", 0, 0), cart], "win": {"inside": ["puck", "cart"]}}
    assert ending(level) == ("won", 31)
    assert ending(level, [{"tick": 5, "remove": "bay"}]) == ("undecided", 200)
