"""What the table says about one benchmark."""

import fnmatch
import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.schedule import EvalSchedule, Schedule
from rcp_checker.reference.validation import Keys
from rcp_checker.stats.official import Method

RUNS_KEYS = ("Epochs to converge", "samples to converge")
ACCUMULATION = "gradient_accumulation_"
HYPERPARAMETERS = ("opt_*", "*_opt_*", f"{ACCUMULATION}*")


def letters(name: str) -> str:
    """What is left of a name without its case and separators."""
    return re.sub(r"[\s_.-]", "", name).lower()


class TiedSetting(Keys, frozen=True):
    """The written rules require the setting `key` to be the setting `of`, multiplied by `times`."""

    key: Annotated[str, Meta(min_length=1, description="the key of a setting")]
    of: Annotated[str, Meta(min_length=1, description="the key of a setting")]
    times: Annotated[float, Meta(gt=0, le=1e18, description="a number above 0")]


class Benchmark(Struct, frozen=True):
    """One benchmark under one ruleset. docs/reference/own-data.md describes the fields."""

    name: str
    runs: int
    unit: str
    eval_spec: EvalSpec
    usage: str = "training"
    trim: int = 1
    has_rcps: bool = True
    allowance: float = 0
    rules_allowance: float = 0
    runs_key: str = RUNS_KEYS[0]
    aliases: tuple[str, ...] = ()
    hyperparameters: tuple[str, ...] = ()
    schedule: Schedule | None = None
    samples_per_unit: float | None = None
    smallest_batch_size: float = 0
    tied_settings: tuple[TiedSetting, ...] = ()
    spread_between_results: float = 0
    loss_spread: float = 0
    may_borrow: bool = True
    working_names: tuple[str, ...] = ()
    """What the reference's own logs call the benchmark. A submission may not use these names."""

    @property
    def reference_runs(self) -> int:
        """How many runs the rules ask of an RCP."""
        return 2 * self.runs

    def has_working_name(self, name: str) -> bool:
        return letters(name) in map(letters, self.working_names)

    def samples_in_a_unit(self, batch_size: float) -> float | None:
        return {"samples": 1, "steps": batch_size}.get(self.unit, self.samples_per_unit)

    def evals_at(self, batch_size: float) -> EvalSchedule | None:
        """When the rules say to evaluate, if the table knows."""
        return self.schedule.at(batch_size, self.unit == "samples") if self.schedule else None

    def allowance_under(self, method: Method) -> float:
        return self.rules_allowance if method == "rules" else self.allowance

    def is_hyperparameter(self, key: str) -> bool:
        """Whether a setting belongs in an RCP's Hyperparams."""
        return any(fnmatch.fnmatchcase(key, pattern) for pattern in (*HYPERPARAMETERS, *self.hyperparameters))

    def hyperparameters_in(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if self.is_hyperparameter(key)}

    def borrowed_in(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The group that a borrower takes. Accumulation only fits a batch to a system, so it is no part of it."""
        return {key: value for key, value in self.hyperparameters_in(settings).items() if ACCUMULATION not in key}
