"""The errors that a readable record can have. The linter reports them, and a check that relies on one warns."""

import re
import statistics
from collections.abc import Iterable, Iterator

from rcp_checker.base.findings import Finding, refusal
from rcp_checker.base.words import figure, listed, quoted
from rcp_checker.reference.benchmark import Benchmark, letters
from rcp_checker.reference.records import Record
from rcp_checker.stats import official

# An outlier is this many times away from the median, and costs the limit this share of the median. Honest runs
# stray by a factor of two at most (unet3d, whose 80 or more runs absorb it); a slipped digit is a factor of ten.
OUTLIER_RULES = ((3.0, 0.05), (1.5, 0.5))
UNIT_RATIO = 10
"""A mean this many times away from another is likely to count something else."""
# What the official tool writes for a run that did not converge, and what people type for "not known yet".
_PLACEHOLDER = re.compile(r"1000000000|9{4,}")


def record_errors(record: Record, benchmark: Benchmark) -> Iterator[Finding]:
    if "Hyperparams" not in record.fields:
        yield record.finding("missing-field", '"Hyperparams" is missing. The official tool needs it.')
    elif not isinstance(found := record.fields["Hyperparams"], dict):
        yield record.finding("wrong-type", f'"Hyperparams" is {quoted(found)}, but must be an object.')
    if benchmark.runs_key not in record.fields:
        message = f'the runs stand under "{record.runs_key}". The official tool reads "{benchmark.runs_key}" here.'
        yield record.finding("wrong-runs-key", message)
    if odd := [figure(run) for run in record.runs if _PLACEHOLDER.fullmatch(f"{run:.15g}")]:
        message = f"the runs hold {listed(odd, 3)}, which looks like a placeholder. Put in the measured value."
        yield record.finding("placeholder", message)
    if outlier := _outlier(record, benchmark):
        yield outlier


def far_runs(record: Record, factor: float) -> list[float]:
    median = statistics.median(record.runs)
    return [run for run in record.runs if not median / factor <= run <= median * factor]


def _outlier(record: Record, benchmark: Benchmark) -> Finding | None:
    median = statistics.median(record.runs)
    for factor, share in OUTLIER_RULES:
        far = set(far_runs(record, factor))
        if not far:
            continue
        limit = _limit(list(record.runs), benchmark)
        mended = _limit([median if run in far else run for run in record.runs], benchmark)
        if abs(mended - limit) > share * median:
            message = (
                f"the runs hold {listed((f'{run:.15g}' for run in sorted(far)), 3)} among values near "
                f"{figure(median)}. That moves the limit from about {figure(mended)} to {figure(limit)} "
                f"{benchmark.unit}. Compare the value with its log."
            )
            return record.finding("outlier", message)
    return None


def _limit(runs: list[float], benchmark: Benchmark) -> float:
    trim = benchmark.trim
    stdev = official.reference_stdev(runs, trim, "official")
    return official.min_mean(official.olympic_mean(runs, trim), stdev, len(runs) - 2 * trim, benchmark.runs)


def unusable(records: tuple[Record, ...], benchmark: Benchmark) -> Iterator[Finding]:
    """The faults that make it impossible to compute a curve, even though the file's structure is sound."""
    least = 2 * benchmark.trim + 2
    for record in records:
        if letters(record.benchmark) not in map(letters, (benchmark.name, *benchmark.aliases)):
            message = f"its Benchmark is {quoted(record.benchmark)}, in a file for {benchmark.name}. Split the file."
            yield record.finding("mixed-benchmarks", message)
        elif len(record.runs) < least:
            needs = f"the t-test needs {least}, and the rules {benchmark.reference_runs}"
            message = f"{len(record.runs)} runs give no limit: {needs}."
            yield record.finding("too-few-runs", message, "error")


def require_usable(path: str, faults: Iterable[Finding]) -> None:
    if found := list(faults):
        raise refusal(f"{path} is not a usable RCP file:", found)
