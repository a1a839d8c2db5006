"""`rcp-tool package`: whether it will be accepted, the reasons with the worst first, and the results table."""

import os
from collections.abc import Sequence

from rcp_checker.base.findings import SEVERITIES, Finding, Severity
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.package import PackageCheck
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.attention import Cause, causes
from rcp_checker.judging.verify.submission import Step, Submission
from rcp_checker.report.document import SEVERITY_TONES, Block, Facts, Heading, Items, Para, Tone
from rcp_checker.report.views.attention import note_count_blocks, result_count
from rcp_checker.report.views.phrases import basis, below, cause_label, without_root
from rcp_checker.report.views.result import result_blocks
from rcp_checker.report.views.results_table import table_blocks
from rcp_checker.submission.discovery import SYSTEMS

LONG_REPORT = 12
"""With more results than this, the first sentence has left the terminal by the end, and is said again."""
MOST_NAMED = 4
"""The headline names no more organisations than this. The list below it has them all."""
_OWN_STATUSES = ("fail", "missing-rcp", "incomplete")
"""The statuses that stand against a result without an error that says why."""


def package_blocks(package: PackageCheck, verbose: bool) -> list[Block]:
    tone: Tone = "good" if package.accepted else "bad"
    blocks: list[Block] = [Heading(headline(package), 1, tone)]
    if any(each.assessment.ruleset_assumed for each in package.results):
        blocks.append(Para(f"This assumes the rules of {package.ruleset}. Give --ruleset for another round.", "warn"))
    if len(package.submissions) > 1:
        blocks.append(_answers(package))
    for severity in SEVERITIES[:2]:
        blocks += _reasons(package, severity)
    blocks += _notes(package, verbose)
    if package.table.rows:
        blocks += [Heading("Results"), *table_blocks(package.table, package.as_filed)]
    blocks.append(Facts([("Checked", package.path), *basis(package.results), *_official_fact(package)]))
    if verbose:
        blocks += [block for result in package.results for block in result_blocks(result)]
        blocks += [block for step in package.official_steps or () for block in _official_messages(step, package.path)]
    if verbose or len(package.results) > LONG_REPORT:
        blocks.append(Para(headline(package), tone))
    return [*blocks, *remaining_steps(package)]


def remaining_steps(package: PackageCheck) -> list[Block]:
    """They are the submitter's, so the report for a whole round has none."""
    if not package.accepted or len(package.submissions) > 1:
        return []
    bypassed = [below(each.path, package.path) for each in package.results if _needs_bypass(each.assessment)]
    needed = f"One is needed for {listed(bypassed)}." if bypassed else "No result needs one as it stands."
    steps = (
        "Pack and encrypt the folder with scripts/pack_submission.sh of mlcommons/logging.",
        "Upload the tarball on MLCommons' submission page.",
        "Confirm it on that page. A submission that is not confirmed is disregarded (submission rule 5.2).",
        f"Tell the chair of any bypass. {needed}",
    )
    return [Heading("What remains for you to do"), Items([Para(step) for step in steps])]


def _needs_bypass(assessment: Assessment) -> bool:
    return assessment.bypassed or (
        assessment.verification is not None and assessment.verification.seeds_accepted is False
    )


def headline(package: PackageCheck) -> str:
    total = len(package.submissions)
    if package.accepted:
        subject = f"All {total} submissions" if total > 1 else "This submission"
        return f"{subject} will be accepted{_caveat(package)}."
    if total == 1:
        return f"This submission {_why_not(package.submissions[0], package.werror)}."
    refused = [each for each in package.submissions if each.exit_code(package.werror)]
    names = f": {listed(map(_name, refused))}" if len(refused) <= MOST_NAMED else ""
    if package.verified:
        against = names.removeprefix(": ") or f"{len(refused)} of them"
        return f"All {total} submissions pass the verify script, but rcp-check's own findings stand against {against}."
    unchecked = ", or cannot be checked" * (package.exit_code() == 2)
    return f"{len(refused)} of {total} submissions will not be accepted as they stand{unchecked}{names}."


def _name(submission: Submission) -> str:
    return os.path.basename(submission.path)


def _answers(package: PackageCheck) -> Items:
    """Each organisation with its answer. Those that have something to mend come first."""
    refused = [each for each in package.submissions if each.exit_code(package.werror)]
    accepted = [_name(each) for each in package.submissions if not each.exit_code(package.werror)]
    items = [Para(f"{_name(each)} {_why_not(each, package.werror)}.", "bad") for each in refused]
    return Items([*items, Para(f"{', '.join(accepted)} will be accepted.", "good")] if accepted else items)


def _why_not(submission: Submission, strict: bool) -> str:
    if submission.disagreements:
        return "is in doubt: MLCommons' own tools answer otherwise than rcp-check"
    if submission.refusals:
        return f"will not be accepted: the verify script refuses {_refused_parts(submission)}"
    if any(step.passed is None for step in submission.steps):
        return "cannot be checked, because a part of it cannot be read"
    against = [each for each in submission.assessments if each.exit_code()]
    errors = [found.code for each in against for found in each.findings if found.severity == "error"]
    reasons = [f"the error {code}" for code in dict.fromkeys(errors)]
    reasons += dict.fromkeys(f"the status {each.status}" for each in against if each.status in _OWN_STATUSES)
    if against:
        return f"passes the verify script, but is not ready: rcp-check's own checks give {listed(reasons, 4)}"
    return "passes the verify script, but has warnings, and --strict allows none"


def _refused_parts(submission: Submission) -> str:
    failed = [step.path for step in submission.steps if step.passed is False]
    named = {os.path.join(submission.path, SYSTEMS): "its system descriptions", submission.path: "some of its files"}
    folders = sum(path not in named for path in failed)
    parts = [named[path] for path in failed if path in named] + [f"{counted(folders, 'folder')} in results"] * bool(
        folders
    )
    return " and ".join(parts) or "it"


def _caveat(package: PackageCheck) -> str:
    scored = sum(entry.score_minutes is not None for entry in package.table.entries)
    shared = package.findings
    own = (each for result in package.results for each in result.findings if each not in shared)
    warnings = sum(each.severity == "warning" for each in (*shared, *own))
    total = len(package.results)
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
    for cause in (each for each in causes(package.results) if each.severity == severity):
        own = [each for each in cause.concerns if each.finding not in loose.get(cause.name, ())]
        blocks += _cause_blocks(cause._replace(concerns=own), package.path) if own else []
    return blocks


def _notes(package: PackageCheck, verbose: bool) -> list[Block]:
    """A log that does not comply changes the score, so it is shown in full even where it is only a note."""
    refused = (each for each in causes(package.results, ["not-compliant"]) if each.severity == "note")
    blocks = [block for cause in refused for block in _cause_blocks(cause, package.path)]
    return [*blocks, *note_count_blocks(package.results, verbose, but="not-compliant")]


def _cause_blocks(cause: Cause, root: str) -> list[Block]:
    count = result_count(cause)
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
    return [("Official", f"MLCommons' own tools accept {passed} of {counted(len(package.official_steps), 'step')}")]


def _official_messages(step: Step, root: str) -> list[Block]:
    items = [*(Para(f"error: {text}") for text in step.errors), *(Para(f"warning: {x}", "dim") for x in step.warnings)]
    return [Heading(f"MLCommons' tools on {below(step.path, root)}", 3), Items(items)] if items else []
