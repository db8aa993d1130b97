"""`NAME.trace.toml`: a test of a trace that another engine writes."""

import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import indent
from typing import Annotated

from pydantic import Field

from simcore.child.process import Child, last_output
from simcore.errors import ScenarioError, SimcoreError
from simcore.files import os_errors_as
from simcore.formats.documents import in_file, read_document
from simcore.formats.overlay import lowercase_keys
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import golden_of, name_of
from simcore.model.scenario import Expect
from simcore.probe.masking import Masker
from simcore.probe.secrets import learn_this_machine
from simcore.replay.trace import Trace
from simcore.replay.trace_reader import Conversion, read_trace

_OUTPUT_LINES = 20  # Of the end of what a failing command printed.
_COMMAND_SHARE = 0.9  # Of a test's time limit, so that the command is ended before its worker is.

_Word = Annotated[str, Field(pattern="^[^\\x00]*$")]


class TraceTest(Conversion):
    trace: str | None = Field(None, min_length=1)
    command: Annotated[_Word, Field(min_length=1)] | Annotated[list[_Word], Field(min_length=1)] | None = None
    expect: Expect = Field(default_factory=Expect)


def load_trace_test(file: Path, timeout: float | None = None) -> tuple[Trace, Expect]:
    """Runs the test's command, if it has one, and reads its trace."""
    data = lowercase_keys(read_document(file))
    if isinstance(data.get("expect"), str):
        with in_file(f"{file}: expect"):
            data["expect"] = load_scenario(_beside(file, data["expect"])).expect
    with in_file(file):
        test = TraceTest.model_validate(data)
    source = _beside(file, test.trace or f"{name_of(file)}.jsonl")
    if source == golden_of(file):
        raise ScenarioError(f"{file}: trace: that is this test's golden; have the game write another file")
    if test.command:
        _make_trace(file, test.command, source, timeout)
    return read_trace(source, test), test.expect


def _beside(file: Path, name: str) -> Path:
    return file.parent / name.replace("\\", "/")


def _make_trace(file: Path, command: str | list[str], trace: Path, timeout: float | None) -> None:
    """Runs the command in the test's folder, and makes sure that it wrote the trace anew."""
    before = _last_write(trace)
    with os_errors_as(f"{file}: command", "run"), TemporaryFile() as output:
        env = {"SIMCORE_TRACE": str(trace.absolute())}
        with Child(
            command, env, cwd=file.parent, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as child:
            status = child.wait(timeout and timeout * _COMMAND_SHARE)
        if status is None:
            problem = f"did not end within the test's limit of {timeout:g} s"
        elif status:
            problem = child.ending()
        elif _last_write(trace) in (None, before):
            problem = f"did not write {trace}"
        else:
            return
        masker = learn_this_machine(Masker(), file.parent.resolve())
        printed = "\n".join(masker.mask(last_output(output)).splitlines()[-_OUTPUT_LINES:])
    raise SimcoreError(f"{file}: command: it {problem}\n{indent(printed, '  ')}".rstrip())


def _last_write(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_mtime_ns, status.st_ctime_ns
    return None
