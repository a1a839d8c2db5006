"""Run MLCommons' package checker with this engine as its RCP step."""

import contextlib
import io
import logging
import os
import re
import tempfile
import types
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest import mock

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import unknown
from rcp_checker.check.engine import check_paths
from rcp_checker.check.inputs import Options
from rcp_checker.check.result import Result
from rcp_checker.check.results import Results
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.package import SEED_BYPASS, read_package

MISSING_EXTRA = (
    "This command needs MLCommons' package mlperf-logging, which the extra [mlperf] brings: "
    "run `pip install '.[mlperf]'` in a checkout of rcp-check."
)


@dataclass(frozen=True)
class Step:
    """The official checks of the system descriptions, or of one result folder."""

    path: str
    passed: bool | None
    """None if the checker could not run."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class PackageCheck:
    path: str
    usage: str
    ruleset: str
    steps: tuple[Step, ...]
    results: Results
    werror: bool

    def exit_code(self) -> int:
        official = max(2 if step.passed is None else int(not step.passed) for step in self.steps)
        return max(official, self.results.exit_code(self.werror))


@dataclass(frozen=True)
class Flags:
    """The package checker's own options."""

    werror: bool = False
    seed_checker_bypass: bool = False


def check_package(
    organisation: str, catalog: Catalog, options: Options, flags: Flags, progress: Callable[[int, int], None] | None
) -> PackageCheck:
    checker = _official_checker()
    if not all(os.path.isdir(os.path.join(organisation, name)) for name in ("results", "systems")):
        raise UsageError(f"{organisation} is no submission package: it must hold the folders results and systems.")
    results = check_paths([os.path.join(organisation, "results")], catalog, options)
    usage, ruleset = _one_round(results, checker)
    root = Path(organisation).absolute()
    folders = sorted(path for path in root.glob("results/*/*/*" if usage == "hpc" else "results/*/*") if path.is_dir())
    by_folder = {os.path.realpath(result.path): result for result in results}
    with _view(root, None):
        steps = [_step(os.path.join(organisation, "systems"), lambda: checker.check_systems("ORG", usage, ruleset))]
    for done, folder in enumerate(folders, 1):
        result = by_folder.get(os.path.realpath(folder))
        step = _check_folder(checker, root, folder, result, (usage, ruleset), flags)
        steps.append(replace(step, path=os.path.join(organisation, folder.relative_to(root))))
        if progress:
            progress(done, len(folders))
    return PackageCheck(organisation, usage, ruleset, tuple(steps), results, flags.werror)


def _official_checker() -> Any:
    try:
        from mlperf_logging.package_checker import package_checker
    except ImportError as error:
        raise UsageError(MISSING_EXTRA) from error
    return package_checker


def _one_round(results: Results, checker: Any) -> tuple[str, str]:
    rounds = sorted({(result.usage, result.ruleset) for result in results if result.usage and result.ruleset})
    if not rounds:
        raise UsageError(f"{results[0].path}: {results[0].reason}")
    if len(rounds) > 1:
        found = " and ".join(" ".join(each) for each in rounds)
        raise UsageError(f"A package is for one ruleset, and these results are for {found}. Give --ruleset.")
    if rounds[0][1] not in checker.rule_choices():
        raise UsageError(f"The installed mlperf-logging: {unknown('ruleset', rounds[0][1], checker.rule_choices())}")
    return rounds[0]


def _check_folder(
    checker: Any, root: Path, folder: Path, result: Result | None, where: tuple[str, str], flags: Flags
) -> Step:
    """One folder at a time, so that a crash in one hides no other."""
    seed_bypass = flags.seed_checker_bypass or SEED_BYPASS in read_package(str(folder)).flags

    def check_directory(*_: object, **__: object) -> tuple[bool, str, float]:
        if result is None or result.status == "error":
            raise UsageError(result.reason if result else "The folder holds no result_*.txt files.")
        return result.accepted, result.reason, result.scaling_factor or 1.0

    def run() -> bool:
        return bool(checker.check_training_result_files("ORG", *where, False, flags.werror, False, False, seed_bypass))

    engine = types.SimpleNamespace(check_directory=check_directory)
    with _view(root, folder), mock.patch.object(checker, "rcp_checker", engine):
        return _step(str(folder), run)


@contextlib.contextmanager
def _view(root: Path, folder: Path | None) -> Iterator[None]:
    """Work in a scratch folder, where ORG is the package with just this result in it.

    The checker's own files then land outside the user's tree, and its globs never meet a bracket in a path.
    """
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.mkdir("ORG")
        links = [path for path in root.iterdir() if path.name != "results"]
        if folder:
            os.makedirs(Path("ORG", folder.relative_to(root)).parent)
            links.append(folder)
        for target in links:
            Path("ORG", target.relative_to(root)).symlink_to(target)
        yield


def _step(path: str, run: Callable[[], bool]) -> Step:
    records: list[logging.LogRecord] = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = records.append  # type: ignore[method-assign, assignment]
    crash = []
    with (
        mock.patch.object(logging.root, "handlers", [handler]),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(record=True) as warned,
    ):
        try:
            passed: bool | None = run()
        except (Exception, SystemExit) as error:
            passed = None
            cause = str(error) if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"
            crash.append(f"The package checker could not finish. {cause}")

    errors = [record.getMessage() for record in records if record.levelno >= logging.ERROR]
    others = [record.getMessage() for record in records if record.levelno < logging.ERROR]
    return Step(path, passed, _tidy([*errors, *crash]), _tidy([*others, *(str(each.message) for each in warned)]))


def _tidy(messages: list[str]) -> tuple[str, ...]:
    """The checker joins a file's messages with lines of dashes."""
    parts = (" ".join(part.split()) for message in messages for part in re.split("-{10,}", message))
    return tuple(dict.fromkeys(filter(None, parts)))
