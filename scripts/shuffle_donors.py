"""Count how often `--borrowing` offers a donor by chance. Prints the figures of docs/guides/reviewing.md.

The runs of each benchmark and batch size are dealt out anew among its results, so that no settings are any better.

Usage: python scripts/shuffle_donors.py ROUND [SHUFFLES]
"""

import math
import random
import sys
from collections.abc import Sequence

from rcp_checker import check
from rcp_checker.base.values import grouped
from rcp_checker.judging.donors import Sample, borrowing_among, comparable, pools_of, sample_of
from rcp_checker.judging.results import Results
from rcp_checker.stats.official import olympic_mean


def shuffled(samples: Sequence[Sample], rng: random.Random) -> list[Sample]:
    """A run that did not converge stays where it is, so that each result remains valid."""
    runs = {run: value for each in samples for run, value in each.values.items() if math.isfinite(value)}
    dealt = dict(zip(runs, rng.sample(list(runs.values()), len(runs)), strict=True))

    def anew(sample: Sample) -> Sample:
        values = {run: dealt.get(run, value) for run, value in sample.values.items()}
        trim = sample.verdict.basis.curve.benchmark.trim
        return sample._replace(values=values, mean=olympic_mean(list(values.values()), trim))

    return list(map(anew, samples))


def offers_by_chance(results: Results, shuffles: int) -> tuple[float, int]:
    """The mean number of results that are offered a donor, and the number that have other settings to choose from."""
    samples = filter(None, (sample_of(each.assessment) for each in results))
    groups = [
        group
        for group in grouped(samples, comparable).values()
        if len(pools_of(group)) > 1 and group[0].verdict.basis.curve.benchmark.may_borrow
    ]
    rng, offers = random.Random(0), 0
    for group in groups * shuffles:
        dealt = shuffled(group, rng)
        pools = pools_of(dealt)
        offers += sum(bool(borrowing_among(each, pools).donors) for each in dealt)
    return offers / shuffles, sum(map(len, groups))


def main(path: str, shuffles: str = "200") -> None:
    results = check(path, borrowing=True)
    offers, choosing = offers_by_chance(results, int(shuffles))
    print(f"{sum(bool(each.donors) for each in results)} of {len(results)} results are offered a donor.")
    print(
        f"With shuffled runs, {offers / len(results):.2%} are. That is {offers / max(choosing, 1):.2%} of the "
        f"{choosing} that share their batch size with other settings."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
