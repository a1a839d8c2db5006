"""All that the rules say about one benchmark's settings: its rule files, and the written rules that those lack."""

import math
from dataclasses import dataclass
from typing import Any

from rcp_checker.base.findings import UsageError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import figure, quoted
from rcp_checker.compliance.rules import Rules, load_rules
from rcp_checker.compliance.settings import Settings, broken_settings, fixed_settings, free_settings
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.reference.curve import Curve

ROUNDED = 1e-3
"""A logged value may be this share away from the one that a written rule gives."""


@dataclass(frozen=True)
class SettingRules:
    curve: Curve
    files: Rules | None
    why_no_files: str | None = None

    def problems(self, batch_size: float, settings: Settings) -> dict[str, str]:
        """For each setting that breaks a rule, what is wrong with it. The batch size is one of them."""
        name, given = self.curve.benchmark.name, {**settings, BATCH_SIZE: batch_size}
        found = {
            key: f"{key} is {quoted(settings[key])}, and the written rules require {wanted:.6g}"
            for key, wanted in self._tied(settings).items()
            if wanted is not None and key in settings
            if not math.isclose(to_number(settings[key]) or 0, wanted, rel_tol=ROUNDED)
        }
        smallest = self.curve.benchmark.smallest_batch_size
        if batch_size < min(smallest, self.curve.points[0].batch_size):
            found[BATCH_SIZE] = f"the written rules allow no batch size under {figure(smallest)} without a new RCP"
        breaches = broken_settings(self.files, name, given) if self.files else ()
        return found | {str(each.key): each.problem for each in breaches}

    def batch_size_problem(self, batch_size: float) -> str | None:
        return self.problems(batch_size, {}).get(BATCH_SIZE)

    def required(self, batch_size: float, settings: Settings) -> dict[str, Any]:
        """Each setting that may have only one value, with that value. It is None if it follows from one not given."""
        given = {**settings, BATCH_SIZE: batch_size}
        fixed = fixed_settings(self.files, self.curve.benchmark.name, given) if self.files else {}
        return fixed | self._tied(settings)

    def free(self, batch_size: float, settings: Settings) -> set[str]:
        """The given settings whose value a submitter may choose. Without rule files, that may be any of them."""
        keys = set(settings)
        if self.files:
            keys &= set(free_settings(self.files, self.curve.benchmark.name, {**settings, BATCH_SIZE: batch_size}))
        return keys - self._tied(settings).keys()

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

    def _tied(self, settings: Settings) -> dict[str, float | None]:
        bases = ((tie, to_number(settings.get(tie.of))) for tie in self.curve.benchmark.tied_settings)
        return {tie.key: None if base is None else float(f"{tie.times * base:.12g}") for tie, base in bases}


def setting_rules(curve: Curve, checkout: str | None = None) -> SettingRules:
    """A round or a benchmark may be newer than the rule files. Then only the benchmark table's facts apply."""
    name = curve.benchmark.name
    try:
        files = load_rules(curve.benchmark.usage, curve.ruleset, checkout)
    except UsageError as error:
        return SettingRules(curve, None, str(error))
    if name not in files.benchmarks():
        return SettingRules(curve, None, f"The compliance rules of {curve.ruleset} have no file for {name}.")
    return SettingRules(curve, files)
