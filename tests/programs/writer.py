"""Writes in every way that games do, and checks that it sees what it wrote. It passes without simcore too.

The tests copy it into a game's folder. It needs only the standard library; `with_libraries` needs the rest.
"""

import dbm.dumb
import errno
import glob
import importlib
import io
import multiprocessing
import os
import pickle
import shelve
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import wave
from pathlib import Path


def fails(number, function, *args):
    try:
        function(*args)
    except OSError as error:
        return error.errno == number and error.filename == args[0]
    return False


def plain_files():
    with open("new.txt", "w") as file:
        file.write("one")
        assert file.name == "new.txt"
    with io.open("old.txt", "a") as file:  # noqa: UP020
        file.write("er")
    with io.FileIO("raw.bin", "w") as file:
        file.write(b"raw")
    descriptor = os.open("old.txt", os.O_RDWR)
    os.write(descriptor, b"c")
    os.close(descriptor)
    assert [Path(name).read_text() for name in ("new.txt", "old.txt", "raw.bin")] == ["one", "clder", "raw"]
    os.truncate("cut.txt", 1)
    os.chmod("cut.txt", 0o600)
    os.utime("cut.txt", (5, 5))
    status = Path("cut.txt").stat()
    assert (status.st_size, status.st_mode & 0o777, status.st_mtime) == (1, 0o600, 5)
    os.replace("new.txt", "replaced.txt")
    Path("moved.txt").rename("here.txt")
    os.remove("gone.txt")
    os.symlink("linked.txt", "link")
    Path("link").write_text("through")
    Path("old-link").write_text("behind")
    os.link("here.txt", "twin.txt")
    names = ("replaced.txt", "twin.txt", "linked.txt", "target.txt")
    assert [Path(name).read_text() for name in names] == ["one", "old", "through", "behind"]
    assert Path("link").resolve() == Path.cwd() / "linked.txt"
    names = ["cut", "here", "linked", "old", "replaced", "target", "twin"]
    assert sorted(glob.glob("*.txt")) == sorted(map(str, Path().glob("*.txt"))) == [f"{n}.txt" for n in names]
    assert fails(errno.ENOENT, open, "gone.txt") and fails(errno.ENOENT, os.remove, "gone.txt")
    assert fails(errno.ENOENT, open, "nowhere/file", "w") and fails(errno.EEXIST, open, "old.txt", "x")
    assert fails(errno.ENOTEMPTY, os.rmdir, "tree") and fails(errno.EEXIST, os.mkdir, "tree")
    assert fails(errno.EISDIR, open, "tree", "w")


def folders():
    shutil.copytree("tree", "copy", symlinks=True)
    shutil.rmtree("tree")
    os.mkdir("tree")
    assert os.listdir("tree") == []
    shutil.move("shelf", "tree/shelf")
    Path("copy/deep/er").mkdir(parents=True)
    walked = sorted(os.path.join(top, name) for top, _, names in os.walk(".") for name in names if top != ".")
    assert walked == ["./copy/deep/leaf", "./tree/shelf/book"] and not os.path.exists("shelf")
    start = os.getcwd()
    os.chdir("copy/deep/er")
    assert os.getcwd() == start + "/copy/deep/er" and Path("../../../old.txt").read_text() == "clder"
    Path("inside").touch()
    os.chdir(start)
    assert os.listdir(b"copy/deep/er") == [b"inside"]


def elsewhere(outside):
    assert os.path.expanduser("~") == str(Path.home())
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "game")
    config.mkdir(parents=True, exist_ok=True)
    for file in (config / "options", Path.home() / "save.json", Path("../above"), Path(outside)):
        file.write_bytes(pickle.dumps([1]))
        assert pickle.loads(file.read_bytes()) == [1]
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=folder) as file:
        assert os.listdir(folder) == [os.path.basename(file.name)]
    assert not os.path.exists(folder)
    with tempfile.TemporaryFile(dir=".") as file:
        file.write(b"x")


def databases():
    for _ in range(2):
        with shelve.open("shelved") as shelf, dbm.dumb.open("dumb") as dumb:
            shelf["runs"], dumb["runs"] = shelf.get("runs", 0) + 1, dumb.get("runs", b"") + b"x"
            counts = shelf["runs"], dumb["runs"]
    assert counts == (2, b"xx")
    for name, journal in (
        ("scores.db", "delete"),
        ("file:scores.db?mode=rw", "wal"),
        (Path("scores.db"), "wal"),
    ):
        database = sqlite3.connect(name, uri=True)
        database.execute(f"PRAGMA journal_mode = {journal}")
        with database:
            database.execute("INSERT INTO scores VALUES (1)")
        count = database.execute("SELECT count(*) FROM scores").fetchone()
        database.close()
    assert count == (4,)


def modules():
    os.mkdir("mods")
    Path("mods/made.py").write_text("VALUE = 7")
    importlib.invalidate_caches()
    assert importlib.import_module("mods.made").VALUE == 7


def children():
    code = "open('child', 'w').write(open('old.txt').read())"
    subprocess.run([sys.executable, "-c", code], check=True, env={})
    assert os.system("echo shell > ~/shell") == 0 and os.system("exit 3") == 3 << 8
    assert (Path("child").read_text(), (Path.home() / "shell").read_text()) == ("clder", "shell\n")


def workers():
    for method in ("fork", "spawn"):
        child = multiprocessing.get_context(method).Process(target=os.mkdir, args=(method,))
        main, sys.modules["__main__"] = sys.modules["__main__"], type(sys)("__main__")  # It has no guard.
        child.start()
        sys.modules["__main__"] = main
        child.join()
        assert os.path.isdir(method)


def with_libraries():
    import numpy
    import pygame
    from PIL import Image, ImageFont

    pygame.image.save(pygame.Surface((3, 2)), "shot.png")
    Image.open("shot.png").resize((5, 4)).save(Path.home() / "shot.png")
    assert pygame.image.load(Path.home() / "shot.png").get_size() == (5, 4)
    with wave.open("beep.wav", "wb") as sound:
        sound.setparams((1, 2, 22050, 0, "NONE", ""))
        sound.writeframes(bytes(44100))
    assert round(pygame.mixer.Sound(file="beep.wav").get_length(), 2) == 1
    pygame.mixer.music.load("beep.wav")
    shutil.copy2(Path(pygame.__file__).with_name(pygame.font.get_default_font()), "font.ttf")
    assert pygame.font.Font("font.ttf", 20).size("a") == pygame.font.Font("freesansbold.ttf", 20).size("a")
    assert ImageFont.truetype("font.ttf").getname()[0] == "FreeSans"
    numpy.save("grid", numpy.arange(3))
    numpy.arange(2).tofile("grid.raw")
    assert numpy.load("grid.npy").sum() + numpy.fromfile("grid.raw", int).sum() == 4


def everything(outside):
    for part in (plain_files, folders, lambda: elsewhere(outside), databases, modules, children):
        part()
