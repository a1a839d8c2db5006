"""The page of `rcp-check`: what needs attention, a table, the curves, and each result in full."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from rcp_checker.judging.attention import Cause, causes
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.report.document import Block
from rcp_checker.report.formats.html.data import on_curves, page_data
from rcp_checker.report.formats.html.entries import Entry, entries_of
from rcp_checker.report.formats.html.markup import prose
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.views.evidence import explanation_blocks
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.phrases import basis, below, common_root, concern_line, totals, without_root
from rcp_checker.report.views.result import next_step, result_facts, runs_table


class Detail(NamedTuple):
    """One result in full."""

    entry: Entry
    facts: list[tuple[str, str]]
    findings: list[Markup]
    twins: dict[str, str | None]
    """The results that share its runs and that no finding names, each with its anchor if it is on the page."""
    evidence: list[Block]
    step: str | None
    runs: Block | None


def review_page(shown: Results) -> str:
    root = common_root(shown)
    entries = list(entries_of(shown, root))
    anchors = {entry.result.path: entry.anchor for entry in entries}
    of_result = {id(entry.result): entry for entry in entries}
    return render(
        "review.html",
        root=root,
        totals=totals(shown),
        basis=basis(shown.checked),
        entries=entries,
        choices=_choices(entries),
        attention=[(cause, _lines(cause, of_result, anchors, root)) for cause in causes(shown)],
        curves=list(on_curves(entries)),
        details=[_detail(entry, anchors, root) for entry in entries],
        data=page_data(entries),
        alone=len(shown.checked) == len(shown) == 1,
    )


def _choices(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """What each filter offers."""

    def ordered(values: Iterable[str | None]) -> list[str]:
        return sorted({value for value in values if value}, key=lambda value: (value.casefold(), value))

    return {
        "status": [status for status in STATUSES if any(entry.result.status == status for entry in entries)],
        "benchmark": ordered(entry.result.benchmark for entry in entries),
        "organisation": ordered(entry.result.organisation for entry in entries),
        "finding": ordered(code for entry in entries for code in entry.codes),
    }


def _lines(
    cause: Cause, of_result: Mapping[int, Entry], anchors: Mapping[str, str], root: str
) -> list[tuple[Entry, Markup]]:
    return [
        (of_result[id(concern.result)], prose(concern_line(concern, root), _links(concern.result, anchors, root)))
        for concern in cause.concerns
    ]


def _links(result: Result, anchors: Mapping[str, str], root: str) -> dict[str, str]:
    return {without_root(path, root): anchors[path] for path in result.shared_with if path in anchors}


def _detail(entry: Entry, anchors: Mapping[str, str], root: str) -> Detail:
    result, links = entry.result, _links(entry.result, anchors, root)
    unnamed = [path for path in result.shared_with if not any(path in each.message for each in result.findings)]
    return Detail(
        entry,
        facts=[*result_facts(result), *basis([result])],
        findings=[prose(without_root(str(finding), root), links) for finding in result.findings],
        twins={below(path, root): anchors.get(path) for path in unnamed},
        evidence=explanation_blocks(result, result.explanation) if result.explanation else lead_blocks(result.leads),
        step=next_step(result),
        runs=runs_table(result) if result.runs else None,
    )
