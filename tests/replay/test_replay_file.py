"""The replay file, read with plain msgpack as docs/replay-format.md describes it, and tampered with."""

import io
import itertools
import json
import math
import pickle
import struct
import zlib

import msgpack
import pytest
import xxhash

import simcore
from simcore.replay import poses
from support.commands import cli
from support.heroes import hero, hold
from support.paths import ROOT
from support.scenarios import ball, floor, play, scenario

TICKS = 2500
LEVEL = {
    "hero": hero(),
    "bodies": [floor(), ball("ball", 50, 90, bounce=0.97, spin=40)],
    "win": {"event": "end"},
}
SCRIPT = [
    *(hold(tick, "jump", 2) for tick in range(0, TICKS, 100)),
    {"tick": 1000, "pen": "down", "at": [-200, 300]},
    {"tick": 1010, "pen": "move", "at": [-150, 320]},
    {"tick": 1100, "pen": "up", "at": [-100, 300]},
    {"tick": 1500, "remove": "stroke-1"},
    {"tick": TICKS - 1, "emit": "end"},
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "original.replay"
    simcore.run(scenario(LEVEL, SCRIPT, 9999)).save(path)
    return path.read_bytes()


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "x.replay").write_bytes(data)
        return simcore.load_replay(tmp_path / "x.replay")

    return load


def records(data):
    """Returns each record with its packed keys as its own."""
    found = list(msgpack.Unpacker(io.BytesIO(data)))
    for record in found:
        record |= msgpack.unpackb(zlib.decompress(record.pop("packed"))) if "packed" in record else {}
    return found


def sealed(record):
    body = msgpack.packb({**{k: v for k, v in record.items() if k != "checksum"}, "checksum": bytes(4)})[:-4]
    return body + zlib.crc32(body).to_bytes(4, "big")


def forged(header, *rest):
    """A file with every checksum and the index right."""
    *middle, footer = rest
    packed = [sealed(record) for record in middle]
    offsets = itertools.accumulate(map(len, packed), initial=0)
    index = [[record["first"], at] for record, at in zip(middle, offsets, strict=False) if "first" in record]
    return b"".join([sealed(header), *packed, sealed({**footer, "index": index})])


def columns(chunk):
    """Each track's x, y and angle columns, in 256ths."""
    raw, size = zlib.decompress(chunk["poses"]), 3 * sum(count for _, _, count in chunk["tracks"])
    zigzags = (int.from_bytes(raw[n::size], "little") for n in range(size))
    values = (z // 2 if z % 2 == 0 else -(z + 1) // 2 for z in zigzags)
    return [
        [list(itertools.accumulate(itertools.accumulate(itertools.islice(values, count)))) for _ in range(3)]
        for _, _, count in chunk["tracks"]
    ]


def test_stored_frames_are_the_exact_ones_rounded(original, load):
    replay = load(original)
    for stored, exact in zip(replay.frames(), play(LEVEL, SCRIPT, 9999), strict=True):
        assert (stored.tick, stored.events, stored.drawing) == (exact.tick, exact.events, exact.drawing)
        assert (list(stored.bodies), stored.removed) == (list(exact.bodies), exact.removed)
        for a, b in zip(stored.bodies.values(), exact.bodies.values(), strict=True):
            assert max(abs(a.x - b.x), abs(a.y - b.y), abs(a.angle - b.angle)) <= 1 / 512 + 1e-12
            assert (a.grounded, a.touching) == (b.grounded, b.touching)
    assert replay.frame(1050).drawing == [(-200, 300), (-150, 320)]  # From a later chunk than its start.
    assert pickle.loads(pickle.dumps(replay)).frame(2222) == replay.frame(2222)


def test_another_reader_can_follow_the_documented_format(original, load):
    header, *chunks, footer = records(original)
    assert (header["magic"], header["format"], header["engine"]) == (
        *("simcore-replay", 3, {"name": "pymunk", "version": "7.4.0"}),
    )
    assert forged(*msgpack.Unpacker(io.BytesIO(original))) == original
    assert (len(chunks), footer["outcome"], footer["ticks"]) == (3, "won", TICKS)
    for (name, first, count), (xs, ys, angles) in zip(chunks[1]["tracks"], columns(chunks[1]), strict=True):
        state = load(original).frame(first + count - 1).bodies[name]
        assert (xs[-1] / 256, ys[-1] / 256, angles[-1] / 256) == (state.x, state.y, state.angle)


def test_the_hash_is_the_documented_chain():
    drifting = {"bodies": [ball("b", 1, 2, dynamic=False, velocity=[120, 0])]}
    expected = 0
    for state in ((1, 2, 0, 0, 0, 0), (3, 2, 0, 120, 0, 0), (5, 2, 0, 120, 0, 0)):
        expected = xxhash.xxh3_64_intdigest(struct.pack("<6d", *state), expected)
    assert simcore.run(scenario(drifting, ticks=2)).hash == f"{expected:016x}"


def plant_hash(chunk, tick):
    checks = bytearray(chunk["checks"])
    checks[2 * (tick - chunk["first"])] ^= 1
    chunk["checks"] = bytes(checks)


def plant_pose(chunk, tick):
    tracks = poses.unpack(chunk["planes"], chunk["poses"], [count for _, _, count in chunk["tracks"]])
    tracks[1][1, tick - chunk["first"]] += 1
    chunk["planes"], chunk["poses"] = poses.pack(tracks)


def plant_event(chunk, tick):
    chunk.setdefault("events", []).append([tick, {"type": "pickup", "body": "ball"}])


@pytest.mark.parametrize("tick", [0, 1023, 1024, 1234, TICKS])
@pytest.mark.parametrize(
    ("plant", "field", "body"),
    [(plant_hash, "hash", None), (plant_pose, "y", "ball"), (plant_event, "events", None)],
)
def test_verify_names_the_tick_of_a_planted_change(original, load, tick, plant, field, body):
    parts = records(original)
    plant(parts[1 + tick // 1024], tick)
    found = simcore.verify(load(forged(*parts)))
    assert (found.ok, found.tick, found.field, found.body) == (False, tick, field, body)
    assert f"tick {tick}:" in found.message


@pytest.mark.parametrize(
    ("change", "tick", "field"),
    [
        (lambda parts: parts[-1].update(outcome="lost"), TICKS, "outcome"),
        (lambda parts: parts[-1].update(hash="0" * 16), TICKS, "hash"),
        (lambda parts: parts[1].update(hash="0" * 12 + parts[1]["hash"][12:]), 1023, "hash"),
        (lambda parts: parts[1]["events"].pop(0), 1, "events"),
        (lambda parts: parts[2]["removed"].pop(), 1501, "removed"),
        (lambda parts: parts[0]["scenario"].update(ticks=2000), 2000, "ticks"),
        (lambda parts: parts[0]["scenario"]["script"][4].update(tick=399), 400, "y"),
        (lambda parts: parts[0]["scenario"]["level"]["gravity"].__setitem__(1, -320.000000001), 1, "hash"),
    ],
)
def test_verify_names_the_tick_of_other_changes(original, load, change, tick, field):
    parts = records(original)
    change(parts)
    found = simcore.verify(load(forged(*parts)))
    assert (found.ok, found.tick, found.field) == (False, tick, field)


@pytest.mark.parametrize(
    ("change", "words"), [({"canary": "f" * 16}, "another engine build"), ({"rules": 0}, "rules version 0")]
)
def test_a_difference_is_put_down_to_another_build_or_other_rules(original, load, change, words):
    parts = records(original)
    parts[0].update(change)
    assert simcore.verify(load(forged(*parts))).ok
    plant_hash(parts[1], 9)
    assert words in simcore.verify(load(forged(*parts))).message


def test_unknown_keys_and_records_are_skipped(original, load):
    header, first, *rest = records(original)
    assert simcore.verify(
        load(forged({**header, "new": 1}, {**first, "new": 2}, {"type": "later"}, *rest))
    ).ok


@pytest.mark.slow
def test_a_file_cut_short_opens_up_to_its_last_whole_chunk(original, load, tmp_path):
    ends = list(itertools.accumulate(len(sealed(one)) for one in msgpack.Unpacker(io.BytesIO(original))))
    for size, ticks in ((ends[1], 1023), (ends[2] - 1, 1023), (ends[2] + 9, 2047), (ends[4] - 1, TICKS)):
        replay = load(original[:size])
        assert (replay.complete, replay.ticks, len(list(replay.frames()))) == (False, ticks, ticks + 1)
        assert f"cut short after tick {ticks}" in simcore.verify(replay).message
    load(original[: ends[1] + 5])
    for extra in ([], ["--exact"]):
        done = cli("dump", tmp_path / "x.replay", *extra)
        assert (len(done.stdout.splitlines()), "cut short after tick 1023" in done.stderr) == (1024, True)
    for size in (40, ends[0], ends[1] - 1):
        with pytest.raises(simcore.ReplayError, match="cut short"):
            load(original[:size])


def test_no_damaged_byte_goes_unnoticed(load):
    small = (ROOT / "replays" / "bridge.replay").read_bytes()
    for place in range(len(small)):
        try:
            replay = load(small[:place] + bytes([small[place] ^ (1 << place % 8)]) + small[place + 1 :])
        except simcore.ReplayError:
            continue
        assert not replay.complete, place


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda parts: parts[0].update(format=4), "format version, 4, is newer"),
        (lambda parts: parts[0].update(scenario={"level": {"gravity": "down"}}), "level.gravity"),
        (lambda parts: parts.pop(2), "missing or repeated"),
        (lambda parts: parts[1].update(poses=b"junk"), "do not unpack"),
        (lambda parts: parts[1].update(poses=zlib.compress(bytes(10_000_000))), "do not unpack"),
        (lambda parts: parts[1].update(tracks=[["a", 0, 1024]] * 30_000), "limit of 512 MB"),
        (lambda parts: parts[1].update(events=[[5000, {"type": "late"}]]), "same ticks"),
        (lambda parts: parts[1].update(events=[[5, {}]]), "no type"),
        (lambda parts: parts[1].update(events=[[5, {"type": "touch", "bodies": [[], 1]}]]), "not names"),
        (lambda parts: parts[1].update(events=[[5, {"type": "stroke_added", "body": "a"}]]), "its line"),
        (lambda parts: parts[-1].update(ticks=7), "footer does not match"),
    ],
)
def test_a_well_sealed_but_senseless_file_gets_a_plain_message(original, load, change, words):
    parts = records(original)
    change(parts)
    with pytest.raises(simcore.ReplayError, match=rf"x\.replay: .*{words}"):
        simcore.verify(load(forged(*parts)))


@pytest.mark.parametrize(
    "data", [b"", b"ticks = 5\n", b"\x89PNG\r\n\x1a\n", msgpack.packb({"a": 1}), b"\xdd\xff\xff\xff\xff"]
)
def test_a_foreign_file_gets_a_plain_message(load, data):
    with pytest.raises(simcore.ReplayError, match=r"not a simcore replay|is empty"):
        load(data)


def test_more_after_the_footer_is_damage(original, load):
    with pytest.raises(simcore.ReplayError, match="more after the footer"):
        load(original + b"\n")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(original, load, tmp_path, monkeypatch):
    replay = load(original)
    (tmp_path / "x.replay").write_bytes(b"old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(simcore.SimcoreError, match=r"x\.replay: cannot be written: no space left"):
        replay.save(tmp_path / "x.replay")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("x.replay", b"old")]


def test_dump_prints_a_trace_and_exact_adds_precision_and_velocities(tmp_path):
    simcore.run(scenario({"bodies": [ball("b", 1 / 3, 0, spin=90)]}, ticks=60)).save(tmp_path / "x.replay")
    stored, exact = (
        [json.loads(line) for line in cli("dump", tmp_path / "x.replay", *extra).stdout.splitlines()]
        for extra in ([], ["--exact"])
    )
    assert stored[0] == {"tick": 0, "bodies": {"b": {"x": 85 / 256, "y": 0, "angle": 0}}, "events": []}
    fallen = -320 * 240 * 239 / 2 / 240**2
    assert exact[60]["bodies"]["b"] == pytest.approx(
        {"x": 1 / 3, "y": fallen, "angle": 90, "vx": 0, "vy": -320, "spin": 90}
    )
    assert math.isclose(stored[60]["bodies"]["b"]["y"], fallen, abs_tol=1 / 512)


def test_the_frozen_version_1_files_open_whole():
    frozen = ROOT / "tests" / "frozen"
    replay = simcore.load_replay(frozen / "v1.replay")
    assert replay.scenario == simcore.load_scenario(frozen / "v1.toml")
    frames = list(replay.frames())
    assert (replay.complete, replay.outcome, len(frames)) == (True, "won", 1101)
    assert (frames[60].bodies["lift"].x, frames[60].bodies["lift"].y) == (350, 175)
    assert frames[3].drawing == [(100, 300), (150, 300)]
    assert [(frame.tick, gone) for frame in frames for gone in frame.removed if "joint" in gone] == [
        (31, {"joint": "rope"})
    ]
    assert simcore.check(replay) == []
