"""Variables, properties, commands and tiles in a replay, from both recorders."""

import random

import msgpack
import pytest

import simcore
from simcore.engine.frames import STATE, Command, Source
from simcore.replay.change_recorder import ChangeRecorder
from simcore.replay.recorder import Recorder, header
from simcore.replay.records import deflate, inflate, pack_with_checksum
from simcore.replay.replay import bytes_of
from support.paths import ROOT
from support.scenarios import scenario

HEADER = header(scenario({}), 1, {"name": "none", "version": "0"}, "0" * 16)
VALUES = {
    "count": lambda rng: rng.choice([rng.randrange(9), 2**63 - 1, -(2**63)]),
    "share": lambda rng: rng.choice([rng.random(), -1e300, 5e-324]),
    "home": lambda rng: (rng.random(), float(rng.randrange(3))),
    "any": lambda rng: rng.choice([True, 1, 0.5, "é", (1.5, 2), None]),
}


def random_history(ticks, seed=0):
    """Yields each tick's bodies, variables set, and variables as they then are. Names leave and come back."""
    rng, now = random.Random(seed), {None: {}}
    for _ in range(ticks):
        if rng.random() < 0.1 and now.pop(name := rng.choice("abc"), None) is None:
            now[name] = {}
        sets = {(owner, key): VALUES[key](rng) for owner in now for key in VALUES if rng.random() < 0.1}
        for (owner, key), value in sets.items():
            now[owner] = {k: v for k, v in (now[owner] | {key: value}).items() if v is not None}
        yield [name for name in now if name], sets, dict(now)


def variables_in(frame):
    return {None: frame.vars, **{name: state.vars for name, state in frame.bodies.items()}}


def by_notes(history):
    recorder = Recorder(encode=True)
    for tick, (ids, sets, now) in enumerate(history):
        recorder.set_bodies(ids)
        for (owner, key), value in sets.items():
            recorder.note("vars", (owner, {key: value}))
        recorder.frames(STATE.pack(tick // 7, 0, 0, 0, 0, 0) * len(ids), 1)
        assert variables_in(recorder.last_frame()) == now
    return recorder.replay(HEADER, "undecided")


def by_changes(history):
    recorder, before = ChangeRecorder(), []
    for tick, (ids, sets, _) in enumerate(history):
        poses = {name: (tick // 7, 0, 0) for name in ids if tick % 7 == 0 or name not in before}
        recorder.add(poses, dict.fromkeys(poses, (4, 6)), set(before) - set(ids), sets, [])
        before = ids
    return recorder.replay(scenario({}), "undecided")


@pytest.mark.parametrize("record", [by_notes, by_changes])
def test_variables_come_back_exactly_across_chunks(record):
    history = list(random_history(2100))
    replay, followed = record(history), {}
    changes = dict(replay.var_changes())
    for frame, (ids, _, now) in zip(replay.frames(), history, strict=True):
        assert repr(sorted(frame.vars.items())) == repr(sorted(now[None].items()))
        assert variables_in(frame) == now
        assert {name: state.x for name, state in frame.bodies.items()} == dict.fromkeys(ids, frame.tick // 7)
        assert all(
            state.size == ((4, 6) if record is by_changes else None) for state in frame.bodies.values()
        )
        followed = {k: v for k, v in (followed | changes.get(frame.tick, {})).items() if v is not None}
        assert followed == {(owner, key): value for owner in now for key, value in now[owner].items()}
    assert variables_in(replay.frame(2048)) == history[2048][2]


@pytest.mark.parametrize("record", [by_notes, by_changes])
def test_the_hash_follows_the_values_and_not_how_they_were_set(record):
    def hash_of(*ticks):
        now, history = {}, []
        for sets in ticks:
            now = now | sets
            history.append(([], {(None, key): value for key, value in sets.items()}, {None: now}))
        return record(history).hash

    plain = hash_of({"a": 1, "b": 2}, {})
    assert plain == hash_of({"b": 2.0, "a": 1}, {"a": 1})
    others = (
        hash_of({"a": True, "b": 2}, {}),
        hash_of({"a": 1, "b": 2}, {"a": 3}),
        hash_of({"a": 2, "b": 1}, {}),
    )
    assert len({plain, *others}) == 4


def game_replay(character="x"):
    recorder, commands = Recorder(encode=True), []
    recorder.set_bodies(["slime-1"])
    recorder.note("properties", ("slime-1", {"prefab": "slime"}))
    recorder.note("vars", (None, {"score": 0}))
    for tick in range(1100):
        if tick % 100 == 0:
            recorder.note(
                "properties", ("slime-1", {"grounded": tick > 0, "touching": ["tiles"] * (tick > 0)})
            )
        if tick == 1050:
            recorder.note("tiles", {"cell": [3, 4], "layer": 0, "character": character})
        for command in (
            Command(1, Source("rules.py", "patrol", 9), "set", "slime-1", "position", (tick * 0.5, 2.0)),
            Command(2, None, "spawn", None, None, {"prefab": "shot", "at": (1, 2)}),
        )[:: 1 if tick % 3 else -1]:
            recorder.note("commands", command)
            commands.append((tick, command))
        recorder.frames(bytes(STATE.size), 1)
    return recorder.replay(HEADER, "won"), commands


def test_commands_properties_and_tiles_come_back_in_order():
    replay, commands = game_replay()
    assert list(replay.game_commands()) == commands
    assert next(replay.game_commands())[1].source is None
    frame = replay.frame(1050)
    slime = frame.bodies["slime-1"]
    assert (slime.prefab, slime.grounded, slime.touching) == ("slime", True, ["tiles"])
    assert frame.tiles == [{"cell": [3, 4], "layer": 0, "character": "x"}]
    assert [change for change in replay.property_changes() if change[0]] == [
        (100, "slime-1", "grounded", True),
        (100, "slime-1", "touching", ["tiles"]),
    ]
    assert replay.hash != game_replay("y")[0].hash
    assert len(bytes_of(replay)) < 5000  # The ticks' checks alone take 2,200.


@pytest.mark.parametrize(
    "damage",
    [
        lambda log: b"not zlib",
        lambda log: deflate(log | {"order": [5]}),
        lambda log: deflate(log | {"order": [-1]}),
        lambda log: deflate(log | {"counts": [0, 10**12]}),
        lambda log: deflate(log | {"values": [[float("nan")]]}),
        lambda log: deflate(log | {"values": [{"int": ["a"]}]}),
        lambda log: deflate(log | {"keys": 3}),
    ],
)
def test_damaged_variables_are_a_clear_error(tmp_path, damage):
    unpacker = msgpack.Unpacker()
    unpacker.feed(bytes_of(game_replay()[0]))
    head, chunk, *_ = unpacker
    chunk["vars"] = damage(inflate(chunk["vars"]))
    (tmp_path / "a.replay").write_bytes(pack_with_checksum(head) + pack_with_checksum(chunk))
    with pytest.raises(simcore.ReplayError, match="damaged: the vars from tick 0 do not unpack"):
        simcore.load_replay(tmp_path / "a.replay").frame(3)


def test_the_frozen_version_2_files_open_whole():
    frozen = ROOT / "tests" / "frozen"
    replay = simcore.load_replay(frozen / "v2.replay")
    scenario = simcore.load_scenario(frozen / "v2.toml")
    assert (replay.reader.header.format, replay.scenario.to_data()) == (2, scenario.to_data())
    frames = list(replay.frames())
    assert (replay.complete, replay.outcome, len(frames), simcore.check(replay)) == (True, "won", 1031, [])
    assert frames[1030].vars == {"score": 50, "done": True, "last_hit": (1.5, 2.5)}
    assert frames[21].tiles == [{"cell": [7, 0], "layer": 0, "character": "#"}]
    flag, slime, shot = frames[1030].bodies["flag-1"], frames[30].bodies["blob"], frames[30].bodies["shot-1"]
    assert (flag.x, flag.y, flag.prefab, flag.vars) == (40, 100, "flag", {"owner": "hero"})
    assert (slime.grounded, slime.vars, shot.x) == (True, {"steps": 30 // 5}, 48 + 10 * 300 / 60)
    assert {command.action for _, command in replay.game_commands()} == {
        *("watch", "var", "set", "push", "key", "steer", "setting"),
        *("spawn", "remove", "wake", "tile", "emit", "end"),
    }
    assert simcore.verify(replay).ok
    found = simcore.diff(replay, simcore.run(scenario))
    assert (found.verdict, found.changed) == ("identical", [])  # So the fingerprints are stable too.


def test_verify_names_a_variable_that_was_altered(tmp_path):
    unpacker = msgpack.Unpacker()
    unpacker.feed((ROOT / "tests" / "frozen" / "v2.replay").read_bytes())
    head, chunk, *_ = unpacker
    log = inflate(chunk["vars"], use_list=True)
    log["values"][log["keys"][1].index("score")] = [0, 9999]
    chunk["vars"] = deflate(log)
    (tmp_path / "a.replay").write_bytes(pack_with_checksum(head) + pack_with_checksum(chunk))
    found = simcore.verify(simcore.load_replay(tmp_path / "a.replay"))
    assert (found.ok, found.tick, found.body, found.field) == (False, 40, None, "vars.score")
