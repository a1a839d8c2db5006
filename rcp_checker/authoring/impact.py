"""Whose verdict, score and rank a change of RCPs would alter."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rcp_checker.analysis.ranking import Contender, Rank, ranks
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.score import published_minutes
from rcp_checker.judging.verdict import Status
from rcp_checker.submission.experiment import Experiment


@json_keys(
    "path batch_size mean old_status new_status old_scaling_factor new_scaling_factor",
    "old_score_minutes new_score_minutes old_rank new_rank",
)
@dataclass(frozen=True, kw_only=True)
class Affected:
    """One result under the old RCPs and under the new. It has no score and no rank where it is not accepted."""

    path: str
    batch_size: float | None
    mean: float | None
    old_status: Status
    new_status: Status
    old_scaling_factor: float | None
    new_scaling_factor: float | None
    old_score_minutes: float | None
    new_score_minutes: float | None
    old_rank: Rank | None
    new_rank: Rank | None
    result: Result = field(repr=False)

    @property
    def verdict_changes(self) -> bool:
        return self.old_status != self.new_status

    @property
    def factor_changes(self) -> bool:
        return differ(self.old_scaling_factor, self.new_scaling_factor)

    @property
    def score_change_percent(self) -> float | None:
        """This is None unless it has a score on both sides, and they differ."""
        old, new = self.old_score_minutes, self.new_score_minutes
        return 100 * (new / old - 1) if old and new and differ(old, new) else None

    @property
    def place_changes(self) -> bool:
        """Whether it is ranked on both sides, and moves up or down."""
        return bool(self.old_rank and self.new_rank and self.old_rank.place != self.new_rank.place)


class Impact(NamedTuple):
    affected: tuple[Affected, ...]
    """The results whose verdict or scaling factor changes."""
    displaced: tuple[Affected, ...]
    """Those that keep both, and change their rank because another result does."""
    findings: tuple[Finding, ...]
    """Why some results could not be checked."""


def differ(before: float | None, after: float | None) -> bool:
    return before != after if before is None or after is None else not math.isclose(before, after, rel_tol=1e-9)


def impact_on(experiments: Sequence[Experiment], before: Judge, after: Judge) -> Impact:
    olds, news = ([result_of(judge(each)) for each in experiments] for judge in (before, after))
    # A scaling.json was filed for the old RCPs, and stands only for as long as the logs give the same factor.
    rescaled = {old.path for old, new in zip(olds, news, strict=True) if differ(old.scaling_factor, new.scaling_factor)}
    old_ranks, new_ranks = _ranks(olds, ()), _ranks(news, rescaled)
    checked = [
        _affected(old, new, old_ranks.get(old.path), new_ranks.get(new.path))
        for old, new in zip(olds, news, strict=True)
        if new.status != "error"
    ]
    by_cause = grouped(checked, lambda each: each.verdict_changes or each.factor_changes)
    return Impact(
        affected=tuple(by_cause.get(True, ())),
        displaced=tuple(each for each in by_cause.get(False, ()) if each.place_changes),
        findings=tuple(Finding.of("not-checked", new.reason, new.path) for new in news if new.status == "error"),
    )


def published_score(result: Result, filed: float | None = None) -> float | None:
    return published_minutes(result.minutes, result.scaling_factor, filed, result.ruleset) if result.accepted else None


def _ranks(results: Sequence[Result], rescaled: Collection[str]) -> dict[str, Rank]:
    """Results compete only with those of their own round."""

    def contender(result: Result) -> Contender:
        score = published_score(result, None if result.path in rescaled else result.filed_factor)
        return Contender(result.path, result.benchmark, result.division, result.experiment.package.described, score)

    rounds = grouped(results, lambda each: each.experiment.round).values()
    return {path: rank for own in rounds for path, rank in ranks(map(contender, own)).items()}


def _affected(old: Result, new: Result, old_rank: Rank | None, new_rank: Rank | None) -> Affected:
    return Affected(
        path=new.path,
        batch_size=new.batch_size,
        mean=new.mean,
        old_status=old.status,
        new_status=new.status,
        old_scaling_factor=old.scaling_factor,
        new_scaling_factor=new.scaling_factor,
        old_score_minutes=published_score(old),
        new_score_minutes=published_score(new),
        old_rank=old_rank,
        new_rank=new_rank,
        result=new,
    )
