"""Decide whether a launch loop should start another run.

Each decision is about a whole set. None asks for a run to be dropped or repeated, or for more runs than were planned.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rcp_checker.analysis.forecast.live_status import STOP_BELOW, Group, RunStatus
from rcp_checker.analysis.forecast.simulation import has_diverged
from rcp_checker.analysis.selection import can_select_valid
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import counted, figure, forecast_chance, listed
from rcp_checker.judging.audits.compliance import broken_rules
from rcp_checker.judging.verdict import NEWER, Invalid, Unchecked
from rcp_checker.mllog.run import Doubt, Run
from rcp_checker.submission.launches import Launches

Answer = Literal["go", "stop", "done", "wait", "cannot tell"]
StopCause = Literal["rule", "missing-rcp", "failed-runs", "dead-launches", "chance", "verdict"]

LEAST_TELLING_RUNS = 2
"""To give up a set for the value of one run, and begin again, would be cherry-picking."""
MOST_DEAD_LAUNCHES = 3
"""After this many launches in a row that came to nothing, the next is not expected to do better."""

_EXIT_CODES: dict[Answer, int] = {"go": 0, "stop": 1, "wait": 2, "cannot tell": 2, "done": 3}
_NEW_SET = "Find the cause, and then start a new set in a new folder."
_ASK_AGAIN = "Ask again later, or give --no-running if no job is running."
_DOUBTS: dict[Doubt, str] = {
    "clock": "was written recently, although its last event is old, so its job may be alive on a slow clock",
    "empty": "is new and still empty, so its job may be starting",
    "hole": "holds a stretch of NUL bytes, which a network file system may yet fill with text",
}


@dataclass(frozen=True)
class GateOptions:
    planned: int | None = None
    """The number of runs that was chosen beforehand. With None, it is the number that a result needs."""
    stop_below: float = STOP_BELOW
    """The chance to pass, in percent, under which a set is given up."""

    def __post_init__(self) -> None:
        if self.planned is not None and (type(self.planned) is not int or not 1 <= self.planned <= 1000):
            raise UsageError(f"--planned is {self.planned!r}, but must be a whole number of runs from 1 to 1,000.")
        if not 0 <= self.stop_below <= 100:
            raise UsageError(f"--stop-below is {self.stop_below:g}, but must be a percentage from 0 to 100.")


class GateDecision(NamedTuple):
    answer: Answer
    reason: str
    advice: str = ""
    cause: StopCause | None = None
    """What made the answer `stop`."""

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.answer]

    @property
    def message(self) -> str:
        return f"{self.reason} {self.advice}".strip()


def decide_folder(groups: Sequence[Group], launches: Launches, options: GateOptions) -> GateDecision:
    sets = [group for group in groups if group.jobs_that_trained]
    decisions = [decide(group, options) for group in sets]
    if broken := next((each for each in decisions if each.cause == "rule"), None):
        return broken
    if len(decisions) > 1:
        reason = f"The runs make {len(decisions)} sets that differ in their benchmark, machine, batch size or settings."
        return GateDecision("cannot tell", reason, "The gate decides for one set, so give each a folder of its own.")
    decision = decisions[0] if decisions else GateDecision("go", "No run has started yet.")
    if launches.doubtful and decision.answer in ("go", "done"):
        reason = f"No event can be read from {listed(launches.doubtful, 3)}, so it is unknown how many runs there are."
        return GateDecision("cannot tell", reason, "See why, and move away what holds no run.")
    if decision.answer != "go":
        return decision
    return _launches_keep_dying(launches) or _pending(launches, sets, options) or decision


def decide(group: Group, options: GateOptions) -> GateDecision:
    """No set is given up, or called done, while a log that this rests on may still change."""
    decision = _as_it_stands(group, options)
    for run in group.experiment.runs:
        if run.doubt and _may_change(decision, run.doubt):
            return GateDecision("wait", f"{run.file} {_DOUBTS[run.doubt]}.", _ASK_AGAIN)
    return decision


def _may_change(decision: GateDecision, doubt: Doubt) -> bool:
    if doubt == "hole":
        return decision.answer in ("stop", "cannot tell")
    if doubt == "clock" and decision.cause in ("rule", "missing-rcp"):
        return False
    return decision.answer in ("stop", "done")


def _as_it_stands(group: Group, options: GateOptions) -> GateDecision:
    """A set that is complete is judged as the official tools will judge it, and any other by its outlook."""
    planned = options.planned or group.required_runs
    runs = group.assessment.runs
    if planned and len(runs) >= planned and not any(run.live for run in runs):
        if group.experiment.faults or group.judged.submitted.exit_code():
            return _why_not_accepted(group, planned)
        return GateDecision("done", f"All {len(runs)} runs have ended, and the result is acceptable. {group.reason}")
    return (
        _error(group)
        or _broken_rule(group)
        or _missing_rcp(group)
        or _too_many_failed(group, planned)
        or _unreadable(group)
        or _unlikely(group, options.stop_below)
        or _goes_on(group, planned)
    )


def _launches_keep_dying(launches: Launches) -> GateDecision | None:
    """A launch that dies before its run_start is no run, so a loop would repeat it for ever."""
    if len(dead := launches.fruitless) < MOST_DEAD_LAUNCHES:
        return None
    reason = f"The last {len(dead)} launches died before they logged a run_start: {listed(dead, 3)}."
    return GateDecision(
        "stop", reason, "They are no runs. Find the cause, and start the next job by hand.", "dead-launches"
    )


def _pending(launches: Launches, sets: Sequence[Group], options: GateOptions) -> GateDecision | None:
    """A job that still pulls its container has started. One that has just died looks the same."""
    if not (pending := launches.pending):
        return None
    started = len(pending) + sum(group.jobs_that_trained for group in sets)
    planned = options.planned or next((group.required_runs for group in sets), None)
    if started < (planned or math.inf) and len(pending) + len(launches.fruitless) < MOST_DEAD_LAUNCHES:
        return None
    reason = f"{counted(len(pending), 'job')} may be starting, with no run logged yet: {listed(pending, 3)}."
    return GateDecision("wait", reason, _ASK_AGAIN)


def _error(group: Group) -> GateDecision | None:
    """An audit found that the runs break a rule, as when two have the same seed."""
    verdict = group.assessment.verdict
    own = verdict.cause if isinstance(verdict, Invalid) else None
    errors = [each for each in group.findings if each.severity == "error" and each is not own]
    errors = [each for each in errors if each not in group.experiment.faults and each.code != "missing-rcp"]
    return GateDecision("stop", str(errors[0]), cause="rule") if errors and not isinstance(verdict, Unchecked) else None


def _broken_rule(group: Group) -> GateDecision | None:
    """The next job would be launched as these were, and so would break the same rule."""
    if not (broken := _rule_breakers(group)):
        return None
    advice = f"Mend that before another job starts. {_what_the_rules_allow(group, broken)}"
    return GateDecision("stop", _first_breach(group, broken), advice.strip(), "rule")


def _too_many_refused(group: Group) -> GateDecision | None:
    """A complete set may hold a log that does not comply, in place of a run that failed."""
    broken = _rule_breakers(group)
    if not broken or _can_be_valid(group, _lost(group, broken), None):
        return None
    return GateDecision("stop", _first_breach(group, broken), _what_the_rules_allow(group, broken), "rule")


def _rule_breakers(group: Group) -> list[Run]:
    return [run for run in group.assessment.runs if broken_rules(run)]


def _lost(group: Group, broken: Sequence[Run]) -> set[str]:
    """The files whose times cannot count for the score."""
    return {*_failed(group), *(run.file for run in broken)}


def _failed(group: Group) -> list[str]:
    return [run.file for run in group.assessment.runs if not (run.converged or run.live)]


def _first_breach(group: Group, broken: Sequence[Run]) -> str:
    run, breach = broken[0], broken_rules(broken[0])[0]
    place = f"{run.file}:{breach.line}" if breach.line else run.file
    others = f" In all, {len(broken)} logs do not comply." if broken[1:] else ""
    experiment = group.experiment
    assumed = f" That is under {experiment.ruleset}, as no --ruleset is given." if experiment.ruleset_assumed else ""
    return f"{place} does not comply: {breach.problem}.{others}{assumed}"


def _what_the_rules_allow(group: Group, broken: Sequence[Run]) -> str:
    if (benchmark := group.experiment.benchmark) is None:
        return ""
    allowed = f"A result may hold {counted(benchmark.trim, 'log')} that failed or did not comply"
    if _can_be_valid(group, _lost(group, broken), None):
        return f"{allowed}, so you may then start the rest of this set by hand."
    return f"{allowed}, so start a new set in a new folder."


def _missing_rcp(group: Group) -> GateDecision | None:
    if (basis := group.assessment.basis) is None or basis.limit or group.assessment.bypass_source:
        return None
    reason = f"There is no RCP at batch size {figure(basis.batch_size)}, so no result can pass."
    advice = f"The largest is at {basis.curve.points[-1].batch_size:,}. {NEWER}"
    return GateDecision("stop", reason, advice, "missing-rcp")


def _too_many_failed(group: Group, planned: int | None) -> GateDecision | None:
    failed, benchmark = _failed(group), group.experiment.benchmark
    if benchmark is None or _can_be_valid(group, failed, planned):
        return None
    reason = (
        f"{len(failed)} runs did not converge ({listed(failed, 3)}), and the rules allow {benchmark.trim} "
        f"in {benchmark.runs}, so the set cannot make a result."
    )
    return GateDecision("stop", reason, _NEW_SET, "failed-runs")


def _can_be_valid(group: Group, failed: Collection[str], planned: int | None) -> bool:
    """Whether the rules would select a valid result, if all the other runs went well."""
    runs, benchmark = group.assessment.runs, group.experiment.benchmark
    to_come = max(planned or 0, group.required_runs or 0) - len(runs)
    return benchmark is None or can_select_valid([run.file in failed for run in runs] + [False] * to_come, benchmark)


def _unreadable(group: Group) -> GateDecision | None:
    if faults := group.experiment.faults:
        return GateDecision("cannot tell", str(faults[0]))
    return GateDecision("cannot tell", group.reason) if group.status == "error" else None


def _unlikely(group: Group, stop_below: float) -> GateDecision | None:
    chance, telling = group.chance_to_pass, sum(map(_tells_its_end, group.runs, group.experiment.jobs))
    if not group.unlikely or telling < LEAST_TELLING_RUNS:
        return None
    if group.too_fast and group.assessment.bypass_source:
        return None
    why = "The runs converge too fast" if group.too_fast else "The runs are unlikely to make a result"
    reason = (
        f"{why}: after {telling} of them, the chance to pass is {forecast_chance(chance)}, "
        f"which is below the {stop_below:g}% of --stop-below."
    )
    return GateDecision("stop", reason, f"Stop the whole set. {_NEW_SET}", "chance")


def _tells_its_end(status: RunStatus, run: Run) -> bool:
    return status.value is not None or status.pace is not None or (run.live and has_diverged(run))


def _goes_on(group: Group, planned: int | None) -> GateDecision:
    runs = group.assessment.runs
    live = sum(run.live for run in runs)
    if planned and len(runs) >= planned:
        reason = f"All {planned} planned runs have started, and {live} {'is' if live == 1 else 'are'} still going."
        return GateDecision("wait", reason, "Start no more.")
    started = f"{len(runs)} of {counted(planned, 'planned run')}" if planned else counted(len(runs), "run")
    reason = f"{started} {'has' if len(runs) == 1 else 'have'} started, and"
    if warnings := dict.fromkeys(each.code for each in group.findings if each.severity == "warning"):
        advice = f"Leave out --gate to read the warnings: {listed(warnings)}."
        return GateDecision("go", f"{reason} no error speaks against more.", advice)
    return GateDecision("go", f"{reason} nothing speaks against more.")


def _why_not_accepted(group: Group, planned: int) -> GateDecision:
    count, required = len(group.result.runs), group.required_runs or 0
    cause = _unreadable(group) or _too_many_failed(group, planned) or _too_many_refused(group) or _error(group)
    if cause:
        return cause
    if count < required:
        reason = f"The planned runs have ended, but a result needs {required} and there are only {count}."
        return GateDecision("stop", reason, f"To go on, give --planned {required} or more.", "verdict")
    if group.status == "incomplete":
        return GateDecision("cannot tell", group.reason)
    return GateDecision("stop", group.reason, _NEW_SET if group.status == "fail" else "", "verdict")
