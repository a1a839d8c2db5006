"""Logs of any benchmarks, read once, to be held against several RCP files."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import listed
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.submission.discovery import Folder
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader


@dataclass(frozen=True)
class PooledLogs:
    loader: Loader
    folder: Folder
    logs: Sequence[Log]

    @classmethod
    def read(cls, loader: Loader, paths: Sequence[str]) -> "PooledLogs":
        return cls(loader, *loader.read_pooled(paths, "These logs cannot be read:"))

    def experiment(self, name: str, ruleset: str) -> Experiment:
        """The runs of one benchmark, which may be none."""
        logs = [log for log in self.logs if self._benchmark(log) == name]
        return next(self.loader.of_bare_logs(ruleset).assemble([(self.folder, logs)]))

    def _benchmark(self, log: Log) -> str:
        return self.loader.catalog.spelled(log.text(BENCHMARK) or "")

    def passed_over(self) -> list[Finding]:
        """The files that count for no benchmark."""
        files = {each.file for each in self.folder.ignored}
        files |= {log.name for log in self.logs if self._benchmark(log) not in self.loader.catalog.table}
        message = f"Left out, as they hold no readable run of a known benchmark: {listed(sorted(files))}."
        return [Finding.of("not-a-log", message)] if files else []
