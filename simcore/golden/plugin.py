"""The pytest plugin. Every pytest run imports it, so the rest of simcore waits until a test needs it."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from simcore.errors import SimcoreError, one_line
from simcore.golden.cases import FIXTURE_FOLDER, TRACE_GOLDEN, is_test, name_of

if TYPE_CHECKING:
    from simcore.golden.results import Policy, Result
    from simcore.model.scenario import Scenario
    from simcore.replay.run import Run

_SUPPORTED = hasattr(pytest, "version_tuple")  # From pytest 7.
_TOO_OLD = "simcore: its plugin needs pytest 7 or newer, so it collects no scenario files"
_LACKING = "note: some goldens hold no picture or sound; `pytest --simcore-update` will add them"
_TOLD = "simcore"  # A property of a test's report, which reaches the summary from any process.


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("simcore")
    group.addoption("--simcore-update", action="store_true", help="Write new goldens for runs that changed.")
    group.addoption(
        "--simcore-allow",
        metavar="VERDICT",
        help="Pass this verdict and milder ones: drift, motion, events or outcome.",
    )
    group.addoption(
        "--simcore-timeout", type=float, metavar="SECONDS", help="Fail a scenario file that takes longer."
    )


def pytest_configure(config: pytest.Config) -> None:
    if (timeout := config.getoption("simcore_timeout")) is not None and not 0 < timeout <= 1e6:
        raise pytest.UsageError(f"--simcore-timeout: must be above 0 and at most 1,000,000, not {timeout:g}")
    if config.getoption("simcore_allow"):
        try:
            _policy(config)
        except SimcoreError as error:
            raise pytest.UsageError(f"--simcore-allow: {error}") from None


if _SUPPORTED:

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return ScenarioFile.from_parent(parent, path=file_path) if is_test(file_path) else None

else:  # An older pytest would refuse that hook, and stop suites that have nothing to do with simcore.

    def pytest_report_header() -> str:
        return _TOO_OLD


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (*terminalreporter.stats.get("passed", ()), *terminalreporter.stats.get("failed", ()))
    properties = (pair for report in reports for pair in getattr(report, "user_properties", ()))
    for line in dict.fromkeys(line for key, line in properties if key == _TOLD):
        terminalreporter.write_line(one_line(f"simcore {line}"))


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=name_of(self.path))


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        from simcore.golden.results import run_test
        from simcore.golden.suite import run_suite

        policy, timeout = _policy(self.config), self.config.getoption("simcore_timeout")
        (result,) = run_suite([self.path], policy, 1, timeout) if timeout else [run_test(self.path, policy)]
        _update_or_fail(result, self)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class Golden:
    """Compares runs with the goldens of one test function."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._unnamed = 0

    def __call__(self, subject: Scenario | Run, name: str | None = None, *, allow: str | None = None) -> Run:
        """Runs a scenario, or takes a replay or a trace, and returns the run if it passes."""
        from simcore.golden.results import Result, compare_with_golden, run_for
        from simcore.model.scenario import Expect
        from simcore.replay.run import Run

        __tracebackhide__ = True
        has_scenario = not isinstance(subject, Run) or subject.scenario
        expect, suffix = (None, ".replay") if has_scenario else (Expect(), TRACE_GOLDEN)
        test = self._item.path
        golden = test.parent / FIXTURE_FOLDER / test.stem / (self._file_name(name) + suffix)
        new = subject if isinstance(subject, Run) else run_for(golden, subject)
        _update_or_fail(
            compare_with_golden(new, expect, Result(test, golden, _policy(self._item.config, allow))),
            self._item,
        )
        return new

    def _file_name(self, name: str | None) -> str:
        """Returns a golden's name that is safe on any file system, and unique even ignoring letter case."""
        if name is None:
            self._unnamed += 1
            name = str(self._unnamed) if self._unnamed > 1 else None
        owners = [node.name for node in self._item.listchain() if isinstance(node, pytest.Class)]
        own = self._item.name + (f".{name}" if name else "")
        safe = re.sub(r"[^a-z0-9_.\[\]-]", "_", own.lower())[:100]
        mark = f"-{zlib.crc32(own.encode(errors='backslashreplace')):08x}" if safe != own else ""
        return ".".join([*owners, safe + mark])


@pytest.fixture
def simcore_golden(request: pytest.FixtureRequest) -> Golden:
    """Compares a scenario, replay or trace with a golden that is kept beside the test's file."""
    if not _SUPPORTED:
        pytest.fail(_TOO_OLD, pytrace=False)
    return Golden(request.node)


def _policy(config: pytest.Config, allow: str | None = None) -> Policy:
    from simcore.compare.verdicts import parse_verdict, severity
    from simcore.golden.results import Policy

    words = "identical", allow, config.getoption("simcore_allow")
    return Policy(max((parse_verdict(word) for word in words if word), key=severity))


def _update_or_fail(result: Result, item: pytest.Item) -> None:
    __tracebackhide__ = True
    if result.acceptable and item.config.getoption("simcore_update"):
        result.golden.parent.mkdir(parents=True, exist_ok=True)
        result.accept()
        if result.updated:
            item.user_properties.append((_TOLD, f"wrote {result.golden}"))
    if result.verdict == "identical" and not result.updated:
        item.user_properties += ((_TOLD, f"note: {note}") for note in result.notes)
    if result.lacking and not result.updated:
        item.user_properties.append((_TOLD, _LACKING))
    if not result.ok:
        advice = ["If the new run is right, keep it: pytest --simcore-update"] if result.acceptable else []
        lines = [*result.explanation.split("\n"), *advice]
        pytest.fail("\n".join(map(one_line, lines)), pytrace=False)
