"""Replay published rounds as if their jobs were still going, and print the tables of docs/peers.md.

Usage: python scripts/replay.py ROUND...

Each organisation is left out of its own peers. Sets that are too fast or slow are made by scaling the positions.
"""

import math
import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from replayed_sets import Replay, cut, replays

from rcp_checker import check
from rcp_checker.analysis.forecast.gate import GateOptions, decide
from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.analysis.forecast.plan import Candidate, option_for
from rcp_checker.analysis.peers.band import against_peers
from rcp_checker.analysis.peers.leads import leads_of
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.timing import Timing

CUTS = (0, 0.25, 0.5, 0.75, 0.9)
"""The shares of the reference's mean at which all runs of a set are cut."""
SCALES = (0.8, 0.9, 0.95, 1, 1.25)
FAST, SLOW = 0.8, 1.25
ROUNDED = 1e-3


def stops_for_its_chance(group: Group) -> bool:
    return decide(group, GateOptions()).cause == "chance"


def holds(interval: tuple[float, float], value: float) -> bool:
    return interval[0] * (1 - ROUNDED) <= value <= interval[1] * (1 + ROUNDED)


def gate_table(cases: Iterable[Replay]) -> pd.DataFrame:
    """The runs finish one after another, as in a launch loop, and the gate is asked after each."""

    def is_stopped(case: Replay, scale: float, most: int) -> bool:
        runs = case.runs(scale)
        return any(stops_for_its_chance(case.status(runs[:count])) for count in range(1, most + 1))

    rows = []
    for case in cases:
        count = len(case.result.runs)
        fails = case.verdict(case.runs(FAST)).status == "fail"
        rows.append(
            {
                "benchmark": case.name,
                "Accepted results": 1,
                "Of those, stopped": is_stopped(case, 1, count - 1),
                "Sets at 0.8 that fail": fails,
                "Of those, stopped by half": fails and is_stopped(case, FAST, math.ceil(count / 2)),
            }
        )
    return _with_all(pd.DataFrame(rows)).sum()


def cut_sets(
    cases: Iterable[Replay], cuts: Sequence[float] = CUTS, scales: Sequence[float] = SCALES
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All runs go at the same time. There is a row for each run that was going at a cut, and one for each set."""
    runs: list[dict[str, Any]] = []
    sets = []
    for case, scale in ((case, scale) for case in cases for scale in scales):
        whole = case.runs(scale)
        ended, unusual = case.verdict(whole), bool(leads_of(case.result.assessment, case.peers))
        values = {run.file: run.value for run in whole}
        for share in cuts:
            group = case.status([cut(run, share * case.result.rcp_mean * (1 + ROUNDED)) for run in whole])
            where = {"benchmark": case.name, "scale": scale, "cut": share, "unusual": unusual}
            sets.append(where | _of_set(group, ended.status == "pass", ended.score_minutes))
            runs += (where | each for each in _of_runs(group, values))
    return pd.DataFrame(runs), pd.DataFrame(sets)


def _of_set(group: Group, passed: bool, score: float | None) -> dict[str, Any]:
    interval = group.score_interval
    return {
        "chance": group.chance_to_pass,
        "basis": group.chance_basis,
        "passed": passed,
        "stopped": stops_for_its_chance(group),
        "score_held": float(holds(interval, score)) if interval and score and group.status == "incomplete" else None,
    }


def _of_runs(group: Group, values: dict[str, float]) -> Iterator[dict[str, Any]]:
    for run in group.runs:
        if said := run.predicted:
            held = holds((said.low, said.high), values[run.file])
            yield {"pace": run.pace, "held": held, "one_eval": said.low == said.high}


def interval_table(runs: pd.DataFrame, sets: pd.DataFrame) -> pd.DataFrame:
    """How often the intervals hold for the runs as they were published."""
    runs, sets = runs[runs.scale == 1], sets[sets.scale == 1]
    by_cut = runs.groupby(["benchmark", "cut"]).held.mean().unstack()
    columns = {
        "All cuts": runs.groupby("benchmark").held.mean(),
        "Worst cut": by_cut.min(axis=1),
        "Best cut": by_cut.max(axis=1),
        "Is a single eval": runs.groupby("benchmark").one_eval.mean(),
        "The score's interval": sets.groupby("benchmark").score_held.mean(),
    }
    return pd.DataFrame(columns)


def pace_table(runs: pd.DataFrame) -> pd.DataFrame:
    half = runs[runs.cut == 0.5]

    def share(scale: float, said: pd.Series) -> pd.Series:
        return said[half.scale == scale].groupby(half.benchmark).mean()

    columns = {
        "Has a pace": share(1, half.pace.notna()),
        "As published, `ahead`": share(1, half.pace == "ahead"),
        "At 0.8, `ahead`": share(FAST, half.pace == "ahead"),
        "At 1.25, `behind`": share(SLOW, half.pace == "behind"),
    }
    return pd.DataFrame(columns)


def chance_table(sets: pd.DataFrame) -> pd.DataFrame:
    """The mean chance that was said to be the set's own, and the share of those sets that passed."""
    own = sets[sets.basis == "runs"]
    columns = {
        "As published: chance": own[own.scale == 1].groupby("benchmark").chance.mean(),
        "All scales: chance": own.groupby("benchmark").chance.mean(),
        "All scales: passed": own.groupby("benchmark").passed.mean(),
    }
    return pd.DataFrame(columns)


def plan_table(cases: Iterable[Replay]) -> pd.DataFrame:
    """The score from each result's own throughput, and what is said of its settings and its curve."""
    rows = []
    for case in cases:
        result = case.result
        rate = statistics.median(run.value / run.minutes / 60 for run in result.runs if run.converged)
        candidate = Candidate(result.batch_size, Timing(rate))
        option = option_for(candidate, result.curve, SettingRules.of(result.curve), case.peers)
        against = against_peers(result.assessment.runs, result.assessment.basis, case.peers)
        rows.append(
            {
                "benchmark": case.name,
                "Median error": abs(option.expected_score_minutes / result.score_minutes - 1),
                "Interval holds": holds(option.score_interval, result.score_minutes),
                "Has an unusual setting": bool(leads_of(result.assessment, case.peers)),
                "Leaves the band": bool(against and against.side),
            }
        )
    grouped = _with_all(pd.DataFrame(rows))
    return grouped.mean().assign(**{"Median error": grouped["Median error"].median().map("{:.1%}".format)})


def _with_all(table: pd.DataFrame) -> Any:
    return pd.concat([table, table.assign(benchmark="All")]).groupby("benchmark", sort=False)


def show(title: str, table: pd.DataFrame) -> None:
    def text(cell: Any) -> str:
        return str(cell) if not isinstance(cell, float) else "-" if math.isnan(cell) else f"{cell:.0%}"

    print(f"{title}\n\n|", " | ".join(["Benchmark", *table.columns]), "|")
    print("|---" * (len(table.columns) + 1) + "|")
    for row in table.itertuples():
        print("|", " | ".join(map(text, row)), "|")
    print(flush=True)


def show_totals(runs: pd.DataFrame, sets: pd.DataFrame) -> None:
    published = sets[sets.scale == 1]
    print(f"Accepted sets that the gate stops at a cut: {published.stopped.sum()} of {len(published)}")
    for unusual, held in runs[runs.scale == 1].groupby("unusual").held.mean().items():
        print(f"Intervals that hold {'with' if unusual else 'without'} an unusual setting: {held:.0%}")
    for scale, held in runs[runs.pace.notna()].groupby("scale").held.mean().items():
        print(f"Intervals that hold at the scale {scale}, where the run has a pace: {held:.0%}")
    print()


def main() -> None:
    cases = [case for path in sys.argv[1:] for case in replays(list(check(path)))]
    show("The gate", gate_table(cases))
    show("Plans and unusual settings", plan_table(cases))
    runs, sets = cut_sets(cases)
    show("The intervals", interval_table(runs, sets))
    show("The pace, halfway", pace_table(runs))
    show("The chance to pass", chance_table(sets))
    show_totals(runs, sets)


if __name__ == "__main__":
    main()
