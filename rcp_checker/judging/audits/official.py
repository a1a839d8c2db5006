"""Audits of what this checker accepts and the official tools refuse."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.audits.registry import of_every_experiment, of_runs, of_verdict
from rcp_checker.judging.verdict import Measured
from rcp_checker.mllog.run import Quirk
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.params import BYPASS, SEED_BYPASS, TRAIN_SAMPLES, how_to_grant

_QUIRKS: dict[Quirk, str] = {
    "compressed": "The official tools do not read compressed logs. Unpack {files}.",
    "name": 'The official tools know the benchmark only as "{name}". Log that as submission_benchmark in {files}.',
    "batch-size": "The official tools need global_batch_size as a number. Log it without quotes in {files}.",
    "status": 'The official tools count a run only if its status is exactly "success". Spell it that way in {files}.',
    "trailing-text": (
        "Other text follows an event on the same line in {files}, and the official tools cannot parse that. Keep the "
        "job's other output off the lines that hold events."
    ),
    "damage": (
        "An event is damaged in {files}. The official tools cannot parse such a log, even if the verdict does not need "
        "the event. Restore the log from its original."
    ),
}


@of_runs
def quirks(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    for quirk, message in _QUIRKS.items():
        runs = [run for run in experiment.runs if quirk in run.anomalies.quirks]
        if runs:
            text = message.format(files=listed((run.file for run in runs), 3), name=benchmark.name)
            finding = Finding.of("official-differs", text, runs[0].file, runs[0].anomalies.quirks[quirk])
            yield finding.concerning(quirk, (run.file for run in runs))


@of_runs
def bare_logs(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """A log that ends before it names its run counts here as a failed run. The official package checker refuses it."""
    seeds_needed = SEED_BYPASS not in experiment.package.script_flags
    lacks = {
        run.file: [*run.config.lacks, *["seed"] * (seeds_needed and not (run.seeds or run.timeline.start))]
        for run in experiment.runs
        if not (run.live or experiment.in_scratch)
    }
    if files := [file for file, keys in lacks.items() if keys]:
        message = (
            f"The official package checker wants the benchmark, the batch size and a seed in every log, even in that "
            f"of a run that failed. There is no {' or '.join(lacks[files[0]])} in {listed(files, 3)}. Copy the whole "
            "log again or, if the job never began to train, submit the next run in its place."
        )
        yield Finding.of("official-differs", message, files[0]).concerning("bare-log", files)


@of_every_experiment
def too_few_models(experiment: Experiment) -> Iterator[Finding]:
    benchmark, count = experiment.benchmark, len(experiment.runs)
    if benchmark and experiment.weak_scaling and experiment.whole and count < benchmark.runs:
        message = (
            f"The result trains {counted(count, 'model')}, and the official package checker wants at least "
            f"{benchmark.runs} for weak scaling. Train that many at once."
        )
        yield Finding.of("official-differs", message)


@of_verdict
def lenient_flags(case: Case, verdict: Measured) -> Iterator[Finding]:
    """Report a flag that applies here and that the verify script does not find, if the result depends on it."""
    package = case.experiment.package
    needed = {BYPASS: case.bypassed, TRAIN_SAMPLES: verdict.basis.curve.benchmark.eval_spec.samples_event}
    for flag, file in package.flags.items():
        if needed.get(flag) and flag not in package.script_flags and not (flag == BYPASS and case.options.bypass):
            message = f"The result needs {flag}, but the verify script does not find it here. {how_to_grant(flag)}"
            yield Finding.of("official-differs", message, file).concerning(flag)
