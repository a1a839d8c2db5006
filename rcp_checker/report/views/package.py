"""`rcp-tool package`: whether it will be accepted, the reasons with the worst first, and the results table."""

import os
from collections.abc import Sequence

from rcp_checker.base.findings import SEVERITIES, Finding, Severity
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.package import PackageCheck
from rcp_checker.judging.attention import Cause, causes, note_counts
from rcp_checker.judging.pipeline.steps import Step
from rcp_checker.report.document import SEVERITY_TONES, Block, Facts, Heading, Items, Para, Tone
from rcp_checker.report.views.phrases import basis, below, cause_label, without_root
from rcp_checker.report.views.result import result_blocks
from rcp_checker.report.views.results_table import table_blocks
from rcp_checker.submission.organisation import SYSTEMS

LONG_REPORT = 12
"""With more results than this, the first sentence has left the terminal by the end, and is said again."""


def package_blocks(package: PackageCheck, verbose: bool) -> list[Block]:
    tone: Tone = "good" if package.accepted else "bad"
    blocks: list[Block] = [Heading(headline(package), 1, tone)]
    if any(each.judgement and each.judgement.ruleset_assumed for each in package.results):
        blocks.append(Para(f"This assumes the rules of {package.ruleset}. Give --ruleset for another round.", "warn"))
    for severity in SEVERITIES[:2]:
        blocks += _reasons(package, severity)
    blocks += _notes(package, verbose)
    if package.table and package.table.rows:
        blocks += [Heading("Results"), *table_blocks(package.table)]
    blocks.append(Facts([("Checked", package.path), *basis(package.results), *_official_fact(package)]))
    if verbose:
        blocks += [block for result in package.results for block in result_blocks(result)]
        blocks += [block for step in package.official_steps or () for block in _official_messages(step, package.path)]
    return [*blocks, Para(headline(package), tone)] if verbose or len(package.results) > LONG_REPORT else blocks


def headline(package: PackageCheck) -> str:
    total, refused = len(package.organisations), package.refused_organisations
    if package.accepted:
        subject = f"All {total} submissions" if total > 1 else "This submission"
        return f"{subject} will be accepted{_caveat(package)}."
    if total > 1:
        names = listed(map(os.path.basename, refused))
        return f"{len(refused)} of {total} submissions will not be accepted as they stand: {names}."
    if package.exit_code() == 2:
        return "This submission cannot be accepted as it stands, because a part of it cannot be checked."
    if package.passes_checker:
        errors = _count(package, "error")
        blocking = counted(errors, "error") if errors else counted(_count(package, "warning"), "warning")
        strict = "" if errors else ", and --strict allows none"
        return f"This submission passes the package checker, but is not ready: it has {blocking}{strict}."
    return f"This submission will not be accepted: the package checker refuses {_refused_parts(package)}."


def _refused_parts(package: PackageCheck) -> str:
    failed = {step.path for step in (*package.steps, *(package.official_steps or ())) if not step.passed}
    folders = failed - {os.path.join(each, SYSTEMS) for each in package.organisations}
    parts = ["its system descriptions"] * (folders != failed) + [counted(len(folders), "result")] * bool(folders)
    return " and ".join(parts)


def _count(package: PackageCheck, severity: Severity) -> int:
    findings = (*package.findings, *(each for result in package.results for each in result.findings))
    return sum(each.severity == severity for each in findings)


def _caveat(package: PackageCheck) -> str:
    scored = sum(entry.score_minutes is not None for entry in package.table.entries) if package.table else 0
    warnings, total = _count(package, "warning"), len(package.results)
    caveat = f", with {counted(warnings, 'warning')}" if warnings else ""
    if unscored := total - scored:
        return f"{caveat}, but {f'{unscored} of the {total} results' if total > 1 else 'its result'} will get no score"
    return caveat


def _reasons(package: PackageCheck, severity: Severity) -> list[Block]:
    """A fault of a system description comes first, as it stands against all results of its system."""
    loose = grouped((each for each in package.findings if each.severity == severity), lambda each: each.code)
    blocks: list[Block] = []
    for code, findings in loose.items():
        title = Heading(f"{severity} [{code}]", 3, SEVERITY_TONES[severity])
        blocks += [title, _items([(each.place, each.message) for each in findings], package.path)]
    for cause in causes(package.results):
        blocks += _cause_blocks(cause, package.path) if cause.severity == severity else []
    return blocks


def _notes(package: PackageCheck, verbose: bool) -> list[Block]:
    """A log that does not comply changes the score, so it is shown in full even where it is only a note."""
    refused = (each for each in causes(package.results, ["not-compliant"]) if each.severity == "note")
    blocks = [block for cause in refused for block in _cause_blocks(cause, package.path)]
    counts = note_counts(package.results)
    if notes := [f"{code} ({count})" for code, count in counts if code not in ("assumed-ruleset", "not-compliant")]:
        blocks.append(Para(f"Notes: {', '.join(notes)}.{' --verbose shows them.' * (not verbose)}", "dim"))
    return blocks


def _cause_blocks(cause: Cause, root: str) -> list[Block]:
    count = len({concern.result.path for concern in cause.concerns})
    title = Heading(f"{cause_label(cause)}: {counted(count, 'result')}", 3, SEVERITY_TONES[cause.severity])
    lines = [
        (each.result.path, _in_full(each.finding) if each.finding else each.result.reason) for each in cause.concerns
    ]
    return [title, _items(lines, root)]


def _in_full(finding: Finding) -> str:
    is_named = not finding.file or (finding.file in finding.message and not finding.line)
    return finding.message if is_named else f"{finding.message} ({finding.place})"


def _items(lines: Sequence[tuple[str, str]], root: str) -> Items:
    """Each line is a place and a message. Places with the very same message share an item."""
    alike = grouped(lines, lambda line: line[1])
    places = {text: ", ".join(below(place, root) for place, _ in same) for text, same in alike.items()}
    return Items([Para(f"{where}: {without_root(text, root)}") for text, where in places.items()])


def _official_fact(package: PackageCheck) -> list[tuple[str, str]]:
    if package.official_steps is None:
        return []
    passed = sum(bool(step.passed) for step in package.official_steps)
    return [("Official", f"MLCommons' own checker accepts {passed} of {counted(len(package.official_steps), 'step')}")]


def _official_messages(step: Step, root: str) -> list[Block]:
    items = [*(Para(f"error: {text}") for text in step.errors), *(Para(f"warning: {x}", "dim") for x in step.warnings)]
    return [Heading(f"MLCommons' checker on {below(step.path, root)}", 3), Items(items)] if items else []
