"""`simcore test --github`, read as GitHub's runner reads it."""

import os
import re
import shutil
from html import unescape
from urllib.parse import unquote

from support.commands import cli, run_command
from support.paths import ROOT

FORGED = "<b>100%0A</pre>\n\n::warning::forged ##[warning]forged"


def obeyed(output):
    """The commands, by the rules of the runner's ActionCommand.cs and ActionCommandManager.cs."""
    commands, awaited = [], None
    for line in map(str.lstrip, output.splitlines()):
        if awaited:
            awaited = None if line == f"::{awaited}::" else awaited
        elif found := re.match(r"::(\S+?)(?: (.*?))?::(.*)", line):
            name, properties, message = found.groups("")
            pairs = (pair.split("=", 1) for pair in properties.split(",") if pair)
            if name == "stop-commands":
                awaited = message
            else:
                commands.append((name, {key: unquote(value) for key, value in pairs}, unquote(message)))
        else:
            assert "##[" not in line
    return commands


def test_failures_become_annotations_and_a_summary_and_the_users_text_stays_text(tmp_path):
    game, summary = tmp_path / "a, b%2C", tmp_path / "summary.md"
    for folder in (game, tmp_path / "crash"):
        shutil.copytree(ROOT / "replays" / "meadow", folder, ignore=shutil.ignore_patterns("clumsy.*"))
    rules = (game / "rules.py").read_text()
    (game / "rules.py").write_text(rules.replace("FLOWER_SPEED = 260", "FLOWER_SPEED = 261"))
    (tmp_path / "crash" / "rules.py").write_text(f"print({FORGED!r})\nraise ValueError({FORGED!r})")
    (game / "typo.sim.toml").write_text("tiks = 1")
    summary.write_text("earlier\n")
    environment = os.environ | {"GITHUB_WORKSPACE": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    done = run_command(["test", ".", "../crash", "--github", "--workers", 1], environment, game)

    assert done.returncode == 1
    commands = obeyed(done.stdout)
    messages = {(name, given["file"], given.get("line")): message for name, given, message in commands}
    line = str(rules[: rules.index("FLOWER_SPEED = 260")].count("\n") + 1)
    crash = "error", "crash/rules.py", "2"
    assert set(messages) == {
        ("error", "a, b%2C/rules.py", line),
        crash,
        ("error", "a, b%2C/typo.sim.toml", None),
    }
    assert FORGED in messages[crash]
    written = summary.read_text(encoding="utf-8")
    assert written.startswith("earlier\n<h2>simcore: 0 passed, 3 failed</h2>")
    assert list(map(unescape, re.findall("<pre>([^<]*)</pre>", written))) == list(messages.values())
    assert set(re.findall(r"<(\w+)", written)) == {"h2", "h3", "pre"}


def test_it_does_not_go_with_json():
    done = cli("test", "replays", "--github", "--json")
    assert (done.returncode, done.stdout) == (2, "")
