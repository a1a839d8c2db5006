"""Lint RCP files. What makes a file wrong is an error; what is only suspicious is a warning or a note."""

from collections.abc import Iterator
from dataclasses import replace

from rcp_checker.authoring import lint_warnings
from rcp_checker.authoring.copies import copied_runs
from rcp_checker.authoring.recheck import against_logs
from rcp_checker.authoring.reference_runs import ReferenceLogs
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Source, build_curve
from rcp_checker.reference.faults import record_errors, unusable
from rcp_checker.reference.records import RcpFile
from rcp_checker.reference.targets import target_faults
from rcp_checker.submission.contents import digests
from rcp_checker.submission.pooled_logs import PooledLogs


def lint_file(
    file: RcpFile, catalog: Catalog, ruleset: str | None, logs: PooledLogs | None = None
) -> Iterator[Finding]:
    yield from file.faults
    if not file.records:
        return
    try:
        name = catalog.benchmark_of(file).name
    except InputError as error:
        yield replace(error.finding, line=file.records[0].line)
        return
    ruleset, _ = catalog.ruleset_for(name, ruleset, [file.path] if file.path else [])
    benchmark = catalog.benchmark(name, ruleset)
    sound = {}
    for record in file.records:
        if faults := list(unusable((record,), benchmark)):
            yield from faults
            continue
        sound[record.batch_size] = record
        yield from record_errors(record, benchmark)
        yield from target_faults(record, benchmark)
        yield from lint_warnings.of_record(record, benchmark, catalog.table)
    if sound:
        curve = build_curve(benchmark, ruleset, list(sound.values()), Source(file.path, file.sha256, shipped=False))
        yield from lint_warnings.of_curve(curve, shipped=catalog.curve_if_any(name, ruleset))
        yield from copied_runs(list(sound.values()))
    if logs:
        experiment = logs.experiment(name, ruleset)
        own = ReferenceLogs(experiment, benchmark, digests(experiment))
        yield from against_logs(file, own)
