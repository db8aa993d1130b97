"""The game's own pictures, made by running it."""

import base64
from collections.abc import Generator, Iterable
from contextlib import closing

from PIL import Image

from simcore.model.scenario import Scenario
from simcore.subjects.program.jobs import job_for
from simcore.subjects.program.running import messages_of


def pictures(scenario: Scenario, ticks: Iterable[int]) -> Generator[tuple[int, Image.Image], None, None]:
    """Runs a program once, and yields its screen at these ticks, in rising order.

    A picture's `info["view"]` is the game's point at the window's origin: how far it has scrolled.
    """
    wanted = sorted(set(ticks))
    if not wanted:
        return
    job = job_for(scenario) | {"ticks": wanted[-1], "pictures": wanted, "capture": False, "screen": False}
    with closing(messages_of(scenario, job)) as messages:
        for tick, message in enumerate(messages):
            if "picture" in message:
                width, height, pixels, view = message["picture"]
                picture = Image.frombytes("RGB", (width, height), base64.b64decode(pixels))
                picture.info["view"] = tuple(view)
                yield tick, picture
