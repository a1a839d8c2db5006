"""Split jobs into experiments: by their folders, benchmarks, machines and settings."""

import collections
import os
from collections.abc import Callable, Hashable, Iterable, Sequence

from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK, Log
from rcp_checker.mllog.machine import PLATFORM, PLATFORM_COUNT, Machine, differing_keys, identified
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.discovery import common_folder
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.run_filter import Classified
from rcp_checker.submission.settings import configuration, mixed_settings

_Settings = frozenset[tuple[str, Hashable]]


def by_folder(files: Classified) -> list[Classified]:
    """Folders with one training run each are those of jobs, and stay together. Any other stands by itself."""
    runs = grouped(files.runs, _folder_of)
    apart = {folder for folder, own in runs.items() if own[1:] or BENCHMARK not in own[0].declared}
    parts = grouped(files.jobs, lambda log: _folder_of(log) if _folder_of(log) in apart else None)
    return [_in_own_folder(part) for part in _split(files, parts.values())]


def _folder_of(log: Log) -> str:
    return os.path.dirname(log.name)


def _in_own_folder(files: Classified) -> Classified:
    """Name the logs from the innermost folder that holds the runs."""
    path = common_folder([log.source.path for log in files.runs or files.jobs])
    names = {log.name: os.path.relpath(os.path.join(files.folder.path, log.name), path) for log in files.jobs}
    jobs = [
        replace(log, name=names[log.name], fault=log.fault and replace(log.fault, file=names[log.name]))
        for log in files.jobs
    ]
    folder = replace(files.folder, path=path, whole=not any(map(_folder_of, jobs)))
    return Classified(folder, jobs, frozenset(names[name] for name in files.dead & names.keys()))


def by_benchmark(files: Classified, name_of: Callable[[Log], str | None]) -> list[Classified]:
    """Jobs name their benchmark some time after their launch. Where only one is named, it is theirs too."""
    parts = grouped(files.jobs, name_of)
    return _split(files, parts.values()) if len(parts.keys() - {None}) > 1 else [files]


def _split(files: Classified, parts: Iterable[Sequence[Log]]) -> list[Classified]:
    """Only the first part names the files that were passed over."""
    rest = replace(files.folder, ignored=())
    return [Classified(rest if place else files.folder, jobs, files.dead) for place, jobs in enumerate(parts)]


def by_machine(experiment: Experiment) -> list[Experiment]:
    """One experiment for each machine. A job that has not begun to train joins the largest that it may be of."""
    trained = [run for run in experiment.runs if run.state != "starting"]
    known = identified(run.machine for run in trained)
    sizes = collections.Counter(known[run.machine] for run in trained)
    if len(sizes) > 1 and _stays_one_result(experiment, sizes):
        return [experiment]
    rest = identified(run.machine for run in (*experiment.runs, *experiment.dead_launches) if run.machine not in known)

    def machine_of(run: Run) -> Machine:
        if run.machine in known:
            return known[run.machine]
        return max(filter(run.machine.may_be, sizes), key=sizes.__getitem__, default=rest[run.machine])

    parts = list(experiment.split(machine_of).values())
    return ignored_once(parts) if parts[1:] else [experiment]


def ignored_once(parts: Sequence[Experiment]) -> list[Experiment]:
    """Only the first part names the files that were passed over."""
    return [replace(part, ignored=()) if place else part for place, part in enumerate(parts)]


def _stays_one_result(experiment: Experiment, sizes: collections.Counter[Machine]) -> bool:
    """Exactly N result_*.txt files stay one result, with a warning, if they stand in a submission.

    They also do if a single log has another name for its platform and nothing else differs, as in one accepted result.
    """
    if not (experiment.whole and experiment.benchmark and len(experiment.runs) == experiment.benchmark.runs):
        return experiment.is_submitted and experiment.weak_scaling
    one_stray = sizes.total() - max(sizes.values()) == 1
    counts = {run.machine.values.get(PLATFORM_COUNT) for run in experiment.runs} - {None}
    return experiment.is_submitted or (one_stray and differing_keys(sizes) == [PLATFORM] and len(counts) < 2)


def by_configuration(experiment: Experiment) -> list[Experiment]:
    """One experiment for each batch size and set of settings. The runs of each are in order of start."""
    jobs = (*experiment.runs, *experiment.dead_launches)
    group_of = _groups(jobs, experiment.benchmark)
    in_order = tuple(sorted(experiment.runs, key=lambda run: run.start_order))
    whole = replace(experiment, runs=in_order, in_scratch=True)
    parts = whole.split(lambda run: group_of[run.file])
    groups = sorted((parts[each] for each in dict.fromkeys(group_of.values())), key=lambda e: e.usual_batch_size or 0)
    return ignored_once(groups) or [whole]


def with_runs(experiments: Sequence[Experiment]) -> list[Experiment]:
    """Leave out the groups that hold only dead launches. The first of the others takes those, and so names them."""
    first, *rest = (each for each in experiments if each.runs or each.fault)
    strays = (
        replace(run, file=os.path.relpath(run.source.path, first.path))
        for each in experiments
        if not each.runs
        for run in each.dead_launches
    )
    return [replace(first, dead_launches=(*first.dead_launches, *strays)), *rest]


def _groups(jobs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, _Settings]:
    """A job that has not logged all of its configuration joins the largest group that it does not contradict.

    The files of the fullest and most common configurations come first.
    """
    keys = mixed_settings(jobs, benchmark).keys()

    def stated(run: Run) -> _Settings:
        own = {key: run.settings[key] for key in keys - _mistakes(run, benchmark) if key in run.settings}
        return frozenset(configuration(own | ({BATCH_SIZE: run.batch_size} if run.batch_size else {})))

    sizes, group_of = collections.Counter[_Settings](), dict[str, _Settings]()
    for own, runs in sorted(grouped(jobs, stated).items(), key=lambda each: (-len(each[0]), -len(each[1]))):
        group = max((other for other in sizes if own < other), key=sizes.__getitem__, default=own)
        sizes[group] += len(runs)
        group_of |= {run.file: group for run in runs}
    return group_of


def _mistakes(run: Run, benchmark: Benchmark | None) -> set[str | None]:
    """A setting that breaks a rule, and that nobody would tune, makes a faulty run and not another experiment."""
    keys = {breach.key for breach in run.compliance.breaches} if run.compliance else set()
    return {key for key in keys if benchmark and not benchmark.is_hyperparameter(str(key))}
