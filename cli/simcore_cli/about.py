"""Commands about simcore itself."""

from typing import Annotated

import typer

from simcore_cli.output import FAILED, Json, say, say_json


def show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"simcore {version('simcore')}")
        raise typer.Exit


def schema(as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False) -> None:
    """Print the JSON Schema of a scenario, for editors.

    Example: simcore schema > scenario.schema.json
    """
    from simcore.formats.schema import scenario_schema

    say_json(scenario_schema(), indent=2)


def doctor(as_json: Json = False) -> None:
    """Check that this machine gives the same bits as others.

    Example: simcore doctor
    """
    from simcore.runner.health import diagnose

    report = diagnose()
    if as_json:
        say_json(report)
    else:
        for key, value in report.items():
            if key not in ("ok", "problems", "advice"):
                say(f"{key.replace('_', ' '):<17}{value}")
        for label, key in (("PROBLEM", "problems"), ("note", "advice")):
            for text in report[key]:
                say(f"{label}: {text}")
        if report["ok"]:
            say("This machine gives the reference bits.")
    raise typer.Exit(0 if report["ok"] else FAILED)
