"""One result as the verify script sees it, which is not always as we do."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from rcp_checker.judging.assessment import Case
from rcp_checker.judging.verify.organisation import OrganisationCheck
from rcp_checker.mllog.compliance import Compliance, RcpReading
from rcp_checker.mllog.run import Run
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.params import BYPASS, TRAIN_SAMPLES
from rcp_checker.submission.requirements import Requirements
from rcp_checker.submission.system import System


class SeenFolder(Struct, frozen=True):
    case: Case
    requirements: Requirements
    organisation: OrganisationCheck | None
    """This is None unless the runs are a whole folder of a submission."""

    @property
    def experiment(self) -> Experiment:
        return self.case.experiment

    @property
    def runs(self) -> Sequence[Run]:
        """The script takes each result_*.txt for a run, even a launch that died, and sees no compressed log."""
        runs, dead = self.experiment.runs, self.experiment.dead_launches
        return [run for run in (*runs, *dead) if run.file.endswith(".txt")] if self.organisation else runs

    @property
    def live(self) -> Sequence[Run]:
        """The runs that have time to log what they lack. The script takes a submission's logs as they are now."""
        return () if self.organisation and not self.experiment.in_scratch else self.experiment.live

    @property
    def logs(self) -> Mapping[str, Compliance]:
        return {run.file: run.compliance for run in self.runs if run.compliance}

    @property
    def readings(self) -> Mapping[str, RcpReading]:
        """What the RCP step reads from each log."""
        return {file: log.facts.rcp_readings[TRAIN_SAMPLES in self.flags] for file, log in self.logs.items()}

    @property
    def name(self) -> str | None:
        """In a submission, the folder's name tells the benchmark."""
        return self.experiment.package.folder[-1] if self.organisation else self.experiment.name

    @property
    def required_runs(self) -> int | None:
        """This is None if the round has no such benchmark."""
        return self.requirements.run_counts.get(self.name or "")

    @property
    def trim(self) -> int:
        return self.experiment.benchmark.trim if self.experiment.benchmark else 1

    @property
    def flags(self) -> frozenset[str]:
        """Those that the script finds."""
        return self.experiment.package.script_flags.union([BYPASS] * self.case.options.bypass)

    @property
    def is_closed(self) -> bool:
        """The script tests seeds and RCPs only if the description spells the division exactly so."""
        systems = self.organisation.organisation.systems if self.organisation else {}
        if isinstance(system := systems.get(str(self.experiment.package.system)), System):
            return system.fields.get("division") == "closed"
        return self.experiment.division != "open"

    @property
    def is_due(self) -> bool:
        """Of a submitter's jobs, only the seeds are tested until the set is complete."""
        surplus = len(self.runs) - (self.required_runs or len(self.runs))
        is_complete = (surplus == 0 or (surplus > 0 and bool(self.organisation))) and not self.live
        return is_complete or not self.experiment.in_scratch
