"""The filters of `rcp-check`. Some choose the results that are checked, and others those that are shown."""

import os
from typing import NamedTuple

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed, unknown
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.result import Result
from rcp_checker.submission.experiment import Experiment


class Wanted(NamedTuple):
    """Which results are checked. The others are read all the same, as they may share runs with these."""

    benchmarks: list[str]
    organisations: list[str]

    def holds(self, experiment: Experiment) -> bool:
        """A folder that could not be read may be one of those wanted, so it stays."""
        names = {name.casefold() for name in self.organisations}
        parts = [experiment.package.organisation or ""] if not experiment.fault else experiment.path.split(os.sep)
        of_organisation = not names or any(part.casefold() in names for part in parts)
        return of_organisation and self.takes_benchmark(experiment.name)

    def takes_benchmark(self, name: str | None) -> bool:
        return not self.benchmarks or name in (*self.benchmarks, None)

    def require_found(self, experiments: list[Experiment]) -> None:
        present = sorted({each.package.organisation for each in experiments if each.package.organisation})
        for name in self.organisations:
            if name.casefold() not in map(str.casefold, present):
                raise UsageError(unknown("organisation", name, present or ["none, as no path is ORG/results/..."]))
        if not any(map(self.holds, experiments)):
            found = listed(sorted({str(each.name) for each in experiments}), 40)
            asked = listed([*self.benchmarks, *self.organisations])
            raise UsageError(f"No result of {asked} was found. There are results of: {found}.")


class Shown(NamedTuple):
    """The filters that hide results, which still count for the totals and the exit code."""

    statuses: list[str]
    codes: list[str]

    def holds(self, result: Assessment | Result) -> bool:
        has_code = not self.codes or any(each.code in self.codes for each in result.findings)
        return has_code and (not self.statuses or result.status in self.statuses)
