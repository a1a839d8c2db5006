"""Lint RCP files. What makes a file wrong is an error, and what is only suspicious is a warning or a note."""

import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rcp_checker.authoring import lint_warnings
from rcp_checker.authoring.recheck import against_logs
from rcp_checker.authoring.reference_runs import ReferenceLogs
from rcp_checker.authoring.rule_checks import forbidden_in_record, too_few_batch_sizes, unchecked_settings
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve, RcpSource, build_curve
from rcp_checker.reference.faults import record_errors, unusable
from rcp_checker.reference.records import RcpFile, Record
from rcp_checker.reference.targets import target_faults
from rcp_checker.submission.pooled_logs import PooledLogs


@dataclass(frozen=True)
class Linter:
    """The checks of one file whose benchmark is known, under one ruleset."""

    file: RcpFile
    benchmark: Benchmark
    ruleset: str
    catalog: Catalog
    checkout: str | None
    """A checkout of mlcommons/logging whose compliance rules apply, in place of the installed ones."""

    @classmethod
    def of(cls, file: RcpFile, catalog: Catalog, ruleset: str | None, checkout: str | None) -> "Linter":
        """The file must have a record. Raises InputError if the table lacks its benchmark."""
        try:
            name = catalog.benchmark_of(file).name
        except InputError as error:
            raise InputError.about(replace(error.finding, line=file.records[0].line)) from error
        chosen, _ = catalog.ruleset_for(name, ruleset, [file.path] if file.path else [])
        return cls(file, catalog.benchmark(name, chosen), chosen, catalog, checkout)

    @functools.cached_property
    def rules(self) -> SettingRules:
        return SettingRules(self.benchmark, self.ruleset, self.checkout)

    def findings(self, only: Collection[int] | None = None) -> Iterator[Finding]:
        """With `only`: what concerns the points at these batch sizes, or the file as a whole.

        Pruning and copied runs are matters between points, so those are reported of every point.
        """
        records = [record for record in self.file.records if only is None or record.batch_size in only]
        for record in records:
            yield from self._of_record(record)
        if self._curve:
            sizes = {record.batch_size for record in records}
            yield from lint_warnings.wrong_unit(self._curve, self._shipped, sizes)
            yield from lint_warnings.of_curve(self._curve, sizes)
            yield from lint_warnings.copied_runs(self._sound)
        yield from too_few_batch_sizes(self.file)
        yield from unchecked_settings(self.rules)

    def unit_warnings(self) -> list[Finding]:
        """The signs that the runs count something else than the benchmark's unit."""
        sizes = {record.batch_size for record in self._sound}
        return list(lint_warnings.wrong_unit(self._curve, self._shipped, sizes)) if self._curve else []

    def against(self, logs: PooledLogs) -> Iterator[Finding]:
        experiment = logs.experiment(self.benchmark.name, self.ruleset)
        return against_logs(self.file, ReferenceLogs(experiment, self.benchmark, self.rules))

    def _of_record(self, record: Record) -> Iterator[Finding]:
        if faults := list(unusable((record,), self.benchmark)):
            yield from faults
            return
        yield from record_errors(record, self.benchmark)
        yield from target_faults(record, self.benchmark)
        yield from forbidden_in_record(record, self.rules)
        yield from lint_warnings.of_record(record, self.benchmark, self.catalog.table)

    @functools.cached_property
    def _sound(self) -> list[Record]:
        """The records that give a limit, one for each batch size."""
        usable = (record for record in self.file.records if not any(unusable((record,), self.benchmark)))
        return list({record.batch_size: record for record in usable}.values())

    @functools.cached_property
    def _curve(self) -> Curve | None:
        source = RcpSource(self.file.path, self.file.sha256, shipped=False)
        return build_curve(self.benchmark, self.ruleset, self._sound, source) if self._sound else None

    @property
    def _shipped(self) -> Curve | None:
        return self.catalog.curve_if_any(self.benchmark.name, self.ruleset)
