"""Replay published rounds as if their jobs were still going, and write the tables of docs/explanations/replay.md.

Usage: python scripts/replay.py TESTED_ROUND FITTED_ROUND

The model's constants were chosen on the second round, and not on the first. Each organisation is left out of its
own peers. Sets that are too fast are made by scaling the positions.
"""

import math
import re
import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from replayed_sets import Replay, at_minute, ends_at, replays

from rcp_checker import check
from rcp_checker.analysis.forecast.gate import LEAST_TELLING_RUNS, GateOptions, decide
from rcp_checker.analysis.forecast.live_status import STOP_BELOW, Group
from rcp_checker.mllog.run import Run
from rcp_checker.reference.peers import Peers
from rcp_checker.stats import censored_forecast
from rcp_checker.stats.sampling import failing, generator, olympic_means

PAGE = Path(__file__).parent.parent / "docs" / "explanations" / "replay.md"
ACCEPTED, BORDERLINE, UNDER_5, UNDER_10 = KINDS = ("accepted", "borderline", "5% under", "10% under")
BORDERLINE_MEANS = (0.98, 0.99, 1.01, 1.02)
"""The means that borderline sets get in turn, as shares of the limit."""
CLOCK = (0.1, 0.25, 0.5, 0.75, 0.9)
"""The shares of the median run's time at which a set is looked at, besides whenever a run ends."""
MOST_ENDS = 10
DRAWS = 1000
"""This is fewer than the product takes, to save time."""
NO_PEERS = Peers("none", ())
ROUNDED = 1e-3
Row = dict[str, Any]


def plain_chance(runs: Sequence[Run], case: Replay) -> float:
    """The model to beat: the other runs have the finished runs' mean, with the RCP's stdev."""
    basis = case.result.assessment.basis
    benchmark, done = basis.curve.benchmark, [run.value for run in runs if not run.live]
    if not (converged := list(filter(math.isfinite, done))):
        return math.nan
    rng, stdev = generator(), basis.limit.stdev
    means = rng.normal(statistics.fmean(converged), stdev / math.sqrt(len(converged)), (DRAWS, 1))
    others = rng.normal(means, stdev, (len(means), benchmark.runs - len(done)))
    values = np.hstack([np.tile(done, (len(means), 1)), others])
    return 1 - float(failing(olympic_means(values, benchmark.trim), basis.limit.min_mean).mean())


def made_sets(cases: Iterable[Replay], kinds: Sequence[str]) -> Iterator[tuple[Replay, list[Run], Row]]:
    """Each result as it was accepted, and every other one also in the kinds that are made from it."""
    for number, case in enumerate(cases):
        means = {BORDERLINE: BORDERLINE_MEANS[number // 2 % len(BORDERLINE_MEANS)], UNDER_5: 0.95, UNDER_10: 0.9}
        for kind in kinds[: 1 if number % 2 else None]:
            runs = case.runs(means[kind] * case.result.min_mean / case.result.mean if kind in means else 1)
            passed = case.verdict(runs).status == "pass"
            yield case, runs, {"benchmark": case.name, "set": number, "kind": kind, "passed": passed}


def _ends(count: int) -> list[int]:
    """The numbers of finished runs at which a set is looked at."""
    return sorted({math.ceil(count * step / MOST_ENDS) for step in range(1, MOST_ENDS)} - {count})


def _said(group: Group, runs: Sequence[Run], case: Replay) -> Row:
    plain = plain_chance(runs, case)
    return {
        "chance": group.chance_to_pass,
        "alarm": group.too_fast,
        "stopped": decide(group, GateOptions()).cause == "chance",
        "plain chance": plain,
        "plain alarm": 100 * plain < STOP_BELOW,
        "plain stopped": 100 * plain < STOP_BELOW and sum(not run.live for run in runs) >= LEAST_TELLING_RUNS,
    }


def in_sequence(cases: Iterable[Replay], kinds: Sequence[str] = KINDS) -> pd.DataFrame:
    """The runs finish one after another, as in a launch loop. There is a row for each look at a set."""
    return pd.DataFrame(
        known | _said(case.status(runs[:count]), runs[:count], case) | {"by half": count <= math.ceil(len(runs) / 2)}
        for case, runs, known in made_sets(cases, kinds)
        for count in _ends(len(runs))
    )


def by_the_clock(
    cases: Iterable[Replay], kinds: Sequence[str] = (ACCEPTED, UNDER_10), ends: bool = True
) -> pd.DataFrame:
    """All runs start at the same time. There is a row for each look at a set."""
    rows = []
    for case, whole, known in made_sets(cases, kinds):
        times = sorted(ends_at(run) for run in whole if run.converged)
        looks = [(share, share * statistics.median(times)) for share in CLOCK]
        if ends and known["kind"] == ACCEPTED:
            looks += [(math.nan, times[count - 1]) for count in _ends(len(times))]
        for share, minute in looks:
            runs = [at_minute(run, minute) for run in whole]
            group = case.status(runs)
            rows.append(known | _said(group, runs, case) | _held(group, whole, case) | {"share": share})
    return pd.DataFrame(rows)


def _held(group: Group, whole: Sequence[Run], case: Replay) -> Row:
    """How the live runs' paces and intervals, and the score's interval, stand against what happened."""
    values, live = {run.file: run.value for run in whole}, [run for run in group.runs if run.live]
    intervals = [_holds((run.predicted.low, run.predicted.high), values[run.file]) for run in live if run.predicted]
    score = _holds(group.score_interval, case.result.score_minutes) if live and group.score_interval else math.nan
    paces = [run.pace for run in live]
    counts = {"live": len(live), "paced": sum(map(bool, paces)), "ahead": paces.count("ahead")}
    return counts | {"intervals": len(intervals), "held": sum(intervals), "score held": float(score)}


def _holds(interval: tuple[float, float], value: float) -> bool:
    return interval[0] * (1 - ROUNDED) <= value <= interval[1] * (1 + ROUNDED)


def _by_benchmark(looks: pd.DataFrame) -> Any:
    return pd.concat([looks, looks.assign(benchmark="All")]).groupby("benchmark", sort=False)


def _ever(looks: pd.DataFrame, kind: str, column: str) -> pd.Series:
    """In how many sets of this kind it was ever so."""
    sets = looks[looks.kind == kind].groupby(["benchmark", "set"], sort=False)[column].any().reset_index()
    return _by_benchmark(sets)[column].sum()


def _brier(looks: pd.DataFrame, column: str) -> pd.Series:
    errors = looks.assign(error=(looks[column] - looks.passed) ** 2)
    sets = errors.groupby(["benchmark", "set", "kind"]).error.mean().reset_index()
    return _by_benchmark(sets).apply(lambda rows: rows.groupby("kind").error.mean().mean())


def gate_table(looks: pd.DataFrame, model: str = "") -> pd.DataFrame:
    """`model` is "plain " for the plain model."""
    half, stopped, chance = looks[looks["by half"]], f"{model}stopped", f"{model}chance"
    columns = {
        "Accepted sets stopped": _ever(looks, ACCEPTED, stopped),
        "5% under, stopped by half way": _ever(half, UNDER_5, stopped),
        "10% under, stopped by half way": _ever(half, UNDER_10, stopped),
        "Brier score, accepted": _brier(looks[looks.kind == ACCEPTED], chance),
        "Brier score, mix": _brier(looks, chance),
    }
    return pd.DataFrame(columns)


def alarm_table(looks: pd.DataFrame, model: str = "") -> pd.DataFrame:
    columns = {
        "Accepted sets with an alarm": _ever(looks, ACCEPTED, f"{model}alarm"),
        "Accepted sets stopped": _ever(looks, ACCEPTED, f"{model}stopped"),
        "10% under, alarm by half way": _ever(looks[looks.share <= 0.5], UNDER_10, f"{model}alarm"),
        "10% under, alarm by 90% of the way": _ever(looks, UNDER_10, f"{model}alarm"),
    }
    return pd.DataFrame(columns)


def run_table(looks: pd.DataFrame, without_peers: pd.DataFrame) -> pd.DataFrame:
    def share(rows: pd.DataFrame, part: str, whole: str) -> pd.Series:
        return _by_benchmark(rows)[part].sum() / _by_benchmark(rows)[whole].sum()

    accepted, half = looks[(looks.kind == ACCEPTED) & looks.share.notna()], looks[looks.share == 0.5]
    columns = {
        "A run's interval holds": share(accepted, "held", "intervals"),
        "The same without peers": share(without_peers, "held", "intervals"),
        "The score's interval holds": _by_benchmark(accepted)["score held"].mean(),
        "Has a pace": share(half[half.kind == ACCEPTED], "paced", "live"),
        "Accepted, `ahead`": share(half[half.kind == ACCEPTED], "ahead", "live"),
        "10% under, `ahead`": share(half[half.kind == UNDER_10], "ahead", "live"),
    }
    return pd.DataFrame(columns).loc[_by_benchmark(looks).size().index]


def _beside_plain(table: Any, looks: pd.DataFrame) -> pd.DataFrame:
    ours, plain = (table(looks, model).map(_figure) for model in ("", "plain "))
    both = ours + " (" + plain + ")"
    sets = (_by_benchmark(looks[looks.kind == kind]).set.nunique().astype(str) for kind in (ACCEPTED, UNDER_10))
    both.insert(0, "Sets, accepted / made", next(sets) + " / " + next(sets))
    return both.loc[_by_benchmark(looks).size().index]


def _figure(cell: float) -> str:
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def markdown(table: pd.DataFrame) -> str:
    rows = [["Benchmark", *table.columns], *table.itertuples()]
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def write_block(name: str, text: str) -> None:
    """Put the text between the page's marks for this name."""
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(block.sub(lambda _: text + "\n", PAGE.read_text(), count=1))


def tables(cases: Sequence[Replay]) -> dict[str, pd.DataFrame]:
    clock = by_the_clock(cases)
    without_peers = by_the_clock([case._replace(peers=NO_PEERS) for case in cases], [ACCEPTED], ends=False)
    return {
        "gate": _beside_plain(gate_table, in_sequence(cases)),
        "alarm": _beside_plain(alarm_table, clock),
        "runs": run_table(clock, without_peers).map("{:.0%}".format, na_action="ignore").fillna("-"),
    }


def _tables_of(path: str) -> dict[str, pd.DataFrame]:
    censored_forecast.DRAWS = DRAWS
    return tables(replays(list(check(path))))


def main() -> None:
    with ProcessPoolExecutor() as pool:
        tested, fitted = pool.map(_tables_of, sys.argv[1:])
    for name in tested:
        parts = (tested[name].rename({"All": "**All tested**"}), fitted[name].rename({"All": "**All fitted**"}))
        write_block(name, markdown(pd.concat(parts)))


if __name__ == "__main__":
    main()
