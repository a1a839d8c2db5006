"""Run MLCommons' own tools in a child process, since they log to the root logger and write into folders."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rcp_checker.base.values import NOT_SHOWN
from rcp_checker.compliance.location import package_folder

_CHILD = Path(__file__).with_name("official_child.py")
_FROM_THE_LOG = re.compile(
    r"^.*:::MLL.*$"  # A whole line.
    r"|(?<=current context\[s\]=)(?s:.*?)(?=-{10,}|\Z)"  # What the rules have collected, and the event's metadata.
    r"|(?<=with different values: ).*$"
    r"|(?<=more than one seeds ).*$|(?<=\d on ).*(?=:\d+\. However)",  # The path of the code that logged a seed.
    re.MULTILINE,
)


class Reply(NamedTuple):
    """The answer to one step."""

    passed: bool | None
    """This is None if the child process ended before it."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    scores: Mapping[str, Sequence[float | None]] = {}
    """The last step has the summarizer's score and energy for each folder."""


def run_official(job: Mapping[str, Any], steps: int, checkout: str | None) -> Iterator[Reply]:
    """Yield a reply for each step that official_child.py takes with this job."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as complaints:
        Path(scratch, "job.json").write_text(json.dumps(job), encoding="ascii")
        command, environment = [sys.executable, "-B", "-P", str(_CHILD)], _environment(checkout)
        with subprocess.Popen(
            command, cwd=scratch, env=environment, stdout=subprocess.PIPE, stderr=complaints
        ) as child:
            try:
                answers = map(json.loads, child.stdout or ())
                for _ in range(steps):
                    if said := next(answers, None):
                        yield Reply(**said | {key: _tidy(said[key]) for key in ("errors", "warnings")})
                    else:
                        complaints.seek(0)
                        cause = complaints.read().strip().rpartition("\n")[2]
                        yield Reply(None, (f"The official tools ended early. {cause}",))
            finally:
                child.kill()


def _environment(checkout: str | None) -> dict[str, str]:
    """The hash seed is fixed because some of the checker's messages list sets."""
    first = [os.path.dirname(package_folder(checkout))] if checkout else []
    search = os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONHASHSEED": "0", "PYTHONPATH": search}


def _tidy(messages: list[str]) -> tuple[str, ...]:
    """The checker joins a file's messages with lines of dashes, and quotes whole lines of logs in them."""
    unquoted = (_FROM_THE_LOG.sub(NOT_SHOWN, message) for message in messages)
    parts = (" ".join(part.split()) for message in unquoted for part in re.split("-{10,}", message))
    return tuple(dict.fromkeys(filter(None, parts)))
