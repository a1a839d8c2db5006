"""`rcp-tool compare`."""

import math
import os
from typing import Annotated, get_args

from rcp_checker.analysis.compare.comparison import Comparison, FailOn, Threshold, compare_sides
from rcp_checker.analysis.compare.measure import (
    Better,
    Metric,
    Side,
    measure_event,
    measure_training,
    name_groups,
    unmeasured,
)
from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import InputError, UsageError
from rcp_checker.base.words import unknown
from rcp_checker.commands import options
from rcp_checker.commands.options import Option, as_names, percentage
from rcp_checker.commands.session import Session
from rcp_checker.judging.judge import Judge
from rcp_checker.mllog.metric import last_value, numeric_keys
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.grouping import with_runs
from rcp_checker.submission.loading import RESULTS_OR_JOBS

IN_CI = "As a gate in CI"


def compare(
    base: Annotated[PathLike, Option("BASE", "A folder, tree or log from before the change.")],
    candidate: Annotated[PathLike, Option("CANDIDATE", "The same from after it.")],
    *,
    metric: Annotated[
        str | None, Option("--metric KEY", "Compare this numeric event, or KEY.FIELD, in place of the training.")
    ] = None,
    better: Annotated[
        Better | None, Option("--better NAME", "Say which way --metric is better.", choices=get_args(Better))
    ] = None,
    tolerance: Annotated[
        float | None,
        Option("--tolerance PERCENT", "Exit with 1 if a metric changes by more than this.", IN_CI, percentage),
    ] = None,
    fail_on: Annotated[
        FailOn | None,
        Option(
            "--fail-on NAME", "Say which change exits with 1. By default, a worse one.", IN_CI, choices=get_args(FailOn)
        ),
    ] = None,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    benchmarks: options.Benchmarks = None,
    running: options.Running = None,
    bert_train_samples: options.TrainSamples = False,
    jobs: int = 1,
) -> Comparison:
    """Tell whether a change altered convergence, or only speed.

    Each side is a log, a folder of logs, a tree of results, or a folder that holds a folder for each job.
    Each side also gets its RCP verdict, against the shipped RCPs or those of `rcps`.

    `running` says whether logs without a run_stop are of live jobs. By default their events' times decide. With a
    tolerance they count as failed, so that a job that has just crashed cannot slip through as a live one.
    """
    if (metric is None) != (better is None):
        raise UsageError("--metric and --better go together: say whether higher or lower is better.")
    if not 0 <= (tolerance or 0) < math.inf:
        raise UsageError(f"The tolerance is {tolerance}, but must be a percentage, 0 or more.")
    as_names(better, "direction", get_args(Better))
    as_names(fail_on, "change", get_args(FailOn))
    event = Metric(metric, "", better) if metric and better else None
    gate = Threshold(tolerance or 0, fail_on or "worse") if fail_on or tolerance is not None else None
    if running is None and (gate or event):
        running = False
    session = Session.of(locals())
    return compare_sides(_side(os.fspath(base), session, event), _side(os.fspath(candidate), session, event), gate)


def _side(root: str, session: Session, metric: Metric | None) -> list[Side]:
    experiments = with_runs(list(session.loader.load([root], RESULTS_OR_JOBS)))
    sides = [_measured(experiment, root, session.judge, metric) for experiment in experiments]
    if metric and not any(side.values or side.fault for side in sides):
        known = numeric_keys(next(run.source for each in experiments for run in each.runs if run.has_events))
        raise UsageError(f"{root}: {unknown('metric', metric.name, known)}")
    name_groups(sides)
    return [side for side in sides if side.values or side.fault]


def _measured(experiment: Experiment, root: str, judge: Judge, metric: Metric | None) -> Side:
    side = unmeasured(experiment, root if os.path.isfile(root) else experiment.path, root)
    if side.fault:
        return side
    try:
        experiment.require_events()
        if metric:
            values = {run.file: last_value(run.source, run.file, metric.name) for run in experiment.runs}
            measure_event(side, experiment, metric, values)
        else:
            measure_training(side, experiment, judge)
    except InputError as error:
        side.fault = error.finding
    return side
