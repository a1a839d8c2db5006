"""Read reference logs, and refuse those that cannot stand in an RCP."""

import collections
import fnmatch
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rcp_checker.base.findings import Finding, InputError, UsageError, refusal
from rcp_checker.base.values import to_number
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.check import experiment, run_findings
from rcp_checker.check.inputs import runs_among, samples_keys
from rcp_checker.mllog.events import read_chunks
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.pool import read_logs
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import find_logs

HYPERPARAMETERS = ("opt_*", "*_opt_*", "gradient_accumulation_*")
REFUSED = "These logs cannot make an RCP:"


@dataclass(frozen=True)
class Group:
    """The reference's runs at one batch size, in start order."""

    batch_size: int
    logs: tuple[Log, ...]
    runs: tuple[Run, ...]
    hyperparameters: dict[str, Any]


def read_reference_logs(paths: Sequence[str], catalog: Catalog, jobs: int) -> tuple[list[Log], list[Finding]]:
    """Each log is named by its path. Also says which files of a folder were left out as no logs."""
    folders = find_logs(paths)
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal(REFUSED, faults)
    files = {os.path.abspath(path): os.path.normpath(path) for folder in folders for path, _ in folder.files}
    if not files:
        raise UsageError(f"No files in {listed(paths, 3)}.")
    logs = list(read_logs([(path, path) for path in files.values()], _keys(catalog), jobs))
    others = {log.path for log in logs} - {log.path for log in runs_among(logs)} - set(map(os.path.normpath, paths))
    notes = [Finding("not-a-log", "note", f"Left out, as they hold no run of their own: {listed(sorted(others))}.")]
    kept = [log for log in logs if log.path not in others] or logs
    examples = {name: log.name for log in kept if (name := log.text(BENCHMARK))}
    if len(examples) > 1:
        found = listed(f"{name} (such as {file})" for name, file in examples.items())
        raise UsageError(f"An RCP file is for one benchmark, and these logs are of {found}. Name the logs of one.")
    return kept, notes if others else []


def _keys(catalog: Catalog) -> str:
    """The benchmark is not known until the logs are read, so every benchmark's keys are kept."""
    patterns = {*HYPERPARAMETERS, *(key for entry in catalog.table.values() for key in entry.usual.hyperparameters)}
    regexes = sorted(r"\w{0,80}".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return "|".join(filter(None, [*regexes, samples_keys(catalog)]))


def group_runs(logs: Sequence[Log], benchmark: Benchmark, use_samples_event: bool) -> list[Group]:
    """Raises UsageError with every reason at once."""
    logs = sorted(logs, key=lambda log: log.started_ms or 0)
    runs, faults = experiment.read_runs(logs, benchmark.reading, use_samples_event)
    faults += _unfit_runs(logs, runs, benchmark)
    by_size = collections.defaultdict(list)
    for log, run in zip(logs, runs, strict=True):
        try:
            if run.converged:
                by_size[experiment.one_batch_size([log])].append((log, run))
        except InputError as error:
            faults.append(error.finding)
    groups = []
    for size, members in sorted(by_size.items()):
        group = Group(int(size), tuple(log for log, _ in members), tuple(run for _, run in members), {})
        settings = {log.name: _hyperparameters(log, benchmark) for log in group.logs}
        faults += _unfit_group(size, group, settings, benchmark)
        groups.append(replace(group, hyperparameters=settings[group.logs[0].name]))
    if faults:
        raise refusal(REFUSED, faults)
    return groups


def _unfit_runs(logs: Sequence[Log], runs: Sequence[Run], benchmark: Benchmark) -> Iterator[Finding]:
    if failed := [run.file for run in runs if not run.converged]:
        message = (
            f"{counted(len(failed), 'run')} did not converge: {listed(failed, 40)}. An RCP holds converged runs "
            "only. Find the cause before you repeat them."
        )
        yield Finding("not-converged", "error", message)
    yield from run_findings.missed_targets(logs, runs, benchmark.reading)
    yield from run_findings.duplicate_runs(runs)


def _unfit_group(
    size: float, group: Group, settings: dict[str, dict[str, Any]], benchmark: Benchmark
) -> Iterator[Finding]:
    names = list(settings)
    if size != group.batch_size:
        yield Finding("bad-batch-size", "error", f"Batch size {figure(size)} is no whole number.", names[0])
    if len(names) < 2 * benchmark.runs:
        message = (
            f"Batch size {figure(size)} has {counted(len(names), 'converged run')}, and an RCP needs "
            f"{2 * benchmark.runs}: {listed(names, 40)}."
        )
        yield Finding("too-few-runs", "error", message)
    yield from run_findings.duplicate_seeds(group.runs)
    for key in dict.fromkeys(key for each in settings.values() for key in each):
        values = {name: quoted(each[key]) if key in each else "not logged" for name, each in settings.items()}
        exact = {name: json.dumps(each.get(key), sort_keys=True) for name, each in settings.items()}
        usual = experiment.most_common(list(exact.values()))
        if odd := [name for name in names if exact[name] != usual]:
            message = (
                f"At batch size {figure(size)}, {key} is {next(values[n] for n in names if n not in odd)}, but "
                f"{listed(f'{values[name]} in {name}' for name in odd)}. All runs of a point need the same value."
            )
            yield Finding("mixed-hyperparameters", "error", message)


def _hyperparameters(log: Log, benchmark: Benchmark) -> dict[str, Any]:
    patterns = (*HYPERPARAMETERS, *benchmark.hyperparameters)
    return {
        key: _plain(event.value)
        for key, event in sorted(log.attempt.settings.items())
        if any(fnmatch.fnmatchcase(key, pattern) for pattern in patterns)
    }


def _plain(value: object) -> object:
    """8, 8.0 and "8" are one value. NaN and infinity, which JSON cannot hold, become text."""
    number = to_number(value)
    return json.loads(json.dumps(value), parse_constant=str) if number is None else number


def sha256_of(log: Log) -> str:
    """Of the unpacked log, so that compressing it later changes nothing."""
    digest = hashlib.sha256()
    for chunk in read_chunks(log.path):
        digest.update(chunk)
    return digest.hexdigest()
