"""The `import` and `export` commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import simcore
from simcore.files import atomic_write
from simcore_cli.options import Legend, LevelFile, LevelName, RoleList, parse_import_options
from simcore_cli.output import Json, check_outputs, echo, echo_error, echo_json, warn


class Format(StrEnum):
    TILED = "tiled"
    POLYGONS = "polygons"
    SCRIPT = "script"


_FORMATS = {".tmx": Format.TILED, ".tmj": Format.TILED, ".toml": Format.SCRIPT}


def _write(text: str, output: Path) -> None:
    with atomic_write(output) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def import_(
    level: LevelFile,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the level here, as JSON.")
    ] = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="X.html", help="Write a page that shows the role of each layer and object."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Convert a Tiled, LDtk, Cocos or text level, and show its guesses.

    Example: simcore import map.tmx -o level.json --role Water=hazard
    """
    from simcore.formats.scenarios import open_level
    from simcore.formats.writing import format_json
    from simcore.starter.doubts import find_doubts
    from simcore.starter.features import find_features

    if output and output.suffix.lower() != ".json":
        raise simcore.SimcoreError(f"{output}: a level is saved as JSON; give it a name that ends in .json")
    loaded = open_level(level, parse_import_options(name, role, legend))
    imported, doubts = loaded.loader.imported, find_doubts(loaded)
    check_outputs([output, report], [level, legend, *loaded.loader.files, *loaded.loader.prefab_files])
    if report:
        from simcore.starter.import_report import import_report

        if imported is None:
            raise simcore.SimcoreError(f"{level}: nothing in it is imported; `simcore view` shows it")
        features = find_features(imported.builder, loaded.level)
        _write(import_report(level.name, loaded.level, features, doubts), report)
    if output:
        _write(format_json(loaded.data), output)
    warn(doubts)
    guessed, left_out = (imported.report.guessed, imported.report.left_out) if imported else ([], [])
    if as_json:
        nothing_solid = [imported.report.warning] if imported and imported.report.warning else []
        echo_json({"warnings": doubts, "guessed": guessed, "unsupported": left_out + nothing_solid})
        return
    for title, lines in (("Guessed (--role NAME=ROLE overrides):", guessed), ("Left out:", left_out)):
        if lines:
            echo("\n  ".join([title, *lines]))
    saved = " and ".join(str(file) for file in (output, report) if file)
    echo(f"saved {saved}" if saved else "nothing saved; -o names a file, and --report draws it")


def export(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A level, a scenario or a replay.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this file instead of printing.")
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="By default: tiled for .tmx and .tmj, script for .toml, otherwise polygons.",
        ),
    ] = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Export colliders for Tiled, Box2D or Cocos, or a run's inputs.

    Example: simcore export map.tmx -o colliders.tmx
    """
    from simcore.formats import exports
    from simcore.formats.scenarios import open_level
    from simcore.formats.writing import format_json, format_script
    from simcore.replay.trace_reader import is_replay

    suffix = output.suffix.lower() if output else ""
    form = form or _FORMATS.get(suffix, Format.POLYGONS)
    if _FORMATS.get(suffix, form) != form:
        raise simcore.SimcoreError(f"{output}: the {form} format cannot be saved as {suffix}; use .json")
    replay = scenario = imported = None
    inputs = [source, legend]
    if is_replay(source):
        if name or role or legend:
            raise simcore.SimcoreError(f"{source}: --name, --role and --legend are not for a replay")
        replay = simcore.load_replay(source)
        scenario, level = replay.scenario, replay.scenario.level
    else:
        level, _, loader = open_level(source, parse_import_options(name, role, legend))
        imported, inputs = loader.imported, inputs + loader.files + loader.prefab_files
        if loader.has_script and form != Format.TILED:
            scenario = simcore.load_scenario(source).model_copy(update={"level": level})
        else:
            loader.warn()
    if replay and not replay.complete and form == Format.POLYGONS:
        echo_error(
            f"warning: {source}: the file is cut short after tick {replay.ticks}; later strokes are lost"
        )
    if form == Format.SCRIPT:
        if scenario is None:
            raise simcore.SimcoreError(f"{source}: has no script; name a replay, or a scenario with one")
        text = format_script(scenario, as_toml=suffix == ".toml")
    elif form == Format.TILED:
        tiled = exports.tiled_map(level, imported)
        text = exports.as_tmx(tiled) if suffix == ".tmx" else format_json(tiled)
    else:
        replay = replay or (simcore.run(scenario) if scenario else None)
        text = format_json(exports.convex_polygons(level, replay))
    if output is None:
        print(text, end="")
        return
    check_outputs([output], inputs)
    _write(text, output)
    if as_json:
        echo_json({"saved": str(output)})
    else:
        echo(f"saved {output}")
