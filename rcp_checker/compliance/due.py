"""When a key is overdue in a log that is still growing.

The rule files ask only that a key is somewhere in the log. So these points come from practice: each is the earliest by
which the accepted logs of MLCommons' published rounds have that key.
"""

from collections.abc import Mapping

from rcp_checker.compliance.rule_file import KeyRule
from rcp_checker.mllog.events import EVAL_KEYS, Event

_TRAINING_BEGINS = ("block_start", "epoch_start", *EVAL_KEYS)
_LAUNCH_MARKS = ("init_start", "init_stop", "run_start")
_OFTEN_LAST = ("train_samples", "cache_clear")
"""Many jobs count their samples as they go, and some launch scripts append their own events after the job's."""


def is_overdue(rule: KeyRule, logged: Mapping[str, Event]) -> bool:
    """Whether the rule's key should be there by now, given the first event of each key that is."""
    key = rule.key
    marks_progress = key.endswith(("_start", "_stop")) and key not in _LAUNCH_MARKS
    if marks_progress or rule.target or key in EVAL_KEYS or key in _OFTEN_LAST:
        return False
    first_eval = next((logged[each] for each in EVAL_KEYS if each in logged), None)
    if key == "eval_samples":  # A job that reports its training samples at the end reports these there too.
        return first_eval is not None and logged.get("train_samples", first_eval).line < first_eval.line
    return first_eval is not None or ("run_start" in logged and any(each in logged for each in _TRAINING_BEGINS))
