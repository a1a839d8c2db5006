"""Documents and outcomes to text. One table maps the names of formats to their renderers, which load on first use."""

import json
from collections.abc import Callable

from rcp_checker.report.view_table import Lazy, Report

__all__ = ["CHECK_FORMATS", "FORMATS", "PACKAGE_FORMATS", "TOOL_FORMATS", "Report"]

FORMATS: dict[str, Callable[[Report], str | bytes]] = {
    "text": lambda report: Lazy("formats.text.to_text")(report.document()),
    "json": lambda report: json.dumps(report.outcome.to_dict(), indent=2, allow_nan=False) + "\n",
    "csv": Lazy("formats.csv.to_csv"),
    "markdown": lambda report: Lazy("formats.markdown.to_markdown")(report.document()),
    "junit": lambda report: Lazy("formats.junit.to_junit")(report.outcome, report.strict),
    "html": lambda report: report.view.page(report),
    "xlsx": lambda report: Lazy("formats.xlsx.to_xlsx")(report.outcome.table),
}
TOOL_FORMATS = ("text", "json", "markdown", "html")
CHECK_FORMATS = ("text", "json", "csv", "markdown", "junit", "html")
PACKAGE_FORMATS = (*TOOL_FORMATS, "csv", "xlsx")
