"""Audits of runs that appear in several results. They take time in proportion to the number of runs."""

import collections
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from rcp_checker.base.findings import Finding, Severity
from rcp_checker.base.words import contrasted, counted, listed
from rcp_checker.mllog.run import Run
from rcp_checker.reference.rulesets import version_key
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package_files import POWER_IN_NAME
from rcp_checker.submission.system import differing_fields

MOST_NAMED = 12
MOST_FIELDS = 60


class _Twin(NamedTuple):
    run: Run
    other: Experiment
    other_file: str


class RunIndex:
    """The results in which each run appears, round by round."""

    def __init__(self, experiments: Iterable[Experiment]) -> None:
        self._places: dict[Hashable, dict[str | None, list[tuple[Experiment, str]]]] = collections.defaultdict(dict)
        for experiment in experiments:
            for identity, run in _identified(experiment).items():
                places = self._places[identity].setdefault(experiment.round, [])
                if len(places) <= MOST_NAMED:
                    places.append((experiment, run.file))

    def shared_with(self, own: Experiment) -> list[str]:
        """The paths of the other results of its round that hold some of its runs."""
        return _paths([twin for twin in self._twins(own) if twin.other.round == own.round])

    def findings(self, own: Experiment) -> list[Finding]:
        twins = self._twins(own)
        same_round = [twin for twin in twins if twin.other.round == own.round]
        earlier = [twin for twin in twins if version_key(twin.other.round or "999") < version_key(own.round or "0")]
        return [*_shared_runs(own, same_round), *_resubmitted(earlier), *_system_changed(own, earlier)]

    def _twins(self, own: Experiment) -> list[_Twin]:
        return [
            _Twin(run, other, file)
            for identity, run in _identified(own).items()
            for places in self._places[identity].values()
            for other, file in places
            if other is not own
        ]


def _identified(experiment: Experiment) -> dict[Hashable, Run]:
    return {identity: run for run in experiment.runs if (identity := run.identity).times}


def _shared_runs(own: Experiment, twins: list[_Twin]) -> Iterator[Finding]:
    if others := [twin for twin in twins if not _measured_for_power(own, twin.other)]:
        message = f"{_where(others)} A result stands for runs of its own, on the system that it names."
        yield _shared(message, others).concerning("other-result", (twin.run.file for twin in others))
    if power := [twin for twin in twins if _measured_for_power(own, twin.other)]:
        message = f"{_where(power)} One is the other's power submission."
        yield _shared(message, power, "note").concerning("power", (twin.run.file for twin in power))


def _shared(message: str, twins: list[_Twin], severity: Severity | None = None) -> Finding:
    return Finding.of("shared-runs", message, twins[0].run.file, twins[0].run.timeline.start_line, severity)


def _resubmitted(twins: list[_Twin]) -> Iterator[Finding]:
    if twins:
        yield Finding.of("resubmitted", f"{_where(twins)} That is an earlier round.", twins[0].run.file)


def _system_changed(own: Experiment, twins: list[_Twin]) -> Iterator[Finding]:
    """One earlier result with these runs and the same description is enough. Otherwise the closest is reported."""
    now = own.package.description
    earlier = {twin.other.path: twin.other.package.description for twin in twins}
    described = [(path, then) for path, then in earlier.items() if then is not None]
    if now is None or not described:
        return
    path, then = min(described, key=lambda each: len(differing_fields(each[1], now)))
    if fields := differing_fields(then, now):
        values = "; ".join(
            "{} was {} and is {}".format(key, *contrasted(then.get(key), now.get(key))) for key in fields[:MOST_FIELDS]
        )
        message = (
            f"The system description differs in {counted(len(fields), 'field')} from that of {path}, where these runs "
            f"were submitted before: {values}. The rules allow earlier logs only if the description matches exactly."
        )
        yield Finding.of("system-changed", message, own.package.system_file).concerning(" ".join(fields))


def _measured_for_power(first: Experiment, second: Experiment) -> bool:
    """Whether two results are of one submitter, and one is the power submission of the other.

    That shows in its power logs, or in the word "power" in the name of its organisation or system.
    """
    packages = (first.package, second.package)
    names = (name or "" for package in packages for name in (package.organisation, package.system))
    submitters = {package.submitter for package in packages}
    return len(submitters) == 1 and (
        any(map(POWER_IN_NAME.search, names)) or first.package.power != second.package.power
    )


def _paths(twins: list[_Twin]) -> list[str]:
    return list(dict.fromkeys(twin.other.path for twin in twins))


def _where(twins: list[_Twin]) -> str:
    count, first = len({twin.run.file for twin in twins}), twins[0]
    return (
        f"{counted(count, 'run')} also stand{'s' * (count == 1)} in {listed(_paths(twins), 3)}. "
        f"{first.run.file} has the start, stop and seeds of {first.other_file} there."
    )
