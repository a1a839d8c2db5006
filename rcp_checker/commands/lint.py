"""`rcp-tool lint`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from rcp_checker.authoring.lint import Linter
from rcp_checker.base.files import Paths, as_paths
from rcp_checker.base.findings import Finding, InputError, UsageError, any_blocking
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.commands import options
from rcp_checker.commands.options import Option
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog, rcp_files, shipped_name
from rcp_checker.reference.records import RcpFile, read_records
from rcp_checker.reference.rulesets import SHIPPED, ruleset_in_path
from rcp_checker.submission.pooled_logs import PooledLogs

if TYPE_CHECKING:
    import pandas as pd


@json_keys("files points source findings")
@dataclass(frozen=True)
class Lint(Outcome):
    files: tuple[str, ...]
    points: int
    source: str | None
    """Which shipped data was linted, if no file was named."""
    findings: tuple[Finding, ...]
    unopened: bool = field(default=False, repr=False)
    """Whether a file could not be opened at all."""

    def exit_code(self, strict: bool = False) -> int:
        return 2 if self.unopened else int(any_blocking(self.findings, strict))

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each finding."""
        return dataframe(map(vars, self.findings), ("file", "line", "code", "severity", "message"))


def lint(
    *files: Annotated[
        Paths,
        Option(
            "FILE",
            "RCP files, or folders of them. Without any, the shipped RCPs are linted.",
            repeats=True,
            optional=True,
        ),
    ],
    logs: Annotated[
        Paths | None, Option("--logs PATH", "Also check that these reference logs give the points.", repeats=True)
    ] = None,
    benchmark: options.LogsBenchmark = None,
    ruleset: options.Ruleset = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    bert_train_samples: options.TrainSamples = False,
    jobs: int = 1,
) -> Lint:
    """Find the mistakes in RCP files, or in folders of them. With none, in the shipped data."""
    if benchmark is not None and not logs:
        raise UsageError("--benchmark goes with --logs: it says which benchmark those logs are of.")
    session = Session.of(locals(), ruleset=None)  # Each file may be of another ruleset.
    paths, catalog, loader = as_paths(*files), session.catalog, session.loader
    pool = PooledLogs.read(loader, as_paths(logs), "These logs cannot be read:", benchmark) if logs else None
    request = _LintRequest(catalog, ruleset, session.checkout, pool)
    linted = [
        request.linted(str(path), str(path) if paths else f"rcps/{path.relative_to(SHIPPED).as_posix()}")
        for path in _files(paths, catalog.parse_ruleset(ruleset, any_round=bool(paths)))
    ]
    findings = [finding for each in linted for finding in each.findings]
    general = [*dict.fromkeys(finding for finding in findings if finding.file is None)]
    general += pool.remarks({each.benchmark for each in linted if each.benchmark}) if pool else []
    return Lint(
        files=tuple(each.name for each in linted),
        points=sum(len(each.file.records) for each in linted),
        source=None if paths else shipped_name(),
        findings=(*(finding for finding in findings if finding.file is not None), *general),
        unopened=not all(each.file.opened for each in linted),
    )


class _Linted(NamedTuple):
    name: str
    file: RcpFile
    benchmark: str | None
    findings: list[Finding]
    """Those that name no file are about the call, such as a note that no rule files are installed."""


class _LintRequest(NamedTuple):
    catalog: Catalog
    ruleset: str | None
    checkout: str | None
    logs: PooledLogs | None

    def linted(self, path: str, name: str) -> _Linted:
        """`name` is what the findings call the file."""
        file = read_records(path)
        benchmark, found = self._beyond_structure(file) if file.records else (None, [])
        by_line = sorted([*file.faults, *found], key=lambda finding: finding.line or 0)
        return _Linted(name, file, benchmark, [replace(each, file=each.file and name) for each in by_line])

    def _beyond_structure(self, file: RcpFile) -> tuple[str | None, list[Finding]]:
        try:
            linter = Linter.of(file, self.catalog, self.ruleset, self.checkout)
        except InputError as error:
            return None, [error.finding]
        return linter.benchmark.name, [*linter.findings(), *(linter.against(self.logs) if self.logs else ())]


def _files(paths: Sequence[str], ruleset: str | None) -> Iterator[Path]:
    if not paths:
        yield from (file for file in rcp_files(SHIPPED) if ruleset in (None, ruleset_in_path(str(file))))
    for path in dict.fromkeys(paths):
        if not (files := rcp_files(path)):
            raise UsageError(f"{path} holds no RCP file.")
        yield from files
