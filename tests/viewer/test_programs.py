"""A program's own picture, with its bodies and a golden's over it, in pages and in picture files."""

import io
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

import simcore
from simcore.viewer import palette
from support.commands import cli, forbid_games
from support.pixels import canvas, drawn, go_to, pixels_of

# The red box starts at (20, 30), is 20 px each way, and moves right. A blue band is at the window's top.
GAME = """import pygame

SPEED = 1
pygame.init()
screen, clock = pygame.display.set_mode((160, 120)), pygame.time.Clock()


class Player:
    rect = pygame.Rect(20, 30, 20, 20)


player = Player()
player.rect = player.rect.copy()
while True:
    pygame.event.get()
    screen.fill("#004000")
    screen.fill("#0000ff", (0, 0, 160, 10))
    screen.fill("#ff0000", player.rect)
    pygame.display.flip()
    clock.tick(60)
    player.rect.x += SPEED
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A test whose golden has the box at 1 px a tick, and whose game now has it at 2."""
    folder = tmp_path_factory.mktemp("program")
    (folder / "main.py").write_text(GAME)
    (folder / "a.sim.toml").write_text('ticks = 40\nprogram = { run = "main.py" }')
    assert cli("test", "--update", "--workers", 1, cwd=folder).returncode == 0
    (folder / "main.py").write_text(GAME.replace("SPEED = 1", "SPEED = 2"))
    return folder


def boxes_in(image, *colours, slack=60):
    """The box round each colour, in the game's coordinates, taking the blue band for the window's top."""
    band = pixels_of(image, "#0000ff", slack)
    origin, scale = band.min(axis=0) - 0.5, (band[:, 0].max() - band[:, 0].min() + 1) / 160
    found = [(pixels_of(image, colour, slack) - origin) / scale for colour in colours]
    return [[*points.min(axis=0), *points.max(axis=0)] for points in found]


def assert_tick_30(image):
    new, old = pytest.approx([80, 30, 100, 50], abs=1), pytest.approx([50, 30, 70, 50], abs=1)
    assert boxes_in(image, "#ff0000", palette.OUTLINE, palette.GHOST) == [new, new, old]


@pytest.mark.parametrize("command", ["view a.sim.toml --no-open -o", "test --workers 1 --report"])
def test_a_page_shows_the_games_picture_with_outlines_and_the_goldens_ghosts(page, folder, command):
    cli(*command.split(), "page.html", cwd=folder)
    page.goto((folder / "page.html").as_uri() + "#tick=30")
    drawn(page, 30)
    expect(page.locator("#sides dt")).to_have_text(["new run", "golden", "apart now"])
    for name in ("Outlines", "Changes"):
        page.get_by_role("button", name=name).click()
    assert_tick_30(canvas(page))
    page.get_by_role("button", name="Picture").click()
    assert len(pixels_of(canvas(page), "#ff0000", 60)) == 0


def test_a_golden_alone_is_redrawn_from_its_list_and_runs_nothing(page, folder):
    for command in ("view a.replay --no-open -o alone.html", "render a.replay -o alone.png"):
        assert cli(*command.split(), cwd=folder, first=forbid_games).returncode == 0
    page.goto((folder / "alone.html").as_uri())
    go_to(page, 40)
    expect(page.locator("#stage-caption span")).to_have_text("redrawn from its list")
    for image in (canvas(page), Image.open(io.BytesIO((folder / "alone.png").read_bytes()))):
        assert boxes_in(image, "#ff0000") == [pytest.approx([60, 30, 80, 50], abs=1)]


def test_a_golden_with_no_list_shows_labelled_boxes(page, folder):
    (folder / "state").mkdir()
    (folder / "state/main.py").write_text(GAME)
    (folder / "state/b.toml").write_text('ticks = 40\nprogram = { run = "main.py", compare = ["state"] }')
    simcore.run(simcore.load_scenario(folder / "state/b.toml")).save(folder / "state/b.replay")
    for command in (
        "view state/b.replay --no-open -o alone.html",
        "render state/b.replay -o alone.svg --width 160",
    ):
        assert cli(*command.split(), cwd=folder).returncode == 0
    (label,) = ElementTree.parse(folder / "alone.svg").iter("{http://www.w3.org/2000/svg}text")
    assert (label.text, float(label.get("x")), float(label.get("y"))) == ("player", 60, 27)

    page.goto((folder / "alone.html").as_uri())
    go_to(page, 40)
    image = canvas(page)
    outline = pixels_of(image, palette.DYNAMIC[0], 40)
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    assert len(pixels_of(image.crop((left, top - 16, right, top - 2)), palette.JOINT, 60)) > 15  # The label.
    assert (image.height / 2 - top) / (bottom - top) == pytest.approx(1.5, abs=0.3)  # So y runs down.
    page.locator("#stage").click(position={"x": left + 9, "y": top + 9})
    expect(page.locator("#bodies")).to_have_value("player")


def test_render_draws_the_games_picture(folder):
    for name in ("x.png", "x.gif"):
        assert cli("render", "a.sim.toml", "-o", name, "--tick", "0:30", cwd=folder).returncode == 0
        with Image.open(io.BytesIO((folder / name).read_bytes())) as image:
            assert_tick_30([frame.convert("RGB") for frame in ImageSequence.Iterator(image)][-1])
