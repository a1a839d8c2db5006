"""The statistics that a Result carries on request. analysis/ computes them."""

from dataclasses import dataclass

from rcp_checker.reference.curve import Match
from rcp_checker.reference.schedule import Evals
from rcp_checker.stats.fit import Fit


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """docs/json.md describes each field."""

    batch_size: float
    schedule: Evals | None = None
    match: Match = "above"
    rcp_batch_sizes: tuple[int, ...] = ()
    rcp_mean: float | None = None
    min_mean: float | None = None
    eval_interval: float | None = None
    first_passing_eval: float | None = None
    expected_mean: float | None = None
    expected_scaling_factor: float | None = None
    fail_probability: float | None = None
    fail_probability_interval: tuple[float, float] | None = None
    fail_probability_averaged: float | None = None
    fail_probability_resampled: float | None = None
    fit: Fit | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """How an incomplete result will end, if its remaining runs converge. docs/json.md describes each field."""

    remaining_runs: int
    can_pass: bool
    needed_value: float | None
    needed_eval: float | None = None
    runs_at_needed_eval: int | None = None
    pass_probability: float | None = None
    pass_probability_as_reference: float | None = None
    expected_score_minutes: float | None = None
    score_interval: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """docs/json.md describes each field."""

    p_value: float | None = None
    speedup: float | None = None
    speedup_interval: tuple[float, float] | None = None
    permutation_p_value: float | None = None
    reference: Forecast
    outlook: Outlook | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class EvalShares:
    """The share of runs that the fit to the reference expects to converge at each eval."""

    fit: Fit
    evals: tuple[float, ...]
    shares: tuple[float, ...]
