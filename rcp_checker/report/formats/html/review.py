"""The page of `rcp-check`: what needs attention, a table, the curves, and each result in full."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block
from rcp_checker.report.formats.html.attention import matters, step_for
from rcp_checker.report.formats.html.committee import Committee, committee_of
from rcp_checker.report.formats.html.data import curve_anchor, on_curves, page_data
from rcp_checker.report.formats.html.entries import Entries, Entry
from rcp_checker.report.formats.html.systems import systems_tables
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.formats.html.totals import all_totals, by_status
from rcp_checker.report.view_table import Report
from rcp_checker.report.views.evidence import explanation_blocks
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.phrases import basis, below
from rcp_checker.report.views.result import fingerprint_facts, result_facts, runs_table


class Detail(NamedTuple):
    """One result in full."""

    entry: Entry
    facts: list[tuple[str, str]]
    findings: list[Markup]
    twins: dict[str, str | None]
    """The results that share its runs and that no finding names, each with its anchor if it is on the page."""
    changes: list[str]
    void_decisions: list[str]
    leads: list[Block]
    evidence: list[Block]
    step: Markup | None
    runs: Block | None


def review_page(report: Report) -> str:
    shown: Results = report.outcome
    entries = Entries(shown)
    committee = committee_of(shown, entries)
    organisations = {result.organisation for result in shown.checked}
    return render(
        "review.html",
        root=entries.root,
        organisation=organisations.pop() if len(organisations) == 1 else None,
        totals=all_totals(shown),
        basis=basis(shown.checked),
        complied=any(result.not_compliant is not None for result in shown.checked),
        entries=entries,
        choices=_choices(shown),
        committee=committee,
        matters=matters(entries),
        systems=systems_tables(entries),
        curves={curve_anchor(curve): curve for curve in on_curves(entries)},
        details=[_detail(entry, entries, committee) for entry in entries],
        data=page_data(entries),
        alone=len(shown.checked) == len(shown) == 1,
    )


def _choices(shown: Results) -> dict[str, list[str]]:
    """What each filter offers."""

    def ordered(values: Iterable[str | None]) -> list[str]:
        return sorted({value for value in values if value}, key=lambda value: (value.casefold(), value))

    return {
        "status": list(by_status(shown)),
        "benchmark": ordered(result.benchmark for result in shown),
        "organisation": ordered(result.organisation for result in shown),
        "finding": ordered(finding.code for result in shown for finding in result.findings),
    }


def _detail(entry: Entry, entries: Entries, committee: Committee) -> Detail:
    result = entry.result
    unnamed = [path for path in result.shared_with if not any(path in each.message for each in result.findings)]
    return Detail(
        entry,
        facts=[*result_facts(result), *basis([result]), *fingerprint_facts(result)],
        findings=[entries.linked(str(finding), result) for finding in result.findings],
        twins={below(path, entries.root): entries.anchors.get(path) for path in unnamed},
        changes=committee.changes_of(entry),
        void_decisions=committee.void_decisions_on(entry),
        leads=[] if result.explanation else lead_blocks(result.leads),
        evidence=explanation_blocks(result, result.explanation) if result.explanation else [],
        step=step_for(result),
        runs=runs_table(result) if result.runs else None,
    )
