"""The committee's options of `rcp-check`: `--since` and `--decisions`."""

import os
from collections.abc import Callable, Sequence
from pathlib import PurePath

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError
from rcp_checker.commands.assessing import Assessed
from rcp_checker.commands.filters import Wanted
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.review.changes import ResultChange, changes_between
from rcp_checker.review.decisions import notes_for, outcome_of, read_decisions
from rcp_checker.review.pairing import Placed, paired, placed_in_report
from rcp_checker.review.places import Place, Scope, place_of
from rcp_checker.review.reviewed import ReviewedResults
from rcp_checker.review.stored_results import as_stored, read_report
from rcp_checker.submission.experiment import Experiment


class Review:
    """It reads the files that it is given at once, so that a malformed one is refused before any log is read."""

    def __init__(self, roots: Sequence[str], since: PathLike | None, decisions: PathLike | None) -> None:
        self._roots = roots
        self._since = None if since is None else os.fspath(since)
        self._decisions_file = None if decisions is None else os.fspath(decisions)
        self._decisions = [] if self._decisions_file is None else read_decisions(self._decisions_file)
        if self._since is not None and not os.path.exists(self._since):
            raise UsageError(f"{self._since!r} does not exist. --since takes an earlier JSON report, or a checkout.")
        self._report = None if self._since is None or os.path.isdir(self._since) else read_report(self._since)

    def is_of_today(self, experiment: Experiment) -> bool:
        """An earlier checkout may lie inside today's, and is then no part of it."""
        return self._since is None or not _in_nested_checkout(experiment.path, self._since, self._roots)

    def decided(self, assessment: Assessment) -> Assessment:
        experiment = assessment.experiment
        notes = notes_for(place_of(experiment, self._roots), experiment.fingerprint, self._decisions)
        return assessment.settled(lambda finding: notes.get(finding.code))

    def of(self, results: Results, session: Session, wanted: Wanted, unwanted: Sequence[Experiment]) -> ReviewedResults:
        experiments = [each.experiment for each in results.checked]
        scope = Scope(self._roots, [*experiments, *unwanted], wanted.organisations)
        placed = _placed(results.checked, self._roots)
        left_out = {place_of(each, self._roots) for each in unwanted}

        def looked_at(place: Place, benchmark: str | None = None) -> bool:
            return scope.holds(place) and place not in left_out and wanted.takes_benchmark(benchmark)

        about_these = (each for each in self._decisions if looked_at(each.place_among([*dict(placed), *left_out])))
        decisions = [outcome_of(each, placed) for each in about_these]
        changes = self._changes(self._since, placed, session, looked_at) if self._since else []
        return ReviewedResults.of(results, self._since, changes, self._decisions_file, decisions)

    def _changes(
        self,
        since: str,
        placed: Sequence[tuple[Place, Result]],
        session: Session,
        looked_at: Callable[[Place, str | None], bool],
    ) -> list[ResultChange]:
        """A result that today's check did not look at is taken to stand as it did, and so still counts for ranks."""
        if self._report is None:
            earlier = self._checked_again(since, session, [result for _, result in placed])
        else:
            earlier = placed_in_report(self._report, [place for place, _ in placed])
        old, new = paired(earlier, _stored(placed))
        unseen = {key: result for key, result in old.items() if not looked_at(key.place, result.benchmark)}
        return changes_between(old, {**unseen, **new})

    def _checked_again(self, checkout: str, session: Session, todays: Sequence[Result]) -> Placed:
        """A checkout whose path names no ruleset is of the same round as today's."""
        rulesets = {each.ruleset for each in todays if not each.assessment.ruleset_assumed} - {None}
        if len(rulesets) == 1 and not stated_ruleset(session.reading.ruleset, [checkout]):
            session = session.under(*rulesets)
        experiments = [
            each
            for each in session.loader.load([checkout])
            if not any(_in_nested_checkout(each.path, root, [checkout]) for root in self._roots)
        ]
        assessed = Assessed.of(session, list(map(session.judge, experiments)))
        return _stored(_placed(list(map(assessed.result, assessed.assessments)), [checkout]))


def _placed(results: Sequence[Result], roots: Sequence[str]) -> list[tuple[Place, Result]]:
    return [(place_of(each.experiment, roots), each) for each in results]


def _stored(placed: Sequence[tuple[Place, Result]]) -> Placed:
    return [(place, as_stored(result)) for place, result in placed]


def _in_nested_checkout(path: str, checkout: str, roots: Sequence[str]) -> bool:
    """Whether the path is in `checkout`, and that lies below one of the roots."""
    inner, outers = PurePath(os.path.realpath(checkout)), [PurePath(os.path.realpath(root)) for root in roots]
    return any(outer in inner.parents for outer in outers) and PurePath(os.path.realpath(path)).is_relative_to(inner)
