"""The totals at the top of a check's report. On the page, each count leads to the results that it counts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, printable
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.report.views.phrases import status_label


class Count(NamedTuple):
    text: str
    filters: str | None
    """The query that selects these results. It is None if the page holds none of them."""


class Totals(NamedTuple):
    organisation: str | None
    """These totals stand in the place of the whole report's while the reader filters by this organisation."""
    results: Count
    statuses: list[Count]
    attention: Count
    compliance: Count
    shown: int | None
    """How many of them are on the page, if the command's options hide some."""


def totals_line(shown: Results) -> str:
    """A terminal has no filters, so it counts the bypassed results with their status."""
    results = shown.checked
    statuses = [
        f"{len(own)} {status}" for status, own in grouped(_mildest_first(results), lambda each: each.status).items()
    ]
    line = f"{counted(len(results), 'result')}: {', '.join(statuses)}"
    if bypassed := sum(result.bypassed for result in results):
        line += f"; {bypassed} bypassed"
    return f"{line}. {_attention(results)}." + (f" {len(shown)} shown." if shown.filtered else "")


def all_totals(shown: Results) -> list[Totals]:
    """The whole report's totals come first, and each organisation's follow."""
    checked = grouped(shown.checked, lambda result: result.organisation)
    on_page = grouped(shown, lambda result: result.organisation)
    own = [_totals(name, checked[name], results) for name, results in on_page.items() if name]
    return [_totals(None, shown.checked, shown), *own]


def by_status(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Bypassed results are apart from the others of their status."""
    return grouped(_mildest_first(results), status_label)


def _mildest_first(results: Sequence[Result]) -> list[Result]:
    return sorted(results, key=lambda each: (STATUSES.index(each.status), not each.bypassed))


def _attention(results: Sequence[Result]) -> str:
    needy = sum(result.needs_attention for result in results)
    return f"{needy or 'None'} {'need' if needy > 1 else 'needs'} attention"


def _totals(organisation: str | None, checked: Sequence[Result], shown: Sequence[Result]) -> Totals:
    scope = {"organisation": printable(organisation)} if organisation else {}

    def count(text: str, counts: Callable[[Result], bool], **filters: str) -> Count:
        return Count(text, urlencode(scope | filters) if any(map(counts, shown)) else None)

    def of_status(label: str, results: list[Result]) -> Count:
        return count(f"{len(results)} {label}", lambda each: status_label(each) == label, status=label)

    return Totals(
        organisation,
        count(counted(len(checked), "result"), lambda _: True),
        [of_status(label, results) for label, results in by_status(checked).items()],
        count(_attention(checked), lambda each: each.needs_attention, attention="1"),
        count(_compliance(checked), lambda each: bool(each.not_compliant), refused="1"),
        len(shown) if len(shown) < len(checked) else None,
    )


def _compliance(results: Sequence[Result]) -> str:
    checked = [result.not_compliant for result in results if result.not_compliant is not None]
    if not checked:
        return "Compliance with the rules was not checked. --comply checks it, and adds the scores by system."
    refused, logs = sum(map(bool, checked)), sum(map(len, checked))
    unchecked = len(results) - len(checked)
    rest = f" They could not be checked for {counted(unchecked, 'result')}." if unchecked else ""
    if not refused:
        return f"The compliance rules are met by every log of {counted(len(checked), 'result')}.{rest}"
    accepted = not any(result.exit_code() for result in results if result.not_compliant)
    rest = " No result has more of them than the rules tolerate." * accepted + rest
    return f"The compliance rules are not met by {counted(logs, 'log')} of {counted(refused, 'result')}.{rest}"
