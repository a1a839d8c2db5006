"""The speed at each batch size, from the pilot logs of `plan --from`."""

import collections
from collections.abc import Iterator

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import figure, listed
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.contents import timings
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.scratch import Scratch

UNEVEN = 1.15
NEEDED = "A pilot must log global_batch_size, run_start, and an eval or other progress with its position and time_ms"


def measured(paths: list[str], loader: Loader, benchmark: Benchmark) -> tuple[dict[float, Timing], list[str]]:
    """Also notes on what was left out, and on what the figures lack."""
    experiments, ignored = Scratch(paths, loader).look()
    notes = [f"{each.file} is passed over. {each.reason}" for each in ignored[:3]]
    notes += [f"So are {len(ignored) - 3} more files."] if ignored[3:] else []
    by_size: dict[float, list[Timing]] = collections.defaultdict(list)
    for experiment in experiments:
        if experiment.name not in (benchmark.name, None):
            notes.append(f"Left out, as they are of {experiment.name}: {listed((r.file for r in experiment.runs), 3)}.")
            continue
        found, unmeasured = timings(experiment, benchmark.eval_spec), []
        for run in experiment.runs:
            if run.batch_size and (timing := found[run.file]):
                by_size[run.batch_size].append(timing)
            else:
                unmeasured.append(run.file)
        notes += [f"No speed can be measured in {listed(unmeasured, 3)}. {NEEDED}."] if unmeasured else []
    if not by_size:
        raise UsageError(" ".join([f"{listed(paths, 3)} gives no speed of {benchmark.name}.", *notes]))
    notes += [note for size, each in sorted(by_size.items()) for note in _caveats(size, each)]
    return {size: _typical(each) for size, each in by_size.items()}, notes


def _typical(found: list[Timing]) -> Timing:
    """The median pilot, whole: its rate and its costs belong together."""
    longest = min(2, max(timing.evals for timing in found))
    best = [timing for timing in found if timing.evals >= longest]
    return sorted(best, key=lambda timing: timing.rate)[(len(best) - 1) // 2]


def _caveats(size: float, found: list[Timing]) -> Iterator[str]:
    evals = _typical(found).evals
    rates = [timing.rate for timing in found if timing.evals >= min(2, evals)]
    if evals == 1:
        yield f"The pilots at batch size {figure(size)} have one eval, so warm-up counts as training. Two are better."
    if evals == 0:
        yield f"The pilots at batch size {figure(size)} end before their first eval, so the score leaves out the evals."
    if max(rates) > UNEVEN * min(rates):
        yield (
            f"The pilots at batch size {figure(size)} differ in speed by {max(rates) / min(rates) - 1:.0%}, and the "
            "median one is used. If they are of several systems, name those of one."
        )
