"""Whose hyperparameters a result would gain by borrowing, and how much."""

import math
import statistics
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.score import published_minutes
from rcp_checker.judging.verdict import Tested
from rcp_checker.stats.sampling import CONFIDENCE
from rcp_checker.stats.speedup import speedup_interval
from rcp_checker.submission.settings import configuration, diff_settings, mixed_settings

LEAST_GAIN_PERCENT = 2
"""A smaller gain is lost in the luck of the new runs."""


@json_keys("path settings gain_percent gain_interval")
@dataclass(frozen=True)
class Donor:
    path: str
    settings: dict[str, Any] = field(hash=False)
    """The donor's value of each hyperparameter that differs."""
    gain_percent: float
    gain_interval: tuple[float, float]
    score_minutes: float | None
    """What the borrower would score at its own throughput."""
    mean: float
    runs: int
    """All runs with these settings, whoever made them. `mean` is theirs."""
    software: dict[str, str] = field(hash=False)
    """The donor's framework and precision, where they are not the borrower's."""


class Borrowing(NamedTuple):
    donors: tuple[Donor, ...] = ()
    reason: str = ""
    """Why there are none."""


class Sample(NamedTuple):
    """A result with an RCP test, whose runs all have the same hyperparameters."""

    result: Assessment
    verdict: Tested
    settings: dict[str, Any]
    values: dict[Hashable, float]
    """By the run's identity, as a run that stands in two results is evidence only once."""
    mean: float


class Pool(NamedTuple):
    """The results that have the same hyperparameters."""

    samples: list[Sample]

    @property
    def mean(self) -> float:
        """The olympic mean that a further result can expect."""
        return statistics.fmean({frozenset(each.values): each.mean for each in self.samples}.values())

    @property
    def values(self) -> list[float]:
        runs = {run: value for each in self.samples for run, value in each.values.items()}
        return list(filter(math.isfinite, runs.values()))


def borrowing_for(wanted: Sequence[Assessment], others: Iterable[Assessment] = ()) -> list[Borrowing]:
    """One answer for each of the wanted results. The others may be donors too."""
    samples = {id(each): sample for each in (*wanted, *others) if (sample := sample_of(each))}
    pools = {key: pools_of(alike) for key, alike in grouped(samples.values(), comparable).items()}

    def answer(result: Assessment) -> Borrowing:
        benchmark, own = result.experiment.benchmark, samples.get(id(result))
        if benchmark and not benchmark.may_borrow:
            return Borrowing(reason=f"The rules allow no borrowing in {benchmark.name}.")
        if result.experiment.division != "closed":
            return Borrowing(reason="Borrowing is a rule of the closed division.")
        if own is None:
            return Borrowing(
                reason="A gain can be counted only for a whole result with one group of settings and an RCP."
            )
        return borrowing_among(own, pools[comparable(own)])

    return list(map(answer, wanted))


def sample_of(result: Assessment) -> Sample | None:
    verdict, experiment = result.verdict, result.experiment
    if not isinstance(verdict, Tested) or result.in_other_unit or experiment.division != "closed":
        return None
    benchmark = verdict.basis.curve.benchmark
    if benchmark.borrowed_in(mixed_settings(experiment.runs, benchmark)):
        return None
    values: dict[Hashable, float] = {
        run.identity if run.identity.times else (experiment.path, run.file): run.value for run in result.runs
    }
    return Sample(result, verdict, benchmark.borrowed_in(result.settings), values, verdict.mean)


def comparable(sample: Sample) -> Hashable:
    """Convergence changes with the batch size, so only runs at the same one show what the settings do."""
    experiment = sample.result.experiment
    return experiment.round, experiment.name, sample.verdict.basis.batch_size


def pools_of(samples: Iterable[Sample]) -> list[Pool]:
    return list(map(Pool, grouped(samples, lambda each: configuration(each.settings)).values()))


def borrowing_among(own: Sample, pools: Sequence[Pool]) -> Borrowing:
    """The intervals hold for all candidates at once (Bonferroni), so the best of many is not taken for a gain."""
    mine = next(pool for pool in pools if any(each is own for each in pool.samples))
    candidates = [(pool, lender) for pool in pools if (lender := _lender(own, pool))]
    if not candidates:
        return Borrowing(reason="No other submitter has passed with other hyperparameters at this batch size.")
    confidence = 1 - (1 - CONFIDENCE) / len(candidates)
    found = (donor for pool, lender in candidates for donor in _offer(own, mine, pool, lender, confidence))
    if donors := tuple(sorted(found, key=lambda each: (-each.gain_percent, -each.gain_interval[0], -each.runs))):
        return Borrowing(donors)
    return Borrowing(reason="Nothing is worth borrowing: no other settings clearly gain, after RCP scaling.")


def _lender(own: Sample, pool: Pool) -> Sample | None:
    """The accepted result of another submitter that stands for the pool. One with the same software comes first."""
    lenders = [
        each
        for each in pool.samples
        if each.result.experiment.package.submitter not in (None, own.result.experiment.package.submitter)
        if each.result.status == "pass" and not each.result.exit_code() and _to_change(own, each)
    ]
    return min(lenders, key=lambda each: len(_other_software(own, each)), default=None)


def _to_change(own: Sample, lender: Sample) -> dict[str, Any]:
    """A key that only one of them logs may well have the same value in both."""
    return {key: lender.settings[key] for key in diff_settings((own, lender), lambda each: each.settings)}


def _other_software(own: Sample, lender: Sample) -> dict[str, str]:
    keys = diff_settings((own.result, lender.result), lambda each: each.software, absence_counts=True)
    return {key: value for key, value in lender.result.software.items() if key in keys}


def _offer(own: Sample, mine: Pool, pool: Pool, lender: Sample, confidence: float) -> Iterator[Donor]:
    limit, curve, values = own.verdict.limit, own.verdict.basis.curve, pool.values

    def scaled(mean: float) -> float:
        return published_minutes(mean, limit.scaling_factor(mean), None, curve.ruleset) or mean

    def gain(mean: float) -> float:
        """A lucky result has a part of the gain already, and an unlucky one needs no donor to win its loss back."""
        percent = 100 * (1 - scaled(mean) / scaled(min(own.mean, mine.mean)))
        return round(percent, 9)  # Gains that scaling makes equal must tie, so that the surer one comes first.

    if not (pool.mean and limit.passes(pool.mean)) or gain(pool.mean) < LEAST_GAIN_PERCENT:
        return
    speedups = speedup_interval(mine.mean / pool.mean, values, mine.values, curve.benchmark.trim, confidence)
    low, high = (gain(mine.mean / each) for each in speedups)
    if low > 0:
        score = own.result.score.times(scaled(pool.mean) / own.mean) if own.result.score else None
        path, software = lender.result.experiment.path, _other_software(own, lender)
        yield Donor(
            path, _to_change(own, lender), gain(pool.mean), (low, high), score, pool.mean, len(values), software
        )
