"""Rank the groups of a sweep, which are the sets of one benchmark and machine that differ in their settings."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

from rcp_checker.analysis.forecast.gate import GateOptions, decide
from rcp_checker.analysis.forecast.live_status import LIKELY, Group
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.machine import CONFIG_FILE, identified
from rcp_checker.stats.change import Summary, difference_interval, summarise
from rcp_checker.submission.settings import diff_settings


def ranked(groups: Sequence[Group], options: GateOptions) -> tuple[Group, ...]:
    """The groups in the order given, each with its rank in its sweep."""
    ranks: dict[int, int] = {}
    for alike in sweeps(groups):
        best_first = sorted(alike, key=lambda group: _standing(group, options))
        ranks |= {id(group): rank for rank, group in enumerate(best_first, 1)}
    return tuple(replace(group, rank=ranks[id(group)]) for group in groups)


def sweeps(groups: Sequence[Group]) -> list[list[Group]]:
    return [sweep for alike in grouped(groups, lambda group: group.benchmark).values() for sweep in _by_machine(alike)]


def _by_machine(groups: Sequence[Group]) -> list[list[Group]]:
    """Where the logs show the same hardware, another configuration file or parallelism is a point of the sweep."""
    stated = {id(group): group.experiment.machine for group in groups}
    machines = {key: each.hardware if each.hardware_is_known else each for key, each in stated.items()}
    known = identified(machines.values())
    return list(grouped(groups, lambda group: known[machines[id(group)]]).values())


def is_likely_to_pass(group: Group, options: GateOptions) -> bool:
    """A set without an RCP test has no chance to pass, and is likely to unless the gate stops it."""
    stopped = decide(group, options).cause in ("rule", "missing-rcp", "failed-runs")
    unlikely = group.chance_to_pass is not None and group.chance_to_pass < LIKELY
    return bool(group.result.runs) and group.status != "error" and not stopped and not unlikely


def _standing(group: Group, options: GateOptions) -> tuple[bool, float, float]:
    """Of the groups that are unlikely to pass, the best score is often the most hopeless. So they go by chance."""
    score, chance = group.expected_score_minutes or math.inf, group.chance_to_pass or 0
    return (False, score, -chance) if is_likely_to_pass(group, options) else (True, -round(chance, 2), score)


def rivals(best: Group, sweep: Sequence[Group], options: GateOptions) -> list[Group]:
    """The other groups that are likely to pass, and that the runs so far cannot tell from the first in rank."""
    others = (each for each in sweep if each is not best and is_likely_to_pass(each, options))
    return [each for each in others if not _is_behind(each, best)]


def _is_behind(group: Group, best: Group) -> bool:
    """A complete set's score has no interval, but another set would have other luck. So its runs are compared."""
    if not (group.score_interval and best.score_interval) or group.score_interval[0] <= best.score_interval[1]:
        return False
    if any(each.status == "incomplete" for each in (group, best)):
        return True
    gap = difference_interval(_scaled_times(best), _scaled_times(group))
    return gap is not None and gap[0] > 0


def _scaled_times(group: Group) -> Summary:
    """The spread of its runs' times, around its score."""
    times = [run.minutes for run in group.result.runs if run.converged and run.minutes] or [1.0]
    scale = (group.expected_score_minutes or 0) / statistics.mean(times)
    return summarise([scale * each for each in times])


def _stated(group: Group) -> dict[str, Any]:
    launched = {BATCH_SIZE: group.batch_size, CONFIG_FILE: group.machine.get(CONFIG_FILE)}
    return {key: value for key, value in launched.items() if value} | group.settings


def differing(groups: Sequence[Group]) -> list[dict[str, Any]]:
    """For each group, its values of the settings that differ among them. One that it has not logged is None."""
    stated = [_stated(group) for group in groups]
    keys = sorted(diff_settings(stated, lambda settings: settings), key=lambda key: key != BATCH_SIZE)
    return [{key: settings.get(key) for key in keys} for settings in stated]
