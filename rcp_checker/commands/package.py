"""`rcp-tool package`."""

import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.commands.arguments import require_write_scaling
from rcp_checker.commands.check import check
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.mllog.parallel import Progress
from rcp_checker.reference.curve import Curve
from rcp_checker.submission.official_tools import Step, require_installed, require_package, result_folders, run_official

if TYPE_CHECKING:
    import pandas as pd


@json_keys("path usage ruleset steps results werror")
@dataclass(frozen=True)
class PackageCheck(Outcome):
    path: str
    usage: str
    ruleset: str
    steps: tuple[Step, ...]
    results: Results
    werror: bool

    def exit_code(self) -> int:
        official = max(2 if step.passed is None else int(not step.passed) for step in self.steps)
        return max(official, self.results.exit_code(self.werror))

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each step of the package checker."""
        return dataframe(map(vars, self.steps), ("path", "passed", "errors", "warnings"))


def package(
    organisation: PathLike,
    *,
    ruleset: str | None = None,
    rcps: PathLike | None = None,
    bypass: bool = False,
    bert_train_samples: bool = False,
    seed_checker_bypass: bool = False,
    strict: bool = False,
    write_scaling: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> PackageCheck:
    """Run MLCommons' package checker, in a child process, and this check. Needs the extra [mlperf]."""
    path = os.fspath(organisation)
    require_write_scaling(write_scaling, force)
    require_installed()
    require_package(path)
    flags: dict[str, Any] = {
        "bypass": bypass,
        "bert_train_samples": bert_train_samples,
        "seed_checker_bypass": seed_checker_bypass,
    }
    results = check(
        os.path.join(path, "results"), ruleset=ruleset, rcps=rcps, write_scaling=write_scaling, force=force, **flags
    )
    usage, ruleset = _one_round(results)
    root, by_folder = os.path.abspath(path), {os.path.realpath(result.path): result for result in results}
    jobs: list[tuple[str, dict[str, Any]]] = [(os.path.join(path, "systems"), {"function": "systems", "root": root})]
    for folder in result_folders(path, usage):
        job = {"function": "result", "root": root, "folder": folder, "werror": strict, **flags}
        result = by_folder.get(os.path.realpath(os.path.join(path, folder)))
        jobs.append((os.path.join(path, folder), job | _rcp_step(result)))
    steps = []
    for step in run_official(usage, ruleset, jobs):
        steps.append(step)
        if progress:
            progress(len(steps), len(jobs))
    return PackageCheck(path, usage, ruleset, tuple(steps), results, strict)


def _one_round(results: Results) -> tuple[str, str]:
    rounds = sorted({(result.usage, result.ruleset) for result in results if result.usage and result.ruleset})
    if not rounds:
        raise UsageError(f"{results[0].path}: {results[0].reason}")
    if len(rounds) > 1:
        found = " and ".join(" ".join(each) for each in rounds)
        raise UsageError(f"A package is for one ruleset, and these results are for {found}. Give --ruleset.")
    return rounds[0]


def _rcp_step(result: Result | None) -> dict[str, Any]:
    if result is None:
        return {"accepted": None, "reason": "The folder holds no result_*.txt files.", "rcps": None}
    own = _for_the_official_tool(result.curve) if result.curve and not result.curve.source.shipped else None
    return {"accepted": None if result.status == "error" else result.accepted, "reason": result.reason, "rcps": own}


def _for_the_official_tool(curve: Curve) -> str:
    """The points of --rcps, so that both RCP steps judge by the same."""
    shared = {"Benchmark": curve.benchmark.name, "Hyperparams": {}}
    runs = {point.batch_size: {curve.benchmark.runs_key: point.record.runs} for point in curve.points}
    return json.dumps({size: shared | {"BS": size} | own for size, own in runs.items()})
