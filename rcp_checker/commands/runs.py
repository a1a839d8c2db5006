"""`rcp-tool runs`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rcp_checker.analysis.forecast.groups import JudgedGroup, judged
from rcp_checker.analysis.forecast.live_status import Group, RunStatus, live_status
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, any_blocking, gravest_first
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.base.words import listed
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import Ignored
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import ReadingOptions
from rcp_checker.submission.official_tools import Step, require_installed, run_official
from rcp_checker.submission.scratch import Contents, Scratch

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    *("group", "benchmark", "batch_size", "file", "state", "position", "quality", "value", "minutes", "pace"),
    *("predicted", "predicted_low", "predicted_high", "minutes_left"),
)


@json_keys("path groups ignored")
@dataclass(frozen=True)
class Runs(Outcome):
    path: str
    """The folder that the files are named from."""
    groups: tuple[Group, ...]
    ignored: tuple[Ignored, ...]
    peers_source: str = field(repr=False)

    @property
    def live(self) -> list[str]:
        """The files of the jobs that are starting or running."""
        return [run.file for group in self.groups for run in group.runs if run.state in ("starting", "running")]

    def exit_code(self, strict: bool = False) -> int:
        """A forecast never sets it: only a finding does, or the verdict on a set that has ended."""
        if not self.groups or any(group.status == "error" for group in self.groups):
            return 2
        refused = any(group.status in ("fail", "invalid", "missing-rcp") for group in self.groups)
        return int(refused or any(any_blocking(group.findings, strict) for group in self.groups))

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each run. `group` is the index of its group."""
        rows = (_row(index, group, run) for index, group in enumerate(self.groups) for run in group.runs)
        return dataframe(rows, _COLUMNS)


def _row(index: int, group: Group, run: RunStatus) -> dict[str, Any]:
    predicted = (run.predicted.value, run.predicted.low, run.predicted.high) if run.predicted else (None,) * 3
    return vars(group) | vars(run) | {"group": index} | dict(zip(_COLUMNS[10:13], predicted, strict=True))


def runs(
    *paths: Paths,
    ruleset: str | None = None,
    running: bool | None = None,
    peers: PathLike | None = None,
    comply: bool = False,
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    bert_train_samples: bool = False,
) -> Runs:
    """Where the runs in a scratch folder stand, and how they will end. Files may have any name."""
    return monitor(as_paths(*paths), ruleset, running, peers, comply, rcps, benchmarks, bert_train_samples).refresh()


def monitor(
    paths: list[str],
    ruleset: str | None = None,
    running: bool | None = None,
    peers: PathLike | None = None,
    comply: bool = False,
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    bert_train_samples: bool = False,
) -> "Monitor":
    catalog = Catalog(rcps, benchmarks)
    reading = ReadingOptions(catalog.parse_ruleset(ruleset), bert_train_samples, running=running)
    return Monitor(paths, Session(catalog, reading), peers, comply)


class Monitor:
    """`runs` again and again, reading only what is new."""

    def __init__(self, paths: list[str], session: Session, peers: PathLike | None = None, comply: bool = False) -> None:
        if comply:
            require_installed()
        self._scratch, self._judge, self._peers = Scratch(paths, session.loader), session.judge, session.peers(peers)
        self._comply = comply
        self._last: tuple[Contents, Runs] | None = None
        self._complied: dict[tuple[str, float | None], Step] = {}

    def refresh(self) -> Runs:
        contents = self._scratch.look()
        if self._last is None or self._last[0] is not contents:
            groups = tuple(map(self._group, judged(contents.experiments, self._judge)))
            self._last = contents, Runs(self._scratch.root, groups, tuple(contents.ignored), self._peers.source)
        return self._last[1]

    def _group(self, group: JudgedGroup) -> Group:
        refusals = self._non_compliance(group.experiment) if self._comply else ()
        return live_status(group._replace(findings=gravest_first([*group.findings, *refusals])), self._peers)

    def _non_compliance(self, experiment: Experiment) -> Iterator[Finding]:
        """Each finished log goes to the official checker once."""
        if not (experiment.benchmark and experiment.ruleset):
            return
        finished = [(run.file, run.timeline.stop_ms) for run in experiment.runs if run.timeline.stop_line]
        if new := [key for key in finished if key not in self._complied]:
            paths = {file: os.path.abspath(os.path.join(experiment.path, file)) for file, _ in new}
            jobs = [(file, {"function": "compliance", "path": path}) for file, path in paths.items()]
            self._complied.update(
                zip(new, run_official(experiment.benchmark.usage, experiment.ruleset, jobs), strict=True)
            )
        refusals: dict[tuple[str, ...], list[str]] = {}
        for step in (self._complied[key] for key in finished):
            if not step.passed:
                refusals.setdefault(step.errors or step.warnings, []).append(step.path)
        for messages, files in refusals.items():
            message = f"The official compliance checker does not accept {listed(files, 3)}: {listed(messages, 5)}"
            yield Finding.of("not-compliant", message, files[0])
