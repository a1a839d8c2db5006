"""Arithmetic on curves of the training loss, each a pair of rising positions and their losses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rcp_checker.stats.sampling import Floats

LossLine = tuple[Sequence[float], Sequence[float]]

WINDOWS = 12
_WEIGHTS = np.array([4, *[1] * WINDOWS]) / (4 + WINDOWS)
"""The start counts most, since a gap that is there before anything is learnt can be no lead."""
_LEADS = np.linspace(-0.5, 0.5, 201)
_WITHIN_A_WINDOW = np.linspace(-0.5, 0.5, 9)


class LossMatch(NamedTuple):
    lead: float
    """The logarithm of how much training the run takes for what the other does in one unit. Below 0 it is faster."""
    misfit: float
    """The stdev of what then still differs between the curves, as a share of the run's fall."""


def smoothed(line: LossLine, centres: Floats, width: Floats | float) -> Floats:
    """The mean loss in a window around each centre."""
    return np.asarray(np.interp(centres[..., None] + np.multiply.outer(width, _WITHIN_A_WINDOW), *line).mean(axis=-1))


def match(own: LossLine, other: LossLine, start: float, end: float) -> LossMatch:
    """The lead with which `own`, up to `end`, best follows `other`. Up to `start`, neither has learnt anything.

    Another implementation's loss may differ by a constant or by a factor, and neither is a lead. Nor is a higher
    start, as from an auxiliary term that fades. The curves are matched once with each of the three left free, and
    unless one fits far better, the smaller lead counts.
    """
    edges = np.array([own[0][0], *np.linspace(start, end, WINDOWS + 1)])
    centres, widths, stretch = (edges[1:] + edges[:-1]) / 2, np.diff(edges), np.exp(-_LEADS)[:, None]
    mine, theirs = smoothed(own, centres, widths), smoothed(other, centres * stretch, widths * stretch)
    level, their_levels, fall = mine @ _WEIGHTS, (theirs @ _WEIGHTS)[:, None], max(np.ptp(mine), 1e-9)
    matches = []
    for gaps in (mine - (theirs + level - their_levels), mine - theirs * level / their_levels):
        best = (np.square(gaps) @ _WEIGHTS).argmin()
        matches.append(LossMatch(float(_LEADS[best]), float(gaps[best].std() / fall)))
    after_start = np.sqrt(np.square(mine - theirs)[:, 1:].mean(axis=1))
    matches.append(LossMatch(float(_LEADS[after_start.argmin()]), float(after_start.min() / fall)))
    least = min(each.misfit for each in matches)
    return min((each for each in matches if each.misfit <= 2 * least), key=lambda each: abs(each.lead))
