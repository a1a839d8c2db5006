"""The training loss of one attempt, thinned as it is read, so that a log of any length takes the same memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rcp_checker.base.structs import replace
from rcp_checker.base.values import to_number
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.run import Eval

SAMPLES = "samples_count"
BIN_WIDTH = 0.02
"""Losses whose positions differ by less than this share are averaged. No number that we read makes 2,100 bins."""
LATEST = 3
RISE = 0.5
"""A loss has diverged once it has risen by this share. Near 0 a share says nothing, so the level counts as 1 there."""
_FIELDS = ("reduced_train_loss", "train_loss", "loss")
_STEP_KEYS = ("step", "step_num")


class Reading(NamedTuple):
    position: float
    loss: float
    """It is NaN for anything but a finite number."""
    line: int


class LossCurve(NamedTuple):
    """The mean loss around each position. Positions are in samples, and rise."""

    positions: tuple[float, ...] = ()
    losses: tuple[float, ...] = ()
    latest: tuple[Reading, ...] = ()
    """The last few as they were logged. Of NaNs in a row only the first is kept."""

    @property
    def nan(self) -> Reading | None:
        """Where the loss turned NaN, if it still is."""
        return self.latest[-1] if self.latest and math.isnan(self.latest[-1].loss) else None

    @property
    def diverged(self) -> Reading | None:
        """The latest reading, if the loss is far above where it began, or has stayed far above its lowest level.

        Accepted runs have spikes, but those pass within a few bins.
        """
        if min(len(self.losses), len(self.latest)) < LATEST or self.nan:
            return None
        lowest = min(max(self.losses[end - LATEST : end]) for end in range(LATEST, len(self.losses) + 1))
        now = min(each.loss for each in self.latest)
        rises = ((now, self.losses[0]), (min(now, *self.losses[-LATEST:]), lowest))
        return self.latest[-1] if any(high - low > RISE * max(low, 1) for high, low in rises) else None


@dataclass
class _Series:
    """The losses whose positions are logged under one key."""

    bins: dict[int, tuple[int, float, float]] = field(default_factory=dict)
    """Each has its count, the sum of its positions and the sum of its losses."""
    latest: tuple[Reading, ...] = ()
    divisor: int = 0
    """The greatest common one of all positions."""
    from_zero: bool = False

    def add(self, reading: Reading) -> None:
        position, loss, _ = reading
        self.divisor, self.from_zero = math.gcd(self.divisor, int(position)), self.from_zero or not position
        if math.isfinite(loss):
            index = math.floor(math.log1p(position) / BIN_WIDTH)
            count, positions, losses = self.bins.get(index, (0, 0, 0))
            self.bins[index] = count + 1, positions + position, losses + loss
        last = self.latest[-1] if self.latest else None
        is_repeat = last and (position <= last.position if math.isfinite(loss) else math.isnan(last.loss))
        if not is_repeat:
            self.latest = (*self.latest[1 - LATEST :], reading)

    def curve(self, samples_each: float, batch_size: float) -> LossCurve:
        """A job that logs a loss at 0 counts before each step, where the others count after it."""
        shift = batch_size if self.from_zero else 0
        bins = [self.bins[index] for index in sorted(self.bins)]
        return LossCurve(
            tuple(samples_each * positions / count + shift for count, positions, _ in bins),
            tuple(losses / count for count, _, losses in bins),
            tuple(each._replace(position=samples_each * each.position + shift) for each in self.latest),
        )


@dataclass
class LoggedLoss:
    """It takes any event, and keeps the losses. A rank's repeat is averaged with the others."""

    by_samples: _Series = field(default_factory=_Series)
    by_step: _Series = field(default_factory=_Series)

    def __copy__(self) -> "LoggedLoss":
        return LoggedLoss(*(replace(each, bins=dict(each.bins)) for each in (self.by_samples, self.by_step)))

    def add(self, event: Event) -> None:
        if (loss := _loss_in(event)) is None:
            return
        for key in (SAMPLES, *_STEP_KEYS):
            if (position := to_number(event.metadata.get(key))) is not None and position >= 0:
                (self.by_samples if key == SAMPLES else self.by_step).add(Reading(position, loss, event.line))
                return

    def curve(self, batch_size: float | None, evals: Sequence[Eval] = ()) -> LossCurve:
        if self.by_samples.latest or not self.by_step.latest or not batch_size:
            return self.by_samples.curve(1, batch_size or 0)
        # Some jobs log their samples as `step`. Those are whole batches, and keep up with the evals.
        evaluated = max((each.position for each in evals), default=0)
        in_batches = self.by_step.divisor % batch_size == 0
        in_samples = in_batches and self.by_step.latest[-1].position * math.sqrt(batch_size) >= evaluated
        return self.by_step.curve(1 if in_samples else batch_size, batch_size)


def _loss_in(event: Event) -> float | None:
    value = event.value
    if event.key == "tracked_stats" and isinstance(value, dict):
        for name in _FIELDS:
            if name in value:
                return _as_loss(value[name])
    return _as_loss(value) if event.key == "train_loss" else None


def _as_loss(value: object) -> float | None:
    if (number := to_number(value)) is not None:
        return number
    return math.nan if isinstance(value, float) or str(value).lower().lstrip("+-") in ("nan", "inf") else None
