"""A reference run's value is its first eval that meets the target, however its log goes on or ends."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import figure, listed
from rcp_checker.mllog.attempts import usual_gap
from rcp_checker.mllog.convergence import RESTORE
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Eval, Run

WIDE_GAP = 1.5


def at_target(run: Run, reading: Reading, earliest: float, by_samples: bool) -> Run:
    """The run with all its evals, converged if one meets the target. With a `fault`, its value is unknown.

    `earliest` is the first eval of any run at its batch size.
    """
    evals = _history(run, reading)
    met = reading.first_met(evals)
    unmet = replace(run, evals=evals, converged=False, value=math.inf, final_eval=None)
    if met is None:
        # A submission's faults about its target and its run_stop's status are none here.
        moot = run.fault and run.fault.code in ("target-not-met", "unknown-status")
        return replace(unmet, fault=None if moot else run.fault)
    found = replace(unmet, converged=True, value=met.position, final_eval=met, fault=None)
    if doubt := _doubt(found, met, reading, earliest):
        return replace(unmet, fault=doubt)
    return _in_samples(run, found, reading) if by_samples and reading.samples_event else found


def _history(run: Run, reading: Reading) -> tuple[Eval, ...]:
    """A resumed run began in the attempt before. A relaunch that died does not undo one that had got there."""
    own = (*run.evals, *run.late_evals)
    if run.resumed:
        return (*run.earlier_evals, *own)
    if run.state == "died" and not reading.first_met(own) and reading.first_met(run.earlier_evals):
        return run.earlier_evals
    return own


def eval_before(run: Run, met: Eval) -> Eval | None:
    return max((each for each in run.evals if each.position < met.position), key=lambda e: e.position, default=None)


def _follows_gap(run: Run, met: Eval) -> bool:
    before = eval_before(run, met)
    gap = usual_gap([each.position for each in run.evals])
    return bool(before and gap and met.position - before.position > WIDE_GAP * gap)


def _doubt(run: Run, met: Eval, reading: Reading, earliest: float) -> Finding | None:
    """Whether an eval that met the target sooner may be lost. Damage with no eval missing is to something else."""
    late_start = eval_before(run, met) is None and met.position > earliest
    if late_start and run.resumed:
        message = "The run took up from a checkpoint, and its first eval here meets the target. Add its earlier log."
        return Finding.of("resumed-run", message, run.file, met.line)
    line = run.quirks.get("damage")
    if line and (_half_met(run, met, reading) or (line < met.line and (late_start or _follows_gap(run, met)))):
        message = (
            f"The log is damaged, and an eval before {figure(met.position)} may be lost, so it is unknown where the "
            f"run first met the target. {RESTORE}"
        )
        return Finding.of("damaged-event", message, run.file, line)
    return None


def _half_met(run: Run, met: Eval, reading: Reading) -> bool:
    """With separate metrics: an earlier eval that lacks a quality, and is good in the others."""
    return any(
        all(
            quality is None or target.met_by(quality)
            for target, quality in zip(reading.targets, each.qualities, strict=True)
        )
        for each in run.evals
        if each.position < met.position
    )


def _in_samples(logged: Run, found: Run, reading: Reading) -> Run:
    """That event counts the samples at the run's end, so it serves only a run that stopped at the target."""
    if logged.converged and not logged.fault and not went_past(found):
        return replace(found, value=logged.value)
    message = (
        f"The run has no run_stop at the target, so its last {reading.samples_event} is not its value. Leave out "
        "--bert-train-samples."
    )
    fault = logged.fault or Finding.of("missing-key", message, logged.file)
    return replace(found, converged=False, value=math.inf, fault=fault)


def went_past(run: Run) -> bool:
    return run.final_eval is not None and any(each.position > run.final_eval.position for each in run.evals)


def remarks(size: int, runs: Sequence[Run], reading: Reading) -> Iterator[Finding]:
    """How the logs of these converged runs differ from a submission's."""
    among = f"of {len(runs)} runs at batch size {figure(size)}"
    if past := sum(map(went_past, runs)):
        message = f"{past} {among} went past the target. Each counts at its first eval with {reading.goal}."
        yield Finding.of("past-target", message)
    if files := [run.file for run in runs if run.state != "converged"]:
        message = f"{len(files)} {among} met the target, and count without a run_stop that says so: {listed(files, 3)}."
        yield Finding.of("counted-without-stop", message)
    for run in runs:
        if run.final_eval and _follows_gap(run, run.final_eval):
            message = (
                f"An eval is missing just before {figure(run.final_eval.position)}, where the run first meets the "
                "target, so its value may be too high. See whether the log is whole."
            )
            yield Finding.of("gap-before-target", message, run.file, run.final_eval.line)
        if run.attempts > 1 and not run.resumed:
            message = f"The file holds {run.attempts} attempts, and counts as one run. Give each run its own file."
            yield Finding.of("multiple-attempts", message, run.file, run.final_eval.line if run.final_eval else None)
