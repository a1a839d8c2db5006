"""Derive an RCP file's points from their logs again."""

import collections
import functools
from collections.abc import Iterator, Sequence

from rcp_checker.authoring.reference_runs import PointRuns, ReferenceLogs
from rcp_checker.authoring.rule_checks import forbidden_in_runs
from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed, quoted
from rcp_checker.compliance.setting_rules import same_value
from rcp_checker.mllog.run import Run
from rcp_checker.reference.records import RcpFile, Record
from rcp_checker.reference.targets import spec_of
from rcp_checker.submission.pooled_logs import every_path


def against_logs(file: RcpFile, logs: ReferenceLogs) -> Iterator[Finding]:
    absent, groups = [], functools.cache(logs.groups)
    for record in file.records:
        spec = spec_of(record, logs.benchmark) or logs.benchmark.eval_spec
        if group := next((each for each in groups(spec) if each.batch_size == record.batch_size), None):
            yield from _of_point(record, group, spec.goal)
            for breach in forbidden_in_runs(group.runs, logs.rules, record):
                yield record.finding(breach.code, str(breach))
        else:
            absent.append(record.name)
    if absent:
        yield Finding.of(
            "no-logs", f"No logs were found for {listed(absent, 40)}, so they are not compared.", file.path
        )
    sizes = {record.batch_size for record in file.records}
    if spare := [run.file for run in logs.experiment.runs if run.batch_size not in sizes]:
        message = f"The file has no point at the batch size of {counted(len(spare), 'log')}: {every_path(spare)}."
        yield Finding.of("unused-logs", message, file.path)


def _of_point(record: Record, group: PointRuns, goal: str) -> Iterator[Finding]:
    differences = [*_other_values(record, group.runs), *_other_hyperparameters(record, group.runs)]
    if group.missed:
        differences.append(f"no eval has {goal} in {listed((run.file for run in group.missed), 40)}")
    if differences:
        message = f"{'; '.join(differences)}. Author the point from these logs, or name those that it came from."
        yield record.finding("logs-differ", message)
    elif not group.faults:
        yield record.finding("logs-agree", f"its {counted(len(record.runs), 'run')} are those of the logs.")
    for fault in (*group.faults, *(note for note in group.notes if note.severity != "note")):
        yield record.finding(fault.code, str(fault), fault.severity)


def _other_values(record: Record, runs: Sequence[Run]) -> Iterator[str]:
    """Order is no difference. But where the lists agree in all other places, it tells which log is meant."""
    stated, logged = collections.Counter(record.runs), collections.Counter(run.value for run in runs)
    unbacked, unlisted = stated - logged, logged - stated
    odd = [(value, run) for value, run in zip(record.runs, runs, strict=False) if value != run.value]
    if len(runs) == len(record.runs) and len(odd) == unbacked.total():
        yield from (f"the file has {_exact(value)} where {run.file} gives {_exact(run.value)}" for value, run in odd)
        return
    if len(runs) != len(record.runs):
        yield f"the file has {counted(len(record.runs), 'run')}, and the logs give {len(runs)}"
    for value in sorted({*unbacked, *unlisted}):
        files = listed((run.file for run in runs if run.value == value), 40)
        given = f"{counted(logged[value], 'log')}: {files}" if files else "no log"
        yield f"{_exact(value)} stands {counted(stated[value], 'time')} in the file, and is the value of {given}"


def _exact(value: float) -> str:
    return f"{value:,.15g}"


def _other_hyperparameters(record: Record, runs: Sequence[Run]) -> Iterator[str]:
    for key, stated in record.hyperparameters.items():
        if odd := [run for run in runs if key in run.settings and not same_value(stated, run.settings[key])]:
            logged = listed(dict.fromkeys(quoted(run.settings[key]) for run in odd), 3)
            yield f"{key} is {quoted(stated)} in the file, but {logged} in {listed((run.file for run in odd), 3)}"
