"""Turn reference logs, or a file counted in steps, into an RCP file."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.authoring.json_layout import rewritten
from rcp_checker.authoring.linter import Linter
from rcp_checker.authoring.merging import Records, in_order_of, with_point
from rcp_checker.authoring.reference_runs import PointRuns, ReferenceLogs, require_whole
from rcp_checker.authoring.rule_checks import forbidden_in_runs
from rcp_checker.base.findings import Finding, UsageError, any_blocking, refusal
from rcp_checker.base.outcome import ShownInNotebooks
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.benchmark import RUNS_KEYS
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.faults import require_usable
from rcp_checker.reference.records import RcpFile, Record, dump_records, parse_records
from rcp_checker.reference.rulesets import assumed_ruleset
from rcp_checker.reference.targets import target_field

MOST_SEEDS = 8


@dataclass(frozen=True)
class DraftOptions:
    """The options of `rcp-tool author`."""

    merge: bool = False
    replace: bool = False
    commit: str | None = None
    credits: dict[str, str | None] = field(default_factory=dict)
    """Creator, When, Platform and Precision."""
    checkout: str | None = None
    """The checkout of mlcommons/logging that --rules names."""


@dataclass(frozen=True)
class Draft(ShownInNotebooks):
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


def from_runs(logs: ReferenceLogs, spec: EvalSpec, catalog: Catalog, request: DraftOptions) -> Draft:
    ruleset, groups = str(logs.experiment.ruleset), logs.groups(spec)
    require_whole(groups, logs.benchmark, spec)
    notes = [*(note for group in groups for note in group.notes), *logs.remarks]
    file, merged_from = RcpFile(""), None
    if request.merge:
        file, source = catalog.file(logs.benchmark.name, ruleset)
        catalog.require_custom(logs.benchmark.name, ruleset)
        merged_from = source.name
        notes += [assumed_ruleset(ruleset)] if logs.experiment.ruleset_assumed and source.shipped else []
    records = {record.name: record.fields for record in file.records}
    for group in groups:
        if old := next((record for record in file.records if record.batch_size == group.batch_size), None):
            _require_consent(old, group, request)
            group = in_order_of(old, group)
        records, remarks = with_point(records, _fields(group, logs, spec, request), group, file.records)
        notes += remarks
    text = rewritten(file.text, records) if request.merge else dump_records(records)
    linter = _linter(text, catalog, ruleset, request.checkout)
    by_size = {record.batch_size: record for record in linter.file.records}
    for group in groups:
        notes += forbidden_in_runs(group.runs, logs.rules, by_size[group.batch_size])
    return _draft(text, linter, {group.batch_size for group in groups}, merged_from, notes)


def _require_consent(old: Record, group: PointRuns, request: DraftOptions) -> None:
    if not request.replace:
        raise UsageError(
            f"{old.name} is already the point at batch size {old.batch_size}. Give --replace to put in its place the "
            f"runs of {listed((run.file for run in group.runs), 3)}."
        )


def _fields(group: PointRuns, logs: ReferenceLogs, spec: EvalSpec, request: DraftOptions) -> dict[str, Any]:
    folder = os.path.commonpath([os.path.dirname(os.path.abspath(run.file)) for run in group.runs])
    runs = [
        {"log": os.path.relpath(run.file, folder), "sha256": run.source.digest(), "seeds": _seeds(run.seeds)}
        for run in group.runs
    ]
    return {
        "Benchmark": logs.benchmark.name,
        **{key: value for key, value in request.credits.items() if value},
        **target_field(spec, logs.benchmark),
        "BS": group.batch_size,
        "Hyperparams": group.hyperparameters,
        logs.benchmark.runs_key: list(group.values),
        "Provenance": {"commit": request.commit, "runs": runs} if request.commit else {"runs": runs},
    }


def _seeds(seeds: Sequence[str]) -> list[int | str]:
    """A job may log one for each of thousands of ranks. The log's hash stands for the rest."""
    return [int(seed) if seed.isdecimal() and len(seed) < 30 else seed[:80] for seed in seeds[:MOST_SEEDS]]


def in_samples(file: RcpFile, catalog: Catalog, ruleset: str | None, checkout: str | None) -> Draft:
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
    target, _ = catalog.ruleset_for(name, ruleset)
    if catalog.benchmark(name, target).unit != "samples":
        target, _ = catalog.ruleset_for(name, None)
    if (unit := catalog.benchmark(name, target).unit) != "samples":
        raise UsageError(f"{name} counts {unit}, so its runs are not to be converted to samples.")
    text = rewritten(file.text, records)
    linter = _linter(text, catalog, target, checkout)
    if (wrong := linter.unit_warnings()) and not Linter.of(file, catalog, target, checkout).unit_warnings():
        raise refusal(f"{file.path} does not seem to count steps. After the conversion:", map(_unplaced, wrong))
    return _draft(text, linter, {record.batch_size for record in file.records}, None, [])


def _linter(text: str, catalog: Catalog, ruleset: str, checkout: str | None) -> Linter:
    file = parse_records(text.encode(), "")
    if file.faults:
        raise refusal("The new file would not be usable:", file.faults)
    return Linter.of(file, catalog, ruleset, checkout)


def _draft(text: str, linter: Linter, sizes: set[int], merged_from: str | None, notes: list[Finding]) -> Draft:
    """`sizes` are those of the points that are new or changed."""
    records = linter.file.records
    written = tuple(record for record in records if record.batch_size in sizes)
    findings = (*map(_unplaced, linter.findings(only=sizes)), *notes)
    return Draft(text, linter.benchmark.name, written, len(records) - len(written), merged_from, findings)


def _unplaced(finding: Finding) -> Finding:
    """A draft is not a file yet, so its findings name none."""
    return Finding(finding.code, finding.severity, finding.message)
