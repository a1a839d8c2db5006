"""Eval grids: a run can converge only at an eval."""

import itertools
import math
import statistics
from collections.abc import Iterable, Sequence

from msgspec import Struct

RESOLUTION = 1000  # Positions have three decimals at most.
LEAST_POSITION = 1 / RESOLUTION
"""A smaller position shows no progress. A speed or a forecast that divided by it could overflow."""
SLACK = 1e-9
ON_GRID = 0.02
MOST_RUNS = 0.75


class Grid(Struct, frozen=True):
    """Evals at `anchor` plus whole steps, and none before `first`."""

    step: float
    anchor: float = 0.0
    first: float = 0.0

    def round_up(self, position: float) -> float:
        steps = math.ceil((max(position, self.first, self.step * ON_GRID) - self.anchor) / self.step - SLACK)
        return round(self.anchor + steps * self.step, 9)

    def holds(self, position: float) -> bool:
        return abs(math.remainder(position - self.anchor, self.step)) <= self.step * ON_GRID


def grid_of_evals(runs: Iterable[Sequence[float]]) -> Grid | None:
    """The grid of logged eval positions, given run by run."""
    ordered = [sorted(set(positions)) for positions in runs if positions]
    gaps = [after - before for positions in ordered for before, after in itertools.pairwise(positions)]
    step = round(statistics.median_low(gaps), 9) if gaps else 0
    if not step:
        return None
    return Grid(step, statistics.median_low(run[-1] for run in ordered), min(run[0] for run in ordered))


def grid_of_values(values: Sequence[float]) -> Grid | None:
    """The grid that converged positions suggest. A few mistyped values do not hide it; equal values reveal none."""
    distinct = sorted({round(value * RESOLUTION) for value in values})
    if len(distinct) < 2:
        return None
    gaps = [after - before for before, after in itertools.pairwise(distinct)]
    divisor = math.gcd(*distinct)
    if 4 * divisor >= min(gaps) >= statistics.median(gaps) / 8:
        return Grid(divisor / RESOLUTION)
    middle = statistics.median(values)
    anchor = statistics.mode(sorted(values, key=lambda value: abs(value - middle)))
    for gap in sorted(set(gaps))[:64][::-1]:
        grid = Grid(gap / RESOLUTION, anchor)
        on_grid = [value for value in values if grid.holds(value)]
        if len(on_grid) >= MOST_RUNS * len(values) and len(set(on_grid)) >= MOST_RUNS * len(distinct) - 1:
            return grid
    return Grid(min(gaps) / RESOLUTION, anchor)


def crossing(before: float, after: float, distances: Sequence[tuple[float, float]] = ()) -> float:
    """Where straight lines between two evals have reached every target. Without distances, it is halfway.

    `distances` holds, for each target, how far the quality is from it at `before` and at `after`.
    """
    shares = [earlier / (earlier - later) if earlier > 0 else 0 for earlier, later in distances]
    return before + (after - before) * max(shares, default=0.5)
