"""Turn reference logs, or a file counted in steps, into an RCP file."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.authoring.lint import lint_file
from rcp_checker.authoring.reference_runs import Group, group_runs, require_one_benchmark
from rcp_checker.base.findings import Finding, UsageError, any_blocking, refusal
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed
from rcp_checker.reference.benchmark import RUNS_KEYS, Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.faults import require_usable
from rcp_checker.reference.records import RcpFile, Record, dump_records, parse_records
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.ruleset import assumed_ruleset, ruleset_for

MOST_SEEDS = 8
Records = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Request:
    """The options of `rcp-tool author`."""

    merge: bool = False
    replace: bool = False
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

    def exit_code(self) -> int:
        return int(any_blocking(self.findings, strict=False))

    def to_dict(self) -> Records:
        """The RCP file, which is what the command prints."""
        return dict(json.loads(self.text))


def from_runs(experiment: Experiment, digests: Mapping[str, str], catalog: Catalog, request: Request) -> Draft:
    name, ruleset = require_one_benchmark(experiment), str(experiment.ruleset)
    benchmark = catalog.benchmark(name, experiment.ruleset, experiment.runs[0].file)
    groups = group_runs(experiment, benchmark)
    others = listed(sorted(each.file for each in experiment.ignored))
    notes = [Finding.of("not-a-log", f"Left out, as they hold no run of their own: {others}.")] if others else []
    records: Records = {}
    merged_from = None
    if request.merge:
        file, source = catalog.file(name, ruleset)
        records, merged_from = {record.name: record.fields for record in file.records}, source.name
        notes += [assumed_ruleset(ruleset)] if experiment.ruleset_assumed and source.shipped else []
    for group in groups:
        records = _with_point(records, _fields(group, digests, benchmark, request), group, request.replace)
    return _draft(records, {group.batch_size for group in groups}, catalog, ruleset, merged_from, notes)


def _fields(group: Group, digests: Mapping[str, str], benchmark: Benchmark, request: Request) -> dict[str, Any]:
    logs = [
        {"log": os.path.basename(run.file), "sha256": digests[run.file], "seeds": _seeds(run.seeds)}
        for run in group.runs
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
                f"{listed((run.file for run in group.runs), 3)}."
            )
        return records | {old: fields}
    name = f"{fields['Benchmark']}_ref_{size}"
    while name in records:
        name += "_new"
    items = list(records.items())
    place = next((index for index, (_, each) in enumerate(items) if each["BS"] > size), len(items))
    return dict([*items[:place], (name, fields), *items[place:]])


def in_samples(file: RcpFile, catalog: Catalog, ruleset: str | None) -> Draft:
    """Every run times its batch size. All else stays as it is."""
    require_usable(file.path, file.faults)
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
    target, _ = ruleset_for(catalog, name, ruleset)
    if catalog.benchmark(name, target).unit != "samples":
        target, _ = ruleset_for(catalog, name, None)
    if (unit := catalog.benchmark(name, target).unit) != "samples":
        raise UsageError(f"{name} counts {unit}, so its runs are not to be converted to samples.")
    draft = _draft(records, {record.batch_size for record in file.records}, catalog, target, None, [])
    wrong = [finding for finding in draft.findings if finding.code == "wrong-unit"]
    if wrong and not any(finding.code == "wrong-unit" for finding in lint_file(file, catalog, target)):
        raise refusal(f"{file.path} does not seem to count steps. After the conversion:", wrong)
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
