"""The `doctor` and `schema` commands, and `--version`."""

from typing import Annotated

import typer

from simcore_cli.output import FAILED, Json, echo, echo_json


def show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"simcore {version('simcore')}")
        raise typer.Exit


def schema(as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False) -> None:
    """Print the JSON Schema of a scenario, for editors.

    Example: simcore schema > scenario.schema.json
    """
    from simcore.formats.schema import scenario_schema

    echo_json(scenario_schema(), indent=2)


def doctor(as_json: Json = False) -> None:
    """Check that this machine gives bit-identical results.

    Example: simcore doctor
    """
    from simcore.runner.health import diagnose

    report = diagnose()
    if as_json:
        echo_json(report)
    else:
        for key, value in report.items():
            if value is not None and key not in ("ok", "problems", "advice"):
                echo(f"{key.replace('_', ' '):<17}{value}")
        for label, key in (("PROBLEM", "problems"), ("note", "advice")):
            for text in report[key]:
                echo(f"{label}: {text}")
        if report["ok"]:
            echo("This machine gives the reference bits.")
    raise typer.Exit(0 if report["ok"] else FAILED)
