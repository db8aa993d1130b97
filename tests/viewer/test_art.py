"""A Tiled or LDtk level's own art. Each tile here has four colours, so that a flip or a turn shows."""

import json

import pytest
from PIL import Image

import simcore
from simcore.viewer.art import load_art
from support.commands import cli
from support.pixels import LANDMARKS, Chart, drawn, go_to
from support.playing import open_play, serving

RED, GREEN, BLUE, YELLOW, COIN = (250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 0), (250, 0, 250)
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
TILESET = """<tileset name="t" tilewidth="40" tileheight="40" margin="1" spacing="2" columns="2">
  <image source="sheet.png" width="84" height="42"/>
</tileset>"""
MAP = f"""<map orientation="orthogonal" width="5" height="3" tilewidth="40" tileheight="40">
  <tileset firstgid="1" source="art/t.tsx"/>
  <layer name="decor" width="5" height="3">
    <data encoding="csv">1,{1 | FLIP_X},{1 | FLIP_Y},{1 | FLIP_DIAGONAL | FLIP_X},0,
      0,0,0,0,0, 0,0,0,0,0</data>
  </layer>
  <layer name="coins" width="5" height="3">
    <data encoding="csv">0,0,0,0,0, 0,0,2,0,0, 0,0,0,0,0</data>
  </layer>
  <layer name="solid" width="5" height="3">
    <data encoding="csv">0,0,0,0,0, 0,0,0,0,0, 1,1,1,1,1</data>
  </layer>
  <layer name="hidden" visible="0" width="5" height="3">
    <data encoding="csv">2,2,2,2,2, 0,0,0,0,0, 0,0,0,0,0</data>
  </layer>
  <objectgroup name="things">
    <object name="lift" gid="1" x="300" y="0" width="80" height="80" rotation="90"/>
  </objectgroup>
</map>"""


@pytest.fixture
def folder(tmp_path):
    sheet = Image.new("RGB", (84, 42))
    for colour, corner in ((RED, (1, 1)), (GREEN, (21, 1)), (BLUE, (1, 21)), (YELLOW, (21, 21))):
        sheet.paste(Image.new("RGB", (20, 20), colour), corner)
    sheet.paste(COIN, (43, 1, 83, 41))
    (tmp_path / "art").mkdir()
    sheet.save(tmp_path / "art" / "sheet.png")
    (tmp_path / "art" / "t.tsx").write_text(TILESET)
    (tmp_path / "map.tmx").write_text(MAP)
    level = {
        "source": "map.tmx",
        "roles": {"coins": "pickup", "solid": "solid", "lift": "solid"},
        "hero": {"position": [20, 60], "size": [20, 30], "max_speed": 300},
        "bodies": [*LANDMARKS, {"id": "lift", "velocity": [0, 120]}],
    }
    (tmp_path / "a.sim.json").write_text(
        json.dumps({"level": level, "ticks": 30, "script": [{"tick": 0, "press": "right"}]})
    )
    return tmp_path


def quarters(chart, x, y, reach=10):
    """Names the colours round a point, as they are read: left to right, and then downward."""
    names = {RED: "R", GREEN: "G", BLUE: "B", YELLOW: "Y", COIN: "o"}
    points = [chart.pixel(x + dx, y + dy) for dy in (reach, -reach) for dx in (-reach, reach)]
    seen = [chart.image.getpixel(tuple(map(round, point))) for point in points]
    return "".join(
        next((n for c, n in names.items() if one[:3] == pytest.approx(c, abs=45)), ".") for one in seen
    )


def test_a_golden_shows_the_art_of_the_scenario_beside_it(page, folder):
    simcore.run(simcore.load_scenario(folder / "a.sim.json")).save(folder / "a.replay")
    assert cli("view", "a.replay", "-o", "a.html", "--no-open", cwd=folder).returncode == 0
    page.goto((folder / "a.html").as_uri())
    drawn(page, 0)
    page.get_by_role("button", name="Art", exact=True).wait_for()
    chart = Chart(page)
    assert [quarters(chart, 20 + 40 * n, 100) for n in range(5)] == ["RGBY", "GRYB", "BYRG", "BRYG", "...."]
    assert (quarters(chart, 100, 60), quarters(chart, 340, 80, 20)) == ("oooo", "BRYG")

    go_to(page, 30)  # The coin has been collected, and the lift has risen 60 px.
    chart = Chart(page)
    assert ("o" in quarters(chart, 100, 60), quarters(chart, 340, 140, 20)) == (False, "BRYG")
    go_to(page, 0)
    assert quarters(Chart(page), 100, 60) == "oooo"
    page.keyboard.press("i")
    assert quarters(Chart(page), 20, 100) == "...."


def test_play_shows_the_art_of_an_ldtk_level(page, folder):
    tiles = [{"px": [40 * flip, 0], "src": [1, 1], "f": flip, "t": 0} for flip in range(4)]
    layer = {
        "__identifier": "Art",
        "__type": "Tiles",
        "__cWid": 4,
        "__cHei": 3,
        "__gridSize": 40,
        "__tilesetDefUid": 7,
    }
    project = {
        "defs": {"tilesets": [{"uid": 7, "relPath": "art/sheet.png", "tileGridSize": 40}]},
        "levels": [
            {"identifier": "L", "pxWid": 160, "pxHei": 120, "layerInstances": [{**layer, "gridTiles": tiles}]}
        ],
    }
    (folder / "world.ldtk").write_text(json.dumps(project))
    bodies = [*LANDMARKS, {"shape": {"box": [9, 9]}}]
    (folder / "b.sim.json").write_text(json.dumps({"level": {"source": "world.ldtk", "bodies": bodies}}))
    with serving(folder / "b.sim.json") as url:
        open_play(page, url)
        chart = Chart(page)
        assert [quarters(chart, 20 + 40 * n, 100) for n in range(4)] == ["RGBY", "GRYB", "BYRG", "YBGR"]


@pytest.mark.parametrize("content", [None, b"a secret, and no image"])
def test_there_is_no_art_without_its_image(folder, content):
    level = simcore.load_level(folder / "a.sim.json")
    assert len(load_art(folder / "a.sim.json", level)["sprites"]) == 2
    (folder / "art" / "sheet.png").unlink()
    if content:
        (folder / "art" / "sheet.png").write_bytes(content)
    assert load_art(folder / "a.sim.json", level) is None


def test_layers_in_a_group_have_the_same_art_as_outside_it(folder):
    def art():
        return load_art(folder / "a.sim.json", simcore.load_level(folder / "a.sim.json"))

    plain = art()
    grouped = MAP.replace('<layer name="decor"', '<group name="all"><layer name="decor"')
    (folder / "map.tmx").write_text(grouped.replace("</map>", "</group></map>"))
    assert plain and art() == plain


def test_a_map_that_has_changed_since_the_run_lends_it_no_art(folder):
    level = simcore.load_level(folder / "a.sim.json")
    (folder / "map.tmx").write_text(MAP.replace("1,1,1,1,1", "1,1,0,1,1"))
    assert load_art(folder / "a.sim.json", level) is None
