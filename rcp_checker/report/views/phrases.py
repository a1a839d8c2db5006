"""Phrases about results that several views share."""

import os
import re
from collections.abc import Sequence

from rcp_checker.base.words import figure, listed, quoted
from rcp_checker.judging.attention import Cause, Concern
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import labelled
from rcp_checker.reference.curve import RcpSource
from rcp_checker.reference.schedule import EvalSchedule
from rcp_checker.report.document import Tone


def common_root(results: Results) -> str:
    """The folder that all results are in, if they have one."""
    parents = [os.path.dirname(os.path.normpath(result.path)) for result in results.checked]
    return os.path.commonpath(parents) if len({os.path.isabs(path) for path in parents}) == 1 else ""


def below(path: str, root: str) -> str:
    return os.path.relpath(path, root) if root else os.path.normpath(path)


def status_label(result: Result) -> str:
    return labelled(result.status, result.bypassed)


def tone_of(result: Result) -> Tone:
    if result.exit_code():
        return "bad"
    return "warn" if result.needs_attention else "dim" if result.status == "skipped" else "good"


def source_label(source: RcpSource) -> str:
    return source.name if source.shipped else f"{source.name} (sha256 {source.sha256[:12]})"


def basis(results: Sequence[Result]) -> list[tuple[str, str]]:
    """The rulesets, method, RCP data and compliance rules that the verdicts rest on."""
    assumed = {r.ruleset for r in results if r.assessment.ruleset_assumed}
    rulesets = sorted({(result.usage, result.ruleset) for result in results if result.usage and result.ruleset})
    sources = list(dict.fromkeys(result.rcp_source for result in results if result.rcp_source))
    names = [each.release if each.release and len(sources) > 1 else source_label(each) for each in sources]
    runs = (run for result in results for run in result.experiment.runs)
    facts = {
        "Ruleset": listed((f"{usage} {v}{' (assumed)' * (v in assumed)}" for usage, v in rulesets), 40),
        "Method": listed({r.method + ("" if r.pruned else ", without pruning") for r in results if r.rcp_source}),
        "RCP data": listed(dict.fromkeys(names), 40),
        "Rules": listed({run.compliance.source for run in runs if run.compliance}),
    }
    facts["Ruleset"] += "; --ruleset chooses" if assumed else ""
    return [(label, value) for label, value in facts.items() if value]


def cause_label(cause: Cause) -> str:
    return f"{cause.severity} [{cause.name}]" if cause.concerns[0].finding else cause.name.upper()


def concern_line(concern: Concern, root: str) -> str:
    """What the logs show, which is the first sentence of a warning, and where."""
    if (finding := concern.finding) is None:
        leads = listed(f"{lead.key} {quoted(lead.value)}" for lead in concern.result.leads)
        other_unit = concern.result.assessment.in_other_unit
        hint = f" Leads, not causes: {leads}." if leads else " The logs may count in another unit." * other_unit
        return concern.result.reason + hint
    text = finding.message if finding.severity == "error" else re.split(r"(?<=[^.]\.) ", finding.message)[0]
    text += f" ({finding.place})" if finding.line or (finding.file and finding.file not in text) else ""
    return without_root(text, root)


def without_root(text: str, root: str) -> str:
    return text.replace(os.path.join(root, ""), "") if root.strip(os.sep) else text


def setting_text(key: str, value: object) -> str:
    """A computed value has noise in its last digits."""
    return f"{key}={value:.12g}" if isinstance(value, float) else f"{key}={value}"


def schedule_phrase(evals: EvalSchedule, unit: str) -> str:
    first = "any checkpoint" if evals.first is None else figure(evals.first)
    return f"an eval every {figure(evals.interval)} {unit}, from {first} on"


def match_phrase(match: str | None, batch_sizes: tuple[int, ...]) -> str:
    sizes = " and ".join(f"{size:,}" for size in batch_sizes)
    if match == "interpolated":
        return f"interpolated between the RCPs at {sizes}"
    return f"from the {'smallest ' * (match == 'below')}RCP{' in use,' * (match == 'below')} at {sizes}"
