"""MLCommons' checkers, in a child process: they log to the root logger, exit, and write to the working directory."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcp_checker.base.findings import UsageError
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.words import unknown

MISSING_EXTRA = (
    "This needs MLCommons' package mlperf-logging, which the extra [mlperf] brings: "
    "run `pip install '.[mlperf]'` in a checkout of rcp-check."
)
_CHILD = Path(__file__).with_name("official_child.py")


@json_keys("path passed errors warnings")
@dataclass(frozen=True)
class Step:
    """The official checks of the system descriptions, or of one result folder."""

    path: str
    passed: bool | None
    """None if the checker could not run."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...]


def require_installed() -> None:
    if importlib.util.find_spec("mlperf_logging") is None:
        raise UsageError(MISSING_EXTRA)


def require_package(organisation: str) -> None:
    if not all(os.path.isdir(os.path.join(organisation, name)) for name in ("results", "systems")):
        raise UsageError(f"{organisation} is no submission package: it must hold the folders results and systems.")


def result_folders(organisation: str, usage: str) -> list[str]:
    """Those that the package checker visits, relative to the organisation's."""
    found = Path(organisation).glob("results/*/*/*" if usage == "hpc" else "results/*/*")
    return [str(path.relative_to(organisation)) for path in sorted(found) if path.is_dir()]


def run_official(usage: str, ruleset: str, jobs: Sequence[tuple[str, dict[str, Any]]]) -> Iterator[Step]:
    """A step for each path and job. A job names a function of official_child.py, and gives its arguments."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as complaints:
        Path(scratch, "jobs.json").write_text(json.dumps([usage, ruleset, [job for _, job in jobs]]), encoding="ascii")
        command = [sys.executable, "-P", str(_CHILD)]
        environment = os.environ | {"PYTHONHASHSEED": "0"}  # Some of its messages list sets.
        with subprocess.Popen(
            command, cwd=scratch, env=environment, stdout=subprocess.PIPE, stderr=complaints
        ) as child:
            try:
                assert child.stdout is not None
                answers = map(json.loads, child.stdout)
                if (known := next(answers, None)) and ruleset not in known:
                    raise UsageError(f"The installed mlperf-logging: {unknown('ruleset', ruleset, known)}")
                for path, _ in jobs:
                    if answer := next(answers, None):
                        yield Step(path, answer[0], _tidy(answer[1]), _tidy(answer[2]))
                    else:
                        complaints.seek(0)
                        cause = complaints.read().strip().rpartition("\n")[2]
                        yield Step(path, None, (f"The official checker ended early. {cause}",), ())
            finally:
                child.kill()


def _tidy(messages: list[str]) -> tuple[str, ...]:
    """The checker joins a file's messages with lines of dashes."""
    parts = (" ".join(part.split()) for message in messages for part in re.split("-{10,}", message))
    return tuple(dict.fromkeys(filter(None, parts)))
