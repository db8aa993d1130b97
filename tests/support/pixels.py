"""Reading the world back from the pixels of a page or a picture."""

import base64
import io

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import expect

from simcore.viewer import palette

MARKUP = '</script><img src=x onerror="document.title=1">&amp;{{data}}<!--'

# Two one-way discs at known places. The scale and origin of a picture are read from where they are drawn.
LANDMARKS = [
    {"id": "west", "shape": {"circle": 12}, "position": [-100, 300], "role": "one_way"},
    {"id": "east", "shape": {"circle": 12}, "position": [500, 300], "role": "one_way"},
]


def open_page(page, html, folder, place=""):
    file = folder / "page.html"
    file.write_text(html, encoding="ascii")
    page.goto(file.as_uri() + place)


def drawn(page, tick):
    expect(page.locator("#stage")).to_have_attribute("data-tick", str(tick))


def go_to(page, tick):
    page.fill("#tick", str(tick))
    page.press("#tick", "Enter")
    drawn(page, tick)


def canvas(page, name="stage"):
    """Its pixels, once all that is due has been drawn."""
    script = """async (canvas) => {
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      return canvas.toDataURL();
    }"""
    url = page.locator(f"#{name}").evaluate(script)
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def pixels_of(image, colour, slack=3, inner=False):
    """The centres of the pixels that have a colour, as rows of x and y.

    `inner` leaves out the rim, and with it the smoothed edges that have the colour by chance.
    """
    near = np.abs(np.asarray(image.convert("RGB"), int) - ImageColor.getrgb(colour)).max(axis=2) <= slack
    if inner:
        near = np.all([np.roll(near, (dx, dy), (0, 1)) for dx in (-1, 0, 1) for dy in (-1, 0, 1)], axis=0)
    return np.argwhere(near)[:, ::-1] + 0.5


def blend(colour, opacity):
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(palette.BACKGROUND), strict=True)
    return "#" + "".join(f"{round(a * opacity + b * (1 - opacity)):02x}" for a, b in pairs)


class Chart:
    """The stage as a map of the world, calibrated on LANDMARKS."""

    def __init__(self, page, shares_colour=False):
        """`shares_colour` is for a level with other one-way shapes, lower down."""
        self.page, self.image = page, canvas(page)
        marks = pixels_of(self.image, palette.ROLES["one_way"], inner=True)
        if shares_colour:
            marks = marks[marks[:, 1] < marks[:, 1].min() + np.ptp(marks[:, 0]) / 20]
        is_west = marks[:, 0] < (marks[:, 0].min() + marks[:, 0].max()) / 2
        self._west = marks[is_west].mean(axis=0)
        self.scale = (marks[~is_west, 0].mean() - self._west[0]) / 600

    def points(self, colour, inner=False, slack=3):
        """The points of the world that have a colour."""
        return (pixels_of(self.image, colour, slack, inner) - self._west) / (self.scale, -self.scale) + (
            -100,
            300,
        )

    def box(self, colour):
        points, rim = self.points(colour, inner=True), 2 / self.scale
        return [*(points.min(axis=0) - rim), *(points.max(axis=0) + rim)] if len(points) else None

    def pixel(self, x, y):
        """Where in the image a point of the world is."""
        return self._west + np.array([x + 100, 300 - y]) * self.scale

    def spot(self, x, y):
        """Where in the window a point of the world is."""
        stage = self.page.locator("#stage").bounding_box()
        left, top = self.pixel(x, y)
        return stage["x"] + left, stage["y"] + top


def properties(page):
    canvas(page)
    return dict(
        zip(*(page.locator(f"#properties {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True)
    )
