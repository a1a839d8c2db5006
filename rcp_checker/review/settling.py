"""What each of the committee's decisions settles: only what the committee has seen."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rcp_checker.base.findings import Finding, codes
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import common_length, counted, nearest_names
from rcp_checker.judging.assessment import Assessment
from rcp_checker.review.decisions import Decision
from rcp_checker.review.matching import findings_unseen
from rcp_checker.review.places import Place
from rcp_checker.review.stored_results import StoredDecision, StoredResult, stored_finding

DecisionState = Literal["applied", "lapsed", "unmatched"]
MOST_SUGGESTIONS = 20
_NEEDS_SUBJECT = "The finding is new since the earlier check, and the entry may be about an older one with its code."


@json_keys("path finding note runs subject line state reason")
@dataclass(frozen=True)
class DecisionOutcome:
    path: str
    finding: str
    note: str
    runs: str | None
    subject: str | None
    line: int | None
    state: DecisionState
    reason: str

    @classmethod
    def of(cls, decision: Decision, state: DecisionState, reason: str) -> "DecisionOutcome":
        entry = (decision.finding, decision.note, decision.runs, decision.subject, decision.line)
        return cls(str(decision.place), *entry, state, reason)


class UnderReview(NamedTuple):
    """One of today's results, with what is new in it since the earlier check."""

    assessment: Assessment
    new: Collection[Finding] = ()
    unsettled: Collection[Finding] = ()
    """Those that are new, and those that the earlier check left open."""
    earlier: StoredResult | None = None
    earlier_figures: str | None = None
    """The fingerprint that release 1.2.0 would have given the earlier runs, if that is known."""

    def since(self, today: StoredResult, earlier: StoredResult | None, figures: str | None) -> "UnderReview":
        settled = earlier and replace(earlier, findings=tuple(each for each in earlier.findings if each.decision))
        return UnderReview(
            self.assessment, self._unseen(today, earlier), self._unseen(today, settled), earlier, figures
        )

    def _unseen(self, today: StoredResult, earlier: StoredResult | None) -> set[Finding]:
        unseen = findings_unseen(today, earlier)
        return {each for each in self.assessment.findings if stored_finding(each) in unseen}

    def named_by(self, decision: Decision) -> list[Finding]:
        findings = self.assessment.findings
        return [each for each in findings if each.code == decision.finding and decision.subject in (None, each.subject)]

    def has_runs_of(self, decision: Decision) -> bool:
        fingerprint = self.assessment.experiment.fingerprint
        return decision.runs is None or decision.runs in (fingerprint.of_events, fingerprint.of_figures)

    def settled_by(self, decision: Decision) -> list[Finding]:
        """What an entry did not settle in the earlier check, it does not come to settle by waiting."""
        named = self.named_by(decision) if self.has_runs_of(decision) else []
        entry = StoredDecision(str(decision.place), decision.finding, decision.note, decision.runs, decision.subject)
        unseen = self.unsettled if self.earlier and entry in self.earlier.decisions else self.new
        return named if not unseen or self._saw_today(decision) else [each for each in named if each not in unseen]

    def settled(self, decisions: Iterable[Decision]) -> Assessment:
        """Of two decisions on one finding, the later counts."""
        return self.assessment.settled({found: each.note for each in decisions for found in self.settled_by(each)}.get)

    def _saw_today(self, decision: Decision) -> bool:
        """Whether its fingerprint shows that it was made after the earlier check, or is about no finding of that."""
        if decision.runs is None or self.earlier is None:
            return decision.runs is not None
        if decision.runs != self.assessment.experiment.fingerprint.of_events:
            return self.earlier_figures not in (None, decision.runs)
        older = (each for each in self.earlier.findings if each.code == decision.finding)
        could_mean_older = any(decision.subject in (None, each.subject) for each in older)
        return decision.runs != self.earlier.runs_fingerprint or not could_mean_older


def outcome_of(decision: Decision, there: Sequence[UnderReview]) -> DecisionOutcome:
    """`there` has the results at the decision's place, which are several only if a check covers several rounds."""
    raised = [each for each in there if each.named_by(decision)]
    same_runs = [each for each in raised if each.has_runs_of(decision)]
    if settled := sum(len(each.settled_by(decision)) for each in same_runs):
        new = sum(len(each.named_by(decision)) for each in same_runs) - settled
        rest = f" It does not settle {counted(new, 'new finding')} with the same code." if new else ""
        return DecisionOutcome.of(decision, "applied", f"It settles the finding.{rest}")
    if same_runs:
        now = same_runs[0].assessment.experiment.fingerprint.of_events
        reason = f'The finding may have come after the decision. If the committee has seen it, write runs = "{now}".'
        return DecisionOutcome.of(decision, "lapsed", reason if decision.runs != now else _NEEDS_SUBJECT)
    if raised:
        now = raised[0].assessment.experiment.fingerprint.of_events
        reason = f"It was made for the runs {decision.runs}, and the result now has the runs {now}."
        return DecisionOutcome.of(decision, "lapsed", reason)
    if decision.finding not in codes():
        hint = nearest_names(decision.finding, codes())
        return DecisionOutcome.of(decision, "unmatched", f"No finding has this code.{hint}")
    if codes()[decision.finding].about == "compliance" and not any(each.assessment.verification for each in there):
        return DecisionOutcome.of(decision, "unmatched", "This finding is looked for only with --comply.")
    return DecisionOutcome.of(decision, "unmatched", "The result does not have this finding now.")


class AbsentResults:
    """It says why a decision's path names no result, in a time that does not grow with the round."""

    def __init__(self, settled: Iterable[tuple[Place, Assessment]], withdrawn: Collection[Place]) -> None:
        self._withdrawn = withdrawn
        pairs = (
            (key, str(place))
            for place, assessment in settled
            for code in dict.fromkeys(each.code for each in assessment.findings if not each.decision)
            for key in _likenesses(place, code)
        )
        self._alike = grouped(pairs, lambda pair: pair[0])

    def outcome_of(self, decision: Decision, place: Place) -> DecisionOutcome:
        if place in self._withdrawn:
            return DecisionOutcome.of(decision, "unmatched", "The result was withdrawn since the earlier check.")
        alike = (self._alike.get(key, [])[:MOST_SUGGESTIONS] for key in _likenesses(place, decision.finding))
        slips = [path for pairs in alike for _, path in pairs if _is_slip(str(place), path)]
        hint = f" Did you mean {slips[0]}?" if slips else " It was withdrawn, or the path is misspelt."
        return DecisionOutcome.of(decision, "unmatched", f"No result has this path.{hint}")


def _likenesses(place: Place, code: str) -> Iterator[Hashable]:
    """A path is suggested only if it has that finding open, and one other name. Other figures mean another system."""
    parts, figures = place.parts, tuple(re.findall(r"\d+", str(place)))
    return ((code, figures, parts[:index], parts[index + 1 :]) for index in range(len(parts)))


def _is_slip(typed: str, path: str) -> bool:
    """Whether they differ by case, or in two neighbouring letters at most."""
    typed, path = typed.casefold(), path.casefold()
    start = common_length([typed, path])
    end = common_length([typed[start:][::-1], path[start:][::-1]])
    return max(len(typed), len(path)) - start - end <= 2
