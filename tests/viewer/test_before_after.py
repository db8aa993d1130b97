"""A golden's picture and sound beside a new run's, as a user meets them in the browser."""

import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import simcore
from simcore.probe.picture.messages import FILL, IMAGE, SHAPE, TEXT, Item, Look
from simcore.probe.picture.origins import digest
from simcore.replay.presentation import Shown
from simcore.subjects import subject_of
from simcore.viewer import screens
from simcore.viewer.pages import run_page
from simcore.viewer.sketch import Sketcher
from support.commands import cli
from support.pixels import MARKUP, canvas, drawn, go_to, open_page, pixels_of

MARK, RED, BLUE = "#ffc35c", "#ff0000", "#0000ff"

FOE = """import random
import pygame

pygame.init()
screen, clock = pygame.display.set_mode((200, 100)), pygame.time.Clock()
font, beep = pygame.font.Font(None, 20), pygame.mixer.Sound(buffer=bytes(4000))


class Box(pygame.sprite.Sprite):
    def __init__(self, x):
        super().__init__()
        self.rect, self.hp = pygame.Rect(x, 50, 10, 10), 3


hero, foe, score = Box(0), Box(100), 0
walls = pygame.sprite.Group(Box(150), Box(170))
while not pygame.event.get(pygame.QUIT):
    if pygame.key.get_pressed()[pygame.K_RIGHT]:
        hero.rect.x += 2
        score += 1
        beep.play()
    foe.rect.x += random.choice((-1, 1))
    screen.fill("black")
    pygame.draw.rect(screen, "green", hero.rect)
    pygame.draw.rect(screen, "red", foe.rect)
    screen.blit(font.render(str(score), True, "white"), (0, 0))
    pygame.display.flip()
    clock.tick(60)
"""
FOE_TEST = """ticks = 30
script = [{ tick = 5, hold = "right", ticks = 10 }]
program = { run = "main.py", screen = true }"""

SCROLLING = """import pygame

GRAVITY = 0.5


class Player(pygame.sprite.Sprite):
    def __init__(self):
        super().__init__()
        self.rect = pygame.Rect(20, 170, 20, 30)
        self.fall = 0.0
        self.image = pygame.Surface((20, 30))
        self.image.fill('firebrick')

    def update(self, keys):
        self.rect.x += 3 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
        if keys[pygame.K_SPACE] and self.rect.bottom == 200:
            self.jump()
        self.fall += GRAVITY
        self.rect.bottom = min(self.rect.bottom + self.fall, 200)

    def jump(self):
        self.fall = -9.0


pygame.init()
screen, clock = pygame.display.set_mode((400, 240)), pygame.time.Clock()
player, coin, score = Player(), pygame.Rect(160, 90, 12, 12), 0
while not pygame.event.get(pygame.QUIT):
    player.update(pygame.key.get_pressed())
    if player.rect.colliderect(coin):
        coin.x, score = coin.x + 160, score + 1
    camera_x = max(player.rect.x - 150, 0)
    screen.fill("skyblue")
    pygame.draw.rect(screen, "seagreen", (0, 200, 400, 40))
    pygame.draw.rect(screen, "gold", coin.move(-camera_x, 0))
    screen.blit(player.image, player.rect.move(-camera_x, 0))
    pygame.display.flip()
    clock.tick(60)
"""
SCROLLING_TEST = """ticks = 400
script = [{ tick = 10, hold = "right", ticks = 380 }, { tick = 338, hold = "space", ticks = 6 }]
program = { run = "main.py" }"""


def open_report(page, folder, game, test, edited, git=False):
    (folder / "main.py").write_text(game)
    (folder / "t.sim.toml").write_text(test)
    simcore.run(simcore.load_scenario(folder / "t.sim.toml")).save(folder / "t.replay")
    if git:
        for command in (
            "init -q",
            "add .",
            "-c commit.gpgsign=false -c user.name=a -c user.email=a@example.com commit -qm a",
        ):
            subprocess.run(["git", *command.split()], cwd=folder, check=True)
    (folder / "main.py").write_text(edited)
    assert cli("test", "--workers", 1, "--report", "report.html", cwd=folder).returncode == 1
    page.goto((folder / "report.html").as_uri())


def box_of(image, colour):
    points = pixels_of(image, colour, 30)
    return np.array([*points.min(axis=0), *points.max(axis=0)])


def has(image, colour):
    return len(pixels_of(image, colour, 30)) > 0


@pytest.mark.parametrize("git", [True, False])
def test_a_report_shows_what_differs_and_where_in_both_pictures(page, tmp_path, git):
    if git and not shutil.which("git"):
        pytest.skip("no git")
    edited = FOE.replace('"red"', '"blue"').replace("beep.play()", "pass")
    open_report(page, tmp_path, FOE, FOE_TEST, edited, git)
    drawn(page, 0)
    expect(page.locator("#explanation")).to_contain_text(f"{RED} rect → {BLUE} rect at (")
    kind = "its own code, run again" if git else "redrawn from its list"
    expect(page.locator("#other-caption span")).to_have_text(kind)
    for names in (("golden", "new run"), ("new run", "golden")):
        for pane, name in zip(("other", "stage"), names, strict=True):
            image, (own, foreign) = canvas(page, pane), (RED, BLUE) if name == "golden" else (BLUE, RED)
            expect(page.locator(f"#{pane}-caption b")).to_have_text(name)
            assert not has(image, foreign)
            margins = (box_of(image, MARK) - box_of(image, own)) * (-1, -1, 1, 1)
            assert 0 < margins.min() <= margins.max() < 25
        page.click("#swap")

    go_to(page, 8)
    expect(page.locator("#other-caption i")).to_contain_text("♪ sound ")
    expect(page.locator("#stage-caption i")).to_be_empty()
    timeline = page.locator("#timeline")
    marks = pixels_of(canvas(page, "timeline"), MARK)
    x, y = marks[marks[:, 0] > 200][0]
    timeline.hover(position={"x": x, "y": y + 2})
    assert "no longer plays" in timeline.get_attribute("title")

    page.get_by_role("button", name="Wipe").click()
    for key, colours in (("End", [True, False]), ("Home", [False, True])):
        page.locator("#wipe").press(key)
        page.locator("#scene").screenshot(path=tmp_path / "wipe.png")
        with Image.open(tmp_path / "wipe.png") as image:
            assert [has(image, RED), has(image, BLUE)] == colours

    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("button", name="Side by side").click()
    assert has(canvas(page, "other"), RED)
    assert page.locator("#other").bounding_box()["width"] > 320
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_first_difference_of_a_game_that_has_scrolled_is_in_view(page, tmp_path):
    open_report(page, tmp_path, SCROLLING, SCROLLING_TEST, SCROLLING.replace("-9.0", "-7.0"))
    drawn(page, 339)
    go_to(page, 0)
    page.click("#first")
    drawn(page, 339)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Changes").click()
    for tick in (339, 342, 340, 341):  # Going back is drawn in another way than going on.
        go_to(page, tick)
        for pane, speed in (("other", 9), ("stage", 7)):
            image, n = canvas(page, pane), tick - 338
            left, top, right, _ = box_of(image, "#87ceeb")
            player = (box_of(image, "#b22222") - (left, top, left, top)) * 400 / (right - left)
            y = 170 + sum(0.5 * k - speed for k in range(1, n + 1))
            assert list(player) == pytest.approx([150, y, 170, y + 30], abs=2.5)  # A rect is in whole px.


def test_code_that_no_longer_makes_the_goldens_run_is_not_shown_as_the_golden(tmp_path, monkeypatch):
    (tmp_path / "main.py").write_text("import os\n" + FOE.replace('"red"', 'os.environ.get("FOE", "red")'))
    (tmp_path / "t.sim.toml").write_text(FOE_TEST)
    test = simcore.load_scenario(tmp_path / "t.sim.toml")
    simcore.run(test).save(tmp_path / "t.replay")
    monkeypatch.setenv("FOE", "blue")
    source = screens.golden_source(simcore.load_replay(tmp_path / "t.replay"), simcore.run(test), until=5)
    (picture,) = source.at([3])
    assert (has(picture, RED), has(picture, BLUE)) == (True, False)


# Its ground is noise, which scrolls by 3 px a tick.
NOISE = """import os, random, pygame
pygame.init()
screen, font = pygame.display.set_mode((150, 100)), pygame.font.Font(None, 20)
ground = pygame.Surface((1200, 100))
for x in range(0, 1200, 10):
    for y in range(0, 100, 10):
        ground.fill(random.choice(["red", "blue", "black"]), (x, y, 10, 10))
scroll = 0
while not pygame.event.get(pygame.QUIT):
    screen.blit(ground, (-scroll, 0))
    screen.blit(font.render(os.environ.get("GAME_TOKEN") or "hello", True, "#00ff00"), (5, 5))
    pygame.display.flip()
    scroll += 3
"""


@pytest.fixture
def noise(tmp_path):
    (tmp_path / "main.py").write_text(NOISE)
    (tmp_path / "t.sim.toml").write_text('ticks = 260\nprogram = { run = "main.py", compare = ["state"] }')
    return simcore.load_scenario(tmp_path / "t.sim.toml")


def test_every_tick_of_a_page_is_the_games_picture(page, tmp_path, noise):
    open_page(page, run_page("run", simcore.run(noise)), tmp_path)
    pictures = dict(subject_of(noise).pictures([1, 119, 120, 121, 260]))
    for tick in (119, 120, 260, 1, 121):
        go_to(page, tick)
        image = canvas(page)
        scale = min(image.width / 150, image.height / 100)
        for x in range(5, 150, 10):
            x += -3 * tick % 10 - 10 * (-3 * tick % 10 > 3)  # The middle of a square.
            for y in range(25, 100, 10) if x > 1 else ():
                place = image.width / 2 + (x - 75) * scale, image.height / 2 + (y - 50) * scale
                assert image.getpixel(place)[:3] == pictures[tick].getpixel((x, y))


def test_pictures_that_outgrow_the_page_are_thinned_evenly(noise, monkeypatch):
    monkeypatch.setattr(screens, "_MAX_BYTES", 8000)
    ticks = [tick for tick, _ in screens.film_of(simcore.run(noise), None, focus=77)["shots"]]
    assert {0, 77, 260} <= set(ticks)
    assert 10 < len(ticks) < 130
    assert max(np.diff(ticks)) < 60


@pytest.mark.parametrize(("name", "is_shown"), [("GAME_TOKEN", False), ("UNREAD", True)])
def test_masked_text_is_in_no_picture(noise, monkeypatch, name, is_shown):
    monkeypatch.setenv(name, "Zq81xKp0a7Lm")
    pictures = [picture for _, picture in subject_of(noise).pictures([0, 9])]
    assert [has(picture, "#00ff00") for picture in pictures] == [is_shown, is_shown]


def sketch(folder, *looks, x=0):
    shown = Shown("", [Item(look, x, 0, "") for look in looks])
    run = SimpleNamespace(
        presentation=SimpleNamespace(pictures=lambda: [shown]), frames=lambda: [SimpleNamespace(bodies={})]
    )
    ((_, picture),) = Sketcher(run, (40, 40), True, folder).pictures([0])
    return picture


def test_a_list_leads_only_to_matching_images_in_the_games_folder(tmp_path):
    (game := tmp_path / "game").mkdir()
    for file in (tmp_path / "out.png", game / "in.png"):
        Image.new("RGB", (40, 40), RED).save(file)
    (game / "link.png").symlink_to(tmp_path / "out.png")
    content = digest((game / "in.png").read_bytes())

    def shows(name, content=content, folder=game):
        picture = sketch(folder, Look(IMAGE, name, (content,), (), 40, 40))
        assert ("boxes" in picture.info["kind"]) != has(picture, RED)
        return has(picture, RED)

    assert shows("in.png")
    assert shows("in.png", digest(bytes([255, 0, 0, 255]) * 1600))  # As Arcade knows an image.
    assert not shows("in.png", "0" * 8)
    assert not shows("in.png", folder=None)
    assert not any(map(shows, ("../out.png", str(tmp_path / "out.png"), "link.png", ".", "a\0", MARKUP)))


def test_an_images_steps_are_done_in_order(tmp_path):
    Image.frombytes("RGB", (3, 1), bytes([0, 255, 0, 255, 0, 0, 0, 0, 255])).save(tmp_path / "a.png")
    steps = ("crop", 1, 0, 2, 1), ("scale", 40, 20), ("flip", 1, 0), ("rotate", 90), ("key", BLUE)
    look = Look(IMAGE, "a.png", (digest((tmp_path / "a.png").read_bytes()),), steps, 20, 40)
    picture = sketch(tmp_path, look)
    assert list(box_of(picture, RED)) == [0.5, 0.5, 19.5, 19.5]
    assert not has(picture, BLUE)


@pytest.mark.parametrize(
    "look",
    [
        Look(FILL, "no colour", (), (), 9, 9),
        Look(FILL, RED, (), (), 10**9, 10**9),
        Look(FILL, RED, (), (("scale", 10**9, 10**9),), 9, 9),
        Look(FILL, RED, (), ((),), 9, 9),
        Look(SHAPE, "polygon", (RED, 0, 0, 0, 10**30, 5, "x", None), (), 9, 9),
        Look(TEXT, MARKUP, (None, "", 1), (), 9, 9),
    ],
)
def test_a_look_that_cannot_be_drawn_is_a_box(look):
    assert "boxes" in sketch(None, look).info["kind"]


def test_a_look_that_is_smaller_than_it_says_is_a_box():
    look = Look(SHAPE, "rect", (RED, 0, 5, 5), (), 10**15, 9)
    assert "boxes" in sketch(None, look, x=-(10**14)).info["kind"]
