"""The package checker's RCP step, on the figures that it reads from the logs. They are nearly always ours too."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import figure, listed, quoted
from rcp_checker.judging.assessment import Convergence
from rcp_checker.judging.verify.folder import SeenFolder
from rcp_checker.mllog.compliance import Misreading, RcpReading
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve
from rcp_checker.stats.official import NOT_CONVERGED, mean_so_far
from rcp_checker.submission.params import BYPASS, TRAIN_SAMPLES, how_to_grant
from rcp_checker.submission.requirements import Requirements

_RENAME = "Log that under a name that does not contain the word."


class RcpStep(NamedTuple):
    refusal: Finding | None = None
    factor: float | None = None
    """What it leaves in scaling.json, where 1 means no file. With None it does not touch that file."""
    convergence: Convergence | None = None


def rcp_step(folder: SeenFolder, catalog: Catalog) -> RcpStep:
    entry = catalog.table.get(folder.name or "")
    applies = folder.is_due and folder.is_closed and (entry is None or entry.usual.has_rcps)
    return _test(folder, catalog) if applies and not folder.live else RcpStep()


def _test(folder: SeenFolder, catalog: Catalog) -> RcpStep:
    readings, requirements = folder.readings, folder.requirements
    if refusal := next(_unusable(readings, requirements), None):
        return RcpStep(refusal)
    first = next(iter(readings.values()))
    try:
        curve = catalog.curve(first.benchmark, requirements.ruleset)
    except InputError as error:
        return RcpStep(_refusal(error.finding.message))
    failed = [file for file, each in readings.items() if each.value is None]
    if len(failed) > curve.benchmark.trim:
        rule = 'it counts a run only if its last run_stop has exactly the status "success"'
        return RcpStep(_refusal(f"{rule}, and finds none in {listed(failed, 4)}."), None, Convergence(first.batch_size))
    values = [NOT_CONVERGED if each.value is None else each.value for each in readings.values()]
    mean, limit = mean_so_far(values, curve.benchmark.trim) or 0.0, curve.limit_at(first.batch_size)
    listed_as = Convergence(first.batch_size, mean_so_far(values, 1), "Pass")  # The summarizer trims one, always.
    if limit and limit.passes(mean):
        return RcpStep(None, limit.scaling_factor(mean), listed_as)
    if limit:
        problem = f"it reads a mean of {figure(mean)}, which is below the limit of {figure(limit.min_mean)}."
    else:
        problem = f"it has no RCP for the batch size {figure(first.batch_size)}."
    refusal = None if BYPASS in folder.flags else _failure(problem, folder)
    return RcpStep(
        refusal, 1.0 if limit else None, listed_as._replace(answer=_kind_of_failure(curve, first.batch_size))
    )


def _kind_of_failure(curve: Curve, batch_size: float) -> str:
    sizes = [point.batch_size for point in curve.kept]
    if batch_size in sizes:
        return "Fail"
    return "Interp. Fail" if min(sizes) < batch_size < max(sizes) else "Missing"


def misread_lines(folder: SeenFolder, step: RcpStep) -> Iterator[Finding]:
    """Where the step lets the result through all the same."""
    if step.factor and not step.refusal and (found := _first_misreading(folder.readings)):
        message = f"The official RCP step misreads a line: {found[1].problem}. That can change the scaling factor."
        yield Finding.of("official-differs", message, found[0], found[1].line)


def _first_misreading(readings: Mapping[str, RcpReading]) -> tuple[str, Misreading] | None:
    return next(((file, each.misread) for file, each in readings.items() if each.misread), None)


def _unusable(readings: Mapping[str, RcpReading], requirements: Requirements) -> Iterator[Finding]:
    """Why it gets no benchmark, batch size and values that it can test. No bypass helps with these."""
    for file, reading in readings.items():
        if crash := reading.crash:
            yield _refusal(f"{crash.problem}, and it crashes there. Mend how that line is logged.", file, crash.line)
    first = next(iter(readings.values()))
    for file, reading in readings.items():
        if not isinstance(reading.benchmark, str) or reading.benchmark != first.benchmark:
            yield _odd(BENCHMARK, reading.benchmark, "the same name", file, reading)
        if not isinstance(reading.batch_size, int | float) or reading.batch_size != first.batch_size:
            yield _odd(BATCH_SIZE, reading.batch_size, "the same number, without quotes,", file, reading)
    if first.benchmark not in requirements.rcp_benchmarks:
        yield _refusal(f"it does not know the benchmark {quoted(first.benchmark)}, and crashes.", next(iter(readings)))


def _odd(key: str, value: object, wanted: str, file: str, reading: RcpReading) -> Finding:
    if misread := reading.misread:
        return _refusal(f"{misread.problem}. {_RENAME}", file, misread.line)
    found = f"no {key}" if value is None else f"the {key} {quoted(value)}"
    return _refusal(f"it finds {found} in {file}, and needs {wanted} in every log.", file)


def _failure(problem: str, folder: SeenFolder) -> Finding:
    for flag in (TRAIN_SAMPLES, BYPASS):
        if flag in folder.experiment.package.flags and flag not in folder.flags:
            return _refusal(f"{problem} It does not find {flag} where that stands now. {how_to_grant(flag)}")
    if found := _first_misreading(folder.readings):
        return _refusal(f"{problem} That is because {found[1].problem}. {_RENAME}", found[0], found[1].line)
    return _refusal(problem)


def _refusal(problem: str, file: str | None = None, line: int | None = None) -> Finding:
    return Finding.of("package-refused", f"The official RCP step refuses the result: {problem}", file, line)
