"""Rewrite docs/findings.md from the registry, rcp_checker/base/codes/.

Usage: python scripts/write_findings_page.py
"""

from pathlib import Path

from rcp_checker.base.findings import SEVERITIES, codes

INTRODUCTION = """# Findings

A finding is a remark with a stable code. An `error` makes the exit code at least 1, a `warning` does so under
`--strict`, and a `note` never does. `scripts/write_findings_page.py` writes this page.
"""
GROUPS = {
    "audits": "Beside a verdict\n\nThese never change the status.",
    "unjudged": "In place of a verdict\n\nThese say why the status is `invalid` or `error`.",
    "running": "While the runs come in\n\n`rcp-tool runs` raises these, as well as those above.",
    "rcp_files": "About RCP files\n\n`rcp-tool lint` raises these.",
    "authoring": "While authoring\n\n`rcp-tool author` and `rcp-tool diff` raise these.",
}


def page() -> str:
    parts = [INTRODUCTION]
    ordered = sorted(codes().items(), key=lambda item: SEVERITIES.index(item[1].severity))
    for group, heading in GROUPS.items():
        rows = [f"| `{name}` | {c.severity} | {c.meaning} | {c.advice} |\n" for name, c in ordered if c.group == group]
        parts.append(f"## {heading}\n\n| Code | Severity | Meaning | What to do |\n|---|---|---|---|\n{''.join(rows)}")
    return "\n".join(parts)


if __name__ == "__main__":
    (Path(__file__).parent.parent / "docs" / "findings.md").write_text(page(), encoding="utf-8")
