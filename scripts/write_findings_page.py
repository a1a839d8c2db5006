"""Rewrite docs/reference/findings.md from the registry, rcp_checker/base/codes/.

Usage: python scripts/write_findings_page.py
"""

from pathlib import Path

from rcp_checker.base.findings import SEVERITIES, codes

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "findings.md"
INTRODUCTION = """# Findings

A finding is a remark about a result or a file. Its code, such as `mixed-settings`, stays the same from release to
release. A finding of severity `error` makes the exit code at least 1. A `warning` does so only under `--strict`, and a
`note` never does.

`scripts/write_findings_page.py` generates this page from the files in `rcp_checker/base/codes/`.
"""
SECTIONS = {
    "audits": "Beside a verdict\n\nThese findings come with a verdict of the RCP test, and never change it.",
    "unjudged": "In place of a verdict\n\nThese findings say why a result has the status `invalid` or `error`.",
    "compliance": "Compliance\n\nThese findings come from MLCommons' compliance rules.",
    "package": "About a submission package\n\nThese findings concern the other steps of MLCommons' package checker.",
    "written": "The written rules\n\nNo official tool checks these rules, but the review committee may.",
    "running": "While the runs come in\n\n`rcp-tool runs` reports these findings, as well as those above.",
    "review": "During a review\n\nThese findings are for the committee that reviews a round.",
    "rcp_files": "About RCP files\n\n`rcp-tool lint` reports these findings.",
    "authoring": "While authoring\n\n`rcp-tool author` and `rcp-tool diff` report these findings.",
}
"""The heading and the introduction for each file of codes. Any other file comes last, under its own name."""


def page() -> str:
    groups = {code.group for code in codes().values()}
    ordered = [*(group for group in SECTIONS if group in groups), *sorted(groups - SECTIONS.keys())]
    return "\n".join([INTRODUCTION, *map(_section, ordered)])


def _section(group: str) -> str:
    heading = SECTIONS.get(group, group.replace("_", " ").capitalize())
    rows = [
        f"| `{name}` | {code.severity} | {_cell(code.meaning)} | {_cell(code.advice)} |\n"
        for name, code in sorted(codes().items(), key=lambda item: SEVERITIES.index(item[1].severity))
        if code.group == group
    ]
    return f"## {heading}\n\n| Code | Severity | Meaning | What to do |\n|---|---|---|---|\n{''.join(rows)}"


def _cell(text: str) -> str:
    """The codes' files leave out the last full stop, because reports also use the texts within a line."""
    sentences = " ".join(text.split()).replace("|", r"\|")
    return sentences and sentences.removesuffix(".") + "."


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
