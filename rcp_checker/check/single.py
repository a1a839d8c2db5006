"""Take one submission from its logs to its Result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rcp_checker.base.findings import SEVERITIES, Finding, InputError
from rcp_checker.base.words import quoted
from rcp_checker.check import experiment, run_findings
from rcp_checker.check.inputs import Options, Submission
from rcp_checker.check.result import Result, Status
from rcp_checker.check.verdict import judge
from rcp_checker.check.verdict_findings import bypass_findings, verdict_findings
from rcp_checker.mllog.log import DIVISION
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.package import BYPASS


def check_one(submission: Submission, catalog: Catalog, options: Options, ruleset: str | None) -> Result:
    """`ruleset` is None only where the logs name no benchmark that the table knows."""
    if submission.folder.fault:
        return _stopped(Result(path=submission.folder.path), "error", [submission.folder.fault])
    name = experiment.named_benchmark(submission.logs)
    benchmark = catalog.benchmark(name, ruleset) if name and name in catalog.table else None
    use_samples = submission.counts_train_samples(options)
    runs, faults = experiment.read_runs(submission.logs, benchmark.reading if benchmark else None, use_samples)
    result = replace(_described(submission, benchmark, options), benchmark=name, ruleset=ruleset, runs=runs)
    if reason := _exemption(submission, benchmark):
        return replace(result, status="skipped", reason=reason)
    try:
        benchmark = catalog.benchmark(experiment.one_benchmark(submission.logs), ruleset)
        _require_usage(benchmark, options.usage)
        batch_size = experiment.one_batch_size(submission.logs)
        result = replace(result, batch_size=batch_size)
        curve = catalog.curve(benchmark.name, str(ruleset), options.method, options.prune)
    except InputError as error:
        return _stopped(result, "invalid" if isinstance(error, experiment.MixedRuns) else "error", [error.finding])
    if faults:
        return _stopped(result, "error", faults)
    return _audited(judge(result, curve, batch_size), submission, benchmark, options)


def with_findings(result: Result, findings: Iterable[Finding]) -> Result:
    """The gravest first."""
    merged = sorted((*result.findings, *findings), key=lambda finding: SEVERITIES.index(finding.severity))
    return replace(result, findings=tuple(merged))


def _described(submission: Submission, benchmark: Benchmark | None, options: Options) -> Result:
    package = submission.package
    return Result(
        path=submission.folder.path,
        usage=benchmark.usage if benchmark else None,
        unit=benchmark.unit if benchmark else None,
        required_runs=benchmark.runs if benchmark else None,
        method=options.method,
        pruned=options.prune,
        organisation=package.organisation,
        system=package.system,
        division=package.division or experiment.logged_division(submission.logs),
        weak_scaling=package.weak_scaling and (benchmark is None or benchmark.usage == "hpc"),
        findings=(*package.findings, *_division_mismatch(submission)),
        whole_folder=submission.folder.whole,
    )


def _exemption(submission: Submission, benchmark: Benchmark | None) -> str | None:
    declared = submission.package.division
    if (declared or experiment.logged_division(submission.logs)) == "open":
        return "The open division has no RCP test."
    if declared and declared != "closed":
        return f"The system file's division is {quoted(declared)}, and only the closed division has an RCP test."
    return f"{benchmark.name} has no RCPs." if benchmark and not benchmark.has_rcps else None


def _division_mismatch(submission: Submission) -> Iterator[Finding]:
    declared = submission.package.division
    odd = [log for log in submission.logs if (log.text(DIVISION) or declared or "").lower() != declared]
    if declared and odd:
        message = (
            f"The system file says {quoted(declared)}, but {len(odd)} of {len(submission.logs)} logs, such as "
            f"{odd[0].name}, say {quoted(odd[0].text(DIVISION))}. The system file decides whether the RCP "
            'test applies. Make both say "closed" or "open".'
        )
        yield Finding("division-mismatch", "warning", message, submission.package.system_file)


def _require_usage(benchmark: Benchmark, usage: str | None) -> None:
    if usage and usage != benchmark.usage:
        message = f"{benchmark.name} belongs to {benchmark.usage}, not {usage}. Leave out --rcp_usage."
        raise InputError("not-in-ruleset", message)


def _stopped(result: Result, status: Status, causes: list[Finding]) -> Result:
    reason = str(causes[0]) if status == "error" and causes[0].file != result.path else causes[0].message
    return with_findings(replace(result, status=status, reason=reason), causes)


def _audited(result: Result, submission: Submission, benchmark: Benchmark, options: Options) -> Result:
    bypass_file = submission.package.flags.get(BYPASS)
    granted = options.bypass or bypass_file is not None
    result = replace(result, bypassed=granted and result.status in ("fail", "missing-rcp"))
    findings = [
        *(() if result.weak_scaling else run_findings.duplicate_runs(result.runs)),
        *run_findings.duplicate_seeds(result.runs),
        *run_findings.missed_targets(submission.logs, result.runs, benchmark.reading),
        *run_findings.log_findings(submission.logs, result.runs),
        *(verdict_findings(result, result.curve, submission.logs) if result.curve else ()),
        *bypass_findings(result, granted, bypass_file),
    ]
    return with_findings(result, findings)
