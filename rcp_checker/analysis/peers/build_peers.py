"""Make peers of judged experiments."""

import math
import statistics
from collections.abc import Iterable, Iterator

from rcp_checker.judging.assessment import Assessment
from rcp_checker.mllog.run import Eval, Run, RunIdentity
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.peers import Peer, goal_of

DIGITS = 5


def peers_of(assessments: Iterable[Assessment]) -> Iterator[Peer]:
    """Each closed result that is not known to converge too fast is a peer. A run counts once, wherever it stands."""
    seen: set[RunIdentity] = set()
    for assessment in assessments:
        benchmark, batch_size = assessment.experiment.benchmark, assessment.experiment.usual_batch_size
        if benchmark and batch_size and assessment.status not in ("fail", "skipped"):
            runs = [run for run in assessment.runs if run.identity not in seen and run.batch_size == batch_size]
            seen.update([run.identity for run in assessment.runs if run.identity.start_ms])
            yield _peer(assessment, runs, benchmark, batch_size)


def _peer(assessment: Assessment, runs: list[Run], benchmark: Benchmark, batch_size: float) -> Peer:
    package = assessment.experiment.package
    curves = [evals for run in runs if (evals := _until_met(run, ValuePolicy(benchmark.eval_spec)))]
    positions = sorted({each.position for evals in curves for each in evals})
    speeds = [
        run.value / run.minutes / 60 for run in assessment.runs if run.converged and run.minutes and not run.fault
    ]
    return Peer(
        benchmark=benchmark.name,
        goal=goal_of(benchmark),
        batch_size=batch_size,
        settings=assessment.settings,
        positions=tuple(positions),
        curves=tuple(_aligned(evals, positions) for evals in curves),
        organisation=package.organisation,
        system=package.system,
        accelerators=package.described.accelerators or None,
        accelerator=package.described.accelerator_model,
        score_minutes=_rounded(assessment.score_minutes) if assessment.status == "pass" else None,
        throughput=_rounded(statistics.median(speeds)) if speeds else None,
        reference_mean=assessment.basis.curve.typical_at(batch_size) if assessment.basis else None,
        runs=tuple(runs),
    )


def _until_met(run: Run, policy: ValuePolicy) -> list[Eval]:
    """Reference owners train past the target, and may log no run_stop."""
    met = policy.first_met(run)
    return [each for each in run.evals if 0 < each.position <= met.value] if met and not run.timeline.resumed else []


def _aligned(evals: list[Eval], positions: list[float]) -> tuple[float | None, ...]:
    qualities = {each.position: each.qualities[0] for each in evals}
    last = max(qualities)
    return tuple(_rounded(qualities.get(position)) for position in positions if position <= last)


def _rounded(value: float | None) -> float | None:
    return float(f"{value:.{DIGITS}g}") if value is not None and math.isfinite(value) else None
