"""Run MLCommons' package checker in a child process, since it logs to the root logger and writes into folders."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rcp_checker.compliance.location import package_folder

_CHILD = Path(__file__).with_name("official_child.py")


class Reply(NamedTuple):
    """The checker's answer to one job."""

    passed: bool | None
    """This is None if it could not finish."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    refused_logs: tuple[str, ...] = ()


def run_official(usage: str, ruleset: str, jobs: Sequence[dict[str, Any]], checkout: str | None) -> Iterator[Reply]:
    """Yield a reply for each job. A job names a function of official_child.py, and gives its arguments."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as complaints:
        Path(scratch, "jobs.json").write_text(json.dumps([usage, ruleset, jobs]), encoding="ascii")
        command, environment = [sys.executable, "-B", "-P", str(_CHILD)], _environment(checkout)
        with subprocess.Popen(
            command, cwd=scratch, env=environment, stdout=subprocess.PIPE, stderr=complaints
        ) as child:
            try:
                assert child.stdout is not None
                answers = map(json.loads, child.stdout)
                next(answers, None)  # The rulesets that it knows.
                for _ in jobs:
                    if answer := next(answers, None):
                        yield Reply(answer[0], _tidy(answer[1]), _tidy(answer[2]), tuple(answer[3]))
                    else:
                        complaints.seek(0)
                        cause = complaints.read().strip().rpartition("\n")[2]
                        yield Reply(None, (f"The official checker ended early. {cause}",))
            finally:
                child.kill()


def _environment(checkout: str | None) -> dict[str, str]:
    """The hash seed is fixed because some of the checker's messages list sets."""
    first = [os.path.dirname(package_folder(checkout))] if checkout else []
    search = os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONHASHSEED": "0", "PYTHONPATH": search}


def _tidy(messages: list[str]) -> tuple[str, ...]:
    """The checker joins a file's messages with lines of dashes."""
    parts = (" ".join(part.split()) for message in messages for part in re.split("-{10,}", message))
    return tuple(dict.fromkeys(filter(None, parts)))
