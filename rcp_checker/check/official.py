"""One folder, checked as the official `check_directory` checks it: no division, package file or run count matters."""

from dataclasses import dataclass, replace

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import unknown
from rcp_checker.check import experiment
from rcp_checker.check.inputs import Options, Submission, read_submissions
from rcp_checker.check.result import Result
from rcp_checker.check.single import check_one
from rcp_checker.check.verdict import decide
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import result_in
from rcp_checker.submission.package import NO_PACKAGE

NO_BATCH_SIZE = "Could not detect global_batch_size"
NO_CONVERGENCE = "Insufficient convergence"
NO_RCPS = "Cannot find any RCPs"
_PASSES = {
    "exact": "RCP found",
    "interpolated": "RCP Interpolation",
    "below": "RCP not found but slower convergence on smaller batch size",
}
# The last is the official function's default, though that tool crashes on it.
_PRUNING = {"pruned_rcps": True, "full_rcps": False, "full_rcp": False}


@dataclass(frozen=True)
class Answer:
    """The official tool's three values, and the Result that they come from."""

    passed: bool
    message: str
    factor: float
    result: Result
    earned: bool = False
    """Whether it passed without a bypass."""


def prunes(rcp_pass: str) -> bool:
    if rcp_pass not in _PRUNING:
        raise UsageError(unknown("rcp_pass", rcp_pass, _PRUNING))
    return _PRUNING[rcp_pass]


def official_answer(folder: str, catalog: Catalog, options: Options) -> Answer:
    """Raises UsageError where the folder cannot be checked, as the official tool then raises or guesses."""
    (submission,) = read_submissions([result_in(folder)], catalog)
    result = check_one(_as_closed(submission), catalog, options, catalog.parse_ruleset(options.ruleset))
    if result.status == "error" and not _lacks_batch_size(result):
        raise UsageError(f"{folder}: {result.reason}")
    if result.status == "skipped":
        return Answer(False, NO_RCPS, 1.0, result)
    if result.batch_size is None:
        return Answer(False, NO_BATCH_SIZE, 1.0, result)
    if result.mean is None or result.curve is None or len(result.runs) <= 2 * result.curve.benchmark.trim:
        return Answer(False, NO_CONVERGENCE, 1.0, result)
    status = decide(result.limit, result.mean)
    missing = f"Missing RCP, please submit RCP with BS = {result.batch_size}"
    message = missing if status == "missing-rcp" else _PASSES[str(result.match)]
    earned = status == "pass"
    if options.bypass and not earned:
        message += " passed using rcp_bypass"
    return Answer(earned or options.bypass, message, result.scaling_factor or 1.0, result, earned)


def _as_closed(submission: Submission) -> Submission:
    return replace(submission, package=replace(NO_PACKAGE, division="closed"))


def _lacks_batch_size(result: Result) -> bool:
    return any(f.code == experiment.BAD_BATCH_SIZE for f in result.findings)
