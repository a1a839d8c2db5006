"""The statistics that a Result carries on request. analysis/ computes them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from rcp_checker.base.outcome import json_keys
from rcp_checker.reference.curve import Match
from rcp_checker.reference.schedule import EvalSchedule

if TYPE_CHECKING:
    from rcp_checker.stats.fit import Fit

ChanceBasis = Literal["runs", "reference"]
"""What a chance to pass is based on. It is the reference until the runs themselves have shown something."""
Figure = Literal["pace"]


@json_keys("figure reason")
@dataclass(frozen=True)
class Withheld:
    """A figure that is left out, because no replay of published results supports it."""

    figure: Figure
    """The JSON key that would hold it."""
    reason: str


@json_keys(
    "batch_size schedule match rcp_batch_sizes rcp_mean min_mean eval_interval first_passing_eval",
    "expected_mean expected_scaling_factor fail_probability fail_probability_interval",
    "fail_probability_averaged fail_probability_resampled fit notes",
)
@dataclass(frozen=True, kw_only=True)
class Forecast:
    """docs/reference/json.md describes each field."""

    batch_size: float
    schedule: EvalSchedule | None = None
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
    fit: "Fit | None" = None
    notes: tuple[str, ...] = ()


@json_keys(
    "remaining_runs can_pass needed_value needed_eval runs_at_needed_eval pass_probability",
    "pass_probability_as_reference chance_basis expected_score_minutes score_interval",
)
@dataclass(frozen=True, kw_only=True)
class Outlook:
    """How an incomplete result will end, if its remaining runs converge. docs/reference/json.md has each field."""

    remaining_runs: int
    can_pass: bool
    needed_value: float | None
    needed_eval: float | None = None
    runs_at_needed_eval: int | None = None
    pass_probability: float | None = None
    pass_probability_as_reference: float | None = None
    expected_score_minutes: float | None = None
    score_interval: tuple[float, float] | None = None
    chance_basis: ChanceBasis = "runs"


@json_keys("key value usual source unanimous")
@dataclass(frozen=True)
class Lead:
    """A setting that differs from the reference's and the peers'. It need not be the cause of anything."""

    key: str
    value: Any = field(hash=False)
    usual: tuple[Any, ...] = field(hash=False)
    """These are the values that the others use, with the most common first."""
    source: str
    unanimous: bool
    """Whether several peers log it, and all the same value."""


@dataclass(frozen=True)
class Band:
    """The peers' quality at each position: its median, and the range that holds 90% of their runs."""

    positions: tuple[float, ...]
    low: tuple[float, ...]
    median: tuple[float, ...]
    high: tuple[float, ...]


Beside = tuple[tuple[float, float, float], ...]
"""Each row has a position, the median of a result's runs there, and the median of those that it is held against."""


@json_keys("source batch_sizes runs median_value own_median_value departure position side withheld")
@dataclass(frozen=True, kw_only=True)
class AgainstPeers:
    """docs/reference/json.md describes each field."""

    source: str
    batch_sizes: tuple[float, ...]
    runs: int
    median_value: float
    own_median_value: float | None
    departure: Literal["none", "unclear"] | None = None
    position: float | None = None
    side: Literal["ahead", "behind"] | None = None
    medians: Beside = ()
    withheld: tuple[Withheld, ...] = ()


PRECISION = "precision"
"""The key of each setting that states a precision holds this word."""
Points = tuple[tuple[float, float], ...]


@json_keys("whose batch_sizes course position offset")
@dataclass(frozen=True, kw_only=True)
class Losses:
    """The runs' training loss, against the reference's or the peers'. docs/reference/json.md describes each field."""

    runs: tuple[Points, ...]
    """Each run's thinned curve, by samples."""
    band: Band | None = None
    whose: Literal["reference", "peers"] | None = None
    batch_sizes: tuple[float, ...] = ()
    course: Literal["within", "offset", "below", "above"] | None = None
    position: float | None = None
    offset: float | None = None
    medians: Beside = ()


@json_keys("key value reference")
@dataclass(frozen=True)
class SettingBeside:
    """A setting of a result, and its value at each of the RCPs that judge it. It is None where that is not stated."""

    key: str
    value: Any = field(hash=False)
    reference: tuple[Any, ...] = field(hash=False)


@json_keys(
    "p_value speedup speedup_interval permutation_p_value reference outlook unusual_settings peers notes",
    "loss loss_was_read settings normalised_score_minutes",
)
@dataclass(frozen=True, kw_only=True)
class Explanation:
    """docs/reference/json.md describes each field."""

    p_value: float | None = None
    speedup: float | None = None
    speedup_interval: tuple[float, float] | None = None
    permutation_p_value: float | None = None
    reference: Forecast
    outlook: Outlook | None = None
    unusual_settings: tuple[Lead, ...] = ()
    peers: AgainstPeers | None = None
    loss: Losses | None = None
    loss_was_read: bool = True
    settings: tuple[SettingBeside, ...] = ()
    normalised_score_minutes: float | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class EvalShares:
    """The share of runs that the fit to the reference expects to converge at each eval."""

    fit: "Fit"
    evals: tuple[float, ...]
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Evidence:
    """What was worked out beside a verdict. Each part is there only if it was asked for."""

    leads: tuple[Lead, ...] = ()
    explanation: Explanation | None = None
    band: Band | None = None
    expected_shares: EvalShares | None = None
