"""The committee's options of `rcp-check`: `--since` and `--decisions`."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.commands.assessing import Assessed, with_layout
from rcp_checker.commands.filters import Wanted
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.results import Results
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.review.borrowing import Borrowings
from rcp_checker.review.changes import Key, KeyedResults, ResultChange, changes_between
from rcp_checker.review.decisions import Decision, read_decisions
from rcp_checker.review.pairing import Placed, paired, placed_in_report
from rcp_checker.review.places import Place, Scope, place_named, place_of
from rcp_checker.review.reviewed import ReviewedResults
from rcp_checker.review.settling import AbsentResults, DecisionOutcome, UnderReview, outcome_of
from rcp_checker.review.stored_results import StoredResult, as_stored, read_report, stored_finding
from rcp_checker.submission.experiment import Experiment

LookedAt = Callable[[Place, str | None], bool]


class Reviewed(NamedTuple):
    assessments: list[Assessment]
    """Each finding that is settled has the committee's note."""
    changes: list[ResultChange]
    decisions: list[DecisionOutcome]


class Review:
    """It reads the files that it is given at once, so that a malformed one is refused before any log is read."""

    def __init__(
        self, roots: Sequence[str], since: PathLike | None, decisions: PathLike | None, catalog: Catalog
    ) -> None:
        self._roots = roots
        self._since = None if since is None else os.fspath(since)
        self._decisions_file = None if decisions is None else os.fspath(decisions)
        self._decisions = [] if self._decisions_file is None else read_decisions(self._decisions_file)
        if self._since is not None and not os.path.exists(self._since):
            raise UsageError(f"{self._since!r} does not exist. --since takes an earlier JSON report, or a checkout.")
        self._report = None if self._since is None or os.path.isdir(self._since) else read_report(self._since, catalog)

    def is_of_today(self, experiment: Experiment) -> bool:
        """An earlier checkout may lie inside today's, and is then no part of it."""
        return self._since is None or not _in_nested_checkout(experiment.path, self._since, self._roots)

    def of(
        self,
        assessed: Assessed,
        session: Session,
        wanted: Wanted,
        unwanted: Sequence[Experiment],
        others: Sequence[Assessment],
    ) -> Reviewed:
        """`others` are the assessments of those unwanted results that may be donors."""
        places = [place_of(each.experiment, self._roots) for each in assessed.assessments]
        scope = Scope(
            self._roots, [*(each.experiment for each in assessed.assessments), *unwanted], wanted.organisations
        )
        left_out = {place_of(each, self._roots) for each in unwanted}

        def looked_at(place: Place, benchmark: str | None) -> bool:
            return scope.holds(place) and place not in left_out and wanted.takes_benchmark(benchmark)

        results, changes = list(map(UnderReview, assessed.assessments)), list[ResultChange]()
        if self._since:
            results, changes = self._compared(self._since, assessed, others, places, session, looked_at)
        withdrawn = {Place(each.path) for each in changes if each.kind == "removed"}
        known = {*places, *left_out, *withdrawn}
        decisions = [(place_named(each.place, known) or each.place, each) for each in self._decisions]
        own = grouped(decisions, lambda pair: pair[0])
        settled = [each.settled(d for _, d in own.get(place, ())) for place, each in zip(places, results, strict=True)]
        absent = AbsentResults(zip(places, settled, strict=True), withdrawn)
        about_these = [(place, each) for place, each in decisions if looked_at(place, None)]
        return Reviewed(settled, changes, list(_outcomes(about_these, places, results, absent)))

    def report(self, results: Results, reviewed: Reviewed) -> ReviewedResults:
        return ReviewedResults.of(results, self._since, reviewed.changes, self._decisions_file, reviewed.decisions)

    def _compared(
        self,
        since: str,
        assessed: Assessed,
        others: Sequence[Assessment],
        places: Sequence[Place],
        session: Session,
        looked_at: LookedAt,
    ) -> tuple[list[UnderReview], list[ResultChange]]:
        """A result that today's check did not look at is taken to stand as it did, and so still counts for ranks."""
        today = _stored(assessed, self._roots)
        if self._report is None:
            again = self._checked_again(since, session, assessed.assessments)
            earlier = _stored(again, [since])
            figures = {each.experiment.path: each.experiment.fingerprint.of_figures for each in again.assessments}
        else:
            earlier = placed_in_report(self._report, places)
            figures = {each.path: str(each.runs_fingerprint) for each in self._report if not each.has_digests}
        old, new = paired(earlier, today)
        unseen = {key: result for key, result in old.items() if not looked_at(key.place, result.benchmark)}

        def todays(benchmark: str, known: set[str | None]) -> Iterator[tuple[Key, StoredResult]]:
            for each in (*assessed.assessments, *others):
                if each.experiment.name == benchmark and each.experiment.package.submitter not in known:
                    yield Key(place_of(each.experiment, self._roots)), as_stored(assessed.result(each))

        results = _with_news(assessed.assessments, old, new, figures, Borrowings(old, {**unseen, **new}, todays))
        return list(results), changes_between(old, {**unseen, **new})

    def _checked_again(self, checkout: str, session: Session, todays: Sequence[Assessment]) -> Assessed:
        """A checkout whose path names no ruleset is of the same round as today's."""
        rulesets = {each.experiment.ruleset for each in todays if not each.ruleset_assumed} - {None}
        if len(rulesets) == 1 and not stated_ruleset(session.reading.ruleset, [checkout]):
            session = session.under(*rulesets)
        experiments = [
            each
            for each in session.loader.load([checkout])
            if not any(_in_nested_checkout(each.path, root, [checkout]) for root in self._roots)
        ]
        return Assessed.of(session, with_layout(session, list(map(session.judge, experiments)), [checkout]))


def _stored(assessed: Assessed, roots: Sequence[str]) -> Placed:
    return [(place_of(each.experiment, roots), as_stored(assessed.result(each))) for each in assessed.assessments]


def _with_news(
    assessments: Sequence[Assessment],
    old: KeyedResults,
    new: KeyedResults,
    figures: Mapping[str, str],
    borrowings: Borrowings,
) -> Iterator[UnderReview]:
    """Nothing is new in a result of a round that the earlier check did not cover."""
    keys = {result.path: key for key, result in new.items()}
    for each in assessments:
        if key := keys.get(each.experiment.path):
            earlier, found = old.get(key), borrowings.findings(key, each)
            today = replace(new[key], findings=(*new[key].findings, *map(stored_finding, found)))
            yield UnderReview(each.adding(found)).since(today, earlier, figures.get(earlier.path) if earlier else None)
        else:
            yield UnderReview(each)


def _outcomes(
    decisions: Sequence[tuple[Place, Decision]],
    places: Sequence[Place],
    results: Sequence[UnderReview],
    absent: AbsentResults,
) -> Iterator[DecisionOutcome]:
    placed = grouped(zip(places, results, strict=True), lambda pair: pair[0])
    for place, decision in decisions:
        there = [result for _, result in placed.get(place, ())]
        yield outcome_of(decision, there) if there else absent.outcome_of(decision, place)


def _in_nested_checkout(path: str, checkout: str, roots: Sequence[str]) -> bool:
    """Whether the path is in `checkout`, and that lies below one of the roots."""
    inner, outers = PurePath(os.path.realpath(checkout)), [PurePath(os.path.realpath(root)) for root in roots]
    return any(outer in inner.parents for outer in outers) and PurePath(os.path.realpath(path)).is_relative_to(inner)
