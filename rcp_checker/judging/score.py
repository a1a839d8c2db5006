"""What a result scores. Every command takes its times and factors from here."""

import math
from collections.abc import Sequence

from msgspec import Struct

from rcp_checker.mllog.run import Run
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.stats.official import mean_so_far


class Score(Struct, frozen=True):
    """A time to train, and the three factors that may scale it."""

    minutes: float
    """The olympic mean of the runs' times or, under weak scaling, the time from the first start to the last stop."""
    factor: float | None = None
    """The factor that the logs give. It is None where there is no RCP test."""
    verified: float | None = None
    """The factor that the verify script applies. It is None where that was not followed, or gives no score."""
    filed: float | None = None
    """The factor in scaling.json. Where the summarizer gives a score it is 1 without that file, and otherwise None."""
    joules: float | None = None
    """The mean energy of a run, before any factor."""
    models: int | None = None
    """How many models were trained, under weak scaling."""

    def times(self, factor: float | None) -> float | None:
        return self.minutes * factor if factor is not None and math.isfinite(factor) else None

    def energy(self, factor: float | None) -> float | None:
        return None if self.joules is None or factor is None else self.joules * factor


def span_of(run: Run, by_rules: bool) -> tuple[float, float] | None:
    """When a run started and stopped. It is None for a run that counts as the slowest, or whose times are unknown.

    `by_rules` follows the summarizer, for which a run counts if its log complies. Otherwise it counts if it converged.
    """
    if by_rules and run.compliance:
        start, stop = run.compliance.facts.run_start_ms, run.compliance.facts.run_stop_ms
        return (start, stop) if run.compliance.complies and start is not None and stop is not None else None
    return run.identity.times if run.converged and run.minutes is not None else None


def run_minutes(run: Run, by_rules: bool) -> float | None:
    """A run that counts as the slowest takes for ever. This is None if a run converged at an unknown time."""
    if span := span_of(run, by_rules):
        return (span[1] - span[0]) / 60_000
    return None if run.converged and not (by_rules and run.compliance) else math.inf


def olympic_minutes(runs: Sequence[Run], trim: int, by_rules: bool = False) -> float | None:
    """This is infinite if more runs count as the slowest than the mean trims, and None if a run's time is unknown."""
    known = [minutes for run in runs if (minutes := run_minutes(run, by_rules)) is not None]
    return mean_so_far(known, trim) if len(known) == len(runs) else None


def weak_score(runs: Sequence[Run], by_rules: bool = False) -> Score | None:
    spans = [span for run in runs if (span := span_of(run, by_rules))]
    if not spans or (not by_rules and any(run.timeline.resumed for run in runs)):
        return None
    starts, stops = zip(*spans, strict=True)
    return Score((max(stops) - min(starts)) / 60_000, models=len(spans))


def published_minutes(
    minutes: float | None, factor: float | None, filed: float | None, ruleset: str | None
) -> float | None:
    """The score by which a round ranks a result.

    The review committee has the last word on scaling.json, so a filed factor comes first. The first rounds scaled no
    score by its logs.
    """
    by_logs = factor if factor and facts_of(ruleset).scales_scores else 1
    return None if minutes is None else minutes * (by_logs if filed is None else filed)
