"""Which logged values a report may show.

Any event can be a setting, and jobs log tokens, their environment and their command line. So a value is shown only if
it is a number or a truth value, or if the benchmark table, the RCPs or the rule files name its key. The loader makes
every other value `Hidden`, so nothing above it needs to take care.
"""

import functools
import glob
import hashlib
import os
import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from rcp_checker.base.structs import replace
from rcp_checker.base.values import NOT_SHOWN, Hidden, canonical
from rcp_checker.compliance.location import package_folder
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.installed import CHECKER, installed_folder

Seals = dict[str, dict[str, str]]
"""For each run, a keyed digest of each hidden setting."""

_HARMLESS_TEXTS = ("", "true", "false", "nan", "infinity", "-infinity", NOT_SHOWN)
_RULE_KEY = re.compile(rb"NAME:[ \t]*['\"]?([\w./-]+)")


class Disclosure(Struct, frozen=True):
    """What may be shown of one benchmark's settings. No round plays a part, so any two rounds can be compared."""

    catalog: Catalog
    benchmark: Benchmark | None
    checkout: str | None = None

    def of_run(self, run: Run) -> Run:
        return replace(run, config=replace(run.config, settings=self.of_settings(run.settings)))

    def of_settings(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value if self._may_show(key, value) else Hidden(value) for key, value in settings.items()}

    def _may_show(self, key: str, value: object) -> bool:
        """A key that is named vouches for its one text, and not for whatever is nested below it."""
        if isinstance(value, int | float) or _is_figures(value):
            return True
        if isinstance(value, dict):
            return all(map(_is_figures, value.values())) and self._is_named(key)
        text = value[0] if isinstance(value, list) and len(value) == 1 else value
        return isinstance(text, str) and self._is_named(key)

    def _is_named(self, key: str) -> bool:
        """The cheapest question comes first."""
        if (benchmark := self.benchmark) is None:
            return _is_in_rules(key, self.checkout)
        in_table = benchmark.is_hyperparameter(key) or any(key in (tie.key, tie.of) for tie in benchmark.tied_settings)
        return in_table or _is_in_rules(key, self.checkout) or key in self.catalog.keys_of(benchmark.name)


def _is_figures(value: object) -> bool:
    """Whether it holds nothing but numbers and truth values."""
    if isinstance(value, list):
        return all(map(_is_figures, value))
    return value.lower() in _HARMLESS_TEXTS if isinstance(value, str) else not isinstance(value, dict)


@functools.lru_cache(maxsize=4096)
def _is_in_rules(key: str, checkout: str | None) -> bool:
    return any(key in _keys_in(path) for path in _rule_files(checkout))


@functools.cache
def _rule_files(checkout: str | None) -> list[str]:
    """The newest round comes first, as it names most keys, and the older ones are then never opened."""
    folders = filter(None, (installed_folder(), checkout and package_folder(checkout)))
    patterns = (os.path.join(glob.escape(each), CHECKER, "*", "*.yaml") for each in folders)
    return sorted((path for pattern in patterns for path in glob.glob(pattern)), reverse=True)


@functools.cache
def _keys_in(path: str) -> frozenset[str]:
    """The keys that a rule file names. Parsing the YAML of all of them would take longer than a whole check."""
    try:
        return frozenset(key.decode() for key in _RULE_KEY.findall(Path(path).read_bytes()))
    except OSError:  # The compliance check reports such a file, if a log needs it.
        return frozenset()


def seals_of(runs: Sequence[Run]) -> Seals:
    """What a stored report keeps of the hidden settings, so that `--since` can tell which one was edited.

    Anyone could test guesses against a plain digest, salted or not. These are keyed by the exact qualities and times of
    the run's evals, which are in its log and not in the JSON. A run's label tells whether that key is still the same.
    """
    seals: Seals = {}
    for run in runs:
        hidden = {key: value for key, value in sorted(run.settings.items()) if isinstance(value, Hidden)}
        if hidden and run.evals:
            secret = repr([(each.position, each.qualities, each.minutes) for each in run.evals])
            label = f"{run.timeline.start_ms}-{_digest(secret)[:2]}"
            seals[label] = {key: _digest(secret, key, _spelled(canonical(each)))[:8] for key, each in hidden.items()}
    return seals


def _digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _spelled(value: Hashable) -> str:
    """A canonical value as text that is the same in every process, as the order of a set is not."""
    if isinstance(value, frozenset):
        return str(sorted(map(_spelled, value)))
    return str(tuple(map(_spelled, value))) if isinstance(value, tuple) else repr(value)
