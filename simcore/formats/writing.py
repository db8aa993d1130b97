"""Writes JSON and TOML that people can read, edit and merge."""

import json
from collections.abc import Iterable
from typing import Any

from simcore.model.inputs import script_adapter
from simcore.model.scenario import Scenario

_LINE_WIDTH = 100
_ITEM_PER_LINE = ("rows", "script")


def format_json(value: Any) -> str:
    """Indents JSON, keeping on one line whatever fits. Each input and each row of tiles has its own line."""
    return _indented(value, "", "") + "\n"


def _indented(value: Any, key: str, margin: str) -> str:
    flat, inner = json.dumps(value), f"{margin}  "
    if not isinstance(value, dict | list) or not value:
        return flat
    if isinstance(value, list) and key in _ITEM_PER_LINE:
        lines = list(map(json.dumps, value))
    elif len(margin) + len(flat) <= _LINE_WIDTH and not any(f'"{k}": [' in flat for k in _ITEM_PER_LINE):
        return flat
    elif isinstance(value, list):
        lines = [_indented(item, "", inner) for item in value]
    else:
        lines = [f"{json.dumps(name)}: {_indented(item, name, inner)}" for name, item in value.items()]
    return f"{flat[0]}\n" + ",\n".join(inner + line for line in lines) + f"\n{margin}{flat[-1]}"


def format_script(scenario: Scenario, as_toml: bool) -> str:
    """Returns the scenario's inputs as the text of a script file, an input on each line."""
    script = script_adapter().dump_python(scenario.script, mode="json", exclude_none=True)
    return (toml_script(script) if as_toml else _indented(script, "script", "")) + "\n"


def toml_script(inputs: Iterable[dict[str, Any]]) -> str:
    """Returns the `script` key of a TOML file, an input on each line."""
    return "script = [\n" + "".join(f"  {inline_toml(item)},\n" for item in inputs) + "]"


def inline_toml(value: Any) -> str:
    """Returns a value as TOML on one line. tomli-w would give each number of a stroke a line of its own."""
    if isinstance(value, dict):
        keys = (key if key.isascii() and key.isidentifier() else inline_toml(key) for key in value)
        return "{ " + ", ".join(map("{} = {}".format, keys, map(inline_toml, value.values()))) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(inline_toml, value))}]"
    # TOML reads JSON's numbers and text, but for surrogate pairs and a bare delete character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
