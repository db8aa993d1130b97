"""`NAME.trace.toml`: a test of a trace that another engine writes."""

from pathlib import Path

from pydantic import Field

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, read_document
from simcore.formats.overlay import lowercase_keys
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import golden_of, name_of
from simcore.model.scenario import Expect
from simcore.replay.trace import Trace
from simcore.replay.trace_reader import Conversion, read_trace


class TraceTest(Conversion):
    trace: str | None = Field(None, min_length=1)
    expect: Expect = Field(default_factory=Expect)


def load_trace_test(file: Path) -> tuple[Trace, Expect]:
    data = lowercase_keys(read_document(file))
    if isinstance(data.get("expect"), str):
        with in_file(f"{file}: expect"):
            data["expect"] = load_scenario(_beside(file, data["expect"])).expect
    with in_file(file):
        test = TraceTest.model_validate(data)
    source = _beside(file, test.trace or f"{name_of(file)}.jsonl")
    if source == golden_of(file):
        raise ScenarioError(f"{file}: trace: that is this test's golden; have the game write another file")
    return read_trace(source, test), test.expect


def _beside(file: Path, name: str) -> Path:
    return file.parent / name.replace("\\", "/")
