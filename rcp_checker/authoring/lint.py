"""Lint RCP files. What makes a file wrong is an error; what is only suspicious is a warning or a note."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rcp_checker.authoring import suspicions
from rcp_checker.base.findings import Finding, InputError, UsageError, any_blocking
from rcp_checker.reference.catalog import SHIPPED, Catalog, rcp_files, shipped_name
from rcp_checker.reference.curve import Source, build_curve
from rcp_checker.reference.faults import record_errors, unusable
from rcp_checker.reference.records import RcpFile, read_records
from rcp_checker.reference.rulesets import ruleset_in_path


@dataclass(frozen=True)
class Lint:
    files: tuple[str, ...]
    points: int
    source: str | None
    """Which shipped data was linted, if no file was named."""
    findings: tuple[Finding, ...]

    def exit_code(self, strict: bool) -> int:
        if any(finding.code == "unreadable" and finding.line is None for finding in self.findings):
            return 2
        return int(any_blocking(self.findings, strict))


def lint(paths: Sequence[str], catalog: Catalog, ruleset: str | None) -> Lint:
    """With no paths, the shipped data, or that of one ruleset."""
    names, points, findings = [], 0, list[Finding]()
    for path in _files(paths, catalog.parse_ruleset(ruleset, any_round=bool(paths))):
        name = str(path) if paths else f"rcps/{path.relative_to(SHIPPED).as_posix()}"
        file = read_records(str(path))
        found = sorted(lint_file(file, catalog, ruleset), key=lambda finding: finding.line or 0)
        findings += [replace(finding, file=name) for finding in found]
        names.append(name)
        points += len(file.records)
    return Lint(tuple(names), points, None if paths else shipped_name(), tuple(findings))


def _files(paths: Sequence[str], ruleset: str | None) -> Iterator[Path]:
    if not paths:
        yield from (file for file in rcp_files(SHIPPED) if ruleset in (None, ruleset_in_path(str(file))))
    for path in dict.fromkeys(paths):
        if not (files := rcp_files(path)):
            raise UsageError(f"{path} holds no RCP file.")
        yield from files


def lint_file(file: RcpFile, catalog: Catalog, ruleset: str | None) -> Iterator[Finding]:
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
        yield from suspicions.of_record(record, benchmark, catalog.table)
    if sound:
        curve = build_curve(benchmark, ruleset, list(sound.values()), Source(file.path, file.sha256, shipped=False))
        yield from suspicions.of_curve(curve, shipped=catalog.curve_if_any(name, ruleset))
