"""Builds the JSON Schema of a scenario file, for editors."""

from typing import Any

from simcore.formats.mover_paths import Sample
from simcore.formats.scripts import Drawing
from simcore.formats.sources import PrefabKeys, SourceKeys
from simcore.model.scenario import Scenario


def scenario_schema() -> dict[str, Any]:
    """Returns the model's schema, plus the keys by which a file names other files."""
    schema = Scenario.model_json_schema()
    keys, definitions = schema["properties"], schema["$defs"]
    path = {"type": "string", "description": "A path, relative to this file."}
    definitions["Level"]["properties"]["hero_defaults"] = {
        "$ref": "#/$defs/Hero",
        "description": "Values for the hero, if a `hero` table gives the level one.",
    }
    definitions["Level"]["properties"]["collision_groups"] = {
        "type": "array",
        "items": {"type": "string"},
        "description": "Groups that `collides_with` may list even if no body is in them.",
    }
    route, body = definitions["Path"]["properties"], definitions["Body"]["properties"]
    route["source"] = {**path, "description": "A file of {x, y, rotate} samples, or an SVG file."}
    route["points"]["anyOf"].append({"type": "array", "items": Sample.model_json_schema()})
    body["path"]["anyOf"].append(path)
    sourced = PrefabKeys.model_json_schema()
    sourced["properties"] = {key: {} for key in body} | sourced["properties"]
    for prefabs in definitions["Level"]["properties"]["prefabs"]["anyOf"][:1]:
        prefabs["additionalProperties"] = {"anyOf": [prefabs["additionalProperties"], sourced]}
    overlay = {
        "type": "object",
        "description": "A level file, with changes laid over it.",
        "properties": {
            "source": {"anyOf": [path, {"type": "array", "items": path, "minItems": 1}]},
            **SourceKeys.model_json_schema()["properties"],
            "remove": {"type": ["array", "string"], "description": "Ids of bodies and joints to leave out."},
            **{key: {} for key in definitions["Level"]["properties"]},
        },
        "required": ["source"],
        "additionalProperties": False,
    }
    for item in keys["script"]["items"]["oneOf"]:
        definitions[item["$ref"].rpartition("/")[2]]["required"].append("tick")
    keys["script"]["items"]["oneOf"].append(Drawing.model_json_schema())
    keys["level"] = {"anyOf": [keys["level"], path, overlay]}
    keys["script"] = {"anyOf": [keys["script"], path]}
    keys["$schema"] = {"type": "string"}
    schema["oneOf"] = [{"required": ["level"]}, {"required": ["program"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
