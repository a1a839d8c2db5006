"""One result, in full."""

from typing import NamedTuple

from rcp_checker.base.findings import codes
from rcp_checker.base.words import counted, figure, fixed, signed_percent
from rcp_checker.judging.positions import without_values
from rcp_checker.judging.result import Result, RunRecord
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.next_step import next_step
from rcp_checker.report.views.phrases import basis, match_phrase, status_label, tone_of
from rcp_checker.report.views.score import score_facts


class ResultParts(NamedTuple):
    """The evidence on a result, which the text and the page each put in their own order."""

    leads: list[Block]
    facts: list[Block]
    runs: list[Block]
    explanation: list[Block]


def result_parts(result: Result, verbose: bool = False) -> ResultParts:
    facts = [*result_facts(result), *basis([result]), *fingerprint_facts(result)]
    leads, explained = lead_blocks(result.leads), []
    if explanation := result.explanation:
        from rcp_checker.report.views.evidence import explanation_blocks, leading_blocks  # A plain check needs neither.

        leads, explained = leading_blocks(result, explanation), explanation_blocks(result, explanation, verbose)
    return ResultParts(leads, [Facts(facts)] if facts else [], [runs_table(result)] if result.runs else [], explained)


def result_blocks(result: Result, verbose: bool = False) -> list[Block]:
    """The answer, its cause, what to do, and then the evidence."""
    notes = [each for each in result.findings if each.severity == "note" or each.decision]
    matters = [each for each in result.findings if each not in notes]
    blocks: list[Block] = [Heading(f"{status_answer(result).upper()}  {result.path}", 1, tone_of(result))]
    parts = result_parts(result, verbose)
    blocks += [Para(result.reason), *parts.leads, *finding_items(matters)]
    if step := next_step(result):
        blocks.append(Para(step))
    blocks += [*parts.facts, *parts.runs, *parts.explanation]
    return [*blocks, Heading("Notes", 3), *finding_items(notes)] if notes else blocks


def status_answer(result: Result) -> str:
    """A result that the RCP test lets through can still have an error that makes it unacceptable."""
    return status_label(result) + ", but with an error" * bool(result.accepted and result.exit_code())


def fingerprint_facts(result: Result) -> list[tuple[str, str]]:
    """Only the committee has a use for it, to tie a decision on a finding to these runs."""
    decidable = result.organisation and any(codes()[each.code].about != "call" for each in result.findings)
    return [("Fingerprint", f"{result.runs_fingerprint}, of the runs")] if decidable and result.runs else []


def result_facts(result: Result) -> list[tuple[str, str]]:
    facts = []
    if result.benchmark:
        size = f" at batch size {figure(result.batch_size)}" if result.batch_size else ""
        facts.append(("Benchmark", result.benchmark + size))
    if result.mean is None:
        return [*facts, *score_facts(result)]
    if result.assessment.in_other_unit:
        means = [("Mean", figure(result.mean)), ("Reference", f"mean {figure(result.rcp_mean)} {result.unit}")]
        unscaled = [("Time", f"{fixed(result.minutes)} min, without a factor")] if result.minutes else []
        return [*facts, *means, *(score_facts(result) if result.assessment.verification else unscaled)]
    facts += _against_limit(result, result.mean)
    if result.rcp_mean is not None:
        spread = f"mean {figure(result.rcp_mean)}, stdev {figure(result.rcp_stdev)}"
        facts.append(("Reference", f"{spread}, {match_phrase(result.match, result.rcp_batch_sizes)}"))
    return [*facts, *score_facts(result)]


def _against_limit(result: Result, mean: float) -> list[tuple[str, str]]:
    got = f"{figure(mean)} {result.unit}{' (provisional)' * result.provisional}"
    if result.min_mean is None or result.rcp_mean is None:
        return [("Mean", got)]
    evals = (
        ""
        if result.margin_evals is None
        else f", or {result.margin_evals:+.2f} evals of {figure(result.eval_interval)}"
    )
    margin = ("Margin", f"{signed_percent(result.margin_percent)} of the limit{evals}")
    limit = ("Limit", f"{figure(result.min_mean)} {result.unit} or more")
    if result.status not in ("fail", "missing-rcp"):
        return [("Mean", got), limit, margin] if result.min_mean else [("Mean", got), limit]

    def less(amount: float) -> str:
        return f"{figure(amount)} {result.unit} ({amount / (result.rcp_mean or 1):.1%}) below the expected"

    return [
        ("Expected", f"{figure(result.rcp_mean)} {result.unit}, the reference's mean"),
        ("Got", got),
        ("Difference", less(result.rcp_mean - mean)),
        ("Tolerance", less(result.rcp_mean - result.min_mean)),
        limit,
        margin,
    ]


def runs_table(result: Result) -> Table:
    unknown = without_values(result)
    rows = [_run_row(run, run.file not in (result.not_compliant or ()), run not in unknown) for run in result.runs]
    return Table((counted(len(rows), "run"), result.unit or "value", "minutes", ""), "<>><", rows)


def _run_row(run: RunRecord, complies: bool, has_value: bool) -> Row:
    remarks = {
        run.state: run.live,
        "did not converge": not (run.converged or run.live),
        "does not comply": run.converged and not complies,
        "its evals have no position": not has_value,
        "trimmed": run.trimmed,
    }
    remark = ", ".join(remark for remark, applies in remarks.items() if applies)
    return Row(
        (run.file, figure(run.value) if has_value else "missing", fixed(run.minutes), remark),
        None if run.converged and complies else "warn",
    )
