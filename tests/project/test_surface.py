"""What the manual shows keeps working. A line leaves surface.txt only with an upgrade step."""

import re

import pytest
from typer.testing import CliRunner

from simcore_cli.main import application
from support.paths import ROOT
from support.surface import is_shown, offered, surface

LISTED = (ROOT / "tests" / "surface.txt").read_text("utf-8").splitlines()
COMMANDS = [line.split()[1] for line in LISTED if re.fullmatch(r"command \w+", line)]


def test_nothing_public_has_gone_or_changed():
    """What was required may become optional."""
    now = offered()
    assert [line for line in LISTED if now.isdisjoint((line, line.removesuffix(" required")))] == []


def test_the_list_is_what_the_manual_shows():
    assert sorted({*surface()} - {*LISTED}) == []
    assert [line for line in LISTED if not is_shown(line)] == []


def test_the_manual_names_every_command_flag_and_function():
    named = re.compile(r"command \w+|(command|pytest) .*--(?!output)[\w-]+( required)?|python \w+(\(\))?")
    assert [line for line in offered() if named.fullmatch(line) and not is_shown(line)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_the_command_and_gives_an_example_of_it(command):
    assert re.search(rf"^  {command} +\w", CliRunner().invoke(application(), ["--help"]).output, re.MULTILINE)
    assert f"Example: simcore {command}" in CliRunner().invoke(application(), [command, "--help"]).output
