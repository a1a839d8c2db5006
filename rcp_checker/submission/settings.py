"""The settings of several runs, side by side."""

import collections
from collections.abc import Hashable, Sequence
from typing import Any

from rcp_checker.base.values import canonical
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark

Variants = list[list[Run]]
"""For one key, the runs that share each of its values. The commonest comes first."""


def usual_settings(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, Any]:
    if not runs or _all_alike(runs):
        return dict(sorted(runs[0].settings.items())) if runs else {}
    return {key: variants[0][0].settings[key] for key, variants in _variants(runs, benchmark).items()}


def mixed_settings(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, Variants]:
    found = {} if _all_alike(runs) else _variants(runs, benchmark)
    return {key: variants for key, variants in found.items() if len(variants) > 1}


def _all_alike(runs: Sequence[Run]) -> bool:
    return all(run.settings == runs[0].settings for run in runs)


def _variants(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, Variants]:
    """A run that does not log a key has no say in it: it may have died first."""
    by_key: dict[str, dict[Hashable, list[Run]]] = collections.defaultdict(dict)
    for run in runs:
        for key, value in run.settings.items():
            by_key[key].setdefault(canonical(value), []).append(run)
    found = {key: sorted(values.values(), key=len, reverse=True) for key, values in sorted(by_key.items())}
    known = benchmark.is_hyperparameter if benchmark else lambda _: False
    return {key: each for key, each in found.items() if len(each) == 1 or known(key) or _is_setting(key, each)}


def _is_setting(key: str, variants: Variants) -> bool:
    """Of keys that we do not know, one that differs is a measurement if it is logged in training, and a name if no
    two runs share it.
    """
    in_training = any(run.start_line and run.setting_lines[key] > run.start_line for each in variants for run in each)
    return not in_training and (len(variants) < 4 or len(variants[0]) > 1)
