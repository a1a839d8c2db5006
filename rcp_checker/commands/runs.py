"""`rcp-tool runs`."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from rcp_checker.analysis.forecast.gate import GateDecision, GateOptions, decide, decide_folder
from rcp_checker.analysis.forecast.groups import judged
from rcp_checker.analysis.forecast.live_status import STOP_BELOW, Group, RunStatus, live_status
from rcp_checker.analysis.forecast.sweep import ranked
from rcp_checker.analysis.peers.band import band_of
from rcp_checker.base.files import Paths, as_paths
from rcp_checker.base.findings import any_blocking
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.commands import options
from rcp_checker.commands.options import Option, percentage
from rcp_checker.commands.session import Session
from rcp_checker.judging.audits.compliance import without_breaches
from rcp_checker.judging.evidence import Band
from rcp_checker.judging.judge import Judge
from rcp_checker.reference.peers import Peers
from rcp_checker.submission.discovery import Ignored
from rcp_checker.submission.scratch import Contents, Scratch

IN_A_LOOP = "In a launch loop"
_PREDICTED = ("predicted", "predicted_low", "predicted_high")
_COLUMNS = (
    *("group", "benchmark", "batch_size", "file", "state", "position", "quality", "value", "minutes", "pace"),
    *(*_PREDICTED, "minutes_left", "rank", "last_event_ms"),
)


@json_keys("path gate gate_reason groups ignored")
@dataclass(frozen=True)
class Runs(Outcome):
    path: str
    """The folder that the files are named from."""
    groups: tuple[Group, ...]
    ignored: tuple[Ignored, ...]
    peers: Peers = field(repr=False, compare=False)
    decision: GateDecision = field(repr=False)
    options: GateOptions = field(repr=False)
    now_ms: float = field(repr=False, compare=False)
    """When the folder was looked at. The age of an event is counted up to this time."""
    comply: bool = field(default=False, repr=False)
    """Whether a broken compliance rule counts for a strict exit code, as it does for `rcp-check --comply`."""

    @property
    def gate(self) -> Literal["go", "stop", "done"] | None:
        """What a launch loop should do. With None it must start no run, and `gate_reason` says why."""
        answer = self.decision.answer
        return answer if answer in ("go", "stop", "done") else None

    @property
    def gate_reason(self) -> str:
        return self.decision.message

    @property
    def peers_source(self) -> str:
        return self.peers.source

    @property
    def live(self) -> list[str]:
        """The files of the jobs that are starting or running."""
        return [run.file for group in self.groups for run in group.runs if run.live]

    def decision_on(self, group: Group) -> GateDecision:
        """What the gate would say if the group had the folder to itself."""
        return self.decision if len(self.groups) == 1 else decide(group, self.options)

    def band_of(self, group: Group) -> Band | None:
        """The band in which the peers' curves lie, if any peers are near the group's batch size."""
        basis = group.assessment.basis
        return band_of(basis, self.peers) if basis else None

    def exit_code(self, strict: bool = False) -> int:
        """A forecast never sets it: only a finding does, or the verdict on a set that has ended."""
        if not self.groups or any(group.status == "error" for group in self.groups):
            return 2
        refused = any(group.status != "incomplete" and group.judged.submitted.exit_code() for group in self.groups)
        findings = [finding for group in self.groups for finding in group.findings]
        return int(refused or any_blocking(findings if self.comply else without_breaches(findings), strict))

    def to_dataframe(self) -> DataFrame:
        """One row for each run. `group` is the index of its group."""
        rows = (_row(index, group, run) for index, group in enumerate(self.groups) for run in group.runs)
        return dataframe(rows, _COLUMNS)


def _row(index: int, group: Group, run: RunStatus) -> dict[str, Any]:
    predicted = (run.predicted.value, run.predicted.low, run.predicted.high) if run.predicted else (None,) * 3
    return vars(group) | vars(run) | {"group": index} | dict(zip(_PREDICTED, predicted, strict=True))


def runs(
    *paths: Annotated[Paths, Option("PATH", "Scratch folders, or logs of any name.", repeats=True)],
    comply: Annotated[
        bool, Option("--comply", "Let a broken rule count for --strict, and refuse a ruleset without rules.")
    ] = False,
    planned: Annotated[
        int | None,
        Option(
            "--planned M", "The number of runs that you chose beforehand. Default: what a result needs.", IN_A_LOOP, int
        ),
    ] = None,
    stop_below: Annotated[
        float, Option("--stop-below PERCENT", "Stop a set whose chance to pass is under this.", IN_A_LOOP, percentage)
    ] = STOP_BELOW,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    peers: options.PeersPath = None,
    running: options.Running = None,
    bert_train_samples: options.TrainSamples = False,
) -> Runs:
    """Tell where the runs in a scratch folder stand, and how they will end. Files may have any name."""
    return Monitor(locals()).refresh()


class Monitor:
    """It does the work of `runs` again and again, and reads only what is new."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        """`arguments` are those of a call of `runs`, by name."""
        self._comply = arguments["comply"]
        session = Session.of(arguments, comply=True, rules_optional=not self._comply)
        self.options = GateOptions(arguments["planned"], arguments["stop_below"])
        self._scratch = Scratch(as_paths(*arguments["paths"]), session.loader)
        self._session, self._peers = session, session.peers(arguments["peers"])
        self._last: tuple[Contents, Runs] | None = None

    def refresh(self) -> Runs:
        contents = self._scratch.look()
        if self._last is None or self._last[0] is not contents:
            self._last = contents, self._outcome(contents)
        return replace(self._last[1], now_ms=1000 * time.time())

    def _outcome(self, contents: Contents) -> Runs:
        options, peers = self.options, self._peers
        judge = Judge(self._session.catalog, self._session.judging)  # A new one looks at a submission's files again.
        statuses = [
            live_status(each, peers, options.planned, options.stop_below)
            for each in judged(contents.experiments, judge)
        ]
        groups = ranked(statuses, options)
        decision = decide_folder(groups, contents.launches, options)
        return Runs(self._scratch.root, groups, tuple(contents.ignored), peers, decision, options, 0, self._comply)
