"""`rcp-tool lint`."""

import collections
import itertools
from collections.abc import Iterator

from rcp_checker.base.findings import SEVERITIES, Finding, any_blocking
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.lint import Lint
from rcp_checker.report.document import Block, Heading, Para, finding_items

FOLD_FROM = 3


def lint_blocks(lint: Lint) -> list[Block]:
    """Files with errors come last, where a terminal leaves them in view."""
    files = [list(findings) for _, findings in itertools.groupby(lint.findings, key=lambda finding: finding.file)]
    blocks: list[Block] = []
    for findings in sorted(files, key=lambda findings: any_blocking(findings, strict=False)):
        blocks += [Heading(findings[0].file or "Logs", 3), *finding_items(_folded(findings))]
    counts = collections.Counter(finding.severity for finding in lint.findings)
    found = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES)
    scope = f"{counted(lint.points, 'point')} in {counted(len(lint.files), 'file')}"
    return [*blocks, Para(f"{scope}{f' of {lint.source}' if lint.source else ''}: {found}.", "strong")]


def _folded(findings: list[Finding]) -> Iterator[Finding]:
    """One file's findings, each led by its line. A note that holds for many points is spelled out once."""
    notes = collections.defaultdict(list)
    for finding in findings:
        if finding.severity == "note":
            notes[finding.code].append(finding)
    for finding in findings:
        message = f"line {finding.line}: " * bool(finding.line) + finding.message
        first, *others = notes.get(finding.code, [finding])
        if len(others) >= FOLD_FROM:
            if finding is not first:
                continue
            message += f" The same note is on lines {listed((each.line for each in others), 40)}."
        yield Finding(finding.code, finding.severity, message)
