"""Whether a setting is allowed: by the benchmark's rule files, and by the written rules that those lack.

A plain check may import this. The rule files, and the code that runs them, are loaded when a question needs them.
"""

import functools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from rcp_checker.base.values import canonical, to_number
from rcp_checker.base.words import figure, quoted
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Curve

if TYPE_CHECKING:
    from rcp_checker.compliance.settings_check import KeyOutcome

Settings = Mapping[str, object]
"""By the keys of a log."""

LOGGED_ROUNDING = 1e-3
"""A logged value may be this share away from the one that a written rule gives."""
STATED_ROUNDING = 5e-3
"""Owners write a hyperparameter of an RCP with as few as three digits."""


class SettingRules(Struct, frozen=True, dict=True):
    """The closed division's rules for one benchmark in one ruleset. A setting that is not given breaks none."""

    benchmark: Benchmark
    ruleset: str
    checkout: str | None = None
    smallest_rcp: float = 0
    """The written rules allow any batch size that an RCP covers. For an RCP itself, that is every one."""

    @classmethod
    def of(cls, curve: Curve, checkout: str | None = None) -> "SettingRules":
        """The rules for results that are held to this curve."""
        return cls(curve.benchmark, curve.ruleset, checkout, curve.points[0].batch_size)

    @functools.cached_property
    def why_no_files(self) -> str | None:
        """Why only the written rules apply, as for a round that is newer than the rule files."""
        from rcp_checker.compliance.settings_check import why_unchecked

        return why_unchecked(self.benchmark, self.ruleset, self.checkout)

    def problems(self, batch_size: float | None, settings: Settings) -> dict[str, str]:
        """For each setting that breaks a rule, what is wrong with it. The batch size is one of them."""
        outcomes = self._outcomes(batch_size, settings)
        of_files = {key: each.problem for key, each in outcomes.items() if each.problem}
        return self.only_written_problems(batch_size, settings) | of_files

    def only_written_problems(self, batch_size: float | None, settings: Settings) -> dict[str, str]:
        """The problems that no official tool checks. Where a rule file fixes or refuses a value, it decides."""
        ties = {tie.key: f"{tie.times:g} times {tie.of}" for tie in self.benchmark.tied_settings}
        found = {
            key: f"{key} is {quoted(settings[key])}, and the written rules require {wanted:.6g}, which is {ties[key]}"
            for key, wanted in self._tied(settings).items()
            if wanted is not None and key in settings
            if not math.isclose(to_number(settings[key]) or 0, wanted, rel_tol=LOGGED_ROUNDING)
        }
        smallest = self.benchmark.smallest_batch_size
        if batch_size is not None and 0 < batch_size < min(smallest, self.smallest_rcp):
            found[BATCH_SIZE] = f"the written rules allow no batch size under {figure(smallest)} without a new RCP"
        outcomes = self._outcomes(batch_size, settings) if found else {}
        decided = {key for key, each in outcomes.items() if each.fixed or each.problem}
        return {key: problem for key, problem in found.items() if key not in decided}

    def finding_code(self, key: str, batch_size: float | None, settings: Settings) -> str:
        """The code under which a problem with this setting is reported."""
        return "written-rule" if key in self.only_written_problems(batch_size, settings) else "not-compliant"

    def problems_as_stated(self, batch_size: float | None, stated: Settings) -> dict[str, str]:
        """For an RCP. A value that differs from an allowed one only in its spelling or its rounding breaks no rule."""
        settings = {key: _unquoted(value) for key, value in stated.items() if canonical(value) != "none"}
        if not (found := self.problems(batch_size, settings)):
            return {}
        in_lower_case = {key: value.lower() if isinstance(value, str) else value for key, value in settings.items()}
        required = self.required(batch_size, settings)
        near_enough = {key for key in settings if same_value(settings[key], required.get(key))}
        broken = self.problems(batch_size, in_lower_case).keys() - near_enough
        return {key: problem for key, problem in found.items() if key in broken}

    def batch_size_problem(self, batch_size: float) -> str | None:
        return self.problems(batch_size, {}).get(BATCH_SIZE)

    def required(self, batch_size: float | None, settings: Settings) -> dict[str, Any]:
        """Each setting that may have only one value, with that value. It is None if it follows from one not given."""
        fixed = {key: each.value for key, each in self._outcomes(batch_size, settings).items() if each.fixed}
        return fixed | {key: value for key, value in self._tied(settings).items() if key not in fixed}

    def free(self, batch_size: float, settings: Settings) -> set[str]:
        """The given settings whose value a submitter may choose. Without rule files, that may be any of them."""
        outcomes = self._outcomes(batch_size, settings)
        asked_for = {key for key in settings if self.why_no_files or (key in outcomes and outcomes[key].must_be_logged)}
        return asked_for - self.required(batch_size, settings).keys()

    def as_required(self, batch_size: float, settings: Settings) -> set[str]:
        """The settings that have the one value that the rules allow."""
        known = {key for key, value in self.required(batch_size, settings).items() if value is not None}
        return (known & settings.keys()) - self.problems(batch_size, settings).keys()

    def corrected(self, batch_size: float, settings: Settings) -> dict[str, Any]:
        """The settings with the required value for each that breaks a rule. Where none is known, it is left out."""
        result = dict(settings)
        # A rule may build on a setting above it, so only the first fault is certain until it is mended.
        for _ in settings:
            if (key := next((key for key in self.problems(batch_size, result) if key in result), None)) is None:
                break
            if (wanted := self.required(batch_size, result).get(key)) in (None, result[key]):
                del result[key]
            else:
                result[key] = wanted
        return result

    def _outcomes(self, batch_size: float | None, settings: Settings) -> "dict[str, KeyOutcome]":
        from rcp_checker.compliance.rules import load_rules
        from rcp_checker.compliance.settings_check import check_settings

        if self.why_no_files:
            return {}
        rules = load_rules(self.benchmark.usage, self.ruleset, self.checkout)
        return check_settings(rules, self.benchmark.name, {**settings, BATCH_SIZE: batch_size})

    def _tied(self, settings: Settings) -> dict[str, float | None]:
        bases = ((tie, to_number(settings.get(tie.of))) for tie in self.benchmark.tied_settings)
        return {tie.key: None if base is None else float(f"{tie.times * base:.12g}") for tie, base in bases}


def same_value(stated: object, other: object) -> bool:
    """For a hyperparameter of an RCP, neither the spelling nor the rounding of a fraction makes a difference."""
    first, second = canonical(stated), canonical(other)
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=STATED_ROUNDING)
    return first == second


def _unquoted(value: object) -> object:
    """Owners may put a number in quotes."""
    return value if (number := to_number(value)) is None else number
