"""Apply the RCP test to a result's runs."""

import math
from dataclasses import replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, figure, listed
from rcp_checker.judging.result import Result, Status, with_findings
from rcp_checker.judging.score import mean_so_far, olympic_minutes
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve, Limit
from rcp_checker.stats.grid import Grid, grid_of_evals
from rcp_checker.stats.official import Method, trimmed_indexes

NEWER = "If a point was merged since, give a checkout of mlcommons/logging with --rcps."


def decide(limit: Limit | None, mean: float) -> Status:
    if limit and limit.passes(mean):
        return "pass"
    return "fail" if limit and limit.match != "below" else "missing-rcp"


def valued(runs: tuple[Run, ...], reading: Reading, method: Method) -> tuple[Run, ...]:
    """Of checkpoints in any order, the official tool takes the last logged, and the rules the earliest that is good."""
    if not (reading.any_order and method == "rules"):
        return runs
    earliest = (reading.first_met(run.evals) if run.final_eval else None for run in runs)
    return tuple(
        replace(run, value=met.position, final_eval=met) if met else run
        for run, met in zip(runs, earliest, strict=True)
    )


def logged_grid(runs: tuple[Run, ...]) -> Grid | None:
    """None if the runs' values do not come from their evals' positions."""
    on_evals = [run for run in runs if not run.converged or (run.final_eval and run.final_eval.position == run.value)]
    return grid_of_evals([each.position for each in run.evals] for run in on_evals)


def with_verdict(result: Result, curve: Curve, batch_size: float) -> Result:
    """Fill in the verdict and figures of a result that has its runs."""
    benchmark, limit = curve.benchmark, curve.limit_at(batch_size)
    result = replace(result, curve=curve, rcp_source=curve.source, grid=logged_grid(result.runs))
    failed = [run.file for run in result.runs if not (run.converged or run.live)]
    if len(failed) > benchmark.trim:
        reason = (
            f"{len(failed)} of {counted(len(result.runs), 'run')} did not converge ({listed(failed)}), "
            f"and the rules allow {benchmark.trim}."
        )
        finding = Finding.of("too-few-converged", f"{reason} Find the cause, then run a new set.")
        return with_findings(replace(result, status="invalid", reason=reason), [finding])
    ended = [run.value for run in result.runs if not run.live]
    mean = mean_so_far(ended, benchmark.trim)
    complete = len(ended) == len(result.runs) >= benchmark.runs
    result = replace(
        _with_score(_with_limit(result, limit, mean), limit, benchmark.trim),
        status=decide(limit, mean) if complete and mean is not None else "incomplete",
        provisional=not complete,
        runs=_mark_trimmed(result.runs, benchmark.trim),
    )
    return replace(result, reason=_reason(result, curve))


def _with_limit(result: Result, limit: Limit | None, mean: float | None) -> Result:
    grid = result.grid
    result = replace(result, mean=mean, match="above", eval_interval=grid.step if grid else None)
    if limit is None:
        return result
    margin = None if mean is None else round(mean - limit.min_mean, 9)
    return replace(
        result,
        limit=limit,
        match=limit.match,
        rcp_mean=limit.mean,
        rcp_stdev=limit.stdev,
        min_mean=limit.min_mean,
        rcp_batch_sizes=tuple(point.batch_size for point in limit.points),
        margin_percent=100 * margin / limit.min_mean if margin is not None and limit.min_mean else None,
        margin_evals=margin / grid.step if margin is not None and grid else None,
    )


def _with_score(result: Result, limit: Limit | None, trim: int) -> Result:
    if result.mean is None:
        return result
    factor = limit.scaling_factor(result.mean) if limit else 1.0
    minutes = None if result.weak_scaling else olympic_minutes([run for run in result.runs if not run.live], trim)
    score = minutes * factor if minutes is not None and math.isfinite(factor) else None
    filed = minutes * result.filed_factor if minutes is not None and result.filed_factor is not None else None
    return replace(result, scaling_factor=factor, minutes=minutes, score_minutes=score, filed_score_minutes=filed)


def with_weak_score(result: Result) -> Result:
    """As the summarizer reports HPC weak scaling: from the first start to the last stop, and the models trained."""
    spans = [(run.start_ms, run.stop_ms) for run in result.runs if run.converged and run.start_ms and run.stop_ms]
    if not (result.weak_scaling and spans) or any(run.resumed for run in result.runs):
        return result
    starts, stops = zip(*spans, strict=True)
    return replace(result, time_to_train_all=(max(stops) - min(starts)) / 60_000, number_of_models=len(spans))


def _mark_trimmed(runs: tuple[Run, ...], trim: int) -> tuple[Run, ...]:
    if len(runs) <= 2 * trim or any(run.live for run in runs):
        return runs
    ends = trimmed_indexes([run.value for run in runs], trim)
    return tuple(replace(run, trimmed=True) if index in ends else run for index, run in enumerate(runs))


def still_going(runs: tuple[Run, ...]) -> str:
    live = sum(run.live for run in runs)
    verb = "is" if live == 1 else "are"
    return f"{live} of its {counted(len(runs), 'run')} {verb} still going, so there is no verdict yet."


def _reason(result: Result, curve: Curve) -> str:
    mean, limit = f"{figure(result.mean)} {result.unit}", figure(result.min_mean)
    size = figure(result.batch_size)
    if any(run.live for run in result.runs):
        return still_going(result.runs)
    if result.status == "incomplete":
        return f"It has only {len(result.runs)} of the {result.required_runs} runs, so there is no verdict yet."
    if result.status == "pass":
        return f"The mean of {mean} is not below the limit of {limit}."
    if result.status == "fail":
        return (
            f"It converges significantly faster than the reference: the mean of {mean} is below the limit of {limit}."
        )
    if result.match == "above":
        largest = curve.points[-1].batch_size
        return f"Batch size {size} is above the largest RCP, at {largest:,}, so no limit applies. {NEWER}"
    return (
        f"Batch size {size} is below the smallest RCP in use, at {result.rcp_batch_sizes[0]:,}, "
        f"and the mean of {mean} is below that point's limit of {limit}. {NEWER}"
    )
