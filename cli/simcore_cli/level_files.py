"""Checks an editor's level before a command uses it."""

from dataclasses import replace
from pathlib import Path

from simcore.formats.importers.convert import ImportOptions
from simcore.formats.scenarios import is_scenario, open_level
from simcore_cli.output import echo_error, warn


def check_import(file: Path, options: ImportOptions, needs_hero: bool = False) -> ImportOptions:
    """Prints the doubts about a level that is imported with no scenario.

    Returns the options to load it with: if it `needs_hero` and marks no start, they give it one.
    """
    if is_scenario(file):
        return options
    loaded = open_level(file, options)
    if not loaded.loader.imported or loaded.loader.files:  # It is one of our own files.
        return options
    from simcore.starter.doubts import find_doubts, lacks_hero
    from simcore.starter.hero_start import place_hero

    if not loaded.loader.imported.report.warning:  # Loading the level prints that one.
        warn(f"{file}: {doubt}" for doubt in find_doubts(loaded))
    if needs_hero and lacks_hero(loaded) and (placed := place_hero(loaded)):
        echo_error(placed.note)
        return replace(options, start=placed.position)
    return options
