"""Points that hold the same runs."""

import itertools
import math
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.reference.records import Record
from rcp_checker.stats.coincidence import chance_of_repeat, scale_between

FALSE_ALARMS = 0.01
"""The share of files with independent points that may get the warning."""


def copied_runs(records: Sequence[Record]) -> Iterator[Finding]:
    """Each point is named once, with the first that it repeats."""
    pairs, named = math.comb(len(records), 2), set()
    for first, second in itertools.combinations(records, 2):
        repeat = None if second.name in named else _repeat(first.runs, second.runs)
        if repeat and repeat[1] * pairs < FALSE_ALARMS:
            named.add(second.name)
            how, chance = repeat
            odds = f"1 time in {1 / chance:,.0f}" if chance > 1e-6 else "less than once in a million times"
            message = (
                f"its {len(second.runs)} runs are those of {first.name} {how}. Independent runs would agree so "
                f"{odds}. Compare both points with their logs."
            )
            yield second.finding("copied-runs", message)


def _repeat(one: Sequence[float], other: Sequence[float]) -> tuple[str, float] | None:
    """How the second list repeats the first, and the chance of that."""
    in_order = scale_between(one, other)
    if (factor := in_order or scale_between(sorted(one), sorted(other))) is None:
        return None
    how = "again" if math.isclose(factor, 1) else f"times {factor:.6g}"
    # A list that was sorted says nothing by its order.
    telling = bool(in_order) and list(one) not in (sorted(one), sorted(one, reverse=True))
    return f"{how}, in {'the same' if in_order else 'another'} order", chance_of_repeat(one, telling)
