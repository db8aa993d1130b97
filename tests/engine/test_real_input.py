"""Real drawings from Quick, Draw! and real levels from the Video Game Level Corpus."""

import json
import math

import numpy as np
import pytest

import simcore
from engine.test_outlines import assert_same, cells, outlines
from support.paths import CORPUS, needs_corpus

pytestmark = needs_corpus


def timed_touches(drawing):
    """The drawing as pen input, with y up and its lowest point 40 px above the floor."""
    bottom = max(y for _, ys, _ in drawing for y in ys)
    for xs, ys, times in drawing:
        samples = [
            {"tick": round(t * 0.06), "at": [x, bottom + 40 - y]}
            for x, y, t in zip(xs, ys, times, strict=True)
        ]
        yield [
            {**samples[0], "pen": "down"},
            *({**s, "pen": "move"} for s in samples[1:]),
            {**samples[-1], "pen": "up"},
        ]


@pytest.mark.release
@pytest.mark.parametrize(
    "file", sorted(CORPUS.glob("strokes/quickdraw/*.ndjson")), ids=lambda file: file.stem
)
def test_real_drawings_become_bodies_that_stay_on_the_floor(file):
    walls = ["#" + "." * 98 + "#"] * 40
    level = simcore.Level(tiles={"size": 64, "rows": [*walls, "#" * 100], "origin": [-2048, -64]})
    for line in file.read_text("utf-8").splitlines():
        strokes = list(timed_touches(json.loads(line)["drawing"]))
        script = [sample for stroke in strokes for sample in stroke]
        replay = simcore.run(simcore.Scenario(level=level, script=script, ticks=script[-1]["tick"] + 240))
        events = list(replay.events())
        extent = max(math.dist(sample["at"], strokes[0][0]["at"]) for sample in strokes[0])
        assert (events[0][1].type, events[0][0]) == (
            "stroke_added" if extent >= 1 else "stroke_refused",
            strokes[0][-1]["tick"] + 1,
        )
        assert "out" not in [event.type for _, event in events]
        frames = list(replay.frames())
        for tick, event in events:
            if event.type == "stroke_added":
                points = np.array(event.points)
                lengths = np.hypot(*np.diff(points, axis=0).T)
                x, y = (points - np.average((points[1:] + points[:-1]) / 2, axis=0, weights=lengths)).T
                poses = np.array(
                    [
                        (f.bodies[event.body].y, math.radians(f.bodies[event.body].angle))
                        for f in frames[tick:]
                    ]
                )
                heights = poses[:, :1] + x * np.sin(poses[:, 1:]) + y * np.cos(poses[:, 1:])
                assert heights.min() > 0, "its centre line went under the floor"
                assert heights[-1].min() > 9


@pytest.mark.parametrize("file", sorted(CORPUS.glob("ascii/*/*.txt")), ids=lambda file: file.stem)
def test_real_grids_have_the_outlines_that_shapely_gives(file):
    (legend_file,) = file.parent.glob("*.json")
    meanings = json.loads(legend_file.read_text("utf-8"))["tiles"]
    solid = [character for character, words in meanings.items() if "solid" in words]
    rows = file.read_text("utf-8").splitlines()
    legend = {
        character: "solid" if character in solid else "empty" for character in {*meanings, *"".join(rows)}
    }
    assert_same(outlines({"tiles": {"size": 16, "rows": rows, "legend": legend}}), cells(rows, solid))
