"""Quick, Draw! drawings, SVG lines and sampled paths."""

import json
import math

import pytest

import simcore
from simcore.formats.curves import sample_curve
from simcore.formats.quickdraw import read_drawings
from simcore.formats.svg import read_svg
from simcore.geometry.bezier import Route
from support.editor_files import write
from support.scenarios import events, play

RAW = {
    "word": "л",
    "drawing": [[[10, 60, 110], [50, 20, 50], [0, 500, 1000]], [[10, 110], [150, 150], [2000, 2100]]],
}
SIMPLE = {"drawing": [[[0, 255], [0, 51]]]}


def scenario(folder, **keys):
    return simcore.load_scenario(write(folder, "s.json", {"level": {}, **keys}))


def svg(folder, body, page='viewBox="0 0 100 100"'):
    return write(folder, "a.svg", f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_drawings_are_read_with_y_up(tmp_path, encoding):
    file = tmp_path / "d.ndjson"
    file.write_bytes(f"{json.dumps(RAW, ensure_ascii=False)}\r\n\r\n{json.dumps(SIMPLE)}".encode(encoding))
    raw, simple = read_drawings(file)
    assert raw == [[(0, 100), (50, 130), (100, 100)], [(0, 0), (100, 0)]]
    assert (raw[1].times, simple, simple[0].times) == ([2000, 2100], [[(0, 51), (255, 0)]], None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not valid JSON"),
        ('{"word": "a"}', "must be a Quick, Draw! record"),
        ('{"drawing": [[[1, 2], [1]]]}', r"drawing\[0\]: its lists differ"),
        ('{"drawing": [[[1], [NaN]]]}', r"drawing\[0\]: nan is not a number"),
    ],
)
def test_a_bad_line_is_met_only_when_it_is_reached(tmp_path, line, message):
    drawings = read_drawings(write(tmp_path, "d.ndjson", f"{json.dumps(SIMPLE)}\n{line}\n"))
    assert len(next(drawings)) == 1
    with pytest.raises(simcore.ScenarioError, match=rf"d\.ndjson: line 2: {message}"):
        next(drawings)


def test_a_raw_drawing_is_drawn_at_its_own_pace(tmp_path):
    write(tmp_path, "d.ndjson", RAW)
    loaded = scenario(tmp_path, level={"pen": {"dynamic": False}}, script="d.ndjson")
    added = events(play(loaded.level, loaded.script, 200), "stroke_added")
    assert [(tick, event.points) for tick, event in added] == [
        (61, [[0, 100], [50, 130], [100, 100]]),
        (127, [[0, 0], [100, 0]]),
    ]


def test_a_drawing_is_chosen_and_fitted(tmp_path):
    write(tmp_path, "d.ndjson", f"{json.dumps(RAW)}\n{json.dumps(SIMPLE)}")
    item = {"tick": 7, "drawing": "d.ndjson", "number": 2, "area": [100, 0, 610, 200]}
    assert scenario(tmp_path, script=[item]).script == [simcore.Stroke([(100, 151), (610, 49)], tick=7)]
    assert len(scenario(tmp_path, script=[item | {"number": 1, "timed": False}]).script) == 2
    for change, message in (
        ({"number": 3}, "it holds 2"),
        ({"timed": True}, "has no times"),
        ({"are": 1}, "unknown key"),
    ):
        with pytest.raises(simcore.ScenarioError, match=rf"s\.json: script\[0\].*{message}"):
            scenario(tmp_path, script=[item | change])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<path d="m10,10 10-5h5V30z"/>',
            [[(10, 10), (20, 5)], [(20, 5), (25, 5)], [(25, 5), (25, 30)], [(25, 30), (10, 10)]],
        ),
        (
            '<path d="M0 0C0 1 2 3 4 4s1 1 2 0"/>',
            [[(0, 0), (0, 1), (2, 3), (4, 4)], [(4, 4), (6, 5), (5, 5), (6, 4)]],
        ),
        ('<path d="M0 0Q1 2 2 0t2 0"/>', [[(0, 0), (1, 2), (2, 0)], [(2, 0), (3, -2), (4, 0)]]),
        ('<path d="M.5.5 1e1-.5"/>', [[(0.5, 0.5), (10, -0.5)]]),
        (
            '<g transform="translate(10) rotate(90)"><line x2="5" transform="scale(2)"/></g>',
            [[(10, 0), (10, 10)]],
        ),
        (
            '<defs><line x2="5"/></defs><line x2="5" style="display: none"/><polyline points="1,2 3,4"/>',
            [[(1, 2), (3, 4)]],
        ),
    ],
)
def test_svg_commands(tmp_path, body, expected):
    assert read_svg(svg(tmp_path, body)) == [[[(x, 100 - y) for x, y in curve] for curve in expected]]


@pytest.mark.parametrize(
    ("body", "length", "middle"),
    [
        ('<path d="M10 0A10 10 0 0 1 0 10"/>', 5 * math.pi, (50**0.5, 50**0.5)),
        ('<path d="M10 0a10 10 0 10-10 10"/>', 15 * math.pi, (-(50**0.5), -(50**0.5))),
        ('<path d="M10 0A10 10 0 0 0 0 10"/>', 5 * math.pi, (10 - 50**0.5, 10 - 50**0.5)),
        ('<path d="M0 0A1 1 30 0 1 20 0"/>', 10 * math.pi, (10, -10)),
        ('<circle cx="5" cy="5" r="10"/>', 20 * math.pi, (-5, 5)),
        ('<rect width="40" height="20" rx="5"/>', 80 + 10 * math.pi, (35, 20)),
    ],
)
def test_svg_arcs(tmp_path, body, length, middle):
    (line,) = read_svg(svg(tmp_path, body, 'height="0"'))
    route = Route(line)
    curve, t = route.locate(0.5, even=True)
    assert (route.length, *curve.point(t)) == pytest.approx((length, middle[0], -middle[1]), abs=1e-3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "has no path"),
        ('<path id="a" d="M0 0 L5"/>', "<path> 'a': its path needs a number"),
        ('<path d="L0 0"/>', "where a command must be"),
        ('<line x2="1" transform="turn(4)"/>', "transform turn"),
        ("<use/>", "only elements of the same file"),
    ],
)
def test_svg_faults_are_named(tmp_path, body, message):
    with pytest.raises(simcore.ScenarioError, match=rf"a\.svg: .*{message}"):
        read_svg(svg(tmp_path, body))


def test_an_area_too_small_to_draw_in_is_refused(tmp_path):
    svg(tmp_path, '<path d="M0 0H90V90"/>')
    with pytest.raises(simcore.ScenarioError, match=r"script\[0\]: area: must be at least 0\.001"):
        scenario(tmp_path, script=[{"tick": 0, "drawing": "a.svg", "area": [0, 0, 5e-324, 9]}])


def test_each_svg_line_is_a_stroke(tmp_path):
    svg(tmp_path, '<path d="M0 0H90M0 50H90"/>')
    assert [item.stroke for item in scenario(tmp_path, script="a.svg").script] == [
        [(0, 100), (90, 100)],
        [(0, 50), (90, 50)],
    ]


def poses(folder, path, ticks):
    level = scenario(folder, level={"bodies": [{"id": "m", "shape": {"box": [8, 2]}, "path": path}]}).level
    return [
        (body.x, body.y, body.angle) for frame in play(level, ticks=ticks) for body in [frame.bodies["m"]]
    ]


def test_a_mover_follows_an_svg_path(tmp_path):
    svg(tmp_path, '<path d="M0 100C0 0 100 0 100 100"/>')
    assert poses(tmp_path, {"source": "a.svg", "speed": 100}, 60)[60] == pytest.approx((50, 75, 0), abs=1e-3)


@pytest.mark.parametrize(
    "samples",
    [
        sample_curve([(0, 0), (0, 100), (100, 100), (100, 0)], 60, even=False),
        [{"x": x, "y": 5, "rotate": 30} for x in (0, 1, 1, 1, 9)],
        [{"x": x, "y": 0, "rotate": 40 * n} for n, x in enumerate((0, 4, 4, 2, 0, 0, 1))],
    ],
    ids=["along a curve", "with a pause", "turning by itself"],
)
def test_a_mover_takes_a_sample_each_tick(tmp_path, samples):
    write(tmp_path, "p.json", samples)
    expected = [pytest.approx((s["x"], s["y"], s["rotate"]), abs=1e-4) for s in samples]
    assert poses(tmp_path, "p.json", len(samples) - 1) == expected
    assert poses(tmp_path, {"points": samples}, len(samples) - 1) == expected


def test_a_turn_that_cannot_be_kept_is_refused(tmp_path):
    samples = [{"x": 0, "y": 0, "rotate": 90}, {"x": 60, "y": 0, "rotate": 180}]
    with pytest.raises(simcore.ScenarioError, match=r"level\.bodies\.m\.path: .*face = false"):
        poses(tmp_path, {"points": samples, "speed": 60}, 1)
    assert poses(tmp_path, {"points": samples, "speed": 60, "face": False}, 30)[30] == (30, 0, 0)


DASH = """<defs><path id="a" d="M0 0 H10"/>
<symbol id="s" viewBox="5 0 10 20"><use href="#a" x="5"/></symbol></defs>"""


@pytest.mark.parametrize(
    ("use", "ends"),
    [
        ('<use href="#a" x="3" y="4"/>', [(3, 96), (13, 96)]),
        ('<use xlink:href="#a" x="3" transform="scale(2)"/>', [(6, 100), (26, 100)]),
        ('<use href="#s" width="40" height="40"/>', [(10, 100), (30, 100)]),
        ('<use href="#s"/>', [(25, 100), (75, 100)]),
    ],
)
def test_use_draws_a_copy(tmp_path, use, ends):
    assert read_svg(write(tmp_path, "a.svg", f'<svg viewBox="0 0 100 100">{DASH}{use}</svg>')) == [[ends]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<use href="#b"/>', "no element has the id 'b'"),
        ('<use href="other.svg#a"/>', "only elements of the same file"),
        ('<g id="g"><use href="#g"/></g>', "copies itself"),
        (
            f'<path id="g0" d="M0 0 {"h1" * 500}"/>'
            + "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(20)),
            "more than 100,000 shapes",
        ),
    ],
    ids=["missing", "outside", "ring", "doubling"],
)
def test_a_use_that_cannot_be_drawn_is_refused(tmp_path, content, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        read_svg(write(tmp_path, "a.svg", f"<svg>{content}</svg>"))


@pytest.mark.parametrize("sense", [1, -1])
def test_a_rotate_written_as_atan_plays_at_any_pace(tmp_path, sense):
    """Half a circle from its bottom, either way round. atan(dy/dx) leaps by 180° halfway."""
    turns = [math.radians(9 * step) for step in range(21)]
    points = [
        {
            "x": sense * 100 * math.sin(t),
            "y": -100 * math.cos(t),
            "rotate": math.degrees(math.atan(sense * math.tan(t))),
        }
        for t in turns
    ]
    body = {"id": "lift", "shape": {"box": [64, 8]}, "path": {"points": points, "ticks": 120}}
    simulation = simcore.Simulation(simcore.load_level(write(tmp_path, "a.json", {"bodies": [body]})))
    for degrees in (45, 90, 135):
        lift = simulation.advance(30).bodies["lift"]
        assert (lift.angle - sense * degrees + 180) % 360 - 180 == pytest.approx(0, abs=0.5)
        assert lift.y == pytest.approx(-100 * math.cos(math.radians(degrees)), abs=0.5)
