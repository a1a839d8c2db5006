"""What needs a reviewer's attention, grouped by cause."""

import collections
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from rcp_checker.base.findings import SEVERITIES, Finding, Severity
from rcp_checker.judging.result import Result
from rcp_checker.judging.verdict import STATUSES


class Concern(NamedTuple):
    """One thing that needs attention: a finding or, if there is none, the result's status."""

    result: Result
    finding: Finding | None


class Cause(NamedTuple):
    name: str
    """A status, or a finding's code."""
    severity: Severity
    concerns: list[Concern]


def causes(results: Iterable[Result], codes: Collection[str] = ()) -> list[Cause]:
    """Group the concerns by cause, the worst first. With `codes`, take only those findings, even if they are notes."""
    groups: dict[tuple[int, Severity, str], list[Concern]] = collections.defaultdict(list)
    for result in results:
        for key, finding in _concerns(result, codes):
            groups[key].append(Concern(result, finding))
    order = sorted(groups, key=lambda key: (key[0], SEVERITIES.index(key[1]), -len(groups[key]), key[2]))
    return [Cause(name, severity, groups[rank, severity, name]) for rank, severity, name in order]


def _concerns(result: Result, codes: Collection[str]) -> Iterator[tuple[tuple[int, Severity, str], Finding | None]]:
    """For `invalid` and `error` a finding gives the reason, and for a bypassed result `bypass-needed` does.

    A finding that the committee has settled is no concern, unless it is the reason why there is no verdict.
    """
    rank = -STATUSES.index(result.status)
    if result.status in ("fail", "missing-rcp", "incomplete") and not (result.bypassed or codes):
        yield (rank, "error", result.status), None
    for finding in result.findings:
        stops_it = finding.severity == "error" and result.status in ("invalid", "error")
        is_open = finding.severity != "note" and (stops_it or not finding.decision)
        if finding.code in codes if codes else is_open:
            yield (rank if stops_it else 0, finding.severity, finding.code), finding


def note_counts(results: Iterable[Result]) -> list[tuple[str, int]]:
    """How many results have each note that is not settled, the commonest first."""
    notes = ([f.code for f in each.findings if f.severity == "note" and not f.decision] for each in results)
    return collections.Counter(code for own in notes for code in dict.fromkeys(own)).most_common()
