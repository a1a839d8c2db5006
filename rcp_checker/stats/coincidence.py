"""Whether two lists of runs are one, and how likely that is by chance."""

import collections
import math
from collections.abc import Sequence

ROUNDING = 0.01
"""Of the distance between the lowest run and the highest."""


def scale_between(one: Sequence[float], other: Sequence[float]) -> float | None:
    """The factor that makes the first list the second, run by run, but for rounding."""
    if len(one) != len(other):
        return None
    factor, slack = sum(other) / sum(one), ROUNDING * (max(other) - min(other))
    close = (math.isclose(factor * a, b, abs_tol=slack) for a, b in zip(one, other, strict=True))
    return factor if all(close) else None


def chance_of_repeat(values: Sequence[float], in_order: bool) -> float:
    """That as many independent runs give these values again, if each is as frequent as it is here.

    No other frequencies make a repeat more likely, so this errs on the side of chance.
    """
    counts = list(collections.Counter(values).values())
    shares = [count / len(values) for count in counts]
    if in_order or len(counts) == 1:
        return math.prod(share**count for share, count in zip(shares, counts, strict=True))
    from scipy.stats import multinomial  # It takes a second to import, and most files hold no repeat.

    return float(multinomial.pmf(counts, len(values), shares))
