"""The program that official_checker.py starts in a scratch folder: it answers each job with a line of JSON."""

import contextlib
import io
import json
import logging
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlperf_logging.compliance_checker import mlp_compliance
from mlperf_logging.package_checker import package_checker

OFFICIAL_RCP_STEP = package_checker.rcp_checker.check_directory
OFFICIAL_COMPLIANCE_STEP = mlp_compliance.main

refused_logs: list[str] = []
"""Those of the job at hand."""


def systems(usage: str, ruleset: str, root: str) -> bool:
    with _view(Path(root), None):
        return bool(package_checker.check_systems("ORG", usage, ruleset))


def result(usage: str, ruleset: str, root: str, folder: str, rcps: str | None, **flags: bool) -> bool:
    """It checks one folder at a time, so that a crash in one hides no other. `rcps` is the text of an RCP file."""

    def rcp_step(*arguments: object, **options: object) -> Any:
        return OFFICIAL_RCP_STEP(*arguments, rcp_file=rcps and io.StringIO(rcps), **options)

    package_checker.rcp_checker.check_directory = rcp_step
    with _view(Path(root), folder):
        given = (flags[name] for name in ("werror", "bypass", "bert_train_samples", "seed_checker_bypass"))
        return bool(package_checker.check_training_result_files("ORG", usage, ruleset, False, *given))


def _noting_refusals(path: str, *arguments: object) -> Any:
    """The official compliance step, which the package checker calls for each log and does not report by name."""
    answer = OFFICIAL_COMPLIANCE_STEP(path, *arguments)
    if not answer[0]:
        refused_logs.append(os.path.basename(path))
    return answer


@contextlib.contextmanager
def _view(root: Path, folder: str | None) -> Iterator[None]:
    """Work where ORG is the package with just this result in it, as links to all but its scaling.json.

    The checker's own files then land outside the user's tree, and its globs never meet a bracket in a path.
    """
    with tempfile.TemporaryDirectory(dir=os.getcwd()) as scratch, contextlib.chdir(scratch):
        links = [path for path in root.iterdir() if path.name != "results"]
        if folder:
            Path("ORG", folder).mkdir(parents=True)
            links += [path for path in (root / folder).iterdir() if path.name != "scaling.json"]
            links += root.joinpath(*Path(folder).parts[:2]).glob("package_checker_params")
        Path("ORG").mkdir(exist_ok=True)
        for target in links:
            Path("ORG", target.relative_to(root)).symlink_to(target)
        yield


def _answer(usage: str, ruleset: str, job: dict[str, Any]) -> tuple[bool | None, list[str], list[str], list[str]]:
    """Whether the job passed, its errors, its warnings and the logs that do not comply."""
    refused_logs.clear()
    records: list[logging.LogRecord] = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = records.append  # type: ignore[method-assign, assignment]
    logging.root.handlers = [handler]
    crash = []
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(record=True) as warned:
        try:
            passed: bool | None = globals()[job.pop("function")](usage, ruleset, **job)
        except (Exception, SystemExit) as error:
            passed = None
            crash.append(f"The package checker could not finish. {type(error).__name__}: {error}")
    errors = [record.getMessage() for record in records if record.levelno >= logging.ERROR]
    others = [record.getMessage() for record in records if record.levelno < logging.ERROR]
    return passed, [*errors, *crash], [*others, *(str(each.message) for each in warned)], refused_logs


def main() -> None:
    mlp_compliance.main = _noting_refusals
    usage, ruleset, jobs = json.loads(Path("jobs.json").read_bytes())
    print(json.dumps(sorted(package_checker.rule_choices())), flush=True)
    for job in jobs:
        print(json.dumps(_answer(usage, ruleset, job)), flush=True)


if __name__ == "__main__":
    main()
