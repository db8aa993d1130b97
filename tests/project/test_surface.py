"""What is released keeps working: surface.txt may gain lines, and never loses one."""

import re

import pytest
from typer.testing import CliRunner

from simcore_cli.main import application
from support.paths import ROOT
from support.surface import surface

LISTED = (ROOT / "tests" / "surface.txt").read_text("utf-8").splitlines()
COMMANDS = [line.split()[1] for line in LISTED if re.fullmatch(r"command \w+", line)]
MANUAL = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))


def test_nothing_public_has_gone_or_changed():
    """What was required may become optional."""
    now = {*surface()}
    assert [line for line in LISTED if now.isdisjoint((line, line.removesuffix(" required")))] == []


def test_nothing_became_public_by_accident():
    assert sorted({*surface()} - {*LISTED}) == []


def test_the_manual_names_every_command_flag_and_function():
    flags = {flag for line in LISTED for flag in re.findall(r" (--[\w-]+)", line)} - {"--output"}
    names = {name for line in LISTED for name in re.findall(r"^python (\w+)", line)}
    assert [word for word in (*COMMANDS, *flags, *names) if not re.search(rf"{word}(?![\w-])", MANUAL)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_the_command_and_gives_an_example_of_it(command):
    assert re.search(rf"^  {command} +\w", CliRunner().invoke(application(), ["--help"]).output, re.MULTILINE)
    assert f"Example: simcore {command}" in CliRunner().invoke(application(), [command, "--help"]).output
