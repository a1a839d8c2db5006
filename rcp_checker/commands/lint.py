"""`rcp-tool lint`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rcp_checker.authoring.lint import lint_file
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError, any_blocking
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog, rcp_files, shipped_name
from rcp_checker.reference.records import read_records
from rcp_checker.reference.rulesets import SHIPPED, ruleset_in_path
from rcp_checker.submission.loading import ReadingOptions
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
    *files: Paths,
    logs: Paths | None = None,
    ruleset: str | None = None,
    benchmarks: PathLike | None = None,
    bert_train_samples: bool = False,
    jobs: int = 1,
) -> Lint:
    """Find the mistakes in RCP files, or in folders of them. With none, in the shipped data.

    With `logs`, the points are also derived from those again.
    """
    paths, catalog = as_paths(*files), Catalog(None, benchmarks)
    session = Session(catalog, ReadingOptions(bert_train_samples=bert_train_samples), jobs=jobs)
    pool = PooledLogs.read(session.loader, as_paths(logs)) if logs else None
    names, points, findings, unopened = [], 0, list[Finding](), False
    for path in _files(paths, catalog.parse_ruleset(ruleset, any_round=bool(paths))):
        name = str(path) if paths else f"rcps/{path.relative_to(SHIPPED).as_posix()}"
        file = read_records(str(path))
        found = sorted(lint_file(file, catalog, ruleset, pool), key=lambda finding: finding.line or 0)
        findings += [replace(finding, file=name) for finding in found]
        names.append(name)
        points += len(file.records)
        unopened |= not file.opened
    findings += pool.passed_over() if pool else []
    return Lint(tuple(names), points, None if paths else shipped_name(), tuple(findings), unopened)


def _files(paths: Sequence[str], ruleset: str | None) -> Iterator[Path]:
    if not paths:
        yield from (file for file in rcp_files(SHIPPED) if ruleset in (None, ruleset_in_path(str(file))))
    for path in dict.fromkeys(paths):
        if not (files := rcp_files(path)):
            raise UsageError(f"{path} holds no RCP file.")
        yield from files
