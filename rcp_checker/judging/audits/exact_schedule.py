"""The audit of evals whose positions a compliance rule fixes exactly. There, one step off in one run is a finding."""

from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import figure, listed
from rcp_checker.mllog.run import Eval, Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.schedule import EvalSchedule
from rcp_checker.submission.experiment import Experiment

_EXACT = "This rule is exact, so the official compliance checker refuses"


def inexact_evals(
    experiment: Experiment, benchmark: Benchmark, rule: EvalSchedule, batch_size: float
) -> Iterator[Finding]:
    """The official checker sees the evals in the order of the log, and also those after the run_stop."""
    exact = benchmark.schedule.exact if benchmark.schedule else None
    unordered: list[tuple[Run, Eval]] = []
    misplaced: list[tuple[Run, Eval, float]] = []
    for run in (each for each in experiment.runs if not each.timeline.resumed):
        evals = [*run.evals, *run.anomalies.late_evals]
        if (miss := _first_miss(evals, rule, exact)) is None:
            continue
        if benchmark.eval_spec.any_order and _only_out_of_order(evals, rule):
            unordered.append((run, miss[0]))
        else:
            misplaced.append((run, *miss))
    if misplaced:
        run, found, wanted = misplaced[0]
        which = "The first eval" if found in run.evals[:1] else "An eval"
        message = (
            f"{which} is at {_place(found.position, benchmark, batch_size)}, and the rules say "
            f"{_place(wanted, benchmark, batch_size)}. {_EXACT} {listed((each[0].file for each in misplaced), 3)}."
        )
        files = [each[0].file for each in misplaced]
        yield Finding.of("eval-schedule", message, run.file, found.line).concerning("positions", files)
    if unordered:
        message = (
            "The official compliance checker wants an eval of every checkpoint, logged in the order of training. "
            f"Evaluate the checkpoints in order in {listed((run.file for run, _ in unordered), 3)}."
        )
        files = [run.file for run, _ in unordered]
        yield Finding.of("official-differs", message, files[0], unordered[0][1].line).concerning("eval-order", files)


def _first_miss(evals: Sequence[Eval], rule: EvalSchedule, exact: str | None) -> tuple[Eval, float] | None:
    """The first eval that is off the schedule, with the position that the schedule gives it."""
    for index, each in enumerate(evals[:1] if exact == "first" else evals):
        on_grid = round(each.position / rule.interval) * rule.interval
        counted_from_first = rule.first is not None and (index == 0 or exact == "all")
        wanted = (rule.first or 0) + index * rule.interval if counted_from_first else on_grid
        if each.position != wanted:
            return each, wanted
    return None


def _only_out_of_order(evals: Sequence[Eval], rule: EvalSchedule) -> bool:
    """Whether all evals are at positions on the schedule, but were not logged in rising order."""
    positions, first = [each.position for each in evals], rule.first or 0
    allowed = all(position >= first and (position - first) % rule.interval == 0 for position in positions)
    return allowed and positions != sorted(positions)


def _place(position: float, benchmark: Benchmark, batch_size: float) -> str:
    step = f" (step {figure(position / batch_size)})" if benchmark.unit == "samples" else ""
    return f"{figure(position)} {benchmark.unit}{step}"
