"""`rcp-tool lint`."""

import collections
from collections.abc import Iterator

from rcp_checker.base.findings import SEVERITIES, Finding, gravest_first
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.lint import Lint
from rcp_checker.report.document import Block, Heading, Para, finding_items

FOLD_FROM = 3
LONG_REPORT = 20
"""With this many findings the answer has scrolled out of view, so it is said again at the end."""


def lint_blocks(lint: Lint) -> list[Block]:
    """The answer, and then the findings file by file, with the gravest first."""
    answer = Para(_answer(lint), "strong")
    blocks: list[Block] = [answer]
    for file, findings in grouped(gravest_first(lint.findings), lambda finding: finding.file).items():
        blocks += [Heading(file or "The logs and the rules", 3), *finding_items(_folded(findings))]
    return [*blocks, answer] if len(lint.findings) >= LONG_REPORT else blocks


def _answer(lint: Lint) -> str:
    counts = collections.Counter(finding.severity for finding in lint.findings)
    errors, warnings, notes = (counted(counts[severity], severity) for severity in SEVERITIES)
    scope = f"{counted(lint.points, 'point')} in {counted(len(lint.files), 'file')}"
    verdict = "The change brings nothing wrong." if lint.since else "Nothing is wrong."
    if counts["error"]:
        verdict = "Mend the errors before these RCPs are used."
    elif counts["warning"]:
        verdict = "The RCPs can be used, but look at the warnings first."
    scope += f" of {lint.source}" * bool(lint.source)
    only_new = f" that {lint.since} does not have" * bool(lint.since)
    return f"{verdict} Linting {scope} gave {errors}, {warnings} and {notes}{only_new}."


def _folded(findings: list[Finding]) -> Iterator[Finding]:
    """One file's findings, each led by its line. A note that holds for many points is spelled out once."""
    notes = grouped((each for each in findings if each.severity == "note"), lambda each: each.code)
    for finding in findings:
        message = f"line {finding.line}: " * bool(finding.line) + finding.message
        first, *others = notes.get(finding.code, [finding])
        if len(others) >= FOLD_FROM:
            if finding is not first:
                continue
            message += f" The same note is on lines {listed((each.line for each in others), 40)}."
        yield Finding(finding.code, finding.severity, message)
