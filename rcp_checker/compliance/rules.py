"""All rule files of one ruleset, loaded once in each process."""

import functools
import glob
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.compliance.location import known_rulesets, rules_folder
from rcp_checker.compliance.rule_file import KeyRule, RuleFile, read_rule_file


@dataclass(frozen=True, eq=False)
class Rules:
    """`common.yaml`, and each file that it can lead to: first the division's, and then the benchmark's."""

    usage: str
    ruleset: str
    folder: str
    files: Mapping[str, RuleFile]
    fitting: Mapping[str, tuple[str, ...]]
    """For each template that a rule may enqueue, the names of the files that fit it."""

    def __reduce__(self) -> tuple[Callable[..., "Rules"], tuple[str, str, str]]:
        """Compiled code cannot be sent to a worker process, which loads the rules for itself."""
        return _load, (self.usage, self.ruleset, self.folder)

    @property
    def root(self) -> RuleFile:
        return next(iter(self.files.values()))

    @functools.cached_property
    def keys(self) -> frozenset[str]:
        """Every key that any of the files needs."""
        return frozenset(key for file in self.files.values() for key in file.keys)

    @functools.cached_property
    def enqueuing_keys(self) -> frozenset[str]:
        """The keys whose events can bring in another file."""
        return frozenset(key for file in self.files.values() for key, rule in file.rules.items() if rule.enqueues)

    def benchmarks(self, division: str = "closed") -> tuple[str, ...]:
        """The benchmarks that have a rule file in this division. Some of them a ruleset may no longer accept."""
        prefix = f"{self.usage}_{self.ruleset}/{division}_"
        names = [name.removeprefix(prefix).removesuffix(".yaml") for name in self.files if name.startswith(prefix)]
        # A file such as closed_resnet_lars.yaml is a part of its benchmark's rules.
        parts = self._parts(prefix)
        return tuple(name for name in names if name != "common" and name not in parts)

    def _parts(self, prefix: str) -> set[str]:
        """What the benchmarks' own files bring in, whichever ruleset's folder that is in."""
        own = (file for name, file in self.files.items() if name.startswith(prefix) and "common" not in name)
        names = self.reachable(tuple(rule for file in own for rule in file.rules.values() if rule.enqueues))
        return {name.partition("/")[2].partition("_")[2].removesuffix(".yaml") for name in names}

    @functools.cache  # noqa: B019 (rules live as long as the process)
    def reachable(self, rules: tuple[KeyRule, ...]) -> frozenset[str]:
        """The names of the files that these rules can bring in, also by way of other files."""
        found: set[str] = set()
        waiting = list(rules)
        while waiting:
            names = {name for template in waiting.pop().enqueues for name in self.fitting[template]} - found
            found |= names
            waiting += (rule for name in names for rule in self.files[name].rules.values())
        return frozenset(found)

    @functools.cache  # noqa: B019
    def keys_of(self, names: frozenset[str]) -> frozenset[str]:
        return frozenset(key for name in names for key in self.files[name].keys)


@functools.cache
def load_rules(usage: str, ruleset: str, checkout: str | None = None) -> Rules:
    """The rules of "training" or "hpc" in a full version such as 5.1.0, from a checkout or the installed package."""
    known = known_rulesets(usage, checkout)
    if ruleset not in known:
        source, advice = "The installed mlperf-logging", "Update it, or give --rules a checkout of mlcommons/logging."
        if checkout is not None:
            source, advice = checkout, "Update the checkout, or choose one of these with --ruleset."
        others = f", only for {listed(known, 40)}" if known else ""
        raise UsageError(f"{source} has no compliance rules for {usage} {ruleset}{others}. {advice}")
    return _load(usage, ruleset, rules_folder(checkout))


@functools.cache
def _load(usage: str, ruleset: str, folder: str) -> Rules:
    files: dict[str, RuleFile] = {}
    fitting: dict[str, tuple[str, ...]] = {}
    waiting = [f"{usage}_{ruleset}/common.yaml"]
    while waiting:
        name = waiting.pop(0)
        if name not in files:
            files[name] = read_rule_file(os.path.join(folder, name), name)
            for template in _templates(files[name]):
                fitting[template] = _fitting_names(folder, template)
                waiting += fitting[template]
    return Rules(usage, ruleset, folder, files, fitting)


def _templates(file: RuleFile) -> Iterable[str]:
    return (template for rule in file.rules.values() for template in rule.enqueues)


def _fitting_names(folder: str, template: str) -> tuple[str, ...]:
    return tuple(sorted(name.replace(os.sep, "/") for name in glob.glob(template.replace("{}", "*"), root_dir=folder)))
