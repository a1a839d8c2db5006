"""Read the pilot logs of `plan --from`: the speed at each batch size, and the runs that show how it converges."""

import collections
from collections.abc import Iterator, Sequence

from rcp_checker.analysis.forecast.batch_size_option import Candidate
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.words import counted, figure, listed
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.machine import Machine, differing_keys, distinctions
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.timing import Timing, run_timing
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.scratch import Scratch
from rcp_checker.submission.settings import usual_settings

UNEVEN = 1.15
NEEDED = "A pilot must log global_batch_size, run_start, and an eval or other progress with its position and time_ms"


def measured(paths: list[str], loader: Loader, benchmark: Benchmark) -> tuple[dict[float, Candidate], list[str]]:
    """The candidates by batch size, and notes on what was left out and on what the figures lack."""
    contents = Scratch(paths, loader).look()
    experiments, ignored = contents.experiments, contents.ignored
    notes = [f"{each.file} is passed over. {each.reason}" for each in ignored[:3]]
    notes += [f"So are {len(ignored) - 3} more files."] if ignored[3:] else []
    _require_one_system([each for each in experiments if each.name in (benchmark.name, None) and each.runs])
    speeds: dict[float, list[tuple[Machine, Timing]]] = collections.defaultdict(list)
    sets: dict[float | None, list[tuple[Run, ...]]] = collections.defaultdict(list)
    for experiment in experiments:
        if experiment.name not in (benchmark.name, None):
            notes.append(f"Left out, as they are of {experiment.name}: {listed((r.file for r in experiment.runs), 3)}.")
            continue
        sets[experiment.usual_batch_size].append(tuple(run for run in experiment.runs if not run.fault))
        unmeasured = []
        for run in experiment.runs:
            if run.batch_size and (timing := run_timing(run, benchmark.eval_spec)):
                speeds[run.batch_size].append((run.machine, timing))
            else:
                unmeasured.append(run.file)
        notes += [f"No speed can be measured in {listed(unmeasured, 3)}. {NEEDED}."] if unmeasured else []
        if misnamed := [run.file for run in experiment.runs if "name" in run.anomalies.quirks]:
            notes.append(
                f'A submission must log the name "{benchmark.name}", unlike the pilots in {listed(misnamed, 3)}.'
            )
    if not speeds:
        raise UsageError(" ".join([f"{listed(paths, 3)} gives no speed of {benchmark.name}.", *notes]))
    candidates = {}
    for size, timed in sorted(speeds.items()):
        pilots = max(sets[size], key=_evidence, default=())
        each = _of_one_machine(timed, pilots)
        candidates[size] = Candidate(size, _typical(each), pilots)
        notes += _caveats(size, each)
        notes += [_several_sets(candidates[size], len(sets[size]))] if len(sets[size]) > 1 else []
    return candidates, notes


def _require_one_system(experiments: Sequence[Experiment]) -> None:
    """The plan ranks batch sizes by their speed, and the largest machine would win whatever its batch size."""
    machines = [each.machine.hardware for each in experiments]
    if differing_keys(machines):
        files = collections.defaultdict[str, list[str]](list)
        for words, experiment in zip(distinctions(machines), experiments, strict=True):
            files[words] += [run.file for run in experiment.runs]
        cases = (f"{words} in {listed(own, 3)}" for words, own in files.items())
        raise UsageError(f"The pilots are of several machines: {'; '.join(cases)}. Name the logs of one of them.")


def _of_one_machine(timed: Sequence[tuple[Machine, Timing]], pilots: Sequence[Run]) -> list[Timing]:
    """Another parallelism gives another speed. That of the pilots counts, or else that of the first which has one."""
    own = Machine.merged(run.machine for run in pilots)
    own = own if any(own.may_be(machine) for machine, _ in timed) else timed[0][0]
    return [timing for machine, timing in timed if own.may_be(machine)]


def broken_by_pilots(candidate: Candidate, rules: SettingRules) -> Iterator[Finding]:
    """The option itself is marked if its batch size is forbidden."""
    size, settings = candidate.batch_size, usual_settings(candidate.pilots, rules.benchmark)
    for key, problem in rules.problems(size, settings).items():
        if key == BATCH_SIZE:
            continue
        message = (
            f"In the pilots at batch size {figure(candidate.batch_size)}, {problem}. "
            "Change that before the real runs, which may then converge differently."
        )
        yield Finding.of(rules.finding_code(key, size, settings), message, candidate.pilots[0].file)


def _evidence(runs: tuple[Run, ...]) -> tuple[int, int]:
    return sum(run.converged for run in runs), sum(len(run.evals) for run in runs)


def _several_sets(candidate: Candidate, count: int) -> str:
    return (
        f"The pilots at batch size {figure(candidate.batch_size)} have {counted(count, 'set')} of settings. Only the "
        f"set with the most converged runs tells how they converge: {listed((r.file for r in candidate.pilots), 3)}. "
        "`rcp-tool runs` compares the sets."
    )


def _typical(found: list[Timing]) -> Timing:
    """All figures come from the pilot with the median rate, because a rate and its costs belong together."""
    longest = min(2, max(timing.evals for timing in found))
    best = [timing for timing in found if timing.evals >= longest]
    return sorted(best, key=lambda timing: timing.rate)[(len(best) - 1) // 2]


def _caveats(size: float, found: list[Timing]) -> Iterator[str]:
    evals = _typical(found).evals
    rates = [timing.rate for timing in found if timing.evals >= min(2, evals)]
    if evals == 1:
        yield f"The pilots at batch size {figure(size)} have one eval, so warm-up counts as training. Two are better."
    if evals == 0:
        yield f"The pilots at batch size {figure(size)} end before their first eval, so the score leaves out the evals."
    if max(rates) > UNEVEN * min(rates):
        yield (
            f"The pilots at batch size {figure(size)} differ in speed by {max(rates) / min(rates) - 1:.0%}, and the "
            "median one is used. If they are of systems that the logs do not tell apart, name those of one."
        )
