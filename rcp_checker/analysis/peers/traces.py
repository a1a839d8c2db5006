"""Runs and peers as curves of the distance to their first target."""

import functools
import statistics
from collections.abc import Iterable

from rcp_checker.mllog.eval_spec import Target
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.peers import ENOUGH_RESULTS, Peer
from rcp_checker.stats.grid import LEAST_POSITION
from rcp_checker.stats.progress import LEAST_RUNS, Curves, Trace

ODD = 1.3
"""A result that needs this many times as much as the median one, or as little, says nothing about the next."""


@functools.lru_cache(maxsize=64)
def peer_curves(curve: Curve, batch_size: float, peers: tuple[Peer, ...]) -> Curves | None:
    """A peer of another batch size or round is stretched as the reference is between the two."""
    target, results = curve.benchmark.eval_spec.targets[0], []
    for peer in peers:
        stretch = peer.stretch_to(curve, batch_size)
        traces = (_trace(zip((x * stretch for x in peer.positions), own, strict=False), target) for own in peer.curves)
        results += [kept] if (kept := [trace for trace in traces if len(trace.positions) > 1]) else []
    usual = _without_odd(results)
    return Curves(usual) if sum(map(len, usual)) >= LEAST_RUNS else None


def _without_odd(results: list[list[Trace]]) -> list[list[Trace]]:
    if len(results) < ENOUGH_RESULTS:
        return results
    ends = [statistics.median(trace.positions[-1] for trace in traces) for traces in results]
    usual = statistics.median_low(ends)
    return [traces for traces, end in zip(results, ends, strict=True) if times_apart(end, usual) < ODD]


def _trace(evals: Iterable[tuple[float, float | None]], target: Target) -> Trace:
    known = {
        x: target.distance(quality)
        for x, quality in evals
        if x >= LEAST_POSITION and quality is not None and quality == quality
    }
    return Trace(tuple(sorted(known)), tuple(known[x] for x in sorted(known)))


def trace_of(run: Run, target: Target) -> Trace:
    return _trace(((each.position, each.qualities[0]) for each in run.evals if each.position <= run.value), target)
