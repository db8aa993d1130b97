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
    COCOS2 = "cocos2"
    COCOS3 = "cocos3"


_PREFABS = [Format.COCOS3, Format.COCOS2]
_FORMATS = {".tmx": [Format.TILED], ".tmj": [Format.TILED], ".toml": [Format.SCRIPT], ".prefab": _PREFABS}


def _choose_format(output: Path | None, asked: Format | None) -> Format:
    """Returns the format asked for, or else that of the file's suffix and, for a prefab, of its project."""
    from simcore.formats.importers.cocos.settings import is_in_2x_project

    if output is None or not (allowed := _FORMATS.get(output.suffix.lower())):
        return asked or Format.POLYGONS
    if asked and asked not in allowed:
        raise simcore.SimcoreError(
            f"{output}: the {asked} format cannot be saved as {output.suffix}; use .json"
        )
    return asked or (Format.COCOS2 if allowed is _PREFABS and is_in_2x_project(output) else allowed[0])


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
            help="By default: tiled for .tmx and .tmj, script for .toml, cocos3 for .prefab "
            "(cocos2 in a Creator 2.x project), otherwise polygons.",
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
    from simcore.formats.cocos_export import cocos_prefab
    from simcore.formats.scenarios import open_level
    from simcore.formats.writing import format_json, format_script
    from simcore.replay.trace_reader import is_replay

    suffix = output.suffix.lower() if output else ""
    form = _choose_format(output, form)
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
        if loader.has_script and form in (Format.POLYGONS, Format.SCRIPT):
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
    elif form in _PREFABS:
        text = format_json(cocos_prefab(level, (output or source).stem, is_3x=form == Format.COCOS3))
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
        echo(f"saved {output}" + (f", for Cocos Creator {form[-1]}.x" if form in _PREFABS else ""))
