"""Findings about a verdict: what it rests on, and what would change it."""

import math
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import figure, listed
from rcp_checker.check.result import JUDGED, Result
from rcp_checker.check.verdict import decide
from rcp_checker.mllog.lines import line_at
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Eval, Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.faults import record_errors
from rcp_checker.stats.official import passing_floor
from rcp_checker.submission.package import PARAMS_NAME
from rcp_checker.submission.scaling import SCALING_NAME, agrees, read_scaling
from rcp_checker.submission.score import mean_so_far

UNIT_RATIO = 10


def verdict_findings(result: Result, curve: Curve, logs: Sequence[Log]) -> Iterator[Finding]:
    if result.mean is None or result.batch_size is None:
        return
    yield from _unit_mismatch(result, curve, result.mean)
    yield from _trained_past_target(result, curve, logs)
    yield from _faulty_rcps(result, curve)
    if len(result.runs) > curve.benchmark.runs and not result.weak_scaling:
        message = (
            f"The result has {len(result.runs)} runs, and a submission must have {curve.benchmark.runs}. All of them "
            "were used here. `rcp-tool select` applies the rule that says which to submit."
        )
        yield Finding("too-many-runs", "warning", message)
    if result.status in JUDGED:
        yield from _scaling_mismatch(result)
        yield from _allowance_used(result, result.mean)
        yield from _methods_disagree(result, curve, result.batch_size, result.mean)


def bypass_findings(result: Result, granted: bool, file: str | None) -> Iterator[Finding]:
    source = file or "--bypass"
    if result.bypassed:
        message = f"The status is {result.status}, and only {source} lets it through. The committee must review it."
        yield Finding("bypass-needed", "warning", message, file)
    elif granted and result.status == "pass":
        step = f"Remove it from {PARAMS_NAME} if no other result needs it." if file else "Leave it out."
        yield Finding("bypass-unneeded", "note", f"The result passes without the bypass from {source}. {step}", file)


def _unit_mismatch(result: Result, curve: Curve, mean: float) -> Iterator[Finding]:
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
    yield Finding("unit-mismatch", "warning", message)


def _done(result: Result) -> list[Run]:
    return [run for run in result.runs if run.converged]


def _earlier_success(run: Run, reading: Reading) -> Eval | None:
    """The first eval that met the target, if the run went on after it."""
    if run.final_eval is None or run.final_eval.position != run.value:
        return None
    return next((each for each in run.evals if each.position < run.value and reading.met_by(each.qualities)), None)


def _trained_past_target(result: Result, curve: Curve, logs: Sequence[Log]) -> Iterator[Finding]:
    earlier = [_earlier_success(run, curve.benchmark.reading) for run in result.runs]
    late = [(log, run, first) for log, run, first in zip(logs, result.runs, earlier, strict=True) if first]
    if not late:
        return
    values = [first.position if first else run.value for run, first in zip(result.runs, earlier, strict=True)]
    mean = mean_so_far(values, curve.benchmark.trim) or 0.0
    verdict = decide(result.limit, mean) + (" so far" if result.provisional else "")
    cases = listed((f"{r.file} at {figure(first.position)}, not {figure(r.value)}" for _, r, first in late), 3)
    message = (
        f"An earlier eval already met the target: {cases}. From there the mean would be {figure(mean)} {result.unit} "
        f"against a limit of {figure(result.min_mean)}, and the verdict {verdict}. Stop each run at the first eval "
        "that meets the target."
    )
    log, _, first = late[0]
    yield Finding("trained-past-target", "warning", message, log.name, line_at(log.path, first.offset))


def _faulty_rcps(result: Result, curve: Curve) -> Iterator[Finding]:
    for point in result.limit.points if result.limit else ():
        for error in record_errors(point.record, curve.benchmark):
            message = (
                f"The verdict relies on an RCP with the lint error {error.code}, in {curve.source.name}. "
                f"{error.message} Tell the reference's owner."
            )
            yield Finding("faulty-rcp", "warning", message)


def _scaling_mismatch(result: Result) -> Iterator[Finding]:
    if not result.whole_folder or result.scaling_factor is None:
        return
    try:
        stored = read_scaling(result.path)
        if stored is None or agrees(stored, result.scaling_factor):
            return
        found = f"The file holds {stored:.6g}."
    except InputError as error:
        found = f"The file holds no factor. {error.finding.message}"
    message = (
        f"{found} The logs give {result.scaling_factor:.6g}. Unless the review committee set the file, "
        "mend it with --write-scaling --force."
    )
    yield Finding("scaling-mismatch", "warning", message, SCALING_NAME)


def _allowance_used(result: Result, mean: float) -> Iterator[Finding]:
    limit = result.limit
    if limit and result.status == "pass" and mean < passing_floor(limit.without_allowance):
        message = (
            f"It passes only through the allowance of {figure(limit.without_allowance - limit.min_mean)} "
            f"{result.unit}: the mean is {figure(mean)}, and the t-test alone sets the limit at "
            f"{figure(limit.without_allowance)}. Confirm that the round's rules grant the allowance."
        )
        yield Finding("allowance-used", "note", message)


def _methods_disagree(result: Result, curve: Curve, batch_size: float, mean: float) -> Iterator[Finding]:
    other = curve.by_other_method
    limit = other.limit_at(batch_size)
    if limit and (status := decide(limit, mean)) != result.status:
        message = (
            f"--method {other.method} gives {status}: its limit is {figure(limit.min_mean)} {result.unit}, and the "
            f"mean is {figure(mean)}. Submissions are judged by the official method."
        )
        yield Finding("methods-disagree", "note", message)
