"""The RCP test on a result's runs, and the verdicts that a result can have."""

import functools
from collections.abc import Sequence
from typing import ClassVar, Literal, get_args

from msgspec import Struct

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import counted, figure, listed
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve, Limit
from rcp_checker.reference.faults import UNIT_RATIO
from rcp_checker.stats.grid import Grid, grid_of_evals
from rcp_checker.stats.official import Method, mean_so_far, trimmed_indexes
from rcp_checker.submission.experiment import Experiment

Status = Literal["pass", "skipped", "incomplete", "missing-rcp", "fail", "invalid", "error"]
STATUSES: tuple[Status, ...] = get_args(Status)

NEWER = "If an RCP has been added since this release, name a checkout of mlcommons/logging with --rcps."


class Basis(Struct, frozen=True, dict=True):
    """The RCPs and the batch size that a set of runs is compared with."""

    curve: Curve
    batch_size: float
    grid: Grid | None
    """Where the runs evaluate. It is None if their values do not come from their evals' positions."""

    @functools.cached_property
    def limit(self) -> Limit | None:
        """This is None above the largest RCP."""
        return self.curve.limit_at(self.batch_size)

    @property
    def expected_mean(self) -> float:
        return self.limit.mean if self.limit else self.curve.points[-1].mean


class Measured(Struct, frozen=True):
    """The base class of the verdicts that have a mean."""

    basis: Basis
    mean: float
    trimmed: frozenset[str]
    """The files whose values the olympic mean leaves out."""

    @property
    def scaling_factor(self) -> float:
        return self.basis.limit.scaling_factor(self.mean) if self.basis.limit else 1.0

    @property
    def margin(self) -> float | None:
        """How far the mean lies above the limit."""
        return round(self.mean - self.basis.limit.min_mean, 9) if self.basis.limit else None

    @property
    def margin_percent(self) -> float | None:
        margin, limit = self.margin, self.basis.limit
        return 100 * margin / limit.min_mean if margin is not None and limit and limit.min_mean else None

    @property
    def in_other_unit(self) -> bool:
        """Whether the mean is so far from the reference's that the logs are likely to count something else."""
        return not self.basis.expected_mean / UNIT_RATIO <= self.mean <= self.basis.expected_mean * UNIT_RATIO


class Tested(Measured, frozen=True):
    """All runs have ended, and their mean was compared with a limit."""

    limit: Limit

    @property
    def status(self) -> Status:
        return decide(self.limit, self.mean)

    @property
    def reason(self) -> str:
        mean, limit = f"{figure(self.mean)} {self.basis.curve.benchmark.unit}", figure(self.limit.min_mean)
        if self.status == "pass":
            return f"The mean of {mean} is not below the limit of {limit}."
        if self.status == "fail":
            faster = "It converges significantly faster than the reference"
            return f"{faster}: the mean of {mean} is below the limit of {limit}."
        return (
            f"Batch size {figure(self.basis.batch_size)} is below the smallest RCP in use, at "
            f"{self.limit.points[0].batch_size:,}, and the mean of {mean} is below that point's limit of {limit}. "
            f"{NEWER}"
        )


class NoRcp(Measured, frozen=True):
    """All runs have ended, but their batch size is above the largest RCP."""

    status: ClassVar[Status] = "missing-rcp"

    @property
    def reason(self) -> str:
        size, largest = figure(self.basis.batch_size), self.basis.curve.points[-1].batch_size
        return f"Batch size {size} is above the largest RCP, at {largest:,}, so no limit applies. {NEWER}"


class Provisional(Measured, frozen=True):
    """Some runs are missing or still going. The mean is that of those that have ended."""

    reason: str
    status: ClassVar[Status] = "incomplete"


class Waiting(Struct, frozen=True):
    """No run has converged yet. Jobs that are starting may not have logged their benchmark and batch size either."""

    reason: str
    basis: Basis | None = None
    status: ClassVar[Status] = "incomplete"


class Invalid(Struct, frozen=True):
    """The runs are not a valid result: too many of them failed, or they differ in benchmark or batch size."""

    reason: str
    cause: Finding
    basis: Basis | None = None
    status: ClassVar[Status] = "invalid"


class Skipped(Struct, frozen=True):
    """The RCP test does not apply."""

    reason: str
    basis: ClassVar[None] = None
    status: ClassVar[Status] = "skipped"


class Unchecked(Struct, frozen=True):
    """The result could not be checked. The first of its errors is the reason."""

    reason: str
    errors: tuple[InputError, ...]
    batch_size: float | None = None
    basis: ClassVar[None] = None
    status: ClassVar[Status] = "error"


Verdict = Tested | NoRcp | Provisional | Waiting | Invalid | Skipped | Unchecked


def lets_through(status: str, bypassed: bool) -> bool:
    """Whether the RCP test lets a result through, whatever else may be wrong."""
    return status in ("pass", "skipped") or bypassed


def labelled(status: str, bypassed: bool) -> str:
    return f"{status} (bypassed)" if bypassed else status


def decide(limit: Limit | None, mean: float) -> Status:
    if limit and limit.passes(mean):
        return "pass"
    return "fail" if limit and limit.match != "below" else "missing-rcp"


def apply_value_policy(experiment: Experiment, method: Method) -> tuple[Run, ...]:
    """The runs with the values that the method gives them. Until now they have the official tool's values."""
    if method == "rules" and experiment.policy:
        return tuple(map(experiment.policy.by_written_rules, experiment.runs))
    return experiment.runs


def rcp_verdict(runs: Sequence[Run], curve: Curve, batch_size: float) -> Verdict:
    benchmark, basis = curve.benchmark, Basis(curve, batch_size, _logged_grid(runs))
    failed = [run.file for run in runs if not (run.converged or run.live)]
    if len(failed) > benchmark.trim:
        reason = (
            f"{len(failed)} of {counted(len(runs), 'run')} did not converge ({listed(failed)}), "
            f"and the rules allow {benchmark.trim}."
        )
        return Invalid(reason, Finding.of("too-few-converged", f"{reason} Find the cause, then run a new set."), basis)
    ended = [run.value for run in runs if not run.live]
    mean = mean_so_far(ended, benchmark.trim)
    too_few = f"It has only {len(runs)} of the {benchmark.runs} runs, so there is no verdict yet."
    if mean is None:
        return Waiting(still_going(runs) or too_few, basis)
    if live := still_going(runs):
        return Provisional(basis, mean, frozenset(), live)
    ends = trimmed_indexes(ended, benchmark.trim) if len(runs) > 2 * benchmark.trim else ()
    trimmed = frozenset(runs[index].file for index in ends)
    if len(runs) < benchmark.runs:
        return Provisional(basis, mean, trimmed, too_few)
    return Tested(basis, mean, trimmed, basis.limit) if basis.limit else NoRcp(basis, mean, trimmed)


def still_going(runs: Sequence[Run]) -> str | None:
    """Why there is no verdict yet, if any run is live."""
    live = sum(run.live for run in runs)
    verb = "is" if live == 1 else "are"
    return (
        f"{live} of its {counted(len(runs), 'run')} {verb} still going, so there is no verdict yet." if live else None
    )


def _logged_grid(runs: Sequence[Run]) -> Grid | None:
    on_evals = [run for run in runs if not run.converged or (run.final_eval and run.final_eval.position == run.value)]
    return grid_of_evals([each.position for each in run.evals] for run in on_evals)
