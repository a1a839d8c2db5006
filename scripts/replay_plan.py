"""Replay `plan`, and the choice of peers, on published rounds.

It rewrites their tables in docs/explanations/replay.md, and prints what a single peer would do.

Usage: python scripts/replay_plan.py ROUND...
"""

import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from replay import markdown, write_block
from replayed_sets import JUDGE, Replay, at_minute, replays

from rcp_checker import Result, check
from rcp_checker.analysis.forecast.batch_size_option import Candidate, option_for
from rcp_checker.base.structs import replace
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import times_apart
from rcp_checker.reference.peers import ALIKE, FARTHEST, Peer, Peers

FITTED_TO, ALSO_WHOLE = "5.1.0", "4.0.0"


def plan_table(cases: Iterable[Replay]) -> pd.DataFrame:
    """`plan` is given each result's own throughput."""
    rows = pd.DataFrame(_planned(case.result, case.peers) | {"name": case.name} for case in cases)
    groups = pd.concat([rows[rows.fitted], rows.assign(name=rows.part).sort_values("name")]).groupby("name", sort=False)
    columns = {
        "Results": groups.size(),
        "Median error": groups.error.median().map("{:.2%}".format),
        "That of the RCP's mean": groups.plain.median().map("{:.2%}".format),
        "Interval holds": groups.held.mean().map("{:.0%}".format),
        "Mean factor, said": groups.said.mean().map("{:.3f}".format),
        "Mean factor, real": groups.factor.mean().map("{:.3f}".format),
    }
    return pd.DataFrame(columns)


def _planned(result: Result, peers: Peers) -> dict[str, Any]:
    rate = statistics.median(run.value / run.minutes / 60 for run in result.runs if run.converged)
    option = option_for(Candidate(result.batch_size, Timing(rate)), result.curve, SettingRules.of(result.curve), peers)
    parts = {FITTED_TO: "All of v5.1 (fitted)", ALSO_WHOLE: "All of v4.0 (held out)"}
    return {
        "fitted": result.ruleset == FITTED_TO,
        "part": parts.get(result.ruleset, "Other rounds (held out)"),
        "error": abs(option.expected_score_minutes / result.score_minutes - 1),
        "plain": abs(result.rcp_mean / rate / 60 / result.score_minutes - 1),
        "held": option.score_interval[0] <= result.score_minutes <= option.score_interval[1],
        "said": option.expected_scaling_factor,
        "factor": result.scaling_factor,
    }


def _paces(case: Replay, scale: float = 1) -> list[str | None]:
    """Of each run, halfway through the time that the result took."""
    halves = [at_minute(run, case.result.minutes / 2) for run in case.runs(scale)]
    return [run.pace for run in case.status(halves).runs]


def _shares(paces: dict[str, list[str | None]]) -> pd.DataFrame:
    def row(said: list[str | None]) -> dict[str, Any]:
        return {"Runs": len(said)} | {
            f"`{pace}`": f"{said.count(pace) / len(said):.0%}" for pace in ("ahead", "behind")
        }

    return pd.DataFrame.from_dict({name: row(said) for name, said in paces.items() if said}, orient="index")


def stale_table(cases: Iterable[Replay]) -> pd.DataFrame:
    """Honest runs of the newest round are made by scaling published ones as much as the reference has changed."""
    paces: dict[str, list[str | None]] = {}
    for case in (case for case in cases if case.result.ruleset == FITTED_TO):
        result = case.result
        newest = JUDGE.catalog.curve(result.benchmark, JUDGE.catalog.rulesets_with(result.benchmark)[-1])
        if (scale := newest.typical_at(result.batch_size) / result.curve.typical_at(result.batch_size)) != 1:
            moved = _under(result, newest.ruleset)
            stale = tuple(replace(peer, reference_mean=None) for peer in case.peers.peers)
            for name, peers in (("peers as they ran", Peers("stale", stale)), ("peers carried over", case.peers)):
                paces.setdefault(f"{result.benchmark}, {name}", []).extend(_paces(Replay(moved, peers), scale))
    return _shares(paces)


def _under(result: Result, ruleset: str) -> Result:
    assessment = replace(result.assessment, experiment=replace(result.experiment, ruleset=ruleset))
    return replace(result, assessment=assessment)


class _Forced(Peers, frozen=True, eq=False):
    def near(self, benchmark: Benchmark, batch_size: float) -> tuple[Peer, ...]:
        return self.peers


def lone_peer_table(cases: Iterable[Replay]) -> pd.DataFrame:
    """What honest runs would be called if a single result counted as their peers."""
    paces: dict[str, list[str | None]] = {}
    for case in (case for case in cases if case.result.ruleset == FITTED_TO):
        for name, peer in _lone_peers(case):
            lone = case._replace(peers=_Forced("one", (peer,)))
            paces.setdefault(f"{case.result.benchmark}, {name}", []).extend(_paces(lone))
    return _shares(dict(sorted(paces.items())))


def _lone_peers(case: Replay) -> Iterator[tuple[str, Peer]]:
    peers = [peer for peer in case.peers.of(case.result.curve.benchmark) if peer.curves]
    for name, least, most in (("at its batch size", 0, ALIKE), ("at another", ALIKE, FARTHEST)):
        fitting = [peer for peer in peers if least < times_apart(peer.batch_size, case.result.batch_size) <= most]
        yield from ((name, peer) for peer in fitting[:1])


def write(cases: Sequence[Replay]) -> None:
    scored = [case for case in cases if case.result.score_minutes]
    write_block("plans", markdown(plan_table(scored)))
    write_block("stale-peers", markdown(stale_table(scored)))
    print(markdown(lone_peer_table(scored)))


if __name__ == "__main__":
    write([case for path in sys.argv[1:] for case in replays(list(check(path)))])
