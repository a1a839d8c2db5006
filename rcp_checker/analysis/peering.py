"""Experiments as peers."""

import math
import statistics
from collections.abc import Iterable, Iterator

from rcp_checker.base.values import most_common
from rcp_checker.judging.result import Result
from rcp_checker.mllog.run import Eval, Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.peers import Peer, goal_of

DIGITS = 5


def peers_of(results: Iterable[Result]) -> Iterator[Peer]:
    """Of closed results that are not known to converge too fast. A run counts once, wherever it stands."""
    seen: set[object] = set()
    for result in results:
        benchmark = result.experiment.benchmark if result.experiment else None
        if benchmark and result.status not in ("fail", "skipped") and most_common(r.batch_size for r in result.runs):
            runs = [run for run in result.runs if (run.start_ms or run.file, run.stop_ms, run.seeds) not in seen]
            seen.update((run.start_ms, run.stop_ms, run.seeds) for run in runs)
            yield _peer(result, runs, benchmark)


def _peer(result: Result, runs: list[Run], benchmark: Benchmark) -> Peer:
    batch_size = most_common(run.batch_size for run in result.runs) or 1
    package = result.experiment.package if result.experiment else None
    curves = [evals for run in runs if run.batch_size == batch_size and (evals := _until_met(run, benchmark))]
    positions = sorted({each.position for evals in curves for each in evals})
    speeds = [run.value / run.minutes / 60 for run in result.runs if run.converged and run.minutes and not run.fault]
    return Peer(
        benchmark=benchmark.name,
        goal=goal_of(benchmark),
        batch_size=batch_size,
        settings=result.settings,
        positions=tuple(positions),
        curves=tuple(_aligned(evals, positions) for evals in curves),
        organisation=result.organisation,
        system=result.system,
        accelerators=package.accelerators if package else None,
        accelerator=package.accelerator if package else None,
        score_minutes=_rounded(result.score_minutes) if result.status == "pass" else None,
        throughput=_rounded(statistics.median(speeds)) if speeds else None,
    )


def _until_met(run: Run, benchmark: Benchmark) -> list[Eval]:
    """Reference owners train past the target, and may log no run_stop."""
    met = benchmark.reading.first_met(run.evals)
    return [each for each in run.evals if 0 < each.position <= met.position] if met and not run.resumed else []


def _aligned(evals: list[Eval], positions: list[float]) -> tuple[float | None, ...]:
    qualities = {each.position: each.qualities[0] for each in evals}
    last = max(qualities)
    return tuple(_rounded(qualities.get(position)) for position in positions if position <= last)


def _rounded(value: float | None) -> float | None:
    return float(f"{value:.{DIGITS}g}") if value is not None and math.isfinite(value) else None
