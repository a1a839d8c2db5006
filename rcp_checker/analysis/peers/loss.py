"""A run's training loss against that of its peers. docs/explanations/loss.md says what may be read from it."""

import functools
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from rcp_checker.analysis.peers.band import leaves_at
from rcp_checker.base.structs import replace
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.evidence import Band, Losses, Points
from rcp_checker.mllog.loss_of import loss_of
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peer, Peers, batch_sizes, shipped_peers
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.stats.loss_match import LossLine, match, smoothed
from rcp_checker.stats.progress import BAND, LEAST_RUNS, PaceEstimate

LOSSES_FILE = SHIPPED / "losses.json"
POSITIONS = 60
START, EARLIEST, LATEST = 0.06, 0.2, 0.7
"""These are shares of the reference's way. A pace needs the loss from its start on, and uses none of the last part."""
LEAST_POINTS = 8
MOST_MISFIT = 0.015
ALIKE = 0.01
"""Losses that differ by less than this share have not parted, however narrow the band is."""


class _Carried(NamedTuple):
    """A peer's losses, at the positions to which they carry over. A run's row is NaN where it has ended."""

    peer: Peer
    positions: list[float]
    rows: list[list[float]]


def with_losses(peer: Peer) -> Peer:
    """The peer with its runs' losses for its curves, which is the form that `LOSSES_FILE` holds."""
    lines = [line for run in peer.runs if not run.timeline.resumed and len((line := _line(run))[0]) > 1]
    positions = np.empty(0)
    if lines:
        first, last = max(line[0][0] for line in lines), statistics.median(line[0][-1] for line in lines)
        positions = np.linspace(first, last, POSITIONS * (last > first)).round()
    curves = tuple(tuple(float(f"{y:.4g}") for y in _at(line, positions) if y == y) for line in lines)
    return replace(peer, positions=tuple(map(int, positions)), curves=tuple(filter(None, curves)))


def _line(run: Run) -> LossLine:
    return loss_of(run)[:2]


def _at(line: LossLine, positions: Sequence[float] | np.ndarray) -> list[float]:
    """The smoothed loss at evenly spaced positions, and NaN at those that the line does not reach."""
    centres = np.asarray(positions, dtype=float)
    losses = smoothed(line, centres, centres[1] - centres[0] if len(centres) > 1 else 0)
    return list(np.where((centres >= line[0][0] - 1) & (centres <= line[0][-1] + 1), losses, np.nan).tolist())


@functools.cache
def shipped_losses() -> Peers:
    return msgspec.json.decode(LOSSES_FILE.read_bytes(), type=Peers)


@functools.lru_cache(maxsize=64)
def _near(curve: Curve, batch_size: float, peers: Peers) -> list[_Carried]:
    """The logs of a user's own peers are read for their loss only now, and only those near this batch size."""
    found = []
    for peer in (shipped_losses() if peers is shipped_peers() else peers).near(curve.benchmark, batch_size):
        own, stretch = with_losses(peer) if peer.runs else peer, peer.stretch_to(curve, batch_size)
        rows = [[*map(float, row), *[math.nan] * (len(own.positions) - len(row))] for row in own.curves]  # type: ignore[arg-type]
        found += [_Carried(own, [stretch * each for each in own.positions], rows)] if rows else []
    return found


def pace_by_loss(run: Run, curve: Curve, batch_size: float, peers: Peers) -> PaceEstimate | None:
    """There is a pace only for a benchmark whose table says how far the leads of honest runs spread."""
    if not (spread := curve.benchmark.loss_spread) or (loss := loss_of(run)).nan or loss.diverged:
        return None
    lead = loss_lead(loss[:2], curve, batch_size, peers)
    return None if lead is None else PaceEstimate(lead, spread)


@functools.lru_cache(maxsize=256)
def loss_lead(line: LossLine, curve: Curve, batch_size: float, peers: Peers) -> float | None:
    """The lead over those peers whose curves are most like the run's.

    A run that starts slowly, on a curve unlike any peer's, has none. In the replay such runs ended first.
    """
    (positions, losses), way = line, curve.typical_at(batch_size)
    if len(positions) < LEAST_POINTS or positions[0] > START * way or positions[-1] < EARLIEST * way:
        return None
    others = [(each.positions, np.nanmedian(each.rows, axis=0).tolist()) for each in _near(curve, batch_size, peers)]
    if not others or min(*losses, *(min(other[1]) for other in others)) <= 0:
        return None
    matches = [match(line, other, START * way, min(positions[-1], LATEST * way)) for other in others]
    best = min(each.misfit for each in matches)
    lead = statistics.median(each.lead for each in matches if each.misfit <= 1.5 * best)
    return None if best > MOST_MISFIT and lead > 3 * curve.benchmark.loss_spread else lead


def losses_of(case: Case, peers: Peers) -> Losses | None:
    """The runs' losses beside the reference's, or else the peers'. It is None if no run logs a loss."""
    runs, basis = case.runs, case.basis
    lines = [_line(run) for run in runs]
    if not any(positions for positions, _ in lines):
        return None
    others = _of_others(basis.curve, basis.batch_size, peers) if basis else Losses(runs=())
    known = replace(others, runs=tuple(map(loss_points, runs)))
    return _with_parting(known, known.band, [line for line in lines if line[0]]) if known.band else known


@functools.lru_cache(maxsize=64)
def _of_others(curve: Curve, batch_size: float, peers: Peers) -> Losses:
    """The band is the same for all results at one batch size."""
    near = _near(curve, batch_size, peers)
    owners = [each for each in near if each.peer.by_reference]
    others = [(each.positions[: len(row)], row) for each in owners or near for row in each.peer.curves]
    if len(others) < LEAST_RUNS:
        return Losses(runs=())
    band = _band(others, (owners or near)[0].positions)  # type: ignore[arg-type]
    sizes = tuple(batch_sizes(each.peer for each in owners or near))
    return Losses(runs=(), band=band, whose="reference" if owners else "peers", batch_sizes=sizes)


def loss_points(run: Run) -> Points:
    """The points that a picture draws."""
    line = _line(run)
    if len(line[0]) <= POSITIONS:
        return tuple(zip(*line, strict=True))
    positions = np.linspace(line[0][0], line[0][-1], POSITIONS).tolist()
    return tuple(zip(positions, _at(line, positions), strict=True))


def _reached(rows: Sequence[Sequence[float]], positions: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """The positions that at least half of the rows reach, and the rows there."""
    most = np.isfinite(rows).mean(axis=0) >= 0.5
    return np.array(positions)[most], np.array(rows)[:, most]


def _band(lines: Sequence[LossLine], positions: Sequence[float]) -> Band:
    kept, rows = _reached([np.interp(positions, *line, right=np.nan).tolist() for line in lines], positions)
    return Band(*map(tuple, [kept.tolist(), *np.nanquantile(rows, BAND, axis=0).reshape(3, -1).tolist()]))


def _with_parting(known: Losses, band: Band, lines: Sequence[LossLine]) -> Losses:
    positions, rows = _reached([_at(line, band.positions) for line in lines], band.positions)
    if not len(positions):
        return known
    own = np.nanmedian(rows, axis=0)
    low, median, high = (np.interp(positions, band.positions, each) for each in (band.low, band.median, band.high))
    known = replace(known, medians=tuple(zip(positions.tolist(), own.tolist(), median.tolist(), strict=True)))
    slack = ALIKE * np.abs(median)

    def sides(losses: np.ndarray) -> list[int]:
        return list(
            ((losses > np.maximum(high, median + slack)) * 1 - (losses < np.minimum(low, median - slack))).tolist()
        )

    if (index := leaves_at(sides(own))) is None:
        return replace(known, course="within")
    offset = float(np.median(own - median))
    if not any(sides(own - offset)):
        return replace(known, course="offset", offset=offset)
    return replace(known, course="below" if sides(own)[index] < 0 else "above", position=float(positions[index]))
