"""Arithmetic on curves of the training loss, each a pair of rising positions and their losses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rcp_checker.stats.sampling import Floats

Line = tuple[Sequence[float], Sequence[float]]

WINDOWS = 12
_LEADS = np.linspace(-0.5, 0.5, 201)
_WITHIN_A_WINDOW = np.linspace(-0.5, 0.5, 9)


class Match(NamedTuple):
    lead: float
    """The logarithm of how much training the run takes for what the other does in one unit. Below 0 it is faster."""
    misfit: float
    """The stdev of what then still differs between the curves, as a share of the run's fall."""


def smoothed(line: Line, centres: Floats, width: Floats | float) -> Floats:
    """The mean loss in a window around each centre."""
    return np.asarray(np.interp(centres[..., None] + np.multiply.outer(width, _WITHIN_A_WINDOW), *line).mean(axis=-1))


def match(own: Line, other: Line, end: float) -> Match:
    """The lead with which `own`, up to `end`, best follows `other`.

    Another implementation's loss may differ by a constant, or by a factor, and neither is a lead. So the curves are
    matched once with each left free, and the smaller lead counts.
    """
    edges = np.linspace(max(own[0][0], end / 10), end, WINDOWS + 1)
    centres, width, stretch = (edges[1:] + edges[:-1]) / 2, edges[1] - edges[0], np.exp(-_LEADS)[:, None]
    mine, theirs = smoothed(own, centres, width), smoothed(other, centres * stretch, width * stretch)
    in_proportion = theirs * mine.mean() / theirs.mean(axis=1, keepdims=True)
    misfits = [(mine - each).std(axis=1) / max(np.ptp(mine), 1e-9) for each in (theirs, in_proportion)]
    matches = [Match(float(_LEADS[each.argmin()]), float(each.min())) for each in misfits]
    return Match(min((each.lead for each in matches), key=abs), min(each.misfit for each in matches))
