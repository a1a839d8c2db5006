"""The one table from format names to reporters."""

from collections.abc import Callable
from pathlib import PurePath

from rcp_checker.report.data import to_csv, to_json, to_junit
from rcp_checker.report.markdown import to_markdown
from rcp_checker.report.review import Review
from rcp_checker.report.text import to_text
from rcp_checker.report.tree import review_blocks


def _html(review: Review) -> str:
    from rcp_checker.report.page import to_html

    return to_html(review)


REPORTERS: dict[str, Callable[[Review], str]] = {
    "text": lambda review: to_text(review_blocks(review)),
    "json": lambda review: to_json({"results": review.shown}),
    "csv": lambda review: to_csv(review.shown),
    "markdown": lambda review: to_markdown(review_blocks(review)),
    "junit": lambda review: to_junit(review.shown, review.strict),
    "html": _html,
}
TOOL_FORMATS = ("text", "json", "markdown")

_SUFFIXES = {".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit", ".html": "html"}


def format_for(output: str | None) -> str:
    """What a file's name asks for."""
    return _SUFFIXES.get(PurePath(output or "").suffix.lower(), "text")
