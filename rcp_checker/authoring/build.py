"""Turn reference logs, or a file counted in steps, into an RCP file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.authoring.lint import lint_file
from rcp_checker.authoring.reference_runs import Group, group_runs, read_reference_logs, sha256_of
from rcp_checker.base.files import write_atomic
from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed
from rcp_checker.check import experiment
from rcp_checker.check.engine import assumed_ruleset
from rcp_checker.reference.benchmark import RUNS_KEYS, Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.faults import require_usable
from rcp_checker.reference.records import Record, dump_records, parse_records, read_records

MOST_SEEDS = 8
Records = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Request:
    """The options of `rcp-tool author`."""

    ruleset: str | None = None
    merge: bool = False
    replace: bool = False
    bert_train_samples: bool = False
    commit: str | None = None
    credits: dict[str, str | None] = field(default_factory=dict)
    """Creator, Platform and Precision."""


@dataclass(frozen=True)
class Draft:
    """A file's text, ready to print or to write."""

    text: str
    benchmark: str
    written: tuple[Record, ...]
    """The records that are new or changed."""
    kept: int
    merged_from: str | None
    findings: tuple[Finding, ...]


def author(paths: Sequence[str], catalog: Catalog, request: Request, jobs: int = 1) -> Draft:
    logs, notes = read_reference_logs(paths, catalog, jobs)
    name = catalog.benchmark(experiment.one_benchmark(logs), file=logs[0].name).name
    ruleset, assumed = catalog.ruleset_for(name, request.ruleset, [log.path for log in logs])
    benchmark = catalog.benchmark(name, ruleset)
    groups = group_runs(logs, benchmark, request.bert_train_samples)
    records: Records = {}
    merged_from = None
    if request.merge:
        file, source = catalog.file(name, ruleset)
        records, merged_from = {record.name: record.fields for record in file.records}, source.name
        notes += [assumed_ruleset(ruleset)] if assumed and source.shipped else []
    for group in groups:
        records = _with_point(records, _fields(group, benchmark, request), group, request.replace)
    return _draft(records, {group.batch_size for group in groups}, catalog, ruleset, merged_from, notes)


def _fields(group: Group, benchmark: Benchmark, request: Request) -> dict[str, Any]:
    logs = [
        {"log": os.path.basename(log.path), "sha256": sha256_of(log), "seeds": _seeds(run.seeds)}
        for log, run in zip(group.logs, group.runs, strict=True)
    ]
    return {
        "Benchmark": benchmark.name,
        **{key: value for key, value in request.credits.items() if value},
        "BS": group.batch_size,
        "Hyperparams": group.hyperparameters,
        benchmark.runs_key: [run.value for run in group.runs],
        "Provenance": {"commit": request.commit, "runs": logs} if request.commit else {"runs": logs},
    }


def _seeds(seeds: Sequence[str]) -> list[int | str]:
    """A job may log one for each of thousands of ranks. The log's hash stands for the rest."""
    return [int(seed) if seed.isdecimal() and len(seed) < 30 else seed[:80] for seed in seeds[:MOST_SEEDS]]


def _with_point(records: Records, fields: dict[str, Any], group: Group, may_replace: bool) -> Records:
    """A replaced point keeps its name and place. A new one goes before the first of a larger batch size."""
    size = group.batch_size
    if old := next((name for name, each in records.items() if each["BS"] == size), None):
        if not may_replace:
            raise UsageError(
                f"{old} is already the point at batch size {size}. Give --replace to put in its place the runs of "
                f"{listed((log.name for log in group.logs), 3)}."
            )
        return records | {old: fields}
    name = f"{fields['Benchmark']}_ref_{size}"
    while name in records:
        name += "_new"
    items = list(records.items())
    place = next((index for index, (_, each) in enumerate(items) if each["BS"] > size), len(items))
    return dict([*items[:place], (name, fields), *items[place:]])


def steps_to_samples(path: str, catalog: Catalog, ruleset: str | None) -> Draft:
    """Every run times its batch size. All else stays as it is."""
    file = read_records(path)
    require_usable(path, file.faults)
    records = {
        record.name: record.fields
        | {
            key: [to_number(run * record.batch_size) for run in record.runs]
            for key in RUNS_KEYS
            if key in record.fields
        }
        for record in file.records
    }
    # The path names the ruleset that counted steps, so it is no guide to the one that the new file is for.
    name = catalog.benchmark_of(file).name
    target, _ = catalog.ruleset_for(name, ruleset)
    if catalog.benchmark(name, target).unit != "samples":
        target, _ = catalog.ruleset_for(name, None)
    if (unit := catalog.benchmark(name, target).unit) != "samples":
        raise UsageError(f"{name} counts {unit}, so its runs are not to be converted to samples.")
    draft = _draft(records, {record.batch_size for record in file.records}, catalog, target, None, [])
    wrong = [finding for finding in draft.findings if finding.code == "wrong-unit"]
    if wrong and not any(finding.code == "wrong-unit" for finding in lint_file(file, catalog, target)):
        raise refusal(f"{path} does not seem to count steps. After the conversion:", wrong)
    return draft


def _draft(
    records: Records, sizes: set[int], catalog: Catalog, ruleset: str, merged_from: str | None, notes: list[Finding]
) -> Draft:
    text = dump_records(records)
    file = parse_records(text.encode(), "")
    written = tuple(record for record in file.records if record.batch_size in sizes)
    if file.faults:
        raise refusal("The new file would not be usable:", file.faults)
    old_lines = {record.line for record in file.records if record.batch_size not in sizes}
    found = [f for f in lint_file(file, catalog, ruleset) if f.line not in old_lines or f.code == "pruned-point"]
    findings = (*(Finding(f.code, f.severity, f.message) for f in found), *notes)
    name = catalog.benchmark_of(file).name
    return Draft(text, name, written, len(file.records) - len(written), merged_from, findings)


def save(draft: Draft, path: str, may_replace: bool) -> None:
    """Writing over a file replaces its points too, so that needs the same consent."""
    if os.path.isfile(path) and os.path.getsize(path) and not may_replace:
        present = read_records(path)
        if present.faults:
            raise UsageError(f"{path} exists, and is no sound RCP file. Give --replace to write over it.")
        new = [record.fields for record in parse_records(draft.text.encode(), path).records]
        if lost := [record.name for record in present.records if record.fields not in new]:
            raise UsageError(
                f"{path} holds {listed(lost)}, which would be lost or changed. To add to that file, give "
                f"--merge --rcps {path}. To write over it, give --replace."
            )
    write_atomic(path, draft.text)
