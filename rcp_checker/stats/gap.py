"""What kind of gap lies between two training curves."""

import numpy as np

from rcp_checker.stats.sampling import Floats

LEAST_EVALS = 4
CLEARLY = 1.5
SPIKES = 0.15
"""This share of the evals may fit neither kind."""
_SHARES = np.linspace(-0.6, 0.6, 241)[:, None]

Points = tuple[Floats, Floats]
"""Positions, and the distance from the target at each."""


def gap_is_constant(own: Points, theirs: Points, widths: Floats) -> bool | None:
    """Whether a constant offset or a head start fits the gap better than another speed or a gap that grows.

    None if neither fits clearly better. Early evals differ widely among honest runs, so an offset may show late and
    another speed at once. Each eval weighs by the width of the peers' band there.
    """
    positions, distances = own
    median, scale = np.interp(positions, *theirs), widths + np.median(widths) / 4 + 1e-12
    offsets = 3 * _SHARES * np.quantile(np.abs(distances - median), 0.75)

    def misfit(*candidates: Floats) -> float:
        errors = np.sort(np.abs(distances - np.vstack(candidates)) / scale, axis=1)
        return float(errors[:, : len(positions) - int(SPIKES * len(positions))].sum(axis=1).min())

    grown = 2 * (positions - positions[0]) / np.ptp(positions)
    from_start = misfit(median + offsets, np.interp(positions + _SHARES * positions[-1], *theirs))
    in_training = misfit(median + offsets * grown, np.interp(positions * np.exp(_SHARES), *theirs))
    return None if max(from_start, in_training) <= CLEARLY * min(from_start, in_training) else from_start < in_training
