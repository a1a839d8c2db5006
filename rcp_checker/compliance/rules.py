"""The rule files of one ruleset. Each is read when it is first needed, and once in each process."""

import functools
import glob
import os
from collections.abc import Callable
from pathlib import PurePath

from msgspec import Struct

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.compliance.location import known_rulesets, package_folder, rules_name
from rcp_checker.compliance.rule_file import KeyRule, RuleFile, read_rule_file
from rcp_checker.reference.installed import CHECKER


class Rules(Struct, frozen=True, eq=False):
    """`common.yaml`, and each file that it can lead to: first the division's, and then the benchmark's."""

    usage: str
    ruleset: str
    checkout: str | None
    folder: str
    source: str
    """What reports call these rules."""

    def __reduce__(self) -> tuple[Callable[..., "Rules"], tuple[str, str, str | None]]:
        """Compiled code cannot be sent to a worker process, which loads the rules for itself."""
        return load_rules, (self.usage, self.ruleset, self.checkout)

    def name_of(self, stem: str) -> str:
        """The name of this ruleset's file "common" or "closed_bert"."""
        return f"{self.usage}_{self.ruleset}/{stem}.yaml"

    def covers(self, benchmark: str) -> bool:
        """Whether the benchmark has a file in the closed division. The ruleset may still no longer accept it."""
        return self.name_of(f"closed_{benchmark}") in self._fitting(self.name_of("closed_{}"))

    @functools.cache  # noqa: B019 (rules live as long as the process)
    def file(self, name: str) -> RuleFile:
        return read_rule_file(os.path.join(self.folder, name), name)

    @functools.cache  # noqa: B019
    def added_keys(self, *names: str) -> frozenset[str]:
        """The keys that these files require, and that the same files of the ruleset before did not."""
        known = known_rulesets(self.usage, self.checkout)
        if not (place := known.index(self.ruleset)):
            return frozenset()
        earlier = load_rules(self.usage, known[place - 1], self.checkout)
        pairs = [(self.file(name), earlier.file(earlier.name_of(PurePath(name).stem))) for name in names]
        now, before = (
            {
                key
                for pair in pairs
                if not pair[1].fault
                for key, rule in pair[side].rules.items()
                if rule.occurrence.least
            }
            for side in (0, 1)
        )
        return frozenset(now - before)

    @functools.cache  # noqa: B019
    def choices(self, *rules: KeyRule) -> frozenset[str]:
        """The names of the files that these rules can bring in. A logged value leads to no other file."""
        return frozenset(name for rule in rules for template in rule.enqueues for name in self._fitting(template))

    @functools.cache  # noqa: B019
    def _fitting(self, template: str) -> list[str]:
        return [name.replace(os.sep, "/") for name in glob.glob(template.replace("{}", "*"), root_dir=self.folder)]


def load_rules(usage: str, ruleset: str, checkout: str | None = None) -> Rules:
    """The rules of "training" or "hpc" in a full version such as 5.1.0, from a checkout or the installed package."""
    return _rules(usage, ruleset, checkout)


@functools.cache
def _rules(usage: str, ruleset: str, checkout: str | None) -> Rules:
    known = known_rulesets(usage, checkout)
    if ruleset not in known:
        source, advice = "The installed mlperf-logging", "Update it, or give --rules a checkout of mlcommons/logging."
        if checkout is not None:
            source, advice = checkout, "Update the checkout, or choose one of these with --ruleset."
        others = f", only for {listed(known, 40)}" if known else ""
        raise UsageError(f"{source} has no compliance rules for {usage} {ruleset}{others}. {advice}")
    return Rules(usage, ruleset, checkout, os.path.join(package_folder(checkout), CHECKER), rules_name(checkout))
