"""Results as JUnit XML, for CI servers."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from simcore.files import FilePath, atomic_write
from simcore.golden.results import Result, orphan_failures

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_junit(
    path: FilePath, results: Sequence[Result], orphans: Sequence[Path], strict: bool = False
) -> None:
    """Writes the results. An orphaned golden is a failing case if `strict`, and else only mentioned."""
    if strict:
        results = [*results, *orphan_failures(orphans)]
    errors = sum(not result.ok and bool(result.error) for result in results)
    totals = {
        "tests": str(len(results)),
        "failures": str(sum(not result.ok for result in results) - errors),
        "errors": str(errors),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(
        root, "testsuite", totals, name="simcore", skipped=str(sum(r.skipped for r in results))
    )
    suite.extend(map(_case, results))
    if orphans:
        SubElement(suite, "system-out").text = _escape("\n".join(f"orphaned golden: {o}" for o in orphans))
    indent(root)
    with atomic_write(path) as file:
        ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)


def _case(result: Result) -> Element:
    test = result.test
    names = {"classname": test.parent.as_posix(), "name": test.name, "file": test.as_posix()}
    case = Element(
        "testcase", {key: _escape(name) for key, name in names.items()}, time=f"{result.seconds:.3f}"
    )
    if not result.ok:
        kind = str(result.verdict) if result.differs else "expect" if result.failed else "missing"
        tag, kind = ("error", "broken") if result.error else ("failure", kind)
        SubElement(case, tag, type=kind, message=_escape(result.summary)).text = _escape(result.explanation)
    elif result.skipped:
        SubElement(case, "skipped", message="nothing that it depends on has changed")
    elif result.diff:
        SubElement(case, "system-out").text = _escape(result.explanation)
    return case


def _escape(text: str) -> str:
    """Escapes the characters that XML cannot hold."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)
