"""A game sees its files dated by its own clock."""

import os

import pytest

from programs.games import last, loop, run, write

SETUP = """
    import os, pathlib, shutil, time
    start = time.time()
    def age(date):
        return round(date - start, 3)
    def ages():
        return " ".join(f"{file.name}={age(file.stat().st_mtime)}" for file in os.scandir("saves"))
"""
EACH_FRAME = """
    if frame == 2:
        os.mkdir("new")
        pathlib.Path("new/b").write_text("b")
        written = age(time.time())
    if frame == 4:
        os.replace("new", "moved")
        shutil.copy2("moved/b", "saves/copy")
        os.replace("moved/b", "saves/b")
        pygame.image.save(screen, "saves/a.bmp")
        open("saves/set", "w").close()
        os.utime("saves/set", (0, start - 60))
    if frame == 6:
        pathlib.Path("saves/touched").touch()
        listing = ages()
        b = os.lstat("saves/b")
        others = f"{age(b.st_ctime)} {age(b.st_atime_ns / 1e9)} {b[8] - start} {b.st_size}"
"""


@pytest.mark.parametrize("real_date", [0, 2_000_000_000])
def test_a_file_has_the_date_of_its_writing_or_of_the_start(tmp_path, real_date):
    for name in ("old", "touched"):
        os.utime(write(tmp_path, "", f"saves/{name}"), (real_date, real_date))
    seen = last(run(tmp_path, loop(SETUP, EACH_FRAME, fps=50), 7)).vars
    assert seen["written"] == 0.04
    assert seen["listing"] == "a.bmp=0.08 b=0.04 copy=0.04 old=0.0 set=-60.0 touched=0.12"
    assert seen["others"] == "0.04 0.04 0.0 1"
