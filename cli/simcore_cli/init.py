"""The `init` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from simcore.errors import SimcoreError
from simcore_cli.options import Legend, LevelName, Python, RoleList, parse_import_options
from simcore_cli.output import Json, echo, echo_json, run_summary, warn


class _Template(StrEnum):
    platformer = "platformer"
    puzzle = "puzzle"


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to write to; it is created if needed.")
    ],
    template: Annotated[
        _Template | None,
        typer.Option(case_sensitive=False, help="The example to start from; by default, platformer."),
    ] = None,
    level: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Start from your own Tiled, LDtk, Cocos or text level."),
    ] = None,
    game: Annotated[
        bool, typer.Option("--game", help="Start from a small game with rules in Python.")
    ] = False,
    program: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Start from your game's main Python or HTML file."),
    ] = None,
    python: Python = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    as_json: Json = False,
) -> None:
    """Write a first scenario and its golden replay.

    Example: simcore init tests --level map.tmx
    """
    from simcore.golden.cases import golden_of
    from simcore.runner.expectations import ending
    from simcore.starter.generate import generate_scenario
    from simcore.starter.project import new_test_path, template_text, write_game_test, write_test

    if level and template:
        raise SimcoreError("give --level or --template, not both")
    if game and (level or template):
        raise SimcoreError("--game is a template of its own; give it without --level or --template")
    if program and (level or template or game):
        raise SimcoreError("give --program without --level, --template or --game")
    if python and not program:
        raise SimcoreError("--python is for a program; give one with --program")
    if not level and (name or role or legend):
        raise SimcoreError("--name, --role and --legend are for a level; give one with --level")
    warnings: list[str] = []
    if program:
        from simcore.starter.programs import first_test_text, name_for, program_scenario

        test = new_test_path(folder, name_for(program))
        text, notes = first_test_text(program_scenario(program, python), folder)
    elif level:
        test = new_test_path(folder, level.name.lstrip(".").partition(".")[0] or "level")
        text, notes, warnings = generate_scenario(level, folder, parse_import_options(name, role, legend))
        warn(warnings)
    else:
        chosen = "game" if game else template or _Template.platformer
        test = new_test_path(folder, chosen)
        text, notes = template_text(chosen), []
    replay, golden = (write_game_test if game else write_test)(test, text), golden_of(test)
    if as_json:
        echo_json(
            {
                "scenario": str(test),
                "golden": str(golden),
                **run_summary(replay),
                "guessed": notes,
                "warnings": warnings,
            }
        )
        return
    echo("\n".join([*notes, f"saved {test} and {golden}: {ending(replay)}", "Next:"]))
    echo(f"  simcore view {test if program else golden}\n  simcore test {folder}\n  simcore play {test}")
