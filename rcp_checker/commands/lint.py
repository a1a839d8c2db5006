"""`rcp-tool lint`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from rcp_checker.authoring.lint_since import only_new, same_subject
from rcp_checker.authoring.linter import Linter
from rcp_checker.authoring.registration import Checkout
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, InputError, UsageError, any_blocking
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.commands import options
from rcp_checker.commands.options import Option
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog, RcpPath, rcp_files, shipped_name
from rcp_checker.reference.records import RcpFile, read_records
from rcp_checker.reference.rulesets import SHIPPED, ruleset_in_path
from rcp_checker.submission.pooled_logs import PooledLogs


@json_keys("files points source since findings")
@dataclass(frozen=True)
class Lint(Outcome):
    files: tuple[str, ...]
    points: int
    source: str | None
    """Which shipped data was linted, if no file was named."""
    findings: tuple[Finding, ...]
    since: str | None = None
    """The earlier version, if only what is new against it was reported."""
    unopened: bool = field(default=False, repr=False)
    """Whether a file could not be opened at all."""

    def exit_code(self, strict: bool = False) -> int:
        return 2 if self.unopened else int(any_blocking(self.findings, strict))

    def to_dataframe(self) -> DataFrame:
        """One row for each finding."""
        return dataframe(map(vars, self.findings), ("file", "line", "code", "severity", "message"))


def lint(
    *files: Annotated[
        Paths,
        Option(
            "FILE",
            "RCP files, folders of them, or a checkout of mlcommons/logging. By default, the shipped RCPs.",
            repeats=True,
            optional=True,
        ),
    ],
    since: Annotated[
        PathLike | None, Option("--since OLD", "Report only what is new against this other checkout or file.")
    ] = None,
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
    new = [read_records(str(path)) for path in _files(paths, catalog.parse_ruleset(ruleset, any_round=bool(paths)))]
    earlier = None if since is None else os.fspath(since)
    pairs = [(file, None) for file in new] if earlier is None else _with_earlier(new, earlier)
    linted = [
        request.linted(file, file.path if paths else f"rcps/{Path(file.path).relative_to(SHIPPED).as_posix()}", old)
        for file, old in pairs
    ]
    findings = [finding for each in linted for finding in each.findings]
    findings += (finding for path in dict.fromkeys(paths) for finding in _unregistered(path, pairs, earlier, catalog))
    general = [*dict.fromkeys(finding for finding in findings if finding.file is None)]
    general += pool.remarks({each.benchmark for each in linted if each.benchmark}) if pool else []
    return Lint(
        files=tuple(each.name for each in linted),
        points=sum(len(each.file.records) for each in linted),
        source=None if paths else shipped_name(),
        findings=(*(finding for finding in findings if finding.file is not None), *general),
        since=earlier,
        unopened=not all(each.file.opened for each in linted),
    )


_Pairs = Sequence[tuple[RcpFile, RcpFile | None]]


def _with_earlier(new: Sequence[RcpFile], since: str) -> _Pairs:
    """Each file with its earlier version. One earlier file speaks only for the newest file of its benchmark."""
    old = [read_records(str(path)) for path in _files([since], None)]
    if unopened := next((each for each in old if not each.opened), None):
        raise UsageError(f"--since {unopened.faults[0]}")
    if os.path.isdir(since):
        return [(file, next((each for each in reversed(old) if same_subject(file, each)), None)) for file in new]
    if alike := new if len(new) == 1 else [file for file in new if same_subject(file, old[0])]:
        return [(alike[-1], old[0])]
    raise UsageError(f"--since {since} is an earlier version of none of these files. Name the earlier checkout.")


def _unregistered(path: str, pairs: _Pairs, since: str | None, catalog: Catalog) -> Iterator[Finding]:
    """A gap is old if the earlier checkout has it too or, without such a checkout, if the benchmark had RCPs."""
    files = rcp_files(path)
    before = Checkout.around(rcp_files(since)[0], since, catalog) if since else None
    if not (checkout := Checkout.around(files[0], path, catalog, before)):
        return
    gaps = []
    for file, old in pairs:
        if Path(file.path) in files and (before or not old):
            benchmark = RcpPath.of(Path(file.path))
            found = list(checkout.gaps(benchmark))
            known = set(before.gaps(benchmark)) if found and before and old else set()
            gaps += [gap for gap in found if gap not in known]
    yield from checkout.findings(gaps)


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

    def linted(self, file: RcpFile, name: str, old: RcpFile | None) -> _Linted:
        """`name` is what the findings call the file. What `old` has too is left out."""
        if old and file.sha256 and file.sha256 == old.sha256 and not self.logs:
            return _Linted(name, file, None, [])
        linter, found = self._own_findings(file)
        if old:  # Under the new file's path, so that both are held to one ruleset.
            found = only_new(file, found, old, self._own_findings(replace(old, path=file.path))[1])
        found += linter.against(self.logs) if linter and self.logs else ()
        by_line = [replace(each, file=each.file and name) for each in sorted(found, key=lambda each: each.line or 0)]
        return _Linted(name, file, linter.benchmark.name if linter else None, by_line)

    def _own_findings(self, file: RcpFile) -> tuple[Linter | None, list[Finding]]:
        try:
            linter = Linter.of(file, self.catalog, self.ruleset, self.checkout) if file.records else None
        except InputError as error:
            return None, [*file.faults, error.finding]
        return linter, [*file.faults, *(linter.findings() if linter else ())]


def _files(paths: Sequence[str], ruleset: str | None) -> Iterator[Path]:
    if not paths:
        yield from (file for file in rcp_files(SHIPPED) if ruleset in (None, ruleset_in_path(str(file))))
    for path in dict.fromkeys(paths):
        if not (files := rcp_files(path)):
            raise UsageError(f"{path} holds no RCP file.")
        yield from files
