"""Which findings of an RCP file an earlier version of that file had too."""

import re
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from rcp_checker.base.findings import Finding
from rcp_checker.reference.catalog import RcpPath
from rcp_checker.reference.records import RcpFile
from rcp_checker.reference.rulesets import ruleset_in_path

_PLACE = re.compile(r"\bline \d+, column \d+")


def same_subject(one: RcpFile, other: RcpFile) -> bool:
    """Whether two files hold one benchmark in one round. A file outside a round's folder may be of any round."""
    rounds = {ruleset_in_path(each.path) for each in (one, other)} - {None}
    return len(rounds) < 2 and bool(_names(one) & _names(other))


def _names(file: RcpFile) -> set[str]:
    return {RcpPath.of(Path(file.path)).name, *(each.benchmark for each in file.records[:1])}


def only_new(file: RcpFile, findings: Iterable[Finding], old: RcpFile, before: Iterable[Finding]) -> list[Finding]:
    """A finding is old if it says the same of the same batch size, or if a point with these very figures had its code.

    The second is needed as a message may quote other points, and those may have changed.
    """
    known = {mark for each in before for mark in _marks(old, each)}
    return [each for each in findings if known.isdisjoint(_marks(file, each))]


def _marks(file: RcpFile, finding: Finding) -> Iterator[Hashable]:
    message = _PLACE.sub("", finding.message)
    point = next((each for each in file.records if message.startswith(f"{each.name}: ")), None)
    if point is None:
        yield finding.code, message
    else:
        runs = sorted(point.runs) if finding.severity == "error" else []  # An old fault must not hide another.
        yield finding.code, point.batch_size, message.removeprefix(point.name), *runs
        yield finding.code, point.name, repr(point.fields)
