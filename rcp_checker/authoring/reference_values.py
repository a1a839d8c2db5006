"""A reference run's value is its first eval that meets the target, however its log goes on or ends."""

from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.base.words import figure, listed
from rcp_checker.mllog.attempts import usual_gap
from rcp_checker.mllog.convergence import RESTORE
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.run import Converged, Eval, Failed, Run, RunOutcome, Unknown
from rcp_checker.mllog.value_policy import ValuePolicy

WIDE_GAP = 1.5


def at_target(logged: Run, policy: ValuePolicy, earliest: float) -> Run:
    """The run with all its evals. It has converged if one of them meets the target.

    `earliest` is the first eval of any run at its batch size.
    """
    run = replace(logged, evals=_history(logged, policy.spec))
    return replace(run, outcome=_outcome(run, policy, earliest))


def _outcome(run: Run, policy: ValuePolicy, earliest: float) -> RunOutcome:
    met = policy.first_met(run)
    if met is None or met.final_eval is None:
        # What a run_stop claims is a fault in a submission, and makes no difference here.
        unreadable = isinstance(run.outcome, Unknown) and run.outcome.fault and not run.outcome.evals_are_sound
        return run.outcome if unreadable else Failed(run.state)
    if doubt := _doubt(run, met.final_eval, policy.spec, earliest):
        return Unknown(run.state, doubt)
    return _in_samples(run, met, policy.samples_event) if policy.samples_event else met


def _history(run: Run, spec: EvalSpec) -> tuple[Eval, ...]:
    """A resumed run began in the attempt before. A relaunch that died does not undo one that had got there."""
    own = (*run.evals, *run.anomalies.late_evals)
    if run.timeline.resumed:
        return (*run.anomalies.earlier_evals, *own)
    if run.state == "died" and not spec.first_met(own) and spec.first_met(run.anomalies.earlier_evals):
        return run.anomalies.earlier_evals
    return own


def eval_before(run: Run, met: Eval) -> Eval | None:
    return max((each for each in run.evals if each.position < met.position), key=lambda e: e.position, default=None)


def _follows_gap(run: Run, met: Eval) -> bool:
    before = eval_before(run, met)
    gap = usual_gap([each.position for each in run.evals])
    return bool(before and gap and met.position - before.position > WIDE_GAP * gap)


def _doubt(run: Run, met: Eval, spec: EvalSpec, earliest: float) -> Finding | None:
    """Whether an eval that met the target sooner may be lost. Damage with no eval missing is to something else."""
    late_start = eval_before(run, met) is None and met.position > earliest
    if late_start and run.timeline.resumed:
        message = "The run took up from a checkpoint, and its first eval here meets the target. Add its earlier log."
        return Finding.of("resumed-run", message, run.file, met.line)
    line = run.anomalies.quirks.get("damage")
    if line and (_half_met(run, met, spec) or (line < met.line and (late_start or _follows_gap(run, met)))):
        message = (
            f"The log is damaged, and an eval before {figure(met.position)} may be lost, so it is unknown where the "
            f"run first met the target. {RESTORE}"
        )
        return Finding.of("damaged-event", message, run.file, line)
    return None


def _half_met(run: Run, met: Eval, spec: EvalSpec) -> bool:
    """With separate metrics: an earlier eval that lacks a quality, and is good in the others."""
    return any(
        all(
            quality is None or target.met_by(quality)
            for target, quality in zip(spec.targets, each.qualities, strict=True)
        )
        for each in run.evals
        if each.position < met.position
    )


def _in_samples(run: Run, met: Converged, samples_event: str) -> RunOutcome:
    """That event counts the samples at the run's end, so it serves only a run that stopped at the target."""
    if isinstance(run.outcome, Converged) and not went_past(replace(run, outcome=met)):
        return Converged(run.value, met.final_eval, met.state)
    message = (
        f"The run has no run_stop at the target, so its last {samples_event} is not its value. Leave out "
        "--bert-train-samples."
    )
    return Unknown(run.state, run.fault or Finding.of("missing-key", message, run.file))


def went_past(run: Run) -> bool:
    return run.final_eval is not None and any(each.position > run.final_eval.position for each in run.evals)


def remarks(size: int, runs: Sequence[Run], spec: EvalSpec) -> Iterator[Finding]:
    """How the logs of these converged runs differ from a submission's."""
    among = f"of {len(runs)} runs at batch size {figure(size)}"
    if past := sum(map(went_past, runs)):
        message = f"{past} {among} went past the target. Each counts at its first eval with {spec.goal}."
        yield Finding.of("past-target", message)
    if files := [run.file for run in runs if run.state != "converged"]:
        message = (
            f"{len(files)} {among} logged no successful run_stop: {listed(files, 3)}. Each counts all the same, as it "
            "met the target."
        )
        yield Finding.of("counted-without-stop", message)
    for run in runs:
        if run.final_eval and _follows_gap(run, run.final_eval):
            message = (
                f"An eval is missing just before {figure(run.final_eval.position)}, where the run first meets the "
                "target, so its value may be too high. See whether the log is whole."
            )
            yield Finding.of("gap-before-target", message, run.file, run.final_eval.line)
        if run.anomalies.attempts > 1 and not run.timeline.resumed:
            message = (
                f"The file holds {run.anomalies.attempts} attempts, and counts as one run. Give each run its own file."
            )
            yield Finding.of("multiple-attempts", message, run.file, run.final_eval.line if run.final_eval else None)
