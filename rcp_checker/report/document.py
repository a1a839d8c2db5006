"""A report as a list of blocks. They hold plain text; each renderer escapes all of it in one place."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from rcp_checker.base.findings import Finding

Tone = Literal["good", "bad", "warn", "dim", "strong"]

SEVERITY_TONES: dict[str, Tone] = {"error": "bad", "warning": "warn", "note": "dim"}


class Heading(Struct, frozen=True):
    text: str
    level: int = 2
    tone: Tone = "strong"


class Para(Struct, frozen=True):
    text: str
    tone: Tone | None = None


class Items(Struct, frozen=True):
    items: Sequence[Para]


class Facts(Struct, frozen=True):
    """Labels, each with a value."""

    pairs: Sequence[tuple[str, str]]


class Row(Struct, frozen=True):
    cells: Sequence[str]
    tone: Tone | None = None
    group: str = ""
    """Too long for a terminal's column, so it stands above the rows that share it."""


class Table(Struct, frozen=True):
    header: Sequence[str]
    align: str
    """`<` or `>` for each column."""
    rows: Sequence[Row]
    group_header: str = ""


class Verbatim(Struct, frozen=True):
    """Lines to be copied, which no format wraps."""

    lines: Sequence[str]


Block = Heading | Para | Items | Facts | Table | Verbatim


def finding_item(finding: Finding) -> Para:
    if finding.decision:
        return Para(f"settled [{finding.code}] {finding} The committee's note: {finding.decision}", "dim")
    return Para(f"{finding.severity} [{finding.code}] {finding}", SEVERITY_TONES[finding.severity])


def finding_items(findings: Iterable[Finding]) -> list[Block]:
    items = [finding_item(finding) for finding in findings]
    return [Items(items)] if items else []


def note_items(notes: Iterable[str]) -> list[Block]:
    items = [Para(note) for note in notes]
    return [Items(items)] if items else []
