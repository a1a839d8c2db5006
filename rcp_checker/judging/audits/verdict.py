"""Audits of a verdict: what it rests on, and what would change it."""

import math
from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.audits.kinds import Case, of_any_result, of_verdict
from rcp_checker.judging.result import JUDGED, Result
from rcp_checker.judging.score import mean_so_far
from rcp_checker.judging.verdict import decide, valued
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Eval, Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.faults import UNIT_RATIO, record_errors
from rcp_checker.reference.targets import target_faults
from rcp_checker.stats.official import passing_floor


@of_verdict
def unit_mismatch(case: Case) -> Iterator[Finding]:
    result, curve, mean = case.result, case.curve, case.mean
    expected = result.rcp_mean or curve.points[-1].mean
    if expected / UNIT_RATIO <= mean <= expected * UNIT_RATIO:
        return
    reading = curve.benchmark.reading
    ratio = max(mean, expected) / min(mean, expected) if mean else math.inf
    if reading.samples_event and all(run.final_eval and run.value == run.final_eval.position for run in _done(result)):
        cause = f"If the logs count samples in {reading.samples_event}, give --bert-train-samples."
    elif reading.samples_event:
        cause = f"If {reading.samples_event} is the size of the data set, leave out --bert-train-samples."
    elif 0.5 <= ratio / (result.batch_size or 1) <= 2:
        cause = f"That is about the batch size, so {reading.position} or the RCPs may count steps, not samples."
    else:
        cause = f"Check that {reading.position} counts {result.unit}, and that {result.ruleset} is the right ruleset."
    message = (
        f"The mean of {figure(mean)} is over {UNIT_RATIO} times away from the reference's {figure(expected)} "
        f"{result.unit}. {cause}"
    )
    yield Finding.of("unit-mismatch", message)


def _done(result: Result) -> list[Run]:
    return [run for run in result.runs if run.converged]


def earlier_success(run: Run, reading: Reading) -> Eval | None:
    """The first eval that met the target, if the run went on after it."""
    if reading.any_order or run.final_eval is None or run.final_eval.position != run.value:
        return None
    return reading.first_met(each for each in run.evals if each.position < run.value)


@of_verdict
def trained_past_target(case: Case) -> Iterator[Finding]:
    result, curve = case.result, case.curve
    earlier = [earlier_success(run, curve.benchmark.reading) for run in result.runs]
    late = [(run, first) for run, first in zip(result.runs, earlier, strict=True) if first]
    if not late:
        return
    values = [
        first.position if first else run.value for run, first in zip(result.runs, earlier, strict=True) if not run.live
    ]
    mean = mean_so_far(values, curve.benchmark.trim) or 0.0
    verdict = decide(result.limit, mean) + (" so far" if result.provisional else "")
    cases = listed((f"{r.file} at {figure(first.position)}, not {figure(r.value)}" for r, first in late), 3)
    message = (
        f"An earlier eval already met the target: {cases}. From there the mean would be {figure(mean)} {result.unit} "
        f"against a limit of {figure(result.min_mean)}, and the verdict {verdict}. Stop each run at the first eval "
        "that meets the target."
    )
    run, first = late[0]
    yield Finding.of("trained-past-target", message, run.file, first.line)


@of_verdict
def faulty_rcps(case: Case) -> Iterator[Finding]:
    result, curve = case.result, case.curve
    for point in result.limit.points if result.limit else ():
        for error in record_errors(point.record, curve.benchmark):
            message = (
                f"The verdict relies on an RCP with the lint error {error.code}, in {curve.source.name}. "
                f"{error.message} Tell the reference's owner."
            )
            yield Finding.of("faulty-rcp", message)


@of_verdict
def other_targets(case: Case) -> Iterator[Finding]:
    for point in case.result.limit.points if case.result.limit else ():
        for fault in target_faults(point.record, case.curve.benchmark):
            yield Finding.of("other-target", f"The verdict relies on {fault.message}")


@of_verdict
def too_many_runs(case: Case) -> Iterator[Finding]:
    count, required = len(case.result.runs), case.curve.benchmark.runs
    if count > required and not case.result.weak_scaling:
        message = (
            f"The result has {count} runs, and a submission must have {required}. All of them were used here. "
            "`rcp-tool select` applies the rule that says which to submit."
        )
        yield Finding.of("too-many-runs", message)


@of_verdict
def allowance_used(case: Case) -> Iterator[Finding]:
    result, limit, mean = case.result, case.result.limit, case.mean
    if limit and result.status == "pass" and mean < passing_floor(limit.without_allowance):
        message = (
            f"It passes only through the allowance of {figure(limit.without_allowance - limit.min_mean)} "
            f"{result.unit}: the mean is {figure(mean)}, and the t-test alone sets the limit at "
            f"{figure(limit.without_allowance)}. "
        )
        granted = case.curve.benchmark.rules_allowance >= case.curve.benchmark.allowance
        message += f"The written rules {'grant' if granted else 'do not grant'} the allowance in {result.ruleset}."
        yield Finding.of("allowance-used", message, severity="note" if granted else None)


@of_verdict
def methods_disagree(case: Case) -> Iterator[Finding]:
    result, other, benchmark = case.result, case.curve.by_other_method, case.curve.benchmark
    runs = valued(case.experiment.runs, benchmark.reading, other.method)
    mean = mean_so_far([run.value for run in runs], benchmark.trim) or 0.0
    limit = other.limit_at(case.batch_size)
    if result.status in JUDGED and limit and (status := decide(limit, mean)) != result.status:
        message = (
            f"`rcp-check --method {other.method}` gives {status}: its limit is {figure(limit.min_mean)} "
            f"{result.unit}, and the mean is {figure(mean)}. Submissions are judged by the official method."
        )
        yield Finding.of("methods-disagree", message)


@of_verdict
def own_point_disagrees(case: Case) -> Iterator[Finding]:
    own = case.curve.point_at(case.batch_size)
    if own is None or not own.pruned_by or case.result.status not in JUDGED:
        return
    limit = case.curve.limit_of(own)
    if limit.passes(case.mean) != (case.result.status == "pass"):
        message = (
            f"The RCP at this very batch size is pruned. Its own limit of {figure(limit.min_mean)} {case.result.unit} "
            f"would give {decide(limit, case.mean)} for the mean of {figure(case.mean)}. The verdict rests on the "
            "points that are kept, as the rules say."
        )
        yield Finding.of("own-point-disagrees", message)


@of_verdict
def one_epoch_short(case: Case) -> Iterator[Finding]:
    result, limit, grid = case.result, case.result.limit, case.result.grid
    from_zero = result.unit == "epochs" and grid is not None and grid.first == 0 and grid.step == 1
    if from_zero and limit and result.status in ("fail", "missing-rcp") and limit.passes(case.mean + 1):
        message = (
            f"The logs count epochs from 0. Counted from 1, the mean would be {figure(case.mean + 1)}, which passes "
            f"the limit of {figure(limit.min_mean)}. Compare epoch_num with the reference's logs."
        )
        yield Finding.of("one-epoch-short", message)


@of_any_result
def uncounted_convergence(result: Result, curve: Curve, batch_size: float) -> Iterator[Finding]:
    """A fast run without its run_stop is trimmed as the slowest, which can turn a fail into a pass."""
    lost = [(run, run.uncounted) for run in result.runs if run.uncounted]
    if not lost:
        return
    values = [run.uncounted.position if run.uncounted else run.value for run in result.runs if not run.live]
    mean, limit = mean_so_far(values, curve.benchmark.trim) or 0.0, curve.limit_at(batch_size)
    verdict = "the result would still be invalid"
    if values.count(math.inf) <= curve.benchmark.trim:
        verdict = f"the mean would be {figure(mean)} {result.unit}, and the verdict {decide(limit, mean)}"
        verdict += " so far" * (len(values) < curve.benchmark.runs)
    cases = listed(f"{run.file} at {figure(met.position)}" for run, met in lost)
    message = (
        f"A log met the target and does not end in a run_stop, so it counts as not converged: {cases}. If it counted, "
        f"{verdict}. Copy the log again, or find why the job ended there."
    )
    yield Finding.of("uncounted-convergence", message, lost[0][0].file, lost[0][1].line)
