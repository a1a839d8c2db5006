"""The program that official_tools.py starts in a scratch folder: it answers each job with a line of JSON."""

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


class Unchecked(Exception):
    """rcp-check's own reason why a folder cannot be checked."""


def systems(usage: str, ruleset: str, root: str) -> bool:
    with _view(Path(root), None):
        return bool(package_checker.check_systems("ORG", usage, ruleset))


def compliance(usage: str, ruleset: str, path: str) -> bool:
    checker = mlp_compliance.make_checker(usage, ruleset, False, False)
    return bool(mlp_compliance.main(path, f"{usage}_{ruleset}/common.yaml", checker)[0])


def result(
    usage: str,
    ruleset: str,
    root: str,
    folder: str,
    accepted: bool | None,
    reason: str,
    rcps: str | None,
    **flags: bool,
) -> bool:
    """One folder at a time, so that a crash in one hides no other.

    `accepted` is rcp-check's verdict. The official RCP step must then accept too, as we read more than it does.
    """

    def rcp_step(*arguments: object, **options: object) -> Any:
        if accepted is None:
            raise Unchecked(reason)
        if not accepted:
            return False, reason, 1.0
        passed, message, factor = OFFICIAL_RCP_STEP(*arguments, rcp_file=rcps and io.StringIO(rcps), **options)
        return passed, f"the official RCP step does not accept it, though rcp-check does ({message}).", factor

    package_checker.rcp_checker.check_directory = rcp_step
    with _view(Path(root), folder):
        given = (flags[name] for name in ("werror", "bypass", "bert_train_samples", "seed_checker_bypass"))
        return bool(package_checker.check_training_result_files("ORG", usage, ruleset, False, *given))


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


def _answer(usage: str, ruleset: str, job: dict[str, Any]) -> tuple[bool | None, list[str], list[str]]:
    """Whether the job passed, its errors and its warnings."""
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
            cause = str(error) if isinstance(error, Unchecked) else f"{type(error).__name__}: {error}"
            crash.append(f"The package checker could not finish. {cause}")
    errors = [record.getMessage() for record in records if record.levelno >= logging.ERROR]
    others = [record.getMessage() for record in records if record.levelno < logging.ERROR]
    return passed, [*errors, *crash], [*others, *(str(each.message) for each in warned)]


def main() -> None:
    usage, ruleset, jobs = json.loads(Path("jobs.json").read_bytes())
    print(json.dumps(sorted(package_checker.rule_choices())), flush=True)
    for job in jobs:
        print(json.dumps(_answer(usage, ruleset, job)), flush=True)


if __name__ == "__main__":
    main()
