"""What earlier releases shipped or stored still works: their goldens, and the examples of their manuals.

tests/frozen/0.1.0 holds that release's replays/ folder, and the code blocks of each page of its manual.
tests/frozen/0.2.0/programs holds small games, with the goldens that release 0.2 made of them.
"""

import os
import re
import shutil

import pytest

import simcore
from programs.games import needs_arcade
from project.test_manual import JSON, PAGES, PROPS, a_game
from support.commands import cli
from support.doc_examples import Reader
from support.paths import ROOT

RELEASE = ROOT / "tests" / "frozen" / "0.1.0"
TODAY = "".join(page.read_text("utf-8") for page in PAGES)
_RUN_TODAY = re.findall(
    r"^(?:\$ )?(simcore (?:audit|render) [^#\n]*[^#\s])",
    "".join(re.findall(r"^```(?:sh|console)\n(.*?)^```", TODAY, re.DOTALL | re.MULTILINE)),
    re.MULTILINE,
)


class OldManualReader(Reader):
    def do(self, line, statuses=(0,)):
        """Skips an audit or a picture that the manual still has: it is slow, and no later line needs it."""
        return "" if line.partition("#")[0].strip() in _RUN_TODAY else super().do(line, statuses)

    def check_output(self, line, shown):
        """The wording may have changed since. The exit status and any hash may not."""
        printed = self.do(line, [1 if shown.startswith(("FAILED", "events:")) else 0])
        assert re.findall(r"hash \w+", printed) == re.findall(r"hash \w+", shown)


@pytest.mark.slow
def test_its_goldens_pass_and_are_left_as_they_are(tmp_path):
    shutil.copytree(RELEASE / "replays", tmp_path / "replays")
    done = cli("test", "replays", "--update", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "11 passed\n")
    for file in (RELEASE / "replays").iterdir():
        assert (tmp_path / "replays" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("file", sorted(RELEASE.glob("replays/*.replay")), ids=lambda file: file.name)
def test_its_goldens_give_the_same_bits(file):
    result = simcore.verify(simcore.load_replay(file))
    assert result.ok, result.message


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", ["shooter", "zero", "pendulum", pytest.param("collector", marks=needs_arcade)]
)
def test_the_golden_of_a_program_passes(game):
    done = cli("test", f"tests/frozen/0.2.0/programs/{game}.sim.toml")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 passed"), done.stdout


@pytest.mark.release
@pytest.mark.skipif(os.name != "posix", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize("page", sorted(RELEASE.glob("manual/*.md")), ids=lambda page: page.name)
def test_the_examples_of_its_manual_still_run(page, tmp_path):
    for tool in re.findall(r"^(curl|git) ", page.read_text("utf-8"), re.MULTILINE):
        if not shutil.which(tool) and not os.environ.get("CI"):
            pytest.skip(f"needs {tool}")
    with OldManualReader(tmp_path, RELEASE / "replays") as reader:
        PROPS.get(page.name, a_game)(reader)
        reader.read(page, JSON.get(page.name))
