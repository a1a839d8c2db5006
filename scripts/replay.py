"""Replay a published round as if its jobs were still going, and print the tables of docs/peers.md.

Usage: python scripts/replay.py ROUND

Each organisation is left out of its own peers. Fast and slow runs are made by scaling the positions.
"""

import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from rcp_checker import Result, check
from rcp_checker.analysis.forecast.groups import judged_group
from rcp_checker.analysis.forecast.live_status import Group, live_status
from rcp_checker.analysis.forecast.plan import Candidate, option_for
from rcp_checker.analysis.peers.band import against_peers
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.analysis.peers.leads import unusual_settings
from rcp_checker.compliance.setting_rules import setting_rules
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import result_of
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.run import Converged, Live, Run
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import Peers

JUDGE = Judge(Catalog())
CUTS = (0.25, 0.5, 0.75, 0.9)
SCALES = (0.8, 0.9, 0.95, 1, 1.25)


def scaled(run: Run, scale: float) -> Run:
    evals = tuple(each._replace(position=each.position * scale) for each in run.evals)
    return replace(run, evals=evals, outcome=Converged(run.value * scale, evals[-1]))


def cut(run: Run, position: float) -> Run:
    if run.value <= position:
        return run
    evals = tuple(each for each in run.evals if each.position <= position)
    return replace(run, evals=evals, outcome=Live("running"), timeline=replace(run.timeline, stop=None))


def converged(result: Result) -> list[Run]:
    return [run for run in result.judgement.runs if run.converged]


def replayed(result: Result, scale: float, share: float, peers: Peers) -> tuple[Result, Group]:
    """How the scaled runs end, and what is said of them at this share of the reference's mean."""
    whole = replace(result.experiment, runs=tuple(scaled(run, scale) for run in converged(result)))
    runs = tuple(cut(run, share * result.rcp_mean * 1.001) for run in whole.runs)
    return result_of(JUDGE(whole)), live_status(judged_group(replace(whole, runs=runs), JUDGE), peers)


def others(results: list[Result]) -> Iterator[tuple[Result, Peers]]:
    """Each passing result, with the peers of all other organisations."""
    passing = [result for result in results if result.status == "pass"]
    everyone = list(peers_of(result.judgement for result in passing))
    for result in passing:
        yield result, Peers("others", tuple(peer for peer in everyone if peer.organisation != result.organisation))


def replay(results: list[Result], cuts: tuple[float, ...] = CUTS) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each run that was going at a cut, and one for each set."""
    runs, sets = [], []
    for result, peers in others(results):
        for scale, share in ((scale, share) for scale in SCALES for share in cuts):
            ended, group = replayed(result, scale, share, peers)
            case = {"benchmark": result.benchmark, "scale": scale, "cut": share}
            if not ended.provisional:
                sets.append(case | {"chance": group.chance_to_pass, "passed": ended.status == "pass"})
            for run, said in zip(ended.runs, group.runs, strict=True):
                if said.predicted:
                    held = said.predicted.low * 0.999 <= run.value <= said.predicted.high * 1.001
                    runs.append(case | {"pace": said.pace, "held": held})
    return pd.DataFrame(runs), pd.DataFrame(sets)


def pace_table(runs: pd.DataFrame) -> pd.DataFrame:
    half = runs[runs.cut == 0.5]

    def share(scale: float, holds: pd.Series) -> pd.Series:
        return holds[half.scale == scale].groupby(half.benchmark).mean()

    columns = {
        "Has a pace": share(1, half.pace.notna()),
        "Honest, `ahead`": share(1, half.pace == "ahead"),
        "At 0.8, `ahead`": share(0.8, half.pace == "ahead"),
        "At 1.25, `behind`": share(1.25, half.pace == "behind"),
        "Interval holds": share(1, half.held),
        "The same at 0.8": share(0.8, half.held),
    }
    return pd.DataFrame(columns)


def chance_table(sets: pd.DataFrame) -> pd.DataFrame:
    """The mean chance that was given, and the share of those sets that passed."""

    def said_and_true(part: pd.DataFrame) -> str:
        return f"{part.chance.mean():.0%} / {part.passed.mean():.0%}"

    return sets.groupby(["benchmark", "cut"])[["chance", "passed"]].apply(said_and_true).unstack()


def plan_table(results: list[Result]) -> pd.DataFrame:
    """From each result's own throughput, and what is said of its settings and its curve."""
    rows = []
    for result, peers in others(results):
        rate = statistics.median(run.value / run.minutes / 60 for run in result.runs if run.converged)
        option = option_for(Candidate(result.batch_size, Timing(rate)), setting_rules(result.curve), peers)
        low, high = option.score_interval
        against = against_peers(result.judgement.runs, result.judgement.basis, peers)
        rows.append(
            {
                "benchmark": result.benchmark,
                "Median error": abs(option.expected_score_minutes / result.score_minutes - 1),
                "Interval holds": low <= result.score_minutes <= high,
                "From peers": option.basis == "peers",
                "Has leads": bool(unusual_settings(result.settings, result.curve, result.batch_size, peers)),
                "Leaves the band": bool(against and against.side),
            }
        )
    table = pd.DataFrame(rows)
    both = pd.concat([table, table.assign(benchmark="all")]).groupby("benchmark")
    errors = both["Median error"].median().map("{:.1%}".format)
    return both.mean().assign(**{"Median error": errors}, Results=both.size().map(str))


def offset(run: Run, spec: EvalSpec) -> Run:
    """As if its evaluation were at fault: better throughout by what it lacked at 70% of its evals."""
    target = spec.targets[0]
    gain = target.distance(run.evals[int(0.7 * len(run.evals))].qualities[0])
    evals = [e._replace(qualities=(target.quality_at(target.distance(e.qualities[0]) - gain),)) for e in run.evals]
    met = spec.first_met(evals) or evals[-1]
    return replace(run, evals=tuple(evals), outcome=Converged(met.position, met))


def cause_table(results: list[Result]) -> pd.DataFrame:
    """Where a planted fault is said to lie."""
    rows = []
    for result, peers in others(results):
        runs = converged(result)
        faults = {
            "A constant offset": (
                [offset(run, result.curve.benchmark.eval_spec) for run in runs],
                "from-start",
                "drifts",
            ),
            "Positions at 0.8": ([scaled(run, 0.8) for run in runs], "drifts", "from-start"),
        }
        row = {"benchmark": result.benchmark}
        for name, (faulty, right, wrong) in faults.items():
            said = getattr(against_peers(faulty, result.judgement.basis, peers), "departure", None)
            row |= {f"{name}: right": said == right, f"{name}: wrong": said == wrong}
        rows.append(row)
    return pd.DataFrame(rows).groupby("benchmark").mean()


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n\n|", " | ".join(["Benchmark", *map(str, table.columns)]), "|")
    print("|---" * (len(table.columns) + 1) + "|")
    for name, row in table.iterrows():
        print("|", " | ".join([str(name), *(cell if isinstance(cell, str) else f"{cell:.0%}" for cell in row)]), "|")
    print()


def main() -> None:
    results = list(check(sys.argv[1]))
    runs, sets = replay(results)
    show("Pace and prediction", pace_table(runs))
    show("The chance to pass, as published", chance_table(sets[sets.scale == 1]))
    show("The chance to pass, at all scales", chance_table(sets))
    show("Plans and leads", plan_table(results))
    show("Causes", cause_table(results))


if __name__ == "__main__":
    main()
