"""The program that official_tools.py starts in a scratch folder. It takes one organisation through the verify script.

It prints a line of JSON for each step: the systems, each result's folder, and last the rest of the script.
"""

import contextlib
import io
import json
import logging
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from mlperf_logging.package_checker import package_checker
from mlperf_logging.repo_checker import repo_checker
from mlperf_logging.result_summarizer import result_summarizer

ORG = "ORG"


def copy(source: Path, target: Path, depth: int) -> None:
    """The folders are new down to those in which the tools write scaling.json. All else is a link."""
    target.mkdir(parents=True)
    for entry in source.iterdir():
        if depth and entry.is_dir():
            copy(entry, target / entry.name, depth - 1)
        elif entry.name != "scaling.json":
            (target / entry.name).symlink_to(entry)
        elif entry.is_file():
            (target / entry.name).write_bytes(entry.read_bytes())
        elif entry.is_dir():
            (target / entry.name).mkdir()


class Script:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.root, self.round = job, Path(job["root"]), (job["usage"], job["ruleset"])
        self.flags = package_checker.get_parser().parse_args([ORG, *self.round, *job["flags"]])
        self.scores: dict[str, tuple[float | None, float | None]] = {}
        copy(self.root / "results", Path(ORG, "results"), 3 if job["usage"] == "hpc" else 2)
        Path(ORG, "systems").symlink_to(self.root / "systems")

    def params(self) -> bool:
        file = self.root / "package_checker_params"
        lines = os.fsdecode(file.read_bytes()).split("\n")[:-1] if self.job["full"] and file.is_file() else []
        options = [*self.job["flags"], *(f"--{line}" for line in lines)]
        self.flags = package_checker.get_parser().parse_args([ORG, *self.round, *options])
        return True

    def systems(self) -> bool:
        return bool(package_checker.check_systems(ORG, *self.round))

    def folder(self, name: str, rcps: str | None) -> bool:
        """One folder at a time, so that a crash in one hides no other. `rcps` is the text of an RCP file."""
        path, flags, rcp_step = Path(ORG, name), self.flags, package_checker.rcp_checker.check_directory

        def next_folder(parent: str) -> list[str]:
            return [str(each) for each in (path, *path.parents) if each.parent == Path(parent)]

        def with_rcps(*arguments: object, **options: object) -> Any:
            return rcp_step(*arguments, rcp_file=rcps and io.StringIO(rcps), **options)

        given = (flags.werror, flags.rcp_bypass, flags.rcp_bert_train_samples, flags.seed_checker_bypass)
        with (
            mock.patch.object(package_checker, "_get_sub_folders", next_folder),
            mock.patch.object(package_checker.rcp_checker, "check_directory", with_rcps),
        ):
            return bool(package_checker.check_training_result_files(ORG, *self.round, False, *given))

    def summarize(self) -> bool:
        score = result_summarizer._compute_strong_score_standalone

        def noted(*arguments: Any) -> Any:
            answer = score(*arguments)
            self.scores[os.path.relpath(arguments[3], ORG)] = answer[:2]
            return answer

        with (
            mock.patch.object(result_summarizer, "_compute_strong_score_standalone", noted),
            mock.patch.object(sys, "argv", ["result_summarizer", ORG, *self.round]),
            mock.patch.object(logging.root, "handlers", [logging.NullHandler()]),  # It repeats the checker's messages.
        ):
            result_summarizer.main()
        return True

    def repo(self) -> bool:
        """It only reads, so it gets the user's own tree. A relative link is followed from where it lies."""
        if self.job["full"]:
            with mock.patch.object(os, "readlink", lambda link: link):
                repo_checker.run_checks(str(self.root))
        return True


def answer(step: Callable[[], bool]) -> dict[str, Any]:
    records: list[logging.LogRecord] = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = records.append  # type: ignore[method-assign, assignment]
    logging.root.handlers, crash, said = [handler], [], io.StringIO()
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(said),
        warnings.catch_warnings(record=True) as warned,
    ):
        try:
            passed = step()
        except (Exception, SystemExit) as error:
            cause = said.getvalue().strip().rpartition("\n")[2] if isinstance(error, SystemExit) else repr(error)
            passed, crash = False, [f"The verify script stops here: {cause}"]
    errors = [record.getMessage() for record in records if record.levelno >= logging.ERROR]
    others = [record.getMessage() for record in records if record.levelno < logging.ERROR]
    return {"passed": passed, "errors": errors + crash, "warnings": others + [str(each.message) for each in warned]}


def main() -> None:
    script = Script(json.loads(Path("job.json").read_bytes()))
    rest = [answer(script.params)]
    print(json.dumps(answer(script.systems)), flush=True)
    for name, rcps in script.job["folders"].items():
        print(json.dumps(answer(lambda: script.folder(name, rcps))), flush=True)  # noqa: B023 (called at once)
    errors = [error for each in (*rest, answer(script.summarize), answer(script.repo)) for error in each["errors"]]
    print(json.dumps({"passed": not errors, "errors": errors, "warnings": [], "scores": script.scores}))


if __name__ == "__main__":
    main()
