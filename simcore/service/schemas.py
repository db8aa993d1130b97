"""The schemas of the service's responses, and the OpenAPI document that describes them."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, ConfigDict, Field

from simcore.compare.verdicts import Verdict
from simcore.model.scenario import Scenario
from simcore.service.store import Summary
from simcore.service.trust import CODE_KEYS

_SCENARIO = {"$ref": "#/components/schemas/Scenario"}
_EXAMPLE = {
    "level": {"tiles": {"rows": ["@..^.....G", "##########"]}},
    "script": [{"tick": 0, "press": "right"}, {"tick": 14, "hold": "jump", "ticks": 20}],
    "expect": {"outcome": "won"},
}
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

SCENARIO_REQUEST = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": _SCENARIO, "example": _EXAMPLE},
            "application/toml": {"schema": _SCENARIO},
        },
    }
}
REPLAY_REQUEST = {"requestBody": {"required": True, "content": _BINARY}}
REPLAY_RESPONSE = {"responses": {"200": {"content": _BINARY}}}


class Ran(Summary):
    failed: list[str] = Field(description="A sentence for each expectation that the run breaks.")


class Verified(BaseModel):
    ok: bool = Field(description="Whether the replay is what its own scenario gives.")
    message: str
    tick: int | None = Field(description="The first that differs.")
    field: str | None
    body: str | None
    replay: Summary | None = Field(description="Only a replay that passes is stored.")


class Listing(BaseModel):
    replays: list[Summary]
    next: str | None = Field(description="The `after` that gives the next page, if there is one.")


class Usage(BaseModel):
    used: int = Field(description="The bytes of the store's files.")
    quota: int | None = Field(description="The most bytes that it may hold, if there is a limit.")


class Difference(BaseModel):
    """What `simcore diff --json` prints."""

    model_config = ConfigDict(extra="allow")

    verdict: Verdict
    first: dict[str, Any] | None = Field(description="The first `tick`, `body` and `field` that differ.")
    changed: list[str] = Field(description="The inputs that differ, as dotted paths.")
    explanation: str


class Health(BaseModel):
    version: str
    workers: int
    jobs: int = Field(description="Running or waiting.")


def openapi(app: FastAPI) -> dict[str, Any]:
    """Builds the OpenAPI document. The workers parse scenarios, so FastAPI lacks that schema."""
    document = get_openapi(title="simcore", version=version("simcore"), routes=app.routes)
    scenario = Scenario.model_json_schema(ref_template="#/components/schemas/{model}")
    for key in CODE_KEYS:
        scenario["properties"].pop(key, None)
    components = document["components"]
    components["schemas"] |= {**scenario.pop("$defs"), "Scenario": scenario}
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return {**document, "security": [{}, {"token": []}]}
