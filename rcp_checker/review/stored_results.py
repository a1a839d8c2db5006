"""Results as a JSON report of any release holds them. Both sides of a comparison are taken in this one form."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from rcp_checker.base.files import parse_json, read_small
from rcp_checker.base.findings import Finding, UsageError, codes
from rcp_checker.base.outcome import SCHEMA_VERSION, plain
from rcp_checker.base.structs import replace
from rcp_checker.judging.result import Result
from rcp_checker.reference.catalog import Catalog
from rcp_checker.review.hidden_settings import as_shown
from rcp_checker.submission.disclosure import Seals

MAX_REPORT_BYTES = 64 << 20


class StoredRun(msgspec.Struct, frozen=True):
    file: str
    converged: bool
    start_ms: float | None = None
    stop_ms: float | None = None
    seeds: tuple[str, ...] = ()
    value: float | None = None
    minutes: float | None = None
    trimmed: bool = False
    events_digest: str | UnsetType | None = UNSET


class StoredFinding(msgspec.Struct, frozen=True):
    code: str
    message: str = ""
    file: str | None = None
    line: int | None = None
    subject: str | UnsetType | None = UNSET
    logs: tuple[str, ...] = ()
    decision: str | None = None


class StoredDecision(msgspec.Struct, frozen=True):
    path: str
    finding: str
    note: str
    runs: str | None = None
    subject: str | None = None


class StoredResult(msgspec.Struct, frozen=True):
    """A field is UNSET where the release that wrote the report did not have it."""

    path: str
    status: str
    runs: tuple[StoredRun, ...]
    findings: tuple[StoredFinding, ...]
    ruleset: str | None = None
    benchmark: str | None = None
    batch_size: float | None = None
    organisation: str | None = None
    system: str | None = None
    division: str | None = None
    bypassed: bool = False
    mean: float | None = None
    minutes: float | None = None
    scaling_factor: float | None = None
    score_minutes: float | None = None
    filed_factor: float | UnsetType | None = UNSET
    filed_score_minutes: float | None = None
    official_score_minutes: float | None = None
    energy_joules: float | None = None
    time_to_train_all: float | None = None
    runs_fingerprint: str | None = None
    settings: dict[str, Any] | UnsetType = UNSET
    seals: Seals = {}
    system_description: dict[str, Any] | UnsetType | None = UNSET
    not_compliant: tuple[str, ...] | None = None
    checks: frozenset[str] | None = None
    """The codes that were looked for. None stands for all that this release has."""
    decisions: frozenset[StoredDecision] = frozenset()
    """All that its check was given."""

    @property
    def complied(self) -> bool:
        """Whether it was checked with --comply."""
        return self.not_compliant is not None

    @property
    def has_digests(self) -> bool:
        """This is False in the reports of 1.2.0 and earlier."""
        return all(run.events_digest is not UNSET for run in self.runs)

    @property
    def filed(self) -> float | None:
        return None if self.filed_factor is UNSET else self.filed_factor

    def could_hold(self, code: str) -> bool:
        """Whether the check that wrote this result would have raised the finding, had its cause been there."""
        looked_for = self.checks is None or code in self.checks
        return looked_for and (self.complied or codes()[code].about != "compliance")


class _Report(msgspec.Struct):
    schema_version: int
    results: tuple[StoredResult, ...]
    checks: frozenset[str] | None = None
    decisions: frozenset[StoredDecision] = frozenset()


def _checks_of_old_report(result: StoredResult) -> frozenset[str]:
    """Up to 1.2.0 a report did not record its checks. Its keys tell the release, as two wrote the same version."""
    table = tomllib.loads(Path(__file__).with_name("earlier_releases.toml").read_text(encoding="utf-8"))
    releases = 1 if result.settings is UNSET else 2 if result.system_description is UNSET else 3
    return frozenset(code for added in list(table.values())[:releases] for code in added.split())


def as_stored(result: Result) -> StoredResult:
    """The settings stay as they are, since the hidden ones can then be compared by value."""
    return replace(msgspec.convert(plain(result), StoredResult), settings=result.settings)


def stored_finding(finding: Finding) -> StoredFinding:
    return msgspec.convert(plain(finding), StoredFinding)


def _with_values_hidden(result: StoredResult, catalog: Catalog) -> StoredResult:
    if result.settings is UNSET:
        return result
    return replace(result, settings=as_shown(result.settings, result.benchmark, catalog))


def read_report(path: str, catalog: Catalog) -> tuple[StoredResult, ...]:
    """This raises UsageError for a file that is no JSON report of `rcp-check`."""
    content = parse_json(read_small(path, MAX_REPORT_BYTES), path, limit=MAX_REPORT_BYTES)
    try:
        report = msgspec.convert(content, _Report)
    except msgspec.ValidationError as error:
        raise UsageError(
            f"{path} is not a report of `rcp-check --format json`: {error}. --since takes such a report, or a checkout."
        ) from error
    if report.schema_version > SCHEMA_VERSION:
        raise UsageError(f"{path} has the schema_version {report.schema_version}, so it needs a newer rcp-check.")
    checks = report.checks or frozenset().union(*map(_checks_of_old_report, report.results[:1]))
    return tuple(
        replace(_with_values_hidden(result, catalog), checks=checks, decisions=report.decisions)
        for result in report.results
    )
