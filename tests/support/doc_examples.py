"""Doing what a page of the manual says, block by block, in a folder of its own."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import simcore
from support.batches import LOOPBACK, wait_until
from support.commands import run_command
from support.editor_files import write
from support.paths import ROOT

# `.ci/run` and `make installs` do these.
_INSTALLS = re.compile(r"make |pip install |CFLAGS=.* pip install ")
# Stands in for a play in a game's own window, which needs a player. tests/programs has one.
_PLAYED = (
    "simcore init tests --program main.py && cd tests && for f in main.*; do mv $f main-1${f#main}; done"
)
# Such a line needs no shell, so it can be forked, which saves the imports.
_PLAIN_COMMAND = re.compile(r"simcore [\w ./,:=-]*( #.*)?")
_SERVERS = {
    "simcore serve": "--port 8000",
    "simcore play": "--port 8001",
    "dask scheduler": f"--port 8786 {' '.join(LOOPBACK)}",
    "dask worker": " ".join(LOOPBACK),
}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Reader(ExitStack):
    """Each section of a page begins with a fresh copy of replays/. The ports in it stand for free ones."""

    def __init__(self, folder, replays=ROOT / "replays"):
        super().__init__()
        self._replays = replays
        self.folder, self.ports = folder, {port: _free_port() for port in ("8000", "8001", "8786")}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        own = {"PATH": path, "TMPDIR": str(folder), "BROWSER": "true", "no_proxy": "*", "PYTHONUTF8": "1"}
        self._env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | own
        self.refresh()

    def refresh(self):
        shutil.copytree(self._replays, self.folder / "replays", dirs_exist_ok=True)

    def read(self, page, check_json):
        pieces = re.findall(r"^## |^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
        for language, block in pieces:
            if not block:
                self.refresh()
            elif language == "json":
                check_json(self, block)
            elif language not in ("ts", "text"):  # The recorder for Cocos Creator, and samples of output.
                getattr(self, f"_{language}")(block)

    def do(self, line, statuses=(0,)):
        """Runs a line of shell, and gives what it printed."""
        if line.startswith("simcore play main.py -o tests"):
            line = _PLAYED
        start = next((start for start in _SERVERS if line.startswith(start)), None)
        if start:
            line = f"{line.partition(' #')[0].rstrip('& ')} {_SERVERS[start]}"
        line = re.sub("|".join(self.ports), lambda port: str(self.ports[port[0]]), line)
        options = {"shell": True, "cwd": self.folder, "env": self._env, "stdin": subprocess.DEVNULL}
        if start:
            process = subprocess.Popen(line, start_new_session=True, **options)
            self.callback(_end, process)
            for port in re.findall(r"--port (\d+)", line):
                wait_until(lambda port=port: process.poll() is not None or _listens(int(port)))
            assert process.poll() is None, line
            return ""
        line = line.replace("curl ", "curl --silent --fail-with-body ")
        if _PLAIN_COMMAND.fullmatch(line):
            done = run_command(shlex.split(line, comments=True)[1:], self._env, self.folder)
        else:
            done = subprocess.run(
                line, capture_output=True, encoding="utf-8", timeout=300, check=False, **options
            )
        assert done.returncode in statuses, f"{line}\n{done.stdout}{done.stderr}"
        assert not re.search("^(error|Traceback)", done.stderr, re.MULTILINE), done.stderr
        return done.stdout

    def _sh(self, block):
        for line in block.replace("\\\n", "").splitlines():
            if not _INSTALLS.match(line):
                self.do(line)

    def _console(self, block):
        for turn in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            line, _, shown = turn.partition("\n")
            self.check_output(line, shown)

    def check_output(self, line, shown):
        """Runs a line of a `console` block. In what is shown, a lone ellipsis stands for any lines."""
        printed = self.do(line, (0, 1))
        if not re.fullmatch(".*".join(map(re.escape, shown.split("…\n"))), printed, re.DOTALL):
            raise AssertionError(f"{line} printed:\n{printed}")

    def _diff(self, block):
        head, *lines = block.splitlines(keepends=True)
        file, at = self.folder / head.removeprefix("--- ").strip(), 0
        text = file.read_text("utf-8")
        for line in lines:
            mark, words = line[0], line[1:]
            if mark != "+":
                words = words.rstrip("\n")
                at = text.index(words, at)
                end = text.index("\n", at) + 1
                text, at = (text[:at] + text[end:], at) if mark == "-" else (text, end)
            else:
                text, at = text[:at] + words + text[at:], at + len(words)
        file.write_text(text, "utf-8")

    def _toml(self, block):
        """One that names its file is saved for later blocks. Any other is a scenario, or part of one."""
        if named := re.match(r"# (\S+\.toml)\n", block):
            write(self.folder, named[1], block)
        else:
            file = write(
                self.folder, "example.toml", block if "[level" in block else f"level = {{}}\n{block}"
            )
            replay = simcore.run(simcore.load_scenario(file))
            assert replay.frame(1).bodies and not simcore.check(replay)

    def _html(self, block):
        write(self.folder, block.split()[1], block)

    def _python(self, block):
        """One that names its file is saved for later blocks. Any other is run."""
        if named := re.match(r"# (\S+\.py)\n", block):
            write(self.folder, named[1], block)
            return
        write(self.folder, "test_game.py", block)
        if "def test_" in block:
            self.do("pytest test_game.py --simcore-update && pytest test_game.py")
        else:
            self.do("python test_game.py")

    def _yaml(self, block):
        steps = re.findall(r"run: (simcore .*)", block)
        assert steps
        self._sh("\n".join(steps))
