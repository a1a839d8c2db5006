"""Which compliance rules a folder's logs are held against. A plain check does not import this.

The rules must be chosen before a log is read, and they can depend on the benchmark that it names. So they are guessed
first, and a log for which the guess was wrong is read again.
"""

import contextlib
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.compliance.location import known_rulesets
from rcp_checker.compliance.log_check import LogCheck
from rcp_checker.compliance.rules import load_rules
from rcp_checker.mllog.compliance import ComplianceCheck
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import BENCHMARK
from rcp_checker.mllog.source import READ_ERRORS, LogSource
from rcp_checker.mllog.strict import StrictScanner
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import Folder

USAGES = ("training", "hpc")
MOST_PEEKED_CHUNKS = 8


class ChosenRules(NamedTuple):
    """A `RuleSource` that is small enough to send to a worker with each log."""

    usage: str
    ruleset: str
    checkout: str | None

    def new_check(self) -> ComplianceCheck:
        return LogCheck(load_rules(self.usage, self.ruleset, self.checkout))


class RuleChoice:
    """With `optional`, logs go unchecked where their ruleset or benchmark has no rule file."""

    def __init__(self, catalog: Catalog, checkout: str | None, optional: bool) -> None:
        self._catalog, self._checkout, self._optional = catalog, checkout, optional
        self._known = {usage: known_rulesets(usage, checkout) for usage in USAGES}

    def for_result(self, name: str | None, ruleset: str | None, path: str) -> ChosenRules | None:
        """`name` is the benchmark that most of the logs name. UsageError is raised if the rules cannot be loaded."""
        entry = self._catalog.table.get(name or "")
        usage = entry.usual.usage if entry else self._likely_usage(ruleset, path)
        ruleset = ruleset or max(self._known[usage][-1:], default="")
        # HPC ended with 3.0, so a later ruleset is training's, whose rules then refuse the benchmark.
        usage = next((each for each in (usage, *USAGES) if ruleset in self._known.get(each, ())), usage)
        if self._optional and ruleset not in self._known.get(usage, ()):
            return None
        rules = load_rules(usage, ruleset, self._checkout)
        if self._optional and entry and not rules.covers(entry.usual.name):
            return None
        return ChosenRules(usage, ruleset, self._checkout)

    def _likely_usage(self, ruleset: str | None, path: str) -> str:
        return "hpc" if ruleset in self._known["hpc"] and "hpc_results" in path.lower() else "training"

    def guesses(self, folders: Sequence[Folder], stated: Sequence[str | None]) -> list[ChosenRules | None]:
        """For each folder, given the ruleset that is stated for it. Only where that is not enough is a log opened."""
        pairs = list(zip(folders, stated, strict=True))
        names = [
            self._peek(folder) if not ruleset or ruleset in self._known["hpc"] else None for folder, ruleset in pairs
        ]
        unstated = {name for name, ruleset in zip(names, stated, strict=True) if name and not ruleset}
        newest = self._catalog.newest_with(unstated & self._catalog.table.keys())
        guess = functools.cache(self.for_result)
        return [
            guess(name, ruleset or newest.get(name or ""), "") if folder.names and (name or ruleset) else None
            for name, (folder, ruleset) in zip(names, pairs, strict=True)
        ]

    def _peek(self, folder: Folder) -> str | None:
        """The benchmark that the folder's first file names, if it does so early."""
        scanner = StrictScanner({BENCHMARK})
        chunks = (chunk for path, _ in itertools.islice(folder.files, 1) for chunk in LogSource.of(path).chunks())
        events = (each for chunk in itertools.islice(chunks, MOST_PEEKED_CHUNKS) for each in scanner.feed(chunk))
        with contextlib.suppress(*READ_ERRORS):
            return next((self._catalog.spelled(str(each.value)) for each in events if isinstance(each, Event)), None)
        return None
