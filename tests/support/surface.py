"""Lists what the manual shows, one promise a line. `make surface` writes it to tests/surface.txt."""

import dataclasses
import inspect
import re
import tempfile
from pathlib import Path

import pydantic
import typer

import simcore
from simcore.batch.summary import BatchSummary, Counts
from simcore.golden import plugin
from simcore.service.api import create_app
from simcore.service.store import Store
from simcore_cli.main import application
from support.paths import ROOT

MANUAL = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
_WORDS = set(re.findall(r"[\w-]+", MANUAL))
_WORDS |= {word[2:].replace("-", "_") for word in _WORDS if word.startswith("--")}  # As in Python.

# Users are handed these, and do not make them.
_RESULTS = {"Body", "Character", "Contact", "Hit", "Settings", "World"}
_RESULTS |= {
    "Audit",
    "BodyState",
    "Diff",
    "Event",
    "Frame",
    "Replay",
    "SearchResult",
    "Snapshot",
    "Trace",
    "Verification",
}

# What the rest of simcore asks of a run, and the manual does not show.
_SHOWN = {"outcome", "ticks", "frames", "frame", "events", "save"}
_OWN_USE = {
    "Trace": {*dir(simcore.Trace)} - _SHOWN,
    "Replay": {*dir(simcore.Replay)} - _SHOWN - {"complete", "hash", "scenario"},
}


def _call(name, function):
    yield f"python {name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, p in enumerate(parameters):
        default = "required" if p.default is p.empty else f"= {p.default!r}"
        if p.kind is not p.VAR_KEYWORD:
            yield f"python {name}({'*' if p.kind is p.KEYWORD_ONLY else place}: {p.name} {default})"


def _members(name, kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in {*dir(kind), *fields} - {*dir(pydantic.BaseModel), *dir(dict), *dir(tuple)}:
        if not member.startswith("_") and member not in _OWN_USE.get(name, ()):
            if inspect.isfunction(value := getattr(kind, member, None)):
                yield from _call(f"{name}.{member}", value)
            else:
                yield f"python {name}.{member}"


def _python():
    for name in simcore.__all__:
        value = getattr(simcore, name)
        if not inspect.isclass(value):
            yield from _call(name, value)
        elif issubclass(value, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in value.__bases__)
        else:
            yield from [f"python {name}"] if name in _RESULTS else _call(name, value.__init__)
            yield from _members(name, value)
    yield from _members("run_batch()", BatchSummary)
    yield from _members("run_batch().total", Counts)


def _commands():
    group = typer.main.get_command(application())
    yield from (f"command {flag}" for option in group.params for flag in option.opts)
    for name, command in group.commands.items():
        yield f"command {name}"
        for p in command.params:
            words = [*p.opts, *p.secondary_opts] if p.param_type_name == "option" else [f"<{p.name}>"]
            yield from (f"command {name} {word}{' required' * p.required}" for word in words)


def _routes():
    with tempfile.TemporaryDirectory() as folder:
        document = create_app(Store(Path(folder)), type("Idle", (), {"workers": 1})(), 1).openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            yield from (
                f"{route} ?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query"
            )


def _pytest():
    flags = []

    class Parser:
        def getgroup(self, _):
            return self

        def addoption(self, flag, **_):
            flags.append(f"pytest {flag}")

    plugin.pytest_addoption(Parser())
    yield from flags
    yield from _call("simcore_golden", plugin.Golden.__call__)


def _scenario():
    schema = simcore.Scenario.model_json_schema()
    for name, table in {"Scenario": schema, **schema["$defs"]}.items():
        for key, value in table.get("properties", {}).items():
            need = " required" if key in table.get("required", ()) else ""
            default = "" if value.get("default") is None else f" = {value['default']!r}"
            yield f"scenario {name}.{key}{need}{default}"


def offered():
    """All that a user could reach, whether the manual shows it or not."""
    return {*_python(), *_commands(), *_routes(), *_pytest(), *_scenario()}


def is_shown(line):
    """Tells whether the manual has the line's last name: that of the member, parameter, flag or key."""
    subject = re.split(r" = | required| is a ", line)[0]
    if "<" in subject:  # An argument has a place, and no name that a user types.
        return True
    return re.findall(r"[\w-]+", subject)[-1] in _WORDS


def surface():
    return sorted(filter(is_shown, offered()))


if __name__ == "__main__":
    print(*surface(), sep="\n")
