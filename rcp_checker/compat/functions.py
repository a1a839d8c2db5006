"""The official functions that check a folder and read its logs."""

import os
from collections.abc import Iterable
from typing import IO, Any

from rcp_checker.base.files import as_paths
from rcp_checker.base.findings import InputError, UsageError
from rcp_checker.base.structs import replace
from rcp_checker.commands.options import prunes
from rcp_checker.commands.session import Session
from rcp_checker.compat.official_rcps import official_catalog, require_file_for
from rcp_checker.judging.assessment import JudgingOptions
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.verdict import Unchecked, Verdict, decide
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import full_version
from rcp_checker.stats.official import NOT_CONVERGED
from rcp_checker.submission.discovery import Folder, result_in
from rcp_checker.submission.experiment import LackingKey, MixedRuns
from rcp_checker.submission.loading import Policy, ReadingOptions
from rcp_checker.submission.package_files import NO_PACKAGE
from rcp_checker.submission.writer import write_scaling

_FOLDER = Policy(lambda paths: [result_in(paths[0])], every_file=True)
_FILES = Policy(lambda paths: [Folder("", tuple(paths))], every_file=True)
_MATCHES = {
    "exact": "RCP found",
    "interpolated": "RCP Interpolation",
    "below": "RCP not found but slower convergence on smaller batch size",
}


def check_directory(
    dir: str | os.PathLike[str],
    usage: str,
    version: str,
    verbose: bool,
    bert_train_samples: bool,
    rcp_file: IO[Any] | None = None,
    rcp_pass: str = "full_rcp",
    rcp_bypass: bool = False,
    set_scaling: bool = False,
) -> tuple[bool, str, float]:
    """Whether the folder passes, the official message, and the scaling factor.

    `rcp_pass` is "pruned_rcps" or "full_rcps". With `set_scaling`, a folder that is measured against an RCP loses
    its scaling.json, and gets a new one if it passes with a factor above 1. Raises UsageError if it cannot be checked.
    """
    catalog, folder = official_catalog(rcp_file), os.fspath(dir)
    reading = ReadingOptions(catalog.parse_ruleset(version), bert_train_samples, packages=False)
    session = Session(catalog, reading, JudgingOptions(prune=prunes(rcp_pass), usage=usage))
    (experiment,) = session.loader.load([folder], _FOLDER)
    closed = replace(experiment, package=replace(NO_PACKAGE, division="closed"))
    result = result_of(assessment := session.judge(closed))
    if result.benchmark:
        require_file_for(catalog, result.benchmark, folder)
    if message := _why_unmeasured(result, assessment.verdict):
        return False, message, 1.0
    status, factor = decide(result.limit, result.mean or 0), result.scaling_factor or 1.0
    if set_scaling and result.limit:
        write_scaling(folder, factor if status == "pass" and factor > 1 else None)
    missing = f"Missing RCP, please submit RCP with BS = {result.batch_size}"
    message = missing if status == "missing-rcp" else _MATCHES[str(result.match)]
    if rcp_bypass and status != "pass":
        return True, f"{message} passed using rcp_bypass", factor
    return status == "pass", message, factor


def _why_unmeasured(result: Result, verdict: Verdict) -> str | None:
    """Raises UsageError where the folder cannot be checked, as the official tool then raises or guesses."""
    if isinstance(verdict, Unchecked) and not _has_no_batch_size(verdict.errors[0]):
        raise UsageError(f"{result.path}: {result.reason}")
    if result.status == "skipped":
        return "Cannot find any RCPs"
    if result.batch_size is None:
        return "Could not detect global_batch_size"
    if result.mean is None or result.curve is None or len(result.runs) <= 2 * result.curve.benchmark.trim:
        return "Insufficient convergence"
    return None


def _has_no_batch_size(error: InputError) -> bool:
    return isinstance(error, MixedRuns) or (isinstance(error, LackingKey) and error.bad_batch_size)


def get_submission_epochs(
    result_files: Iterable[str | os.PathLike[str]], ruleset: str, bert_train_samples: bool
) -> tuple[float, list[float] | None, str | None]:
    """The batch size, each run's value in the order given, and the benchmark.

    A run that did not converge has the value 1e9, and the list is None if too many did not. Runs that differ in
    batch size or benchmark give (-1, None, None). Raises UsageError if a run's value cannot be known.
    """
    catalog, files = Catalog(), tuple(as_paths(result_files))
    if not files:
        return -1, [], None
    reading = ReadingOptions(full_version(ruleset), bert_train_samples, packages=False)
    (experiment,) = Session(catalog, reading).loader.load(files, _FILES)
    try:
        benchmark = catalog.benchmark(experiment.one_benchmark(), experiment.ruleset)
        batch_size = experiment.one_batch_size()
    except InputError as error:
        if _has_no_batch_size(error):
            return -1, None, None
        raise
    if experiment.faults:
        raise InputError.about(experiment.faults[0])
    runs = experiment.runs
    enough = sum(not run.converged for run in runs) <= benchmark.trim
    values = [run.value if run.converged else NOT_CONVERGED for run in runs]
    return batch_size, values if enough else None, benchmark.name
