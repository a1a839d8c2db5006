"""The class `RCP_Checker`, as far as `check_directory` and MLCommons' scripts that look up RCPs use it.

Those call its methods whose names begin with an underscore, and take its records as dicts, so both are kept.
"""

import math
from collections.abc import Sequence
from typing import IO, Any

from rcp_checker.base.findings import UsageError
from rcp_checker.commands.options import prunes
from rcp_checker.compat.official_rcps import official_catalog, require_file_for
from rcp_checker.reference.curve import Point
from rcp_checker.stats import official
from rcp_checker.submission.writer import write_scaling

RcpDict = dict[str, Any]


class RCP_Checker:
    """One benchmark's RCPs. `rcp_data` and `pruned_rcp_data` hold a record for each, in rising batch size."""

    def __init__(
        self, usage: str, ruleset: str, benchmark: str, verbose: bool, rcp_file: IO[Any] | None = None
    ) -> None:
        """It prints nothing, even if `verbose`. It raises UsageError if there are no such RCPs."""
        catalog = official_catalog(rcp_file)
        self._curve = catalog.curve(catalog.benchmark(benchmark).name, str(catalog.parse_ruleset(ruleset)))
        require_file_for(catalog, self._curve.benchmark.name, "the checker")
        if usage != self._curve.benchmark.usage:
            raise UsageError(f"{benchmark} belongs to {self._curve.benchmark.usage}, not {usage}.")
        self.usage, self.ruleset, self.benchmark, self.verbose = usage, ruleset, benchmark, verbose
        self.alpha, self.submission_runs = official.ALPHA, self._curve.benchmark.runs
        self.rcp_data = {point.record.name: self._measured(point) for point in self._curve.points}
        self.pruned_rcp_data = {point.record.name: self.rcp_data[point.record.name] for point in self._curve.kept}

    def _measured(self, point: Point) -> RcpDict:
        return self._record(point.batch_size, point.mean, point.stdev, point.count) | {
            "Benchmark": point.record.benchmark,
            "Hyperparams": point.record.hyperparameters,
            "Epochs to converge": sorted(point.record.runs),
        }

    def _record(self, batch_size: float, mean: float, stdev: float, count: int) -> RcpDict:
        limit = self._find_min_acceptable_mean(mean, stdev, count)
        names = {"Benchmark": self.benchmark, "BS": batch_size, "Hyperparams": {}, "Epochs to converge": []}
        speedup = mean / limit if limit else math.inf
        return {**names, "RCP Mean": mean, "RCP Stdev": stdev, "Max Speedup": speedup, "Min Epochs": limit}

    def _get_rcp_data(self, rcp_pass: str = "pruned_rcps") -> dict[str, RcpDict]:
        return self.pruned_rcp_data if prunes(rcp_pass) else self.rcp_data

    def _find_rcp(self, bs: float, rcp_pass: str = "full_rcp") -> RcpDict | None:
        """The record at this batch size."""
        return next((each for each in self._get_rcp_data(rcp_pass).values() if each["BS"] == bs), None)

    def _find_min_rcp(self, rcp_pass: str = "full_rcp") -> RcpDict | None:
        """The record with the smallest batch size."""
        return next(iter(self._get_rcp_data(rcp_pass).values()), None)

    def _find_top_min_rcp(self, bs: float, rcp_pass: str = "full_rcp") -> RcpDict | None:
        """The nearest record below this batch size."""
        return next((each for each in reversed(self._get_rcp_data(rcp_pass).values()) if each["BS"] < bs), None)

    def _find_bottom_max_rcp(self, bs: float, rcp_pass: str = "full_rcp") -> RcpDict | None:
        """The nearest record above this batch size."""
        return next((each for each in self._get_rcp_data(rcp_pass).values() if each["BS"] > bs), None)

    def _find_min_acceptable_mean(self, mean: float, stdev: float, num_samples_ref: int) -> float:
        return official.min_mean(mean, stdev, num_samples_ref, self.submission_runs)

    def _create_interp_rcp(self, target_bs: float, low_rcp: RcpDict, high_rcp: RcpDict) -> tuple[str, RcpDict]:
        """A name and a record for a batch size between two records. Outside them, the nearer one's figures hold."""
        within = min(max(target_bs, low_rcp["BS"]), high_rcp["BS"])
        mean, stdev = (
            official.interpolate(within, (low_rcp["BS"], low_rcp[key]), (high_rcp["BS"], high_rcp[key]))
            for key in ("RCP Mean", "RCP Stdev")
        )
        return f"{self.benchmark}_interp_{target_bs}", self._record(target_bs, mean, stdev, 2 * self.submission_runs)

    def _find_norm_factor(self, rcp_record: RcpDict, mean_subm_epochs: float) -> float:
        return max(1.0, float(rcp_record["RCP Mean"] / mean_subm_epochs))

    def _eval_submission_record(
        self, rcp_record: RcpDict, subm_epochs: Sequence[float], results_dir: str
    ) -> tuple[bool, float]:
        """Whether the runs pass, and their factor. Unless `results_dir` is empty, its scaling.json is replaced."""
        benchmark = self._curve.benchmark
        mean = official.olympic_mean(subm_epochs, benchmark.trim)
        passed = mean >= official.passing_floor(rcp_record["Min Epochs"] - benchmark.allowance)
        factor = self._find_norm_factor(rcp_record, mean)
        if results_dir:
            write_scaling(results_dir, factor if passed and factor > 1 else None)
        return passed, factor
