"""When the rules say to evaluate, as the benchmark table states it. docs/reference/own-data.md describes the keys."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import to_number
from rcp_checker.reference.validation import Keys
from rcp_checker.stats.grid import SLACK, Grid

Term = Annotated[float, Meta(ge=-1e18, le=1e18, description="a number")]
Positive = Annotated[float, Meta(ge=0.001, le=1e18, description="a number, 0.001 or more")]


class Formula(Keys, frozen=True):
    """The value (base + per_batch * B + over_batch / B) / divisor, rounded to a multiple. B is the batch size."""

    base: Term = 0
    per_batch: Term = 0
    over_batch: Term = 0
    divisor: Positive = 1
    round: Literal["down", "up"] = "down"
    multiple: Positive = 1

    def at(self, batch_size: float) -> float:
        exact = (self.base + self.per_batch * batch_size + self.over_batch / batch_size) / self.divisor / self.multiple
        return (math.ceil(exact - SLACK) if self.round == "up" else math.floor(exact + SLACK)) * self.multiple


@json_keys("interval first")
@dataclass(frozen=True)
class EvalSchedule:
    """A schedule at one batch size."""

    interval: float
    first: float | None
    """This is None if any checkpoint may be the first."""

    @property
    def grid(self) -> Grid:
        return Grid(self.interval, self.first or 0, self.first or 0)


class Schedule(Keys, frozen=True):
    interval: Positive | Formula
    """A plain number of samples is rounded up to whole batches."""
    skipped: Formula | None = None
    first_step: Formula | None = None
    not_before: Formula | None = None
    any_first: Annotated[bool, Meta(description="true or false")] = False
    exact: Annotated[Literal["first", "multiples", "all"], Meta(description='"first", "multiples" or "all"')] | None = (
        None
    )
    """What the compliance rules fix exactly.

    "first" fixes the first eval, "multiples" also keeps all evals on the interval's multiples, and "all" fixes every
    eval.
    """

    def __post_init__(self) -> None:
        if sum(map(bool, (self.skipped, self.first_step, self.not_before, self.any_first))) > 1:
            raise ValueError("Give at most one of skipped, first_step, not_before and any_first.")

    def at(self, batch_size: float, in_samples: bool) -> EvalSchedule | None:
        """The schedule at a batch size. This is None if the formula gives no usable interval there."""
        if isinstance(self.interval, Formula):
            interval = self.interval.at(batch_size)
        else:
            interval = math.ceil(self.interval / batch_size - SLACK) * batch_size if in_samples else self.interval
        return (
            EvalSchedule(to_number(interval) or interval, to_number(self._first(interval, batch_size)))
            if interval > 0
            else None
        )

    def _first(self, interval: float, batch_size: float) -> float | None:
        if self.first_step:
            return max(1, self.first_step.at(batch_size)) * batch_size
        if self.not_before:
            return max(1, math.ceil(self.not_before.at(batch_size) / interval - SLACK)) * interval
        skipped = max(0, self.skipped.at(batch_size)) if self.skipped else 0
        return None if self.any_first else (skipped + 1) * interval
