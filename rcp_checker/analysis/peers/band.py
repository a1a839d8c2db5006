"""A result's curves against the band of its peers' curves."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from rcp_checker.analysis.peers.traces import peer_curves, trace_of
from rcp_checker.base.structs import replace
from rcp_checker.judging.evidence import AgainstPeers, Band
from rcp_checker.judging.verdict import Basis
from rcp_checker.mllog.eval_spec import Target
from rcp_checker.mllog.run import Run
from rcp_checker.reference.peers import Peers, batch_sizes
from rcp_checker.stats.progress import Curves, Trace

MOST_POSITIONS = 100
STAYS_OUT = 0.8
"""A curve has left the band where it lies on one side of it at this share of all evals from there on."""


def band_of(basis: Basis, peers: Peers) -> Band | None:
    """The band is that of the benchmark's first target."""
    curves = peer_curves(basis.curve, basis.batch_size, peers.near(basis.curve.benchmark, basis.batch_size))
    if curves is None:
        return None
    positions = _typical_positions(curves)
    target = basis.curve.benchmark.eval_spec.targets[0]
    rows = [
        (position, *sorted(map(target.quality_at, row)))
        for position, row in zip(positions, curves.band(positions).tolist(), strict=True)
        if not math.isnan(row[0])
    ]
    return Band(*zip(*rows, strict=True)) if rows else None


def _typical_positions(curves: Curves) -> tuple[float, ...]:
    return _thinned(sorted(curves.traces, key=lambda trace: trace.positions[-1])[len(curves.traces) // 2].positions)


def _thinned(positions: tuple[float, ...]) -> tuple[float, ...]:
    return positions[:: len(positions) // MOST_POSITIONS + 1]


def against_peers(runs: Sequence[Run], basis: Basis, peers: Peers) -> AgainstPeers | None:
    """Where the runs leave the peers' band. None without peers' curves near this batch size."""
    near = peers.near(basis.curve.benchmark, basis.batch_size)
    if (curves := peer_curves(basis.curve, basis.batch_size, near)) is None:
        return None
    values = [run.value for run in runs]
    known = AgainstPeers(
        source=peers.source,
        batch_sizes=tuple(batch_sizes(peer for peer in near if peer.curves)),
        runs=len(curves.traces),
        median_value=statistics.median(trace.positions[-1] for trace in curves.traces),
        own_median_value=statistics.median(values) if not any(run.live for run in runs) else None,
    )
    return _with_departure(known, runs, basis.curve.benchmark.eval_spec.targets[0], curves)


def _median_curve(runs: Sequence[Run], target: Target) -> Trace:
    """At each eval that most runs reached."""
    traces = [trace for run in runs if (trace := trace_of(run, target)).positions]
    positions = _thinned(max((trace.positions for trace in traces), key=len, default=()))
    rows = np.array([np.interp(positions, *trace, right=np.nan) for trace in traces]).T.tolist()
    reached = ([distance for distance in row if not math.isnan(distance)] for row in rows)
    medians = {
        x: statistics.median(each) for x, each in zip(positions, reached, strict=True) if 2 * len(each) >= len(traces)
    }
    return Trace(tuple(medians), tuple(medians.values()))


def _with_departure(known: AgainstPeers, runs: Sequence[Run], target: Target, curves: Curves) -> AgainstPeers:
    own = _median_curve(runs, target)
    band = curves.band(own.positions) if own.positions else np.empty((0, 3))
    positions, distances, low, median, high = np.column_stack([*own, band])[~np.isnan(band[:, 0])].T
    qualities = (map(target.quality_at, each.tolist()) for each in (distances, median))
    known = replace(known, medians=tuple(zip(positions.tolist(), *qualities, strict=True)))
    sides = [int(each) for each in (distances > high).astype(int) - (distances < low)]
    if (index := leaves_at(sides)) is None:
        return replace(known, departure="none" if sides else None)
    return replace(
        known, departure="unclear", position=float(positions[index]), side="ahead" if sides[index] < 0 else "behind"
    )


def leaves_at(sides: list[int]) -> int | None:
    """The last eval alone is no departure: it is the one that happened to meet the target."""
    for index, side in enumerate(sides):
        rest = sides[index:]
        if side and rest.count(side) >= STAYS_OUT * len(rest) and (len(rest) > 1 or index == 0):
            return index
    return None
