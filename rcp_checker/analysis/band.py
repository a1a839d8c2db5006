"""A result's curves against the band of its peers' curves."""

import math
import statistics
from dataclasses import replace

import numpy as np

from rcp_checker.analysis.traces import peer_curves, trace_of
from rcp_checker.judging.evidence import AgainstPeers, Band
from rcp_checker.judging.result import Result
from rcp_checker.mllog.rules import Target
from rcp_checker.reference.peers import Peers, batch_sizes
from rcp_checker.stats.progress import Curves

MOST_POSITIONS = 100
STAYS_OUT = 0.8
"""A curve has left the band where it lies on one side of it at this share of all evals from there on."""


def band_of(result: Result, peers: Peers) -> Band | None:
    """For the benchmark's first target."""
    if not (result.curve and result.batch_size):
        return None
    curves = peer_curves(result.curve, result.batch_size, peers.near(result.curve.benchmark, result.batch_size))
    if curves is None:
        return None
    typical = sorted(curves.traces, key=lambda trace: trace.positions[-1])[len(curves.traces) // 2].positions
    positions = _thinned(typical)
    target = result.curve.benchmark.reading.targets[0]
    rows = [
        (position, *sorted(map(target.quality_at, row)))
        for position, row in zip(positions, curves.band(positions).tolist(), strict=True)
        if not math.isnan(row[0])
    ]
    return Band(*zip(*rows, strict=True)) if rows else None


def _thinned(positions: tuple[float, ...]) -> tuple[float, ...]:
    return positions[:: len(positions) // MOST_POSITIONS + 1]


def against_peers(result: Result, peers: Peers) -> AgainstPeers | None:
    """None without peers' curves near this batch size."""
    if not (result.curve and result.batch_size):
        return None
    near = peers.near(result.curve.benchmark, result.batch_size)
    if (curves := peer_curves(result.curve, result.batch_size, near)) is None:
        return None
    values = [run.value for run in result.runs]
    known = AgainstPeers(
        source=peers.source,
        batch_sizes=tuple(batch_sizes(peer for peer in near if peer.curves)),
        runs=len(curves.traces),
        median_value=statistics.median(trace.positions[-1] for trace in curves.traces),
        own_median_value=statistics.median(values) if not any(run.live for run in result.runs) else None,
    )
    return _with_departure(known, _sides(result, curves, result.curve.benchmark.reading.targets[0]))


def _sides(result: Result, curves: Curves, target: Target) -> dict[float, int]:
    """At each eval that most runs reached: -1 if their median is ahead of the band, 1 if behind it, and else 0."""
    traces = [trace for run in result.runs if (trace := trace_of(run, target)).positions]
    positions = _thinned(max((trace.positions for trace in traces), key=len, default=()))
    at = {x: [float(np.interp(x, *t)) for t in traces if x <= t.positions[-1] * 1.001] for x in positions}
    own = {position: statistics.median(each) for position, each in at.items() if 2 * len(each) >= len(traces)}
    return {
        position: int(distance > high) - int(distance < low)
        for (position, distance), (low, _, high) in zip(own.items(), curves.band(list(own)) if own else (), strict=True)
        if not math.isnan(low)
    }


def _with_departure(known: AgainstPeers, sides: dict[float, int]) -> AgainstPeers:
    """The last eval alone is no departure: it is the one that happened to meet the target."""
    order = list(sides.values())
    for index, (position, side) in enumerate(sides.items()):
        rest = order[index:]
        if side and rest.count(side) >= STAYS_OUT * len(rest) and (len(rest) > 1 or index == 0):
            return replace(
                known,
                departure="drifts" if index else "from-start",
                position=position,
                side="ahead" if side < 0 else "behind",
            )
    return replace(known, departure="none" if sides else None)
