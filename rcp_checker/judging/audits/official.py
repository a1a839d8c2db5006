"""Audits of what this checker accepts and the official tools refuse."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.audits.registry import of_every_experiment, of_runs, of_verdict
from rcp_checker.judging.audits.seeds import clashes, unseeded
from rcp_checker.judging.judgement import Case
from rcp_checker.judging.verdict import Measured
from rcp_checker.mllog.run import Quirk
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package import BYPASS, PARAMS_NAME, SEED_BYPASS, TRAIN_SAMPLES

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
    "repeated-seed": (
        "One line of code logs the same seed twice in {files}, and the official seed check refuses that. Log the seed "
        "on one rank only."
    ),
    "seed-not-a-number": (
        "The official seed check refuses a seed that is not one number in decimal digits, such as a list or "
        '"0x7e6b". Log each seed as a whole number of its own in {files}.'
    ),
}
_OF_SEEDS: tuple[Quirk, ...] = ("repeated-seed", "seed-not-a-number")


@of_runs
def quirks(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    waived = SEED_BYPASS in experiment.package.official_flags
    for quirk, message in _QUIRKS.items():
        runs = [run for run in experiment.runs if quirk in run.anomalies.quirks]
        if runs and not (quirk in _OF_SEEDS and waived):
            text = message.format(files=listed((run.file for run in runs), 3), name=benchmark.name)
            yield Finding.of("official-differs", text, runs[0].file, runs[0].anomalies.quirks[quirk])


@of_runs
def bare_logs(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """A log that ends before it names its run counts here as a failed run. The official package checker refuses it."""
    seeds_needed = SEED_BYPASS not in experiment.package.official_flags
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
        yield Finding.of("official-differs", message, files[0])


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
    """Report flags that apply here and not in the official package checker, if the result depends on them."""
    package, runs = case.experiment.package, case.experiment.runs
    for flag, file in package.flags.items():
        needed = case.bypassed if flag == BYPASS else flag == SEED_BYPASS and (clashes(runs) or unseeded(runs))
        if needed and flag not in package.official_flags:
            message = (
                f"The result needs {flag}, but the official package checker will not find it here. That checker reads "
                f"{PARAMS_NAME} only in the system's or the result's folder, and takes only a last line that has no "
                f"newline after it. Write the file there with `printf {flag} > {PARAMS_NAME}`."
            )
            yield Finding.of("official-differs", message, file)
        elif flag == TRAIN_SAMPLES and verdict.basis.curve.benchmark.eval_spec.samples_event:
            message = (
                f"This file sets {flag}, but the official package checker accepts that flag only on its command line. "
                f"Run that checker with --{flag}."
            )
            yield Finding.of("official-differs", message, file)
