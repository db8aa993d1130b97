"""The page of `simcore import --report`."""

import re
from html import unescape
from xml.etree import ElementTree

import shapely
from PIL import ImageColor

from simcore.viewer import palette
from support.commands import cli
from support.editor_files import object_layer, rect, tile_layer, tiled, write

NAME = "<script>&\x1b"


def report_of(folder, name, content):
    done = cli("import", write(folder, name, content), "--report", folder / "r.html")
    assert done.returncode == 0, done.stderr
    return (folder / "r.html").read_text(encoding="ascii")


def drawn(page):
    """The colour and the area of each titled shape of the first picture, and its labels."""
    svg = ElementTree.fromstring(re.search("<svg.*?</svg>", page, re.DOTALL)[0])
    shapes = {}
    for group in (g for g in svg.iter("g") if g.find("title") is not None):
        loops = [
            re.findall(r"([-\d.]+),([-\d.]+)", loop) for loop in group.find("path").get("d").split("Z")[:-1]
        ]
        area = shapely.union_all([shapely.Polygon([(float(x), float(y)) for x, y in loop]) for loop in loops])
        shapes[group.findtext("title")] = group.get("fill"), area
    return shapes, [text.text for text in svg.iter("text")]


def test_each_layer_and_object_is_drawn_in_its_roles_colour_and_named(tmp_path):
    layers = (
        tile_layer("Ground", [[0] * 4] * 3 + [[1] * 4]),
        object_layer("Things", rect(0, 32, 16, 16, name="Lava"), rect(48, 0, 8, 8, name=NAME)),
    )
    page = report_of(tmp_path, "m.json", tiled(*layers))
    shapes, labels = drawn(page)
    (_, ground), (lava_colour, lava), (_, other) = (
        next(shape for title, shape in shapes.items() if title.endswith(f": {role}"))
        for role in ("solid", "hazard", "empty")
    )
    assert (lava_colour, len({colour for colour, _ in shapes.values()})) == (palette.ROLES["hazard"], 3)
    assert (round(ground.area / lava.area, 2), round(lava.area / other.area, 2)) == (4, 4)
    assert (lava.bounds[0], lava.bounds[3]) == ground.bounds[:2]
    assert sorted(labels) == ["<script>&\\x1b", "Ground", "Lava"]
    assert "<script" not in page
    assert unescape(page).index("nothing marks the start") < page.index("<svg")


def test_the_sky_is_not_painted_and_one_way_stands_apart_from_solid(tmp_path):
    layers = (
        tile_layer("nocollide", [[1] * 4] * 3 + [[0] * 4]),
        tile_layer("Ground", [[0] * 4] * 3 + [[1] * 4]),
        tile_layer("OneWay", [[0] * 4, [0, 1, 1, 0], [0] * 4, [0] * 4]),
    )
    page = report_of(tmp_path, "m.json", tiled(*layers))
    assert "not solid, by layer name" in page
    shapes, labels = drawn(re.sub("<defs>.*?</defs>", "", page))
    assert sorted(labels) == ["Ground", "OneWay"]
    solid, one_way = (ImageColor.getcolor(colour, "L") for colour, _ in shapes.values())
    assert one_way - solid > 64


def test_a_kind_of_tile_is_offered_its_own_flag_and_not_its_layers(tmp_path):
    done = cli("import", "replays/meadow/meadow.tmx", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="ascii")
    assert (done.returncode, "--role coin=empty" in page, "--role terrain=" in page) == (0, True, False)


def test_a_tall_level_shows_on_a_phone_without_scrolling(tmp_path):
    shapes, _ = drawn(report_of(tmp_path, "g.txt", "#@G#\n" + "####\n" * 12))
    assert max(area.bounds[2] for _, area in shapes.values()) < 360


def test_a_text_grid_is_drawn_by_its_characters(tmp_path):
    shapes, _ = drawn(report_of(tmp_path, "g.txt", "@ /G\n####"))
    areas = {title.split()[2]: area.area for title, (_, area) in shapes.items() if title != "the hero"}
    assert {key: round(area / areas["'G':"], 2) for key, area in areas.items()} == {
        "'#':": 4, "'/':": 0.5, "'@':": 1, "'G':": 1
    }  # fmt: skip


def test_an_empty_map_has_a_report_and_a_level_of_our_own_has_none(tmp_path):
    assert "nothing solid was found" in report_of(tmp_path, "m.json", tiled())
    done = cli("import", write(tmp_path, "own.json", {"gravity": [0, 0]}), "--report", tmp_path / "o.html")
    assert (done.returncode, (tmp_path / "o.html").exists()) == (2, False)
