"""What game code does that leaves no mark on the hash."""

import pytest

import simcore

ZONES = [
    {"id": name, "shape": {"circle": 4}, "position": [x, 200], "role": "zone"}
    for name, x in (("a", 0), ("b", 20))
]
PREFABS = {
    "coin": {"shape": {"circle": 4}, "role": "pickup"},
    "bomb": {"shape": {"box": [60, 60]}, "role": "hazard"},
}


def play(line, **level):
    game = simcore.Game()
    game.each_tick(every=10)(lambda w: exec(line, {"w": w}))
    level = {"bodies": ZONES, "prefabs": PREFABS, "tiles": {"rows": ["@...", "####"]}, **level}
    return simcore.run(simcore.Scenario(level=level, game=game, ticks=15))


@pytest.mark.parametrize(
    ("line", "old", "new", "verdict", "subject"),
    [
        ("w.spawn({!r}, position=(300, 200))", "coin", "bomb", "events", "coin-1.prefab"),
        ("w.emit('damage', amount={})", 1, 999, "events", "events.damage.amount"),
        ("w.emit('damage', amount={})", 1, 1.001, "events", "events.damage.amount"),
        ("w.emit('say', line={!r})", "You win", "Game over", "events", "events.say.line"),
        ("w.emit('damage', target=w.body({!r}))", "a", "b", "events", "events.damage.target"),
        ("w.hero.settings.size = {}", (26, 30), (28, 30), "motion", "hero.settings.size"),
        ("w.hero.settings.air_jumps = {}", None, 2, "motion", "hero.settings.air_jumps"),
    ],
)
def test_a_change_fails_though_the_hash_is_the_same(line, old, new, verdict, subject):
    before, after = play(line.format(old)), play(line.format(new))
    found = simcore.diff(before, after)
    assert before.hash == after.hash
    assert (found.verdict, found.first.tick, found.first.subject) == (verdict, 10, subject)
    assert (found.first.a, found.first.b) == (old, new)
    assert found.summary == f"{verdict}: changes {subject}, from tick 10"


@pytest.mark.parametrize("keys", ["position=(300, 201)", "position=(300, 200), angle=45"])
def test_a_static_body_spawned_in_another_pose_fails(keys):
    found = simcore.diff(play("w.spawn('bomb', position=(300, 200))"), play(f"w.spawn('bomb', {keys})"))
    assert found.verdict == "motion"


def test_new_names_and_another_order_in_a_tick_are_no_change():
    old = play("w.spawn('coin', (300, 200)); w.emit('hit', on=w.body('a')); w.emit('hit', on=5)")
    new = play(
        "w.emit('hit', on=5.0); w.emit('hit', on=w.body('c')); w.spawn('gold', (300, 200))",
        bodies=[ZONES[0] | {"id": "c"}, ZONES[1]],
        prefabs={"gold": PREFABS["coin"], "bomb": PREFABS["bomb"]},
    )
    assert simcore.diff(old, new).verdict == "identical"


def test_a_value_that_drifts_with_the_state_is_drift():
    old, new = (play(f"w.hero.x = {x}; w.emit('at', x=w.hero.x)") for x in (20, 20.001))
    assert simcore.diff(old, new).verdict == "drift"
