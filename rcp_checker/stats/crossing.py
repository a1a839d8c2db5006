"""Where a run reached its target, between the eval that missed it and the one that met it."""

from collections.abc import Sequence


def crossing(before: float, after: float, distances: Sequence[tuple[float, float]] = ()) -> float:
    """Where straight lines between two evals have reached every target. Without distances, it is halfway.

    `distances` holds, for each target, how far the quality is from it at `before` and at `after`.
    """
    shares = [earlier / (earlier - later) if earlier > 0 else 0 for earlier, later in distances]
    return before + (after - before) * max(shares, default=0.5)
