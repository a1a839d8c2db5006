"""Each result's name and anchor in the review, and the links between results."""

import collections
import os
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.formats.html.markup import prose
from rcp_checker.report.views.phrases import below, common_root, without_root


class Link(NamedTuple):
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


class Links(list[Link]):
    """One for each result on the page."""

    def __init__(self, shown: Results) -> None:
        self.root = common_root(shown)
        super().__init__(_links(shown, self.root))
        self.anchors = {link.result.path: link.anchor for link in self}
        self._by_identity = {id(link.result): link for link in self}

    def of(self, result: Result) -> Link:
        return self._by_identity[id(result)]

    def linked(self, text: str, result: Result) -> Markup:
        """A sentence about `result`, in which the name of each result that shares its runs is a link."""
        twins = (path for path in result.shared_with if path in self.anchors)
        links = {without_root(path, self.root): self.anchors[path] for path in twins}
        return prose(without_root(text, self.root), links)

    def twins(self, result: Result) -> dict[str, str | None]:
        """The results that share its runs and that no finding names, each with its anchor if it is on the page."""
        unnamed = [path for path in result.shared_with if not any(path in each.message for each in result.findings)]
        return {below(path, self.root): self.anchors.get(path) for path in unnamed}


def _links(shown: Results, root: str) -> Iterator[Link]:
    given = os.path.commonpath([os.path.abspath(path) for path in shown.paths or [root]])
    seen = collections.Counter[str]()
    for result in shown:
        key = quote(os.fsencode(os.path.relpath(result.path, given)), safe="/+")
        seen[key] += 1  # Logs that are named one by one have their folder's path.
        name = below(result.path, root)
        name = os.path.basename(os.path.abspath(result.path)) if os.path.basename(name) in (".", "..") else name
        yield Link(result, name, key if seen[key] == 1 else f"{key}:{seen[key]}")
