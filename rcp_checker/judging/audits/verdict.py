"""Audits of a verdict: what it rests on, and what would change it."""

import math
from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.audits.registry import of_any_result, of_verdict
from rcp_checker.judging.verdict import Basis, Measured, Provisional, Tested, apply_value_policy, decide
from rcp_checker.mllog.run import Failed
from rcp_checker.reference.faults import UNIT_RATIO, record_errors
from rcp_checker.reference.targets import target_faults
from rcp_checker.stats.official import mean_so_far, passing_floor


@of_verdict
def unit_mismatch(case: Case, verdict: Measured) -> Iterator[Finding]:
    if verdict.in_other_unit:
        message = (
            f"The mean of {figure(verdict.mean)} is over {UNIT_RATIO} times away from the reference's "
            f"{figure(verdict.basis.expected_mean)} {verdict.basis.curve.benchmark.unit}, so the logs probably count "
            f"something else. {_likely_unit(case, verdict)}"
        )
        yield Finding.of("unit-mismatch", message)


def _likely_unit(case: Case, verdict: Measured) -> str:
    curve, mean, expected = verdict.basis.curve, verdict.mean, verdict.basis.expected_mean
    spec, policy = curve.benchmark.eval_spec, case.experiment.policy
    counts = [run.settings.get(spec.samples_event or "") for run in case.runs if run.converged]
    if policy and policy.samples_event:
        return f"If {spec.samples_event} is the size of the data set, leave out --bert-train-samples."
    if all(isinstance(count, int | float) and 1 / UNIT_RATIO <= count / expected <= UNIT_RATIO for count in counts):
        return f"The logs also have {spec.samples_event}, which is of the right size: give --bert-train-samples."
    ratio = max(mean, expected) / min(mean, expected) if mean else math.inf
    if 0.5 <= ratio / verdict.basis.batch_size <= 2:
        return f"That is about the batch size, so {spec.position} or the RCPs may count steps, not samples."
    return f"Check that {spec.position} counts {curve.benchmark.unit}, and that {curve.ruleset} is the right ruleset."


@of_verdict
def trained_past_target(case: Case, verdict: Measured) -> Iterator[Finding]:
    policy, limit, benchmark = case.experiment.policy, verdict.basis.limit, verdict.basis.curve.benchmark
    late = [(run, first) for run in case.runs if policy and (first := policy.earlier_success(run))]
    if not late:
        return
    earlier = {run.file: first.position for run, first in late}
    mean = mean_so_far([earlier.get(run.file, run.value) for run in case.runs if not run.live], benchmark.trim) or 0.0
    status = decide(limit, mean) + (" so far" if isinstance(verdict, Provisional) else "")
    cases = listed((f"{r.file} at {figure(first.position)}, not {figure(r.value)}" for r, first in late), 3)
    message = (
        f"An earlier eval already met the target: {cases}. From there the mean would be {figure(mean)} "
        f"{benchmark.unit} against a limit of {figure(limit.min_mean if limit else None)}, and the verdict {status}. "
        "Stop each run at the first eval that meets the target."
    )
    run, first = late[0]
    yield Finding.of("trained-past-target", message, run.file, first.line).concerning(logs=earlier)


@of_verdict
def faulty_rcps(case: Case, verdict: Measured) -> Iterator[Finding]:
    curve, limit = verdict.basis.curve, verdict.basis.limit
    for point in limit.points if limit else ():
        for error in record_errors(point.record, curve.benchmark):
            message = (
                f"The verdict relies on an RCP with the lint error {error.code}, in {curve.source.name}. "
                f"{error.message} Tell the reference's owner."
            )
            yield Finding.of("faulty-rcp", message)


@of_verdict
def other_targets(case: Case, verdict: Measured) -> Iterator[Finding]:
    for point in verdict.basis.limit.points if verdict.basis.limit else ():
        for fault in target_faults(point.record, verdict.basis.curve.benchmark):
            yield Finding.of("other-target", f"The verdict relies on {fault.message}")


@of_verdict
def too_many_runs(case: Case, verdict: Measured) -> Iterator[Finding]:
    experiment, required = case.experiment, verdict.basis.curve.benchmark.runs
    if len(experiment.runs) > required and not (experiment.weak_scaling or experiment.in_scratch):
        message = (
            f"The result has {len(experiment.runs)} runs, and a submission must have {required}. This verdict uses all "
            "of them. `rcp-tool select` applies the rule that says which runs to submit."
        )
        yield Finding.of("too-many-runs", message)


@of_verdict
def allowance_used(case: Case, verdict: Measured) -> Iterator[Finding]:
    curve, limit, benchmark = verdict.basis.curve, verdict.basis.limit, verdict.basis.curve.benchmark
    if limit and case.status == "pass" and verdict.mean < passing_floor(limit.without_allowance):
        granted = benchmark.rules_allowance >= benchmark.allowance
        message = (
            f"The result passes only through the allowance of {figure(limit.without_allowance - limit.min_mean)} "
            f"{benchmark.unit}: the mean is {figure(verdict.mean)}, and the t-test alone sets the limit at "
            f"{figure(limit.without_allowance)}. "
            f"The written rules {'grant' if granted else 'do not grant'} the allowance in {curve.ruleset}."
        )
        yield Finding.of("allowance-used", message, severity="note" if granted else None)


@of_verdict
def methods_disagree(case: Case, verdict: Measured) -> Iterator[Finding]:
    if not isinstance(verdict, Tested):
        return
    other = verdict.basis.curve.by_other_method
    values = [run.value for run in apply_value_policy(case.experiment, other.method)]
    mean, limit = mean_so_far(values, other.benchmark.trim) or 0.0, other.limit_at(verdict.basis.batch_size)
    if limit and (status := decide(limit, mean)) != verdict.status:
        message = (
            f"`rcp-check --method {other.method}` gives {status}: its limit is {figure(limit.min_mean)} "
            f"{other.benchmark.unit}, and the mean is {figure(mean)}. Submissions are judged by the official method."
        )
        yield Finding.of("methods-disagree", message)


@of_verdict
def own_point_disagrees(case: Case, verdict: Measured) -> Iterator[Finding]:
    curve = verdict.basis.curve
    own = curve.point_at(verdict.basis.batch_size)
    if own is None or not own.pruned_by or not isinstance(verdict, Tested):
        return
    limit = curve.limit_of(own)
    if limit.passes(verdict.mean) != (verdict.status == "pass"):
        message = (
            f"There is an RCP at this batch size, but it is pruned. Its limit of {figure(limit.min_mean)} "
            f"{curve.benchmark.unit} would give {decide(limit, verdict.mean)} for the mean of {figure(verdict.mean)}. "
            "As the rules say, the verdict uses only the RCPs that remain after pruning."
        )
        yield Finding.of("own-point-disagrees", message)


@of_verdict
def one_epoch_short(case: Case, verdict: Measured) -> Iterator[Finding]:
    grid, unit = verdict.basis.grid, verdict.basis.curve.benchmark.unit
    from_zero = unit == "epochs" and grid is not None and grid.first == 0 and grid.step == 1
    if from_zero and isinstance(verdict, Tested) and case.status != "pass" and verdict.limit.passes(verdict.mean + 1):
        message = (
            f"The logs count epochs from 0. Counted from 1, the mean would be {figure(verdict.mean + 1)}, which passes "
            f"the limit of {figure(verdict.limit.min_mean)}. Compare epoch_num with the reference's logs."
        )
        yield Finding.of("one-epoch-short", message)


@of_any_result
def uncounted_convergence(case: Case, basis: Basis) -> Iterator[Finding]:
    """A fast run without its run_stop is trimmed as the slowest, which can turn a fail into a pass."""
    lost = {run.file: met for run in case.runs if isinstance(run.outcome, Failed) and (met := run.outcome.uncounted)}
    if not lost:
        return
    benchmark = basis.curve.benchmark
    values = [lost[run.file].position if run.file in lost else run.value for run in case.runs if not run.live]
    mean = mean_so_far(values, benchmark.trim) or 0.0
    verdict = "the result would still be invalid"
    if values.count(math.inf) <= benchmark.trim:
        verdict = f"the mean would be {figure(mean)} {benchmark.unit}, and the verdict {decide(basis.limit, mean)}"
        verdict += " so far" * (len(values) < benchmark.runs)
    cases = listed(f"{file} at {figure(met.position)}" for file, met in lost.items())
    message = (
        f"A run met the target, but its log has no run_stop, so it counts as not converged: {cases}. If it counted, "
        f"{verdict}. Copy the log again, or find out why the job ended there."
    )
    file, met = next(iter(lost.items()))
    yield Finding.of("uncounted-convergence", message, file, met.line).concerning(logs=lost)
