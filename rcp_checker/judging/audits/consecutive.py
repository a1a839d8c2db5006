"""The audit of whether a result's runs are consecutive, as far as their seeds show it."""

import itertools
import math
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed
from rcp_checker.judging.audits.registry import of_runs
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment

MOST_STRETCH = 3
"""Seeds that span more than this many times their own number may be close by chance, or by choice."""
LEAST_FOR_A_STRIDE = 5
"""With fewer seeds, a common divisor of their distances may be chance, so only a counter in steps of 1 is seen."""
LEAST_ARBITRARY = 100
"""People choose small seeds by hand, in any order. Those are taken for a counter only if they rise from run to run."""


@of_runs
def seed_gaps(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """Weak scaling prunes its runs by rule, and a part of a folder's runs has holes for other reasons."""
    if not experiment.whole or experiment.weak_scaling or not (counter := _counter(experiment.runs)):
        return
    if holes := seed_holes(experiment.runs):
        message = (
            f"The seeds count from {counter[0]} to {counter[-1]}, and the result holds {len(experiment.runs)} of those "
            f"{len(counter)} runs. No log has {listed(holes)}. The rules ask for consecutive runs, and let the "
            "committee ask for the logs of all. A launch that died before its run_start also leaves such a hole."
        )
        yield Finding.of("seed-gaps", message)


def seed_holes(runs: Sequence[Run]) -> list[int]:
    """The seeds that are missing among these runs, if theirs are plainly a counter."""
    seeds = {first_seed(run) for run in runs}
    return [seed for seed in _counter(runs) or () if seed not in seeds]


def _counter(runs: Sequence[Run]) -> range | None:
    """Every seed from the lowest to the highest, if the runs' seeds are plainly a counter."""
    seeds = [seed for run in sorted(runs, key=lambda run: run.start_order) if (seed := first_seed(run)) is not None]
    if len(seeds) < 3 or len(set(seeds)) < len(runs):
        return None
    gaps = [after - before for before, after in itertools.pairwise(sorted(seeds))]
    step = math.gcd(*gaps) if len(seeds) >= LEAST_FOR_A_STRIDE else 1
    close = step in gaps and sum(gaps) // step < MOST_STRETCH * len(seeds)
    counted = seeds == sorted(seeds) or min(seeds) >= LEAST_ARBITRARY
    return range(min(seeds), max(seeds) + 1, step) if close and counted else None


def first_seed(run: Run) -> int | None:
    """Where each rank logs a seed of its own, the lowest stands for the run."""
    numbers = [int(seed) for seed in run.seeds if seed.isdecimal() and to_number(seed) is not None]
    return min(numbers, default=None)
