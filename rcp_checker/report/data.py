"""Outcomes for programs: strict JSON, CSV and JUnit XML."""

import csv
import dataclasses
import io
import json
import math
from collections.abc import Sequence
from typing import Any

from rcp_checker.base.version import __version__
from rcp_checker.base.words import printable
from rcp_checker.check.result import Result
from rcp_checker.check.results import RESULT_COLUMNS, result_row
from rcp_checker.report.blocks import finding_item

SCHEMA_VERSION = 1


def to_json(outcome: object) -> str:
    """A dataclass's fields, less those that its repr hides, are the keys."""
    document = {"schema_version": SCHEMA_VERSION, "tool_version": __version__, **_plain(outcome)}
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _plain(value: object) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value) if field.repr}
    return value


def to_csv(results: Sequence[Result]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(RESULT_COLUMNS)
    writer.writerows(map(_cell, result_row(result).values()) for result in results)
    return stream.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, also where its locale splits cells at semicolons."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return _plain(value)
    parts = printable(value).split(";")
    return ";".join("'" + part if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)


def to_junit(results: Sequence[Result], strict: bool) -> str:
    """A test case fails or errs exactly where its result makes the exit code 1 or 2."""
    from xml.etree import ElementTree

    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="rcp-check", tests=str(len(results)))
    for result in results:
        names = {"name": printable(result.path), "classname": printable(result.benchmark or "unknown")}
        case = ElementTree.SubElement(suite, "testcase", names)
        lines = [result.reason, *(finding_item(finding).text for finding in result.findings)]
        lines += [f"RCPs: {result.rcp_source.name}"] if result.rcp_source else []
        details = "\n".join(map(printable, lines))
        if code := result.exit_code(strict):
            cause = lines[1] if result.accepted else result.reason
            kind = "error" if code == 2 else "failure"
            ElementTree.SubElement(case, kind, type=result.status, message=printable(cause)).text = details
        elif result.status == "skipped":
            ElementTree.SubElement(case, "skipped", message=printable(result.reason))
        ElementTree.SubElement(case, "system-out").text = details
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root.attrib.update(suite.attrib)
    ElementTree.indent(root)
    return str(ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True), "ascii") + "\n"
