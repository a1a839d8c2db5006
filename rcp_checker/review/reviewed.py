"""The results of a check with `--since` or `--decisions`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rcp_checker.base.outcome import plain
from rcp_checker.judging.results import Results

if TYPE_CHECKING:  # Every report asks whether it has such results, and a plain check need not load the rest.
    from rcp_checker.review.changes import ResultChange
    from rcp_checker.review.settling import DecisionOutcome


class ReviewedResults(Results):
    since: str | None
    """The earlier report or checkout, as it was named."""
    changes: tuple[ResultChange, ...]
    decisions_file: str | None
    decisions: tuple[DecisionOutcome, ...]

    @classmethod
    def of(
        cls,
        results: Results,
        since: str | None,
        changes: Iterable[ResultChange],
        decisions_file: str | None,
        decisions: Iterable[DecisionOutcome],
    ) -> ReviewedResults:
        self = tuple.__new__(cls, results)
        vars(self).update(vars(results))
        self.since, self.changes = since, tuple(changes)
        self.decisions_file, self.decisions = decisions_file, tuple(decisions)
        return self

    def to_dict(self) -> dict[str, Any]:
        """What `rcp-check --format json` prints."""
        changes = {"changes": plain(self.changes)} if self.since else {}
        decisions = {"decisions": plain(self.decisions)} if self.decisions_file else {}
        return super().to_dict() | changes | decisions
