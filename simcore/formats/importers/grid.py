"""Imports text grids, with their legend files: ours, or the Video Game Level Corpus's."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, read_document
from simcore.formats.importers.builder import LevelBuilder, valid_tags
from simcore.formats.importers.roles import RoleDecision
from simcore.formats.importers.shapes import Data
from simcore.formats.overlay import lowercase_keys
from simcore.model.base import BLOCKING, ROLES
from simcore.model.problems import explained
from simcore.model.tiles import Tile, TileLayer

_DEFAULT_CHARACTERS = "#/\\=^GoH@. "
# A character has the role of the first of these that it lists. A cannon is a hazard, yet safe to stand on.
_FEATURES = {
    "damaging": "hazard", "solidtop": "one_way", "solid": "solid", "hazard": "hazard", "enemy": "hazard",
    "ladder": "ladder", "climbable": "ladder", "collectable": "pickup", "pickupable": "pickup",
    "coin": "pickup", "spawn": "spawn", "goal": "goal", "exit": "goal",
}  # fmt: skip
_BEHAVIOURS = ("moving", "breakable", "diggable", "openable", "rope")


def read_grid(
    text: str, builder: LevelBuilder, file: Path | None, known_role: Callable[..., str], added: Data
) -> None:
    """Imports a text grid, with its legend in `file`. `added` is the user's own in `tiles`, which wins."""
    meanings, features = _read_legend(file, known_role) if file else ({}, {})
    blank = "\t" if " " in added or meanings.get(" ", "empty") != "empty" else " \t"
    lines = [line.rstrip(blank) for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line.strip(" \t")]
    if not filled:
        raise ScenarioError("the file is empty")
    rows, legend = lines[filled[0] : filled[-1] + 1], {}
    builder.roles.offer(
        [*_DEFAULT_CHARACTERS, *meanings, *(f for listed in features.values() for f in listed)]
    )
    used = sorted(set().union(*rows))
    for character in used:
        what, count, listed = f"cell {character!r}", text.count(character), features.get(character, [])
        given = builder.roles.named([character, *listed])
        meaning = meanings.get(character)
        if character in features:
            decision = given or _by_features(listed)
            if given or decision.role != "empty" or not {"passable", "empty"} & set(listed):
                builder.report.decision("", what, decision, count)
            for behaviour in sorted(set(listed) & set(_BEHAVIOURS)):
                builder.report.leave_out("", what, f"its {behaviour!r} behaviour", count)
            plain = decision.role in ("empty", "spawn")
            key = "role" if decision.role in ROLES else "prefab"
            meaning = decision.role if plain else {key: decision.role, "tags": valid_tags(listed)}
        elif given and given.role not in ROLES:
            meaning = given.role
        elif given:
            meaning = (
                {**lowercase_keys(meaning), "role": given.role} if isinstance(meaning, dict) else given.role
            )
        if meaning is not None:
            legend[character] = meaning
    _check_known(lines, set(used) - {*legend, *added, *_DEFAULT_CHARACTERS})
    builder.tiles.append({"rows": rows, "legend": legend})
    builder.layers += [character for character in used if character not in ". "]
    sample = _layer({"rows": ["".join(c for c in used if c not in added)], "legend": legend})
    builder.has_solid = any(tile.role in BLOCKING and not tile.prefab for tile in sample.values())


def has_spawn(layer: Data) -> bool:
    used = "".join(c for c in {*layer["legend"], "@"} if any(c in row for row in layer["rows"]))
    return any(tile.role == "spawn" for tile in _layer({**layer, "rows": [used]}).values())


def _layer(data: Data) -> dict[str, Tile]:
    with explained(data):
        return TileLayer.model_validate(data).tiles()


def _check_known(lines: list[str], unknown: set[str]) -> None:
    for number, line in enumerate(lines if unknown else (), 1):
        if found := unknown.intersection(line):
            column = min(map(line.index, found))
            others = f" (also missing: {' '.join(map(repr, sorted(unknown - {line[column]})[:12]))})"
            raise ScenarioError(
                f"line {number}, column {column + 1}: {line[column]!r} is not in the legend"
                f"{others * (len(unknown) > 1)}; name a legend file with `legend` or --legend, "
                "or give the character a role with `roles` or --role"
            )


def _by_features(listed: list[str]) -> RoleDecision:
    feature = next((feature for feature in _FEATURES if feature in listed), None)
    if feature is None:
        return RoleDecision("empty", f"no role suits {', '.join(listed) or 'it'}")
    return RoleDecision(_FEATURES[feature], f"the legend's {feature!r}")


def _read_legend(file: Path, known_role: Callable[..., str]) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Reads a legend file as our own entries and the corpus's lists of features."""
    data = read_document(file)
    with in_file(file):
        if isinstance(data, dict):
            data = next((v for key, v in data.items() if key.lower() in ("legend", "tiles")), data)
        if not isinstance(data, dict):
            raise ScenarioError("a legend must be a table from characters to roles")
        features = {
            key: [str(feature).strip().lower() for feature in value]
            for key, value in data.items()
            if isinstance(value, list)
        }
        meanings = {key: value for key, value in data.items() if key not in features}
        for key, value in meanings.items():
            if isinstance(value, str):
                meanings[key] = known_role(value, "legend", key)
        _layer({"rows": [], "legend": dict.fromkeys(features, "empty") | meanings})
    return meanings, features
