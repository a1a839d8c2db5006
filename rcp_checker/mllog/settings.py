"""Which events are settings: what a run was configured with, as opposed to what it measured or where it ran."""

import functools
import re

from rcp_checker.base.values import normalised

PROGRESS_KEYS = frozenset(("tracked_stats", "train_loss", "weights_initialization", "init_stop")).union(
    f"{part}_{end}" for part in ("block", "epoch", "eval") for end in ("start", "stop")
)
"""These keys are logged over and over, and no verdict needs them."""

_NO_SETTING = re.compile(
    r"^submission_|^(?:status|throughput|loss|eval_loss|train_accuracy|trained_samples)$|_per_sec|_reached$"
    r"|(?:^|_)(?:seeds?\d*|paths?|dirs?|directory|folder|files?|filename|url|hosts?|hostname|nodelist|ip|port|pid"
    r"|uuid|id|jobid|time|timestamp|date)(?:_|$)|^(?:(?:global|local|node)_)?rank$|^(?:run|job|exp|experiment|node)_name$"
)
_PATH_OR_TIME = re.compile(r"[/~]|\.{1,2}/|[A-Za-z]:\\|\w{2,10}://|\d{4}-\d\d-\d\d")


@functools.lru_cache(maxsize=4096)
def _may_be_setting(key: str) -> bool:
    return not _NO_SETTING.search(re.sub(r"[\W_]+", "_", key.lower()))


def setting_value(key: str, value: object) -> object:
    """A setting's normalised value, or None for any other event. Seeds, paths, hosts and times are not settings."""
    if value is None or not _may_be_setting(key) or (isinstance(value, str) and _PATH_OR_TIME.match(value)):
        return None
    return value if type(value) is int else normalised(value)
