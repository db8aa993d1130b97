"""What isolating a game's files and network adds to a test's time, with few assets and with very many.

The baseline is the same test under a copy of the probe that installs no isolation, with no scratch folder.
Both sides count the CPU time of simcore and of the game.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock, patch

import pygame

import simcore
from simcore.subjects.program import process, running
from timing import measure, report

GAME = """
import pygame
pygame.init()
screen, clock = pygame.display.set_mode((640, 480)), pygame.time.Clock()
images = [pygame.image.load(f"assets/0/{number}.png").convert() for number in range(100)]
movie = open("assets/movie", "rb").read(4096)
boxes = [pygame.Rect(30 * number, 20 * number, 64, 64) for number in range(20)]
while not pygame.event.get(pygame.QUIT):
    screen.fill("black")
    for box, image in zip(boxes, images):
        box.x = (box.x + 1) % 640
        screen.blit(image, box)
    pygame.display.flip()
    clock.tick(60)
"""
SIZES = {"100 files": (1, 0), "50,000 files and 8 GB": (500, 8 << 30)}  # Folders, and a sparse file's bytes.


def write_game(folder: Path, folders: int, size: int) -> simcore.Scenario:
    (folder / "assets/0").mkdir(parents=True)
    for number in range(100):
        pygame.image.save(pygame.Surface((64, 64)), folder / f"assets/0/{number}.png")
    for number in range(1, folders):
        shutil.copytree(
            folder / "assets/0", folder / f"assets/{number}", copy_function=lambda _, to: Path(to).touch()
        )
    with (folder / "assets/movie").open("wb") as movie:
        movie.truncate(size)
    (folder / "main.py").write_text(GAME)
    return simcore.Scenario(program={"run": folder / "main.py"}, ticks=600)


def run_bare(scenario: simcore.Scenario, probe: Path) -> None:
    scratch = MagicMock()
    scratch().__enter__().layer = ""
    with patch.object(process, "_PROBE", probe / "__main__.py"), patch.object(running, "Scratch", scratch):
        simcore.run(scenario)


def main() -> None:
    with tempfile.TemporaryDirectory() as top:
        probe = shutil.copytree(process._PROBE.parent, Path(top, "probe"))
        (probe / "isolation/__init__.py").write_text("def install(*args): pass")
        for name, size in SIZES.items():
            scenario = write_game(Path(top, str(size[0])), *size)
            times = measure(
                {"bare": partial(run_bare, scenario, probe), "isolated": partial(simcore.run, scenario)}
            )
            print(f"{name}: {times['bare']:.2f} s without isolation")
            report("isolated / not", times["isolated"] / times["bare"], at_most=1.05)


if __name__ == "__main__":
    main()
