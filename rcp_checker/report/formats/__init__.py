"""Documents and outcomes to text. One table maps the names of formats to their renderers, which load on first use."""

import json
from collections.abc import Callable
from pathlib import PurePath

from rcp_checker.report.view_table import Lazy, Report

__all__ = ["FORMATS", "TOOL_FORMATS", "Report", "format_for"]

FORMATS: dict[str, Callable[[Report], str]] = {
    "text": lambda report: Lazy("formats.text.to_text")(report.document()),
    "json": lambda report: json.dumps(report.outcome.to_dict(), indent=2, allow_nan=False) + "\n",
    "csv": Lazy("formats.csv.to_csv"),
    "markdown": lambda report: Lazy("formats.markdown.to_markdown")(report.document()),
    "junit": lambda report: Lazy("formats.junit.to_junit")(report.outcome, report.strict),
    "html": lambda report: report.view.page(report),
}
TOOL_FORMATS = ("text", "json", "markdown", "html")

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit", ".html": "html"}


def format_for(output: str | None) -> str:
    """What a file's name asks for."""
    return _SUFFIXES.get(PurePath(output or "").suffix.lower(), "text")
