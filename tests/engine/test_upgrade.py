"""Runs that met none of the faults of rules version 1 keep its bits. The hashes are that release's."""

import json

import pytest

import simcore
from support.heroes import hold, press
from support.scenarios import ball, box, crate, floor, mover, scenario

PIT = {
    "rows": ["#..........#"] * 5 + ["#AA.B/\\B.AA#", "############"],
    "legend": {"A": {"tags": ["a"]}, "B": "solid"},
}
HEAP = [crate(f"b{n}", 60 + 37 * (n % 7), 90 + 40 * (n // 7), 20 + n % 5, angle=17 * n) for n in range(14)]
CHAIN = [
    {"type": "pivot", "bodies": [f"b{n - 1}" if n else "world", f"b{n}"], "anchors": [40 * n, 0]}
    for n in range(3)
]
HERO = {"position": [0, 15]}
HOPS = [press(0, "right"), *(hold(tick, "jump", 9) for tick in range(10, 200, 45))]
UNMOVED = {
    "slopes and a ladder": (
        {"tiles": {"rows": ["....H==..o....", "@./#H..#\\../##", "#" * 14]}},
        HOPS,
        "2537766a1f3ccb13",
    ),
    "a pushed crate": (
        {"hero": HERO, "bodies": [floor(), crate("c", 90, 16, 32)]},
        [press(0, "right")],
        "b086fc635024614d",
    ),
    "a heap": ({"tiles": PIT, "bodies": HEAP}, [], "92fdf7aaff28ac2b"),
    "a heap that loses its floor": (
        {"tiles": PIT, "bodies": HEAP},
        [{"tick": 70, "remove": "a"}],
        "e36f30a1fd29e34c",
    ),
    "a stack of 13": (
        {"bodies": [floor(), *(crate(f"b{n}", 0, 16 + 32 * n, 32) for n in range(13))]},
        [],
        "db36e4bec1578a7d",
    ),
    "an elastic ball": (
        {"tiles": PIT, "bodies": [ball("b", 70, 170, bounce=1, velocity=[90, 0])]},
        [],
        "9134d216ae685704",
    ),
    "a chain": (
        {"bodies": [crate(f"b{n}", 20 + 40 * n, 0, 40, 8) for n in range(3)], "joints": CHAIN},
        [],
        "69a723d0df94992f",
    ),
    "a lift": (
        {"bodies": [mover("lift", -99, -9, 99, 0, (20, 90), 30), crate("c", 0, 60, 30, angle=9)]},
        [],
        "0a9434e6596f221a",
    ),
    "a shelf": (
        {"bodies": [box("s", -99, 50, 99, 58, role="one_way"), ball("b", 0, 0, velocity=[5, 260])]},
        [],
        "7b578426e04989e1",
    ),
}
OLD_ROW = {
    "job": 0,
    "scenario": "drop.sim.json",
    "params": {},
    "stroke": 0,
    "outcome": "undecided",
    "reason": "ran out of ticks",
    "ticks": 120,
    "ink": 69.022,
    "hash": "575949ec096e1969",
    "failed": [],
    "error": None,
    "drawn": [[[-28.31, 106.16], [-11.54, 76.0], [22.73, 71.91]]],
    "batch": "8e5cd861bc1ab195",
}


@pytest.mark.parametrize("name", UNMOVED)
def test_an_ordinary_run_keeps_its_hash(name):
    level, script, released = UNMOVED[name]
    assert simcore.run(scenario(level, script, 200)).hash == released


def test_a_row_of_an_old_batch_reruns(tmp_path):
    level = {"bodies": [floor(), ball("ball", 0, 200)], "pen": {"area": [-100, 20, 100, 150]}}
    (tmp_path / "drop.sim.json").write_text(json.dumps({"ticks": 120, "level": level}))
    (tmp_path / "rows.jsonl").write_text(json.dumps(OLD_ROW) + "\n")
    assert simcore.rerun(tmp_path / "rows.jsonl", 0).hash == OLD_ROW["hash"]
