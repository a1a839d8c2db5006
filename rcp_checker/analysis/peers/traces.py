"""Runs and peers as curves of the distance to their first target."""

import functools
from collections.abc import Iterable

from rcp_checker.mllog.eval_spec import Target
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peer
from rcp_checker.stats.grid import LEAST_POSITION
from rcp_checker.stats.progress import LEAST_RUNS, Curves, Trace


@functools.lru_cache(maxsize=64)
def peer_curves(curve: Curve, batch_size: float, peers: tuple[Peer, ...]) -> Curves | None:
    """A peer at another batch size is stretched as the reference is between the two."""
    target, results = curve.benchmark.eval_spec.targets[0], []
    for peer in peers:
        stretch = curve.typical_at(batch_size) / curve.typical_at(peer.batch_size)
        traces = (_trace(zip((x * stretch for x in peer.positions), own, strict=False), target) for own in peer.curves)
        results += [kept] if (kept := [trace for trace in traces if len(trace.positions) > 1]) else []
    return Curves(results) if sum(map(len, results)) >= LEAST_RUNS else None


def _trace(evals: Iterable[tuple[float, float | None]], target: Target) -> Trace:
    known = {
        x: target.distance(quality)
        for x, quality in evals
        if x >= LEAST_POSITION and quality is not None and quality == quality
    }
    return Trace(tuple(sorted(known)), tuple(known[x] for x in sorted(known)))


def trace_of(run: Run, target: Target) -> Trace:
    return _trace(((each.position, each.qualities[0]) for each in run.evals if each.position <= run.value), target)
