"""Which sets of `rcp-tool runs` get a picture, on its page and in a notebook."""

from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.analysis.forecast.sweep import sweeps
from rcp_checker.commands.runs import Runs
from rcp_checker.report.views.runs_answer import MOST_GROUPS_IN_FULL, set_names, trouble

MOST_SETS = 8


def drawn_sets(outcome: Runs) -> list[tuple[str, Group]]:
    """Each set with its name. The one that the headline names comes first, and the others follow by rank."""
    named = _with_runs(outcome)
    troubled = next((group for _, group in named if trouble(group, outcome)), None)
    return sorted(named, key=lambda each: (each[1] is not troubled, each[1].rank))[:MOST_SETS]


def sets_left_out(outcome: Runs) -> str | None:
    if (count := len(_with_runs(outcome))) <= MOST_SETS:
        return None
    return f"Only {MOST_SETS} of the {count} sets are drawn. To see another, give `rcp-tool runs` its logs alone."


def is_sweep(outcome: Runs) -> bool:
    """The answer to a sweep is its table, so the pictures follow that."""
    return any(len(groups) > MOST_GROUPS_IN_FULL for groups in sweeps(outcome.groups))


def _with_runs(outcome: Runs) -> list[tuple[str, Group]]:
    named = zip(set_names(outcome.groups), outcome.groups, strict=True)
    return [(name, group) for name, group in named if group.result.runs and group.unit]
