"""A game runs as Python would run it, no process outlives its owner, and blame falls where it should."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from programs.games import failure, last, loop, run, scenario, write
from simcore.child import watchdog
from simcore.child.process import Child
from simcore.subjects.program import playing
from simcore.subjects.program.recording import Recording
from support.commands import posix_only

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper and /proc")

# Each process holds one connection to the test, which closes once they have all ended.
DETACHES = """
import os, socket, subprocess
line = socket.create_connection(("127.0.0.1", {port}))
subprocess.run("sleep 600 &", shell=True, start_new_session=True, pass_fds=[line.fileno()])
line.sendall(b"started")
def think():
    while True: os.sched_yield()
"""


@contextmanager
def _all_must_end():
    """Yields a game's first lines, and a function that waits until it has run them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        lines = []

        def started():
            if not lines:
                lines.append(server.accept()[0])
                lines[0].settimeout(60)
                assert lines[0].recv(7) == b"started"

        yield DETACHES.format(port=server.getsockname()[1]), started
        started()
        with lines[0] as line:
            assert line.recv(1) == b""


@linux_only
def test_a_detached_process_ends_with_the_run(tmp_path):
    with _all_must_end() as (start, _):
        run(tmp_path, loop(start))


@linux_only
def test_a_hang_is_located_and_ends_every_process(tmp_path):
    with _all_must_end() as (start, _):
        message = str(failure(tmp_path, f"{start}think()", timeout=1.5))
    assert message.startswith("the game hung before its first frame, in main.py:7 (think)")


@linux_only
def test_every_process_ends_when_simcore_is_killed(tmp_path):
    with _all_must_end() as (start, started):
        file = write(tmp_path, f"{start}think()")
        code = f"import simcore; simcore.run(simcore.Scenario(program={{'run': {str(file)!r}}}))"
        with subprocess.Popen([sys.executable, "-c", code]) as owner:
            try:
                started()
            finally:
                owner.kill()


@posix_only
def test_a_blocked_game_hangs(tmp_path):
    assert failure(tmp_path, "import os\nos.read(os.pipe()[0], 1)", timeout=0.5).reason == "hang"


@pytest.mark.parametrize(
    ("share", "can_run", "waited"), [(0, False, 4), (1, True, 4.5), (1 / 8, True, 32.5), (2, True, 4.5)]
)
def test_time_in_line_for_a_processor_is_no_hang(monkeypatch, share, can_run, waited):
    steps = []
    monkeypatch.setattr(watchdog, "_look", lambda pid: (share * sum(steps), can_run))
    steps.extend(watchdog.waits(0, 4))
    assert sum(steps) == waited  # The first look only starts the count of CPU time.


@posix_only
def test_a_child_gives_its_own_status_or_why_it_cannot_start():
    with Child("exit $N", {"N": "3"}) as exits, Child("kill $$", {}) as killed:
        assert (exits.ending(), killed.ending()) == ("exited with status 3", "was ended by signal 15")
    with pytest.raises(FileNotFoundError):
        Child(["./no such command"], {})


@posix_only
def test_a_game_runs_as_python_would_run_it(tmp_path):
    write(tmp_path, "TEN = 10", "numbers.py")
    write(tmp_path, "class Ledge: width = 7", "platform.py")
    source = """
        import multiprocessing, numbers, os, platform, sys, threading, time
        __builtins__.LIVES = 3
        lives, ten, width, threads = LIVES, numbers.TEN, platform.Ledge.width, threading.active_count()
        try: name = input()
        except EOFError: name = "nobody"
        def autosave():
            while True: time.sleep(500)
        if not os.fork():
            time.sleep(0.1)
            sys.exit(5)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        multiprocessing.get_context("fork").Process(target=autosave, daemon=True).start()
        def square(n):
            time.sleep(0.01)
            threading.Event().wait(0.01)
            return n * n
        with multiprocessing.get_context("fork").Pool(1) as pool:
            total = sum(pool.map(square, range(4)))
        del sys.modules["numbers"], sys.modules["platform"], sys.path[0]  # pygame needs Python's own.
    """
    found = last(run(tmp_path, write(tmp_path, source).read_text() + loop())).vars
    expected = {"lives": 3, "ten": 10, "width": 7, "threads": 1, "name": "nobody", "status": 5, "total": 14}
    assert {name: found[name] for name in expected} == expected


def test_pygame_starts_without_pkg_resources_and_a_game_can_still_import_it(tmp_path):
    write(tmp_path, "TEN = 10", "pkg_resources.py")
    setup = "import sys\nearly = 'pkg_resources' in sys.modules\nfrom pkg_resources import TEN\nten = TEN"
    found = last(run(tmp_path, loop(f"{setup}\nwide = pygame.font.Font(None, 20).size('a')[0] > 0"))).vars
    assert (found["early"], found["ten"], found["wide"]) == (False, 10, True)


@posix_only
def test_a_fork_by_the_probe_goes_on_with_the_run(tmp_path):
    fork = "if frame == 3 and eval('os.fork()', {'os': os, '__name__': '_simcore_probe.x'}):"
    assert last(run(tmp_path, loop("import os", f"{fork} os.wait(), os._exit(1)"))).vars["frame"] == 10


IN_PROBE = """
import math, sys
probe = {{}}
file = sys.modules["_simcore_probe.launch"].__file__
exec(compile("def stand_in(real, value):\\n    {line}", file, "exec"), probe)
probe["stand_in"](math.sqrt, -1)
"""


@pytest.mark.parametrize(
    ("line", "reason"),
    [("return value.missing", "probe"), ("return real(value)", "crash"), ("raise ValueError", "crash")],
)
def test_only_the_probes_own_slip_is_simcores(tmp_path, line, reason):
    assert failure(tmp_path, IN_PROBE.format(line=line)).reason == reason


@posix_only
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_a_signal_in_the_middle_of_a_frame_keeps_the_play(tmp_path, monkeypatch, name):
    number, add = getattr(signal, name), Recording.add

    def add_after_signal(recording, message):
        for _ in range(2 if recording.frames == 3 else 0):
            os.kill(os.getpid(), number)
        add(recording, message)

    monkeypatch.setattr(Recording, "add", add_after_signal)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    before = signal.signal(number, signal.SIG_DFL)
    try:
        played = playing.play_program(scenario(tmp_path, loop()))
    finally:
        signal.signal(number, before)
    assert (played.crash, played.replay.ticks, last(played.replay).vars["frame"]) == (None, 3, 3)
