"""Replay what the training loss tells early in a run, and write its table into docs/explanations/replay.md.

Usage: python scripts/replay_loss.py training_results_v5.1 reference_logs

Each organisation is left out of its own peers. Where only the reference's runs exist, its other batch size stands in
for the peers or, failing that, the other half of its runs. A second table, for the loss as other implementations might
log it, is printed.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from replay import markdown, write_block
from replayed_sets import JUDGE, Replay, replays

from rcp_checker import check
from rcp_checker.analysis.forecast.pace import LEAST_LEAD
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.analysis.peers.loss import loss_lead
from rcp_checker.base.structs import replace
from rcp_checker.commands.session import Session
from rcp_checker.judging.result import result_of
from rcp_checker.mllog.loss import LossCurve
from rcp_checker.mllog.loss_of import loss_of
from rcp_checker.mllog.run import Live, Run
from rcp_checker.reference.peers import Peers
from rcp_checker.submission.loading import RESULTS_OR_JOBS

BENCHMARKS = ("deepseekv3_671b", "llama31_405b", "llama31_8b", "gpt_oss_20b")
WAY, FAST, WARM_UP = 0.4, 0.9, 0.13
Points = list[tuple[float, float]]
Change = Callable[[Points], Points]

OTHER_CODES: dict[str, Change] = {
    "as logged": list,
    "0.2 higher": lambda points: [(x, y + 0.2) for x, y in points],
    "0.2 lower": lambda points: [(x, y - 0.2) for x, y in points],
    "times 1.3": lambda points: [(x, y * 1.3) for x, y in points],
    "times 0.5": lambda points: [(x, y * 0.5) for x, y in points],
    "times 1.1, less 0.5": lambda points: [(x, y * 1.1 - 0.5) for x, y in points],
    "every second point": lambda points: points[1::2],
}
SPEEDS: dict[str, Callable[[float], float]] = {
    "Honest": lambda share: share,
    "10% fast": lambda share: FAST * share,
    "10% fast, after the usual warm-up": lambda share: min(
        share, WARM_UP + (share - WARM_UP) * (FAST - WARM_UP) / (1 - WARM_UP)
    ),
}


def owners_replays(path: Path) -> Iterator[Replay]:
    experiments = [each for each in Session(JUDGE.catalog).loader.load([str(path)], RESULTS_OR_JOBS) if each.benchmark]
    for name in BENCHMARKS:
        sets = [each for each in experiments if each.name == name]
        if len(sets) == 1:
            sets = [replace(sets[0], runs=sets[0].runs[half::2]) for half in (0, 1)]
        for own in sets:
            others = peers_of(JUDGE(each) for each in sets if each is not own)
            yield Replay(result_of(JUDGE(own)), Peers("others", tuple(others)))


def under_way(run: Run, case: Replay, speed: Callable[[float], float], change: Change) -> Run:
    """The run at `WAY`, with only the evals that the rules allow."""
    experiment, loss = case.result.experiment, loss_of(run)
    end, first = experiment.policy.first_met(run).value, experiment.benchmark.evals_at(run.batch_size).first

    def moved(position: float) -> float:
        return end * speed(position / end)

    cut = WAY * moved(end)
    points = change([(moved(x), y) for x, y in zip(*loss[:2], strict=True) if moved(x) <= cut])
    evals = (each._replace(position=moved(each.position)) for each in run.evals if each.position >= first)
    return replace(
        run,
        evals=tuple(each for each in evals if each.position <= cut),
        outcome=Live("running"),
        timeline=replace(run.timeline, stop=None, position=cut),
        loss=LossCurve(*zip(*points, strict=True)),
    )


def looks(cases: Sequence[Replay]) -> Iterator[dict[str, Any]]:
    """A row for each run at each speed. Other codes are tried where the loss gives a pace."""
    for case in cases:
        basis, policy = case.result.assessment.basis, case.result.experiment.policy
        whole = [run for run in case.result.assessment.runs if policy.first_met(run) and loss_of(run).positions]
        codes = list(OTHER_CODES)[: None if basis.curve.benchmark.loss_spread else 1] if whole else []
        for code, speed in ((code, speed) for code in codes for speed in SPEEDS):
            runs = [under_way(run, case, SPEEDS[speed], OTHER_CODES[code]) for run in whole]
            paces = {run.file: run.pace for run in case.status(runs).runs}
            for run in runs:
                lead = loss_lead(run.loss[:2], basis.curve, basis.batch_size, case.peers) or 0
                said = {"ahead": paces[run.file] == "ahead", "by loss": lead < -LEAST_LEAD}
                yield {"benchmark": case.result.benchmark, "code": code, "speed": speed} | said


def tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def shares(part: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
        return part.pivot_table(column, by, "speed", sort=False).map("{:.0%}".format)

    logged = rows[rows.code == "as logged"]
    target = shares(logged, ["benchmark"], "ahead") + " (" + shares(logged, ["benchmark"], "by loss") + ")"
    target.insert(0, "Runs", logged[logged.speed == "Honest"].groupby("benchmark").size())
    others = shares(rows[rows.code != "as logged"], ["benchmark", "code"], "ahead")
    return {"loss": target.loc[list(BENCHMARKS)], "other losses": others.set_axis(others.index.map(", ".join))}


def main() -> None:
    published = [case for case in replays(list(check(sys.argv[1]))) if case.result.benchmark in BENCHMARKS]
    made = tables(pd.DataFrame(looks([*owners_replays(Path(sys.argv[2])), *published])))
    write_block("loss", markdown(made["loss"]))
    print(markdown(made["other losses"]))


if __name__ == "__main__":
    main()
