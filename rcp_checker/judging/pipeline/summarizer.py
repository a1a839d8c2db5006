"""The arithmetic by which MLCommons' summarizer gets a score from the runs that comply."""

from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.mllog.run import Run


class Span(NamedTuple):
    """A run from its run_start to its run_stop."""

    file: str
    start_ms: float
    stop_ms: float

    @property
    def milliseconds(self) -> float:
        return self.stop_ms - self.start_ms

    @property
    def minutes(self) -> float:
        return self.milliseconds / 60_000


def span_of(run: Run) -> Span | None:
    """The times that the summarizer takes from a log. This is None for a log that it takes for the slowest run.

    Of a run that was not held against the rule files, we assume that it complies if it converged.
    """
    if run.compliance is None:
        accepted, start, stop = run.converged, run.timeline.start_ms, run.timeline.stop_ms
    else:
        facts = run.compliance.facts
        accepted, start, stop = run.compliance.complies, facts.run_start_ms, facts.run_stop_ms
    return Span(run.file, start, stop) if accepted and start is not None and stop is not None else None


def spans_of(runs: Sequence[Run]) -> list[Span]:
    return [span for run in runs if (span := span_of(run))]


def counted_spans(spans: Sequence[Span], refused: int, trim: int) -> list[Span]:
    """The runs that the olympic mean keeps. Each of the `refused` logs takes the place of one of the slowest runs.

    None are kept if more logs are refused than the mean trims at one end.
    """
    if refused > trim:
        return []
    by_time = sorted(spans, key=lambda span: span.milliseconds)
    return by_time[trim : max(0, len(spans) + refused - trim)]


def mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def minutes_to_train_all(spans: Sequence[Span], least: int) -> float | None:
    """The score of HPC weak scaling: from the first start to the last stop, if enough models were trained."""
    if not spans or len(spans) < least:
        return None
    return (max(span.stop_ms for span in spans) - min(span.start_ms for span in spans)) / 60_000
