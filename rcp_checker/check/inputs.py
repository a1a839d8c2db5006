"""What a check starts from: the user's options, and each result's files, read once."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rcp_checker.mllog.log import Log
from rcp_checker.mllog.pool import Progress, read_logs
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method, preload
from rcp_checker.submission.discovery import RESULT_NAME, Folder
from rcp_checker.submission.package import TRAIN_SAMPLES, Package, read_package


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `rcp_checker.check` for their meaning."""

    ruleset: str | None = None
    method: Method = "official"
    prune: bool = True
    bypass: bool = False
    bert_train_samples: bool = False
    usage: str | None = None
    explain: bool = False
    eval_interval: float | None = None


@dataclass(frozen=True)
class Submission:
    """One result as it stands on disk."""

    folder: Folder
    package: Package
    logs: tuple[Log, ...]

    def counts_train_samples(self, options: Options) -> bool:
        return options.bert_train_samples or TRAIN_SAMPLES in self.package.flags


def read_submissions(
    folders: Sequence[Folder], catalog: Catalog, jobs: int = 1, progress: Progress | None = None
) -> Iterator[Submission]:
    """Each as soon as its logs are read, so that it can be checked while others are being read."""
    files = [file for folder in folders for file in folder.files]
    with contextlib.closing(read_logs(files, samples_keys(catalog), jobs, progress, meanwhile=preload)) as logs:
        for folder in folders:
            yield Submission(folder, read_package(folder.path), tuple(itertools.islice(logs, len(folder.names))))


def runs_among(logs: Sequence[Log]) -> list[Log]:
    """Of files of any name, those that are runs. An empty result_*.txt is a run that failed.

    Beside result_*.txt files stand other tools' logs and the raw output of the same runs, so there another name counts
    only with a run_start of its own.
    """
    submitted = {log.path: log for log in logs if RESULT_NAME.fullmatch(os.path.basename(log.path))}
    folders = set(map(os.path.dirname, submitted))
    starts = {log.started_ms for log in submitted.values()}

    def is_run(log: Log) -> bool:
        if os.path.dirname(log.path) not in folders:
            return log.has_events or log.fault is not None
        return log.path in submitted or (log.attempt.start is not None and log.started_ms not in starts)

    return list(filter(is_run, logs))


def samples_keys(catalog: Catalog) -> str:
    """A regex of the events that can stand in for an eval's position."""
    keys = {entry.usual.reading.samples_event for entry in catalog.table.values()}
    return "|".join(sorted(re.escape(key) for key in keys if key))
