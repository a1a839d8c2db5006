"""Which runs and findings of a result were there in another check of it too."""

import collections
import re
from collections.abc import Hashable, Iterator, Mapping

from msgspec import UNSET

from rcp_checker.base.findings import codes
from rcp_checker.mllog.run import RunIdentity
from rcp_checker.review.stored_results import StoredFinding, StoredResult, StoredRun

_BREACH = "not-compliant"
_VARY_WITH_COMPLY = ("no-seed", "seeds-refused", "official-differs", "bad-package-file")
"""The verify script's steps raise these for further causes, or put another code in their place.

They raised fewer in 1.2.0.
"""


def runs_only_in(result: StoredResult, other: StoredResult) -> list[str]:
    """A run that was only renamed is still there.

    Of an earlier release's report, only the figures that it could read are compared, and a dead launch is no run.
    """
    by_events, was_read = result.has_digests and other.has_digests, "error" not in (result.status, other.status)

    def content(run: StoredRun) -> Hashable:
        return run.events_digest if by_events else (_identity(run), was_read and (run.converged, run.value))

    unmatched, files = collections.Counter(map(content, other.runs)), []
    for run in (run for run in result.runs if by_events or run.start_ms or run.converged):
        unmatched[content(run)] -= 1
        files += [run.file] if unmatched[content(run)] < 0 else []
    return files


def _identity(run: StoredRun) -> RunIdentity:
    return RunIdentity(run.start_ms, run.stop_ms, run.seeds)


def findings_only_in(result: StoredResult, other: StoredResult) -> list[StoredFinding]:
    """A finding counts only if it is about the result itself, and if both checks could have raised it.

    It is there in the other check if that has one of the same code and subject, for all the same logs.
    """
    own = [each for each in result.findings if _comparable(each.code, result, other)]
    if any(each.subject is UNSET for each in (*own, *other.findings)):
        return _by_wording(own, other)
    names, texts = _names_in(other, result), {(each.code, each.message) for each in other.findings}
    unmatched = collections.Counter(mark for each in other.findings for mark in _marks(each, {}))
    only = set()
    # Of two findings that only their messages tell apart, the one that reads as before takes the match.
    for finding in sorted(own, key=lambda each: (each.code, each.message) not in texts):
        marks = list(_marks(finding, names))
        unmatched.subtract(marks)
        only |= {finding} if any(unmatched[mark] < 0 for mark in marks) else set()
    return [each for each in own if each in only]


def findings_unseen(result: StoredResult, earlier: StoredResult | None) -> set[StoredFinding]:
    """Those that are new and, if the earlier check did not look for them, those in logs that have changed since."""
    if earlier is None:
        return set(result.findings)
    changed = set(runs_only_in(result, earlier))
    unknown = (each for each in result.findings if not _comparable(each.code, result, earlier))
    return {*findings_only_in(result, earlier), *(each for each in unknown if changed.intersection(each.logs))}


def _comparable(code: str, result: StoredResult, other: StoredResult) -> bool:
    if code not in codes() or codes()[code].about == "call" or not other.could_hold(code):
        return False
    same_steps = result.complied == other.complied and (result.has_digests == other.has_digests or not result.complied)
    return same_steps or code not in _VARY_WITH_COMPLY


def _marks(finding: StoredFinding, names: Mapping[str, str]) -> Iterator[Hashable]:
    return ((finding.code, finding.subject, names.get(log, log)) for log in finding.logs or [""])


def _names_in(other: StoredResult, result: StoredResult) -> dict[str, str]:
    """What the other check called each log that has been renamed."""
    same = {(run.file, _identity(run)) for run in other.runs}
    names = {_identity(run): run.file for run in other.runs if _identity(run).launch}
    return {
        run.file: names.get(_identity(run), run.file) for run in result.runs if (run.file, _identity(run)) not in same
    }


def _by_wording(own: list[StoredFinding], other: StoredResult) -> list[StoredFinding]:
    """Up to 1.2.0 a finding had no subject. The message of a breach begins with its key, and today may name more."""
    codes_there = {each.code for each in other.findings}
    named = {key for each in other.findings if each.code == _BREACH for key in re.findall(r"\w+", each.message)}

    def is_there(finding: StoredFinding) -> bool:
        first = re.split(r"\W", finding.message)[0]
        return first in named if finding.code == _BREACH else finding.code in codes_there

    return [each for each in own if not is_there(each)]
