"""The audit of when runs evaluate."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.audits.exact_schedule import inexact_evals
from rcp_checker.judging.audits.registry import of_runs
from rcp_checker.mllog.run import Eval, Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.schedule import EvalSchedule
from rcp_checker.submission.experiment import Experiment

TOLERANCE = 0.05
"""Evals may be off by this share, because sequences are packed and some logs give positions one batch too low."""
BEFORE_TRAINING = 0.25
"""An eval within this share of the first interval is an extra one, made before training, and is ignored."""


@of_runs
def eval_schedule(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    batch_size = experiment.usual_batch_size
    rule = benchmark.evals_at(batch_size) if batch_size else None
    if not (rule and batch_size):
        return
    runs = [(run, evals) for run in experiment.runs if not run.timeline.resumed and (evals := _in_training(run, rule))]
    slack = batch_size if benchmark.unit == "samples" else 0
    gaps = list(_odd_gaps(runs, rule, benchmark.unit))
    if benchmark.schedule and benchmark.schedule.exact:
        yield from gaps or inexact_evals(experiment, benchmark, rule, batch_size)
    else:
        yield from gaps or _odd_first(runs, rule, slack, benchmark.unit)


def _in_training(run: Run, rule: EvalSchedule) -> list[Eval]:
    evals = sorted({each.position: each for each in run.evals}.values(), key=lambda each: each.position)
    return evals[1:] if evals and evals[0].position < BEFORE_TRAINING * rule.interval else evals


def _odd_gaps(runs: Sequence[tuple[Run, list[Eval]]], rule: EvalSchedule, unit: str) -> Iterator[Finding]:
    """A run is off the schedule if most of its gaps are. One gap alone may be that of an extra eval at the very end."""
    gaps = {run.file: [b.position - a.position for a, b in itertools.pairwise(evals)] for run, evals in runs}
    low, high = (rule.interval * (1 + side * TOLERANCE) for side in (-1, 1))
    kept = {file: sum(low <= gap <= high for gap in own) for file, own in gaps.items()}
    least = 2 if any(kept.values()) else 1
    odd = [(run, evals) for run, evals in runs if len(gaps[run.file]) >= max(least, 2 * kept[run.file] + 1)]
    usual = statistics.median_low([gap for run, _ in odd for gap in gaps[run.file]] or [rule.interval])
    if not low <= usual <= high:
        effect = (
            "Rarer evals save time, and make a run seem to converge later"
            if usual > high
            else "More frequent evals stop a run sooner"
        )
        found = f"Evals are {figure(round(usual, 9))} {unit} apart, and the rules say {figure(rule.interval)}"
        yield _finding("interval", found, effect, odd, len(runs), odd[0][1][1].line)


def _odd_first(
    runs: Sequence[tuple[Run, list[Eval]]], rule: EvalSchedule, batch: float, unit: str
) -> Iterator[Finding]:
    """Report a first eval that is off the schedule in at least half of the runs. One log alone may have lost a line."""
    if (first := rule.first) is None:
        return
    low, high = min(first * (1 - TOLERANCE), first - batch), first * (1 + TOLERANCE)
    odd = [(run, evals) for run, evals in runs if not low <= evals[0].position <= high]
    if odd and 2 * len(odd) >= len(runs):
        usual = statistics.median_low(evals[0].position for _, evals in odd)
        later = "A later first eval saves time, and can make a run seem to converge later"
        earlier = "Earlier evals can stop a run sooner"
        found = f"The first eval is at {figure(usual)} {unit}, and the rules say {figure(first)}"
        yield _finding("first-eval", found, later if usual > first else earlier, odd, len(runs), odd[0][1][0].line)


def _finding(
    subject: str, found: str, effect: str, odd: Sequence[tuple[Run, list[Eval]]], runs: int, line: int
) -> Finding:
    where = "every run" if len(odd) == runs else listed((run.file for run, _ in odd), 3)
    message = f"{found}. {effect}. This holds for {where}. Evaluate on the schedule that the rules give."
    return Finding.of("eval-schedule", message, odd[0][0].file, line).concerning(subject, (run.file for run, _ in odd))
