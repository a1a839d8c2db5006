"""`rcp-tool runs --watch` for a pipe, which gets a line for each change."""

from rcp_checker.analysis.forecast.live_status import Group, RunStatus
from rcp_checker.base.words import figure, forecast_chance
from rcp_checker.commands.runs import Runs
from rcp_checker.report.document import finding_item
from rcp_checker.report.views.leads import lead_sentence
from rcp_checker.report.views.runs_answer import set_names, trouble


def state_lines(outcome: Runs) -> dict[str, str]:
    """All that is worth a line when it changes, by its subject. The minutes, which always change, are left out."""
    lines = {each.file: f"passed over. {each.reason}" for each in outcome.ignored}
    for group, name in zip(outcome.groups, set_names(outcome.groups), strict=True):
        lines |= {run.file: _run_line(run, group.unit) for run in group.runs}
        lines[name] = _group_line(group)
        lines |= {finding_item(finding).text: "" for finding in group.findings}
        if found := trouble(group, outcome):
            unusual = "".join(f" Unusual setting: {lead_sentence(lead)}" for lead in group.leads)
            lines[f"{name} {found.state}. {found.advice}{unusual}"] = ""
    if outcome.options.planned:
        lines["gate"] = f"{outcome.decision.answer}. {outcome.decision.reason}"
    return lines


def _group_line(group: Group) -> str:
    if group.status != "incomplete" or group.chance_to_pass is None:
        return group.status
    whose = "the reference's " * (group.chance_basis == "reference")
    return f"{whose}chance to pass {forecast_chance(group.chance_to_pass)}"


def _run_line(run: RunStatus, unit: str | None) -> str:
    """Before its first eval a run moves at every step, so only the first digit of its position is news."""
    where = ""
    if run.eval_position is not None:
        where = f" at {figure(run.eval_position)} {unit}"
    elif run.position:
        where = f" at about {figure(float(f'{run.position:.1g}'))} {unit}"
    parts = [run.state + where, f"quality {run.quality:.5g}" if run.quality is not None else "", run.pace or ""]
    return ", ".join(filter(None, parts))
