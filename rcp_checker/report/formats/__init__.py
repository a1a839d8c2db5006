"""Documents and outcomes to text. One table maps the names of formats to their renderers, which load on first use."""

import json
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report(NamedTuple):
    """Formats for people render the document, and formats for programs the outcome."""

    outcome: Any
    document: Callable[[], Sequence[Block]]
    strict: bool = False
    reload_seconds: float | None = None
    """For a page that is being kept current."""
    figure: "Callable[[], Figure] | None" = None
    """Draws the picture that a page shows with the document. Only then is matplotlib imported."""


def _text(report: Report) -> str:
    from rcp_checker.report.formats.text import to_text

    return to_text(report.document())


def _json(report: Report) -> str:
    return json.dumps(report.outcome.to_dict(), indent=2, allow_nan=False) + "\n"


def _csv(report: Report) -> str:
    from rcp_checker.report.formats.csv import records_csv, to_csv

    outcome = report.outcome
    return to_csv(outcome) if isinstance(outcome, Results) else records_csv(*outcome.table.records())


def _markdown(report: Report) -> str:
    from rcp_checker.report.formats.markdown import to_markdown

    return to_markdown(report.document())


def _junit(report: Report) -> str:
    from rcp_checker.report.formats.junit import to_junit

    return to_junit(report.outcome, report.strict)


def _html(report: Report) -> str:
    from rcp_checker.report.formats.html import document_page, review_page

    if isinstance(report.outcome, Results):
        return review_page(report.outcome)
    from rcp_checker.commands.runs import Runs

    if isinstance(report.outcome, Runs):
        from rcp_checker.report.formats.html.runs import runs_page

        return runs_page(report.outcome, report.document(), report.reload_seconds)
    return document_page(report.document(), report.figure)


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
    "markdown": _markdown,
    "junit": _junit,
    "html": _html,
}
TOOL_FORMATS = ("text", "json", "markdown", "html")

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit", ".html": "html"}


def format_for(output: str | None) -> str:
    """What a file's name asks for."""
    return _SUFFIXES.get(PurePath(output or "").suffix.lower(), "text")
