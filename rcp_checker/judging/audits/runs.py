"""Audits of single runs, and of runs that repeat each other."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import Hidden, grouped
from rcp_checker.base.words import figure, fixed, listed, quoted
from rcp_checker.judging.audits.registry import of_every_experiment, of_runs
from rcp_checker.mllog.attempts import seem_resumed
from rcp_checker.mllog.machine import differing_keys
from rcp_checker.mllog.run import Failed
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.settings import mixed_settings, variants_of


@of_runs
def duplicate_runs(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """Weak scaling is exempt, because its instances start together and may stop together."""
    alike = {} if experiment.weak_scaling else grouped(experiment.runs, lambda run: run.identity.times)
    for times, copies in alike.items():
        if times and len(copies) > 1:
            message = (
                f"{listed(run.file for run in copies)} are one run: they start at {times[0]} ms and stop at "
                f"{times[1]} ms. Replace each copy with a run of its own."
            )
            yield Finding.of("duplicate-run", message, copies[1].file).concerning(logs=(run.file for run in copies))


@of_runs
def missed_targets(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in experiment.runs:
        if benchmark.eval_spec.any_order and benchmark.eval_spec.first_met(run.evals):
            continue
        if run.final_eval and not benchmark.eval_spec.met_by(run.final_eval.qualities):
            if late := benchmark.eval_spec.first_met(run.anomalies.late_evals):
                message = (
                    f"The eval that meets the target, at {figure(late.position)}, is logged after the run_stop. The "
                    f"official tools accept that, and take the eval before it, at {figure(run.value)}, for the run's "
                    "value. Log each eval before the run_stop."
                )
                yield Finding.of("target-not-met", message, run.file, late.line, "warning")
                continue
            qualities = " and ".join(f"{quality:.8g}".replace("nan", "NaN") for quality in run.final_eval.qualities)
            message = (
                f"The run says success, but its eval at {figure(run.value)} gives {qualities}, and the target is "
                f"{benchmark.eval_spec.goal}. A run may stop only once it meets the target."
            )
            yield Finding.of("target-not-met", message, run.file, run.final_eval.line)


@of_runs
def early_ends(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """The rules allow for a run that crashed, and accepted results have them."""
    for run in experiment.runs:
        if run.state in ("died", "empty") and not (isinstance(run.outcome, Failed) and run.outcome.uncounted):
            what = "ends without a run_stop" if run.has_events else "is empty"
            message = (
                f"{run.file} {what}, so it counts as not converged. If the job finished, copy its log again. If it is "
                "still running, `rcp-tool runs --running` follows it."
            )
            yield Finding.of("log-ends-early", message, run.file)


@of_runs
def several_attempts(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in experiment.runs:
        if run.anomalies.attempts > 1 and not run.timeline.resumed:
            message = (
                f"The file holds {run.anomalies.attempts} attempts, and only the last one counts. "
                "Give each run its own file."
            )
            yield Finding.of("multiple-attempts", message, run.file, run.timeline.start_line)


@of_runs
def conflicting_stops(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in experiment.runs:
        if run.anomalies.stops_conflict:
            message = "This run_stop contradicts an earlier one, and the later one counts. Log one status for each run."
            yield Finding.of("conflicting-stops", message, run.file, run.timeline.stop_line)


@of_runs
def missing_times(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in experiment.runs:
        if run.converged and run.minutes is None and not run.timeline.resumed:
            message = "The run has no readable run_start and run_stop times in that order, so the result has no score."
            yield Finding.of("no-run-time", message, run.file, run.timeline.stop_line)


@of_runs
def cache_clears(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    started = [run for run in experiment.runs if run.timeline.start_line]
    if files := [run.file for run in started if run.config.cache_cleared is None]:
        message = (
            f"No cache_clear is logged in {listed(files)}, so an earlier run may have warmed the cache. Clear it "
            "before each run, and log that."
        )
        yield Finding.of("cache-not-cleared", message, files[0]).concerning(logs=files)
    if files := [run.file for run in started if run.config.cache_cleared is False]:
        where = "every log" if len(files) == len(experiment.runs) > 1 else listed(files)
        message = f"cache_clear is logged as false in {where}. Confirm that each run began with a cold cache."
        yield Finding.of("cache-clear-false", message, files[0]).concerning(logs=files)


@of_runs
def resumes(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in experiment.runs:
        if run.timeline.resumed and run.state not in ("died", "not-converged"):
            message = (
                f"The run took up from a checkpoint: its first eval after this run_start is at "
                f"{figure(run.evals[0].position)} {benchmark.unit}. The time to train runs from the start of training, "
                "and this covers the last leg alone, so there is no score. Run it again in one piece."
            )
            yield Finding.of("resumed-run", message, run.file, run.timeline.start_line)


@of_runs
def likely_resumes(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for run in () if benchmark.eval_spec.evaluates_later else seem_resumed(experiment.runs):
        if run.state not in ("died", "not-converged"):
            first = run.evals[0]
            message = (
                f"The run may have taken up from a checkpoint, which is a guess from the other runs. It reaches its "
                f"first eval, at {figure(first.position)} {benchmark.unit}, {fixed(first.minutes, 1)} minutes after "
                "run_start, far sooner than they could. If it did, its time is too short: run it again in one piece."
            )
            yield Finding.of("resumed-run", message, run.file, first.line, "warning")


@of_runs
def differing_settings(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for key, variants in mixed_settings(experiment.runs, benchmark).items():
        files = [run.file for each in variants[1:] for run in each.holders]
        odd, values = variants[-1].holders[0], listed((quoted(each.value) for each in variants), 4)
        cases = (f"{quoted(value)} in {listed(run.file for run in runs)}" for value, runs in variants[:4])
        difference = f"{key}: {values}. It is {'; '.join(cases)}"
        if all(isinstance(each.value, Hidden) for each in variants):
            difference = f"{key}. It has another value than most in {listed(files)}"
        message = (
            f"The runs differ in {difference}. The rules ask for the same hyperparameters in all runs of a result."
        )
        yield Finding.of("mixed-settings", message, odd.file, odd.config.setting_lines[key]).concerning(key, files)


@of_every_experiment
def differing_platforms(experiment: Experiment) -> Iterator[Finding]:
    """One finding tells the first thing in which the machines differ, and names the others."""
    if not (keys := differing_keys({run.machine for run in experiment.runs})):
        return
    key, *others = keys
    variants = variants_of(experiment.runs, lambda run: run.machine.values)[key]
    cases = (f"{quoted(value)} in {listed((run.file for run in runs), 3)}" for value, runs in variants[:4])
    besides = f" They also differ in {listed(others)}." if others else ""
    message = (
        f"The runs log {len(variants)} values of {key}: {'; '.join(cases)}.{besides} A result is measured on one "
        "system, with one configuration. If these are names for the same, log one of them in all runs."
    )
    odd = variants[-1].holders[0]
    files = (run.file for each in variants[1:] for run in each.holders)
    yield Finding.of("mixed-platforms", message, odd.file, odd.machine.traits[key].line).concerning(key, files)


@of_runs
def nan_qualities(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """Only runs without a run_stop are audited, since a run_stop already says how a run ended."""
    for run in (run for run in experiment.runs if run.timeline.stop_line is None):
        if bad := next((each for each in run.evals if any(q != q for q in each.qualities)), None):
            message = f"The eval at {figure(bad.position)} {benchmark.unit} is NaN. Training may have diverged."
            yield Finding.of("nan-quality", message, run.file, bad.line)
