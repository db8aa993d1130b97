"""A run touches nothing of the user's: no file, and no other machine."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from textwrap import dedent

import pytest

import simcore
from programs.desktop import virtual_desktop
from programs.games import failure, last, loop, run, scenario, write
from simcore.golden.results import Policy, run_test
from simcore.probe.isolation import landlock
from support.commands import cli

WRITES = "import sys, writer\nwriter.everything(sys.argv[1])\n"
OLD_FILES = ("old", "cut", "replaced", "moved", "gone", "target")
# Other interpreters to try. pathlib and glob reach the file system in another way in 3.9, 3.10 and 3.13.
PYTHONS = os.environ.get("PYTHONS", "").split()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's home, with a save, and a game in it."""
    home = tmp_path / "home"
    for name in ("save.json", ".config/game/options", "outside", "game/tree/deep/leaf", "game/shelf/book"):
        write(home, "old", name)
    game = home / "game"
    for name in OLD_FILES:
        write(game, "old", f"{name}.txt")
    (game / "old-link").symlink_to(game / "target.txt")
    with closing(sqlite3.connect(game / "scores.db")) as database:
        database.executescript("CREATE TABLE scores (points); INSERT INTO scores VALUES (1)")
    shutil.copy(Path(__file__).with_name("writer.py"), game)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return home


def checksum(folder):
    files = {file: file.lstat() for file in (folder, *folder.rglob("*"))}
    return {
        file: (status.st_mode, status.st_mtime_ns, file.is_file() and file.read_bytes())
        for file, status in files.items()
    }


def test_the_writer_passes_without_simcore(home):
    """So what it expects is what a real file system does."""
    before = checksum(home)
    write(
        home,
        f"import pygame\npygame.init()\n{WRITES}writer.with_libraries(), writer.workers()",
        "game/main.py",
    )
    command, env = (
        [sys.executable, "-B", "main.py", home / "outside"],
        os.environ | {"SDL_AUDIODRIVER": "dummy"},
    )
    subprocess.run(command, cwd=home / "game", env=env | {"SDL_VIDEODRIVER": "dummy"}, check=True)
    assert checksum(home)[home / "outside"] != before[home / "outside"]


@pytest.mark.slow
@pytest.mark.parametrize("python", [pytest.param(sys.executable, id="own"), *PYTHONS])
def test_each_python_sees_its_own_writes(home, python):
    test = scenario(
        home / "game",
        WRITES + "writer.workers()\nraise SystemExit('all seen')",
        python=python,
        args=[str(home / "outside")],
    )
    before = checksum(home)
    with pytest.raises(simcore.SimulationError, match="SystemExit: all seen"):
        simcore.run(test)
    assert checksum(home) == before


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_no_command_changes_a_file_even_if_it_is_killed(home, tmp_path, monkeypatch):
    setup = f"{WRITES}writer.with_libraries()\nx = 0\nopen('/dev/null', 'w').close()"
    write(
        home,
        loop(setup, "x += pygame.key.get_pressed()[pygame.K_RIGHT]\nopen('frame', 'w').write(str(frame))"),
        "game/main.py",
    )
    program = f'[program]\nrun = "../home/game/main.py"\nargs = ["{home}/outside"]\n'
    script = 'script = [{ tick = 1, hold = "right", ticks = 3 }]\n'
    test = write(tmp_path, f"ticks = 9\n{script}{program}", "tests/a.sim.toml")
    endless = write(tmp_path, f"ticks = 900000\n{program}", "long/a.sim.toml")
    broken = write(tmp_path, f"ticks = 9\n{script}{program}[expect]\nvars = {{ x = 4 }}", "broken/a.sim.toml")
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    before = checksum(home)

    def start(*words, **options):
        """Returns once the game has written all that it does."""
        known = set(scratch.iterdir())
        command = subprocess.Popen(
            [Path(sys.executable).with_name("simcore"), *words], text=True, stdout=subprocess.PIPE, **options
        )
        while not any(Path(f"{run}/0{home}/game/frame").exists() for run in set(scratch.iterdir()) - known):
            assert command.poll() is None
            time.sleep(0.02)
        return command

    with virtual_desktop() as desktop:
        play = start(
            "play", test, "-o", tmp_path / "played", "--keep-saves", tmp_path / "kept", env=desktop.env
        )
        desktop.close(desktop.focus())
        said = play.communicate(timeout=120)[0]
    assert "the game wrote" in said and "beep.wav" in said and "saved " in said
    assert (tmp_path / "kept/game/old.txt").read_text() == "clder" and (
        tmp_path / "kept/home/save.json"
    ).exists()
    assert cli("test", test, "--update").returncode == 0
    assert cli("audit", test, "--budget", "150", "--workers", "1").returncode == 0
    assert (
        cli("batch", test, "--vary", "seed=1,2", "--workers", "1", "-o", tmp_path / "rows.jsonl").returncode
        == 0
    )
    assert cli("repair", broken, "--budget", "150", "--workers", "1").returncode in (0, 1)
    assert list(scratch.iterdir()) == []
    for words, number in (
        (["test", endless], signal.SIGKILL),
        (["audit", endless, "--workers", "1"], signal.SIGTERM),
    ):
        with start(*words, start_new_session=True) as command:
            os.killpg(command.pid, number)
    for folder in scratch.iterdir():
        os.utime(folder, (0, 0))
    assert cli("test", test).returncode == 0
    assert list(scratch.glob("simcore-run-*")) == []
    assert checksum(home) == before


def test_runs_side_by_side_do_not_see_each_others_files(tmp_path):
    game = loop("import sys\nopen('slot', 'a').write(sys.argv[1])", "loaded = open('slot').read()")
    tests = [scenario(tmp_path, game, 1, args=[name]) for name in ("one", "two")]
    with ExitStack() as stack:
        runs = [stack.enter_context(simcore.Simulation(test)) for test in tests]
        loaded = [run.frame.vars["loaded"] for run in runs]
    assert loaded == ["one", "two"]


def test_the_kernel_stops_what_the_patches_miss(home):
    check = f"import runpy; print(runpy.run_path({landlock.__file__!r})['confine'](['/dev']))"
    if subprocess.check_output([sys.executable, "-c", check], text=True).strip() != "True":
        pytest.skip("this kernel has no Landlock")
    setup = """
        import ctypes, os
        shell, native = os.system("rm old.txt; echo > new.txt"), ctypes.CDLL(None).unlink(b"old.txt")
    """
    test = scenario(home / "game", loop(setup), 1)
    before = checksum(home)
    found = last(simcore.run(test)).vars
    assert found["shell"] != 0 and found["native"] == -1
    assert checksum(home) == before


def test_the_home_is_empty_but_the_users_fonts_are_found(home, monkeypatch):
    import pygame

    (home / ".fonts").mkdir()
    shutil.copy(Path(pygame.__file__).with_name("freesansbold.ttf"), home / ".fonts/mine.ttf")
    setup = """
        import ctypes, os, shutil, subprocess
        listed = len(os.listdir(os.path.expanduser("~")))
        path = "at " + os.environ["HOME"][1:]
        fonts = not shutil.which("fc-list") or b"mine.ttf" in subprocess.check_output("fc-list")
        getenv = ctypes.CDLL(None).getenv
        getenv.restype = ctypes.c_char_p
        native = os.path.exists(getenv(b"HOME") + b"/.fonts")
    """
    found = last(run(home / "game", loop(setup), 1)).vars
    assert [found[name] for name in ("listed", "path", "fonts", "native")] == [
        0,
        "at simcore/home",
        True,
        True,
    ]


def test_the_user_site_is_found_and_a_child_is_safe_without_the_kernels_help(home, tmp_path, monkeypatch):
    python = sys._base_executable  # A virtual environment has no user site.
    site = subprocess.check_output([python, "-m", "site", "--user-site"], text=True).strip()
    write(Path(site), "", "mine.py")
    no_landlock = "import ctypes\nctypes.CDLL.syscall = lambda *args: -1"
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path, no_landlock, "mock/sitecustomize.py").parent))
    game = """
        import os, subprocess, sys, mine
        subprocess.run([sys.executable, "-c", "import mine"], check=True)
        os.system("rm cut.txt; echo new > old.txt")
        sys.exit(open("old.txt").read())
    """
    assert "SystemExit: new" in str(failure(home / "game", game, python=python))
    assert (home / "game/old.txt").read_text() == (home / "game/cut.txt").read_text() == "old"


def test_a_golden_holds_no_private_name_or_save_and_sees_a_change_to_a_large_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "hopper")
    write(tmp_path, "hopper 10", "table")
    setup = """
        import getpass, os
        os.path.exists(getpass.getuser() + ".sav"), os.path.exists(b"\\xff"), open("movie").close()
        open("table", "a").write(" 20")
    """
    hashes = set()
    for size in (1 << 30, 1 << 31):
        with (tmp_path / "movie").open("wb") as movie:
            movie.truncate(size)
        footer = run(tmp_path, loop(setup), 1).reader.footer
        assert "hopper" not in repr(footer)
        hashes.add(footer.data["movie"].hash)
    assert len(hashes) == 2


def test_saves_are_laid_over_the_folder_and_the_home(home, tmp_path):
    for name in ("game/old.txt", "game/.wh.gone.txt", "home/save.json"):
        write(tmp_path / "saves", "saved", name)
    setup = """
        import os
        names = ("old.txt", "cut.txt", "~/save.json")
        seen = " ".join(open(os.path.expanduser(name)).read() for name in names)
        gone = not os.path.exists("gone.txt")
        open("old.txt", "w").close()
    """
    before = checksum(tmp_path / "saves")
    found = last(run(home / "game", loop(setup), 1, saves=tmp_path / "saves")).vars
    assert (found["seen"], found["gone"]) == ("saved old saved", True)
    assert checksum(tmp_path / "saves") == before
    for folder, message in (
        (tmp_path / "none", "there is no folder"),
        (home / "game/shelf", "move book into one"),
    ):
        with pytest.raises(simcore.ScenarioError, match=f"program.saves: .*{message}"):
            run(home / "game", "", saves=folder)
    refused = cli("play", home / "game/main.py", "--keep-saves", home)
    assert refused.returncode == 2 and "is not empty" in refused.stderr


SCORES = """
    import json, os
    def load(path):
        return json.load(open(path)) if os.path.exists(path) else 0
    def game_over():
        path = os.path.join(".", RECORD)
        with open(path, "w") as file:
            file.write("1")
    RECORD = "record.json"
    best, slot, record, speed, mod = map(load, ("best.json", "slots/1", RECORD, "tuning.json", "mod.json"))
    login = len(load("login.json"))
    size = pygame.image.load("../art/hero.bmp").get_width()
    os.makedirs("slots", exist_ok=True)
    for name, value in (("best.json", best + 1), ("slots/1", 1), ("tuning.json", speed), ("login.json", 0)):
        with open(name, "w") as file:
            json.dump(value, file)
"""


def test_playing_between_two_runs_fails_no_test_and_an_edited_file_is_named(tmp_path):
    import pygame

    game = tmp_path / "game"
    write(game, loop(SCORES))
    for name, text in (("best", "10"), ("tuning", " 2\n"), ("login", '{"token": "abc"}')):
        write(game, text, f"{name}.json")
    (tmp_path / "art").mkdir()
    pygame.image.save(pygame.Surface((2, 2)), tmp_path / "art/hero.bmp")
    test = write(game, 'ticks = 2\n[program]\nrun = "main.py"', "a.sim.toml")
    first = run_test(test, Policy())
    first.accept()
    data = {name: one.hash for name, one in first.run.fingerprints.items() if one.kind == "data"}
    assert {name for name in data if not data[name]} >= {"mod.json", "record.json", "slots/1"}
    assert first.run.reader.footer.program["saves"] == {
        "best.json": "10",
        "slots": None,
    }
    for name in ("best.json", "slots/1", "record.json"):
        write(game, "99", name)
    assert run_test(test, Policy()).ok
    write(game, "3", "tuning.json")
    write(game, "3", "mod.json")
    pygame.image.save(pygame.Surface((3, 2)), tmp_path / "art/hero.bmp")
    failed = run_test(test, Policy())
    assert not failed.ok and sorted(failed.diff.blamed) == ["../art/hero.bmp", "mod.json", "tuning.json"]


def test_a_fork_has_its_own_files_offsets_and_databases(home):
    setup = """
        import os, sqlite3, sys, tempfile
        from pathlib import Path
        def check():
            isolation = sys.modules["_simcore_probe.isolation"].active
            os.mkdir("made"), os.chdir("made")
            log, asset = open("log", "wb", 0), open("../old.txt", "rb", 0)
            unnamed = tempfile.TemporaryFile(buffering=0)
            log.write(b"a"), asset.read(1), unnamed.write(b"a")
            database = sqlite3.connect("../scores.db")
            database.executescript("PRAGMA journal_mode = wal; PRAGMA foreign_keys = on")
            database.create_function("seven", 0, lambda: 7)
            cursor = database.execute("INSERT INTO scores VALUES (2)")
            assert "transaction" in isolation.why_fork_is_unsafe()
            database.commit()
            cursor.execute("SELECT * FROM scores").fetchone()
            assert "unfinished" in isolation.why_fork_is_unsafe()
            cursor.fetchall()
            assert isolation.why_fork_is_unsafe() is None
            def go_on(mark, points):
                log.write(mark), unnamed.write(mark), unnamed.seek(0), Path(mark.decode()).touch()
                cursor.execute("INSERT INTO scores VALUES (? * seven())", [points])
                database.commit()
                assert Path("log").read_bytes() == unnamed.read() == b"a" + mark and asset.read() == b"ld"
                assert os.listdir() == [mark.decode(), "log"] and os.getcwd() == folder
                assert cursor.execute("SELECT sum(points) FROM scores").fetchall() == [(3 + 7 * points,)]
                assert cursor.execute("PRAGMA foreign_keys").fetchall() == [(1,)]
            folder = os.getcwd()
            if not (child := isolation.fork()):
                try:
                    go_on(b"b", 1)
                    os._exit(0)
                finally:
                    sys.excepthook(*sys.exc_info()), os._exit(1)
            assert os.waitpid(child, 0)[1] == 0
            go_on(b"c", 2)
            return True
        passed = check()
    """
    assert last(run(home / "game", loop(setup), 1)).vars["passed"]


# Lies beneath the guard, so that a broken guard would send nothing either.
NO_WIRE = """
    import _socket
    def stop(*args, **options):
        raise SystemExit("it got past the guard")
    def only_loopback(real, host_of):
        return lambda *args: real(*args) if host_of(args) in ("127.0.0.1", "unix") else stop()
    def host_of(args):
        return args[-1][0] if isinstance(args[-1], tuple) else "unix"
    methods = ("connect", "connect_ex", "bind", "sendto", "sendmsg")
    fakes = {name: only_loopback(getattr(_socket.socket, name), host_of) for name in methods}
    _socket.socket = type("socket", (_socket.socket,), fakes | {"__slots__": (), "mocked": True})
    _socket.getaddrinfo = only_loopback(_socket.getaddrinfo, lambda args: args[0])
    _socket.gethostbyname = _socket.gethostbyname_ex = _socket.gethostbyaddr = _socket.getnameinfo = stop
    import sys
    sys.modules.pop("socket", None)
"""
MOCKED = "import socket\nassert socket.socket.mocked\n"


@pytest.fixture
def no_wire(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path, NO_WIRE, "mock/sitecustomize.py").parent))


def test_only_loopback_is_reached(tmp_path, no_wire):
    setup = """
        import errno, os, urllib.request
        def error_of(call, *args):
            try:
                call(*args)
            except OSError as error:
                return getattr(error, "reason", error).errno
        tcp, udp, far = socket.socket(), socket.socket(type=socket.SOCK_DGRAM), ("192.0.2.1", 9)
        assert error_of(tcp.connect, far) == tcp.connect_ex(far) == errno.ENETUNREACH
        assert error_of(udp.sendto, b"", far) == error_of(udp.sendmsg, [b""], [], 0, far) == errno.ENETUNREACH
        assert error_of(urllib.request.urlopen, "http://scores.invalid") == socket.EAI_AGAIN
        assert error_of(socket.gethostbyname, "scores.invalid") == socket.EAI_AGAIN
        assert error_of(tcp.connect, ("scores.invalid", 9)) == socket.EAI_AGAIN
        server = socket.create_server(("", 0))
        assert server.getsockname()[0] == socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
        socket.create_connection(("localhost", server.getsockname()[1])).send(b"hi")
        assert server.accept()[0].recv(2) == b"hi"
        local = socket.create_server(os.path.expanduser("~/socket"), family=socket.AF_UNIX)
        socket.socket(socket.AF_UNIX).connect(os.path.expanduser("~/socket"))
    """
    write(tmp_path, loop(MOCKED + dedent(setup)))
    test = write(
        tmp_path, 'ticks = 2\n[program]\nrun = "main.py"\n[expect]\nvars = { frame = 9 }', "a.sim.toml"
    )
    result = run_test(test, Policy())
    assert result.error is None and "program.network = true" in result.explanation


def test_a_crash_mentions_the_network_and_a_scenario_can_allow_it(tmp_path, no_wire):
    game = MOCKED + "socket.socket().connect(('192.0.2.1', 9))"
    assert "program.network = true" in str(failure(tmp_path, game))
    assert "it got past the guard" in str(failure(tmp_path, game, network=True))
