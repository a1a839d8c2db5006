"""Each result's name and anchor in the review."""

import collections
import os
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.views.phrases import below


class Entry(NamedTuple):
    result: Result
    name: str
    key: str
    """Its path below what the check was given. Other results may come and go, and the tree may move."""

    @property
    def anchor(self) -> str:
        return f"result/{self.key}"

    @property
    def mark(self) -> str | None:
        """The anchor of its mark, if it has a place on a curve."""
        result = self.result
        return f"mark/{self.key}" if result.curve and result.batch_size and result.mean is not None else None

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(finding.code for finding in self.result.findings))


def entries_of(shown: Results, root: str) -> Iterator[Entry]:
    given = os.path.commonpath([os.path.abspath(path) for path in shown.paths or [root]])
    seen = collections.Counter[str]()
    for result in shown:
        key = quote(os.fsencode(os.path.relpath(result.path, given)), safe="/+")
        seen[key] += 1  # Logs that are named one by one have their folder's path.
        yield Entry(result, below(result.path, root), key if seen[key] == 1 else f"{key}:{seen[key]}")
