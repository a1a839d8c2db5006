"""Audits of seeds, as the official seed check makes them."""

import collections
from collections.abc import Hashable, Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped, to_number
from rcp_checker.base.words import listed
from rcp_checker.judging.audits.registry import of_runs
from rcp_checker.mllog.run import Run, Seed
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package import SEED_BYPASS


@of_runs
def duplicate_seeds(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    bypass = experiment.package.flags.get(SEED_BYPASS)
    for runs, seed in clashes(experiment.runs):
        where = f" from {seed.source}" if seed.source else ""
        message = f"{listed(run.file for run in runs)} log the same seed, {seed.value}{where}. Each run needs its own."
        message += f" {bypass} waives the seed check, for the committee to review." if bypass else ""
        line = runs[1].config.seed_lines.get(seed)
        yield Finding.of("duplicate-seed", message, runs[1].file, line, "warning" if bypass else None)


def clashes(runs: Sequence[Run]) -> list[tuple[list[Run], Seed]]:
    """Find the runs that log the same seed from the same line of code.

    Where seeds do not say which line logged them, two runs clash only if all their seeds are the same.
    """
    holders: dict[Hashable, list[Run]] = collections.defaultdict(list)
    examples: dict[Hashable, Seed] = {}
    for run in runs:
        for seed in run.config.seed_lines:
            key = seed if seed.source else run.seeds
            examples[key] = seed
            if not holders[key] or holders[key][-1] is not run:
                holders[key].append(run)
    found = {tuple(run.file for run in same): (same, examples[key]) for key, same in holders.items() if len(same) > 1}
    return list(found.values())


@of_runs
def fractional_seeds(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """The official seed check drops a seed's fraction, which can make different seeds the same."""
    readable = (run for run in experiment.runs if "seed-not-a-number" not in run.anomalies.quirks)
    numbers = ((run, seed, to_number(seed.value)) for run in readable for seed in run.config.seed_lines)
    seeds = [(run, seed, number) for run, seed, number in numbers if number is not None]
    fractions = [(run, seed, number) for run, seed, number in seeds if number % 1]
    if not fractions or SEED_BYPASS in experiment.package.official_flags:
        return
    alike = grouped(seeds, lambda each: (each[1].source, int(each[2])))
    clashing = [each for each in fractions if len({seed for _, seed, _ in alike[each[1].source, int(each[2])]}) > 1]
    run, seed, number = (clashing or fractions)[0]
    effect = "so it refuses it as a repeat of another seed" if clashing else "and would refuse two that are then equal"
    message = f"The official seed check cuts the seed {seed.value} to {int(number)}, {effect}. Log whole numbers."
    yield Finding.of("official-differs", message, run.file, run.config.seed_lines[seed], None if clashing else "note")


def unseeded(runs: Sequence[Run]) -> list[str]:
    return [run.file for run in runs if run.timeline.start_line and not run.seeds]


@of_runs
def missing_seeds(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    if files := unseeded(experiment.runs):
        message = f"No seed is logged in {listed(files, 3)}. Log one in each run, as the official seed check requires."
        past = not facts_of(experiment.ruleset).needs_seeds
        message += " Its round accepted results without one." * past
        yield Finding.of("no-seed", message, files[0], severity="note" if past else None)
