"""The page of `rcp-check`: what needs attention, a table, the curves, and each result in full.

The views say all of it. The templates lay it out, and link each mention of a result to that result.
"""

from collections.abc import Iterable

from rcp_checker.base.values import grouped
from rcp_checker.judging import table
from rcp_checker.judging.results import Results
from rcp_checker.report.formats.html.data import curve_anchor, on_curves, page_data
from rcp_checker.report.formats.html.links import Links
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.view_table import Report
from rcp_checker.report.views.attention import result_count, shared_step, statuses_first
from rcp_checker.report.views.borrowing import KEY, offers_of
from rcp_checker.report.views.check import figures_of, status_mark
from rcp_checker.report.views.next_step import step_or_mend
from rcp_checker.report.views.phrases import basis, concern_line, status_label, tone_of
from rcp_checker.report.views.result import result_parts
from rcp_checker.report.views.results_table import by_division
from rcp_checker.report.views.review import Changes, changes_of, decisions_of, entry_blocks
from rcp_checker.report.views.totals import all_totals, by_status

_WORDING = (concern_line, figures_of, result_count, shared_step, status_label, status_mark, step_or_mend, tone_of)
"""What the templates ask of the views."""


def review_page(report: Report) -> str:
    shown: Results = report.outcome
    links, changes = Links(shown), changes_of(shown)
    organisations = {result.organisation for result in shown.checked}
    return render(
        "review.html",
        root=links.root,
        organisation=organisations.pop() if len(organisations) == 1 else None,
        totals=all_totals(shown),
        basis=basis(shown.checked) + ([("Compared with", changes.since)] if changes.since else []),
        complied=any(result.not_compliant is not None for result in shown.checked),
        links=links,
        choices=_choices(shown, changes),
        borrowing=offers_of(shown),
        borrowing_key=KEY,
        changes=changes,
        decisions=decisions_of(shown),
        entries=lambda result: entry_blocks(shown, [result]),
        causes=statuses_first(shown),
        systems=_results_tables(shown),
        curves={curve_anchor(curve): curve for curve in on_curves(links)},
        result_parts=result_parts,
        data=page_data(links),
        alone=len(shown.checked) == len(shown) == 1,
        **{each.__name__: each for each in _WORDING},
    )


def _choices(shown: Results, changes: Changes) -> dict[str, list[str]]:
    """What each filter offers. An organisation that withdrew all its results is only in the changes."""
    absent = [each.organisation for each in changes.statements if not each.result]

    def ordered(values: Iterable[str | None]) -> list[str]:
        return sorted({value for value in values if value}, key=lambda value: (value.casefold(), value))

    return {
        "status": list(by_status(shown)),
        "benchmark": ordered(result.benchmark for result in shown),
        "organisation": ordered([*absent, *(result.organisation for result in shown)]),
        "finding": ordered(finding.code for result in shown for finding in result.findings),
    }


def _results_tables(shown: Results) -> dict[str, table.ResultsTable]:
    """Each round has tables of its own."""
    rounds = grouped(shown, lambda result: f"{result.usage} {result.ruleset}")
    tables = {name: table.results_table(results, as_filed=shown.as_filed) for name, results in rounds.items()}
    return {f"{name}, {title}": part for name, whole in tables.items() for title, part in by_division(whole).items()}
