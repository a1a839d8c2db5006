"""How the settings of several runs, results or points differ."""

import collections
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from rcp_checker.base.values import canonical
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark

T = TypeVar("T")


class Variant(NamedTuple, Generic[T]):
    """One value of a setting, with the runs, results or points that have it. It is None where they lack the key."""

    value: Any
    holders: list[T]


def variants_of(
    holders: Sequence[T], settings_of: Callable[[T], Mapping[str, Any]], absence_counts: bool = False
) -> dict[str, list[Variant[T]]]:
    """The values of each key, with the most common first. Two spellings of a value count as one value."""
    stated = [(holder, settings_of(holder)) for holder in holders]
    keys = {key for _, settings in stated for key in settings} if absence_counts else ()
    found: dict[str, dict[Hashable, Variant[T]]] = collections.defaultdict(dict)
    for holder, settings in stated:
        for key in keys or settings:
            value = settings.get(key)
            found[key].setdefault(canonical(value), Variant(value, [])).holders.append(holder)
    return {key: sorted(found[key].values(), key=lambda each: -len(each.holders)) for key in sorted(found)}


def diff_settings(
    holders: Sequence[T], settings_of: Callable[[T], Mapping[str, Any]], absence_counts: bool = False
) -> dict[str, list[Variant[T]]]:
    """The keys that have more than one value."""
    return {key: found for key, found in variants_of(holders, settings_of, absence_counts).items() if len(found) > 1}


def configuration(settings: Mapping[str, Any]) -> tuple[tuple[str, Hashable], ...]:
    """A hashable form of the settings, which is the same however their values are spelled."""
    return tuple((key, canonical(settings[key])) for key in sorted(settings))


def usual_settings(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, Any]:
    """Each setting with the value that most runs have."""
    if not runs or _all_alike(runs):
        return dict(sorted(runs[0].settings.items())) if runs else {}
    return {key: variants[0].value for key, variants in _of_runs(runs, benchmark).items()}


def mixed_settings(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, list[Variant[Run]]]:
    found = {} if _all_alike(runs) else _of_runs(runs, benchmark)
    return {key: variants for key, variants in found.items() if len(variants) > 1}


def _all_alike(runs: Sequence[Run]) -> bool:
    return all(run.settings == runs[0].settings for run in runs)


def _of_runs(runs: Sequence[Run], benchmark: Benchmark | None) -> dict[str, list[Variant[Run]]]:
    """A run that does not log a key is ignored for that key, since it may have died before it could log it."""
    known = benchmark.is_hyperparameter if benchmark else lambda _: False
    found = variants_of(runs, lambda run: run.settings)
    return {key: each for key, each in found.items() if len(each) == 1 or known(key) or _is_setting(key, each)}


def _is_setting(key: str, variants: Sequence[Variant[Run]]) -> bool:
    """Whether an unknown key whose value differs between runs is a setting.

    It is taken for a measurement if it is logged during training, and for a name if four or more runs all differ in it.
    """
    runs = (run for each in variants for run in each.holders)
    in_training = any(run.timeline.start and run.config.setting_lines[key] > run.timeline.start.line for run in runs)
    return not in_training and (len(variants) < 4 or len(variants[0].holders) > 1)
