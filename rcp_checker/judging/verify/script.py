"""Follow the verify script through one result.

How much is looked at depends on the runs. Any that were held against the compliance rules take the steps about logs.
A whole folder also takes those about its other files, and a folder in a submission those about the organisation.
"""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed, natural_key, quoted
from rcp_checker.judging.assessment import Case, Verification
from rcp_checker.judging.audits.seeds import seed_finding, seeds_accepted
from rcp_checker.judging.verify.organisation import OrganisationCheck, check_organisation
from rcp_checker.judging.verify.power import PowerObjection, power_objections
from rcp_checker.judging.verify.rcp_step import Flags, RcpStep, first_misreading, rcp_step
from rcp_checker.judging.verify.summarizer import Summary, strong_summary, weak_summary
from rcp_checker.judging.written.power import power_findings
from rcp_checker.judging.written.settings import forbidden_settings
from rcp_checker.judging.written.system import other_size
from rcp_checker.mllog.compliance import RcpReading
from rcp_checker.mllog.run import Run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import SYSTEMS
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.params import BYPASS, TRAIN_SAMPLES, WERROR
from rcp_checker.submission.power_logs import Power, read_power
from rcp_checker.submission.requirements import Requirements, read_requirements
from rcp_checker.submission.scaling import SCALING_NAME, scaling_path
from rcp_checker.submission.system import System


@dataclass(frozen=True)
class VerifyScript:
    catalog: Catalog
    checkout: str | None
    _submissions: dict[str, str] = field(default_factory=dict)
    _organisations: dict[tuple[str, str, str], OrganisationCheck] = field(default_factory=dict)

    def take_for_submissions(self, paths: Iterable[str]) -> None:
        """Any folder may be named `results`, so otherwise it takes `systems` beside it to make a submission."""
        self._submissions.update((os.path.abspath(path), path) for path in paths)

    def organisation(self, path: str, requirements: Requirements) -> OrganisationCheck:
        """Each organisation is walked once, however many results it has."""
        if (key := (os.path.abspath(path), requirements.usage, requirements.ruleset)) not in self._organisations:
            self._organisations[key] = check_organisation(self._submissions.get(key[0], path), requirements)
        return self._organisations[key]

    def __call__(self, case: Case) -> Verification | None:
        """This is None unless the runs were held against the compliance rules."""
        experiment = case.experiment
        log = next((run.compliance for run in experiment.runs if run.compliance), None)
        if log is None:
            return None
        requirements = read_requirements(log.usage, log.ruleset, self.checkout)
        root = experiment.package.root if experiment.whole else None
        submitted = root and (os.path.abspath(root) in self._submissions or os.path.isdir(f"{root}/{SYSTEMS}"))
        organisation = self.organisation(root, requirements) if root and submitted else None
        folder = _Folder(case, self.catalog, requirements, organisation)
        found = folder.verification()
        return replace(found, findings=(*found.findings, *folder.written_rules())) if found.is_seen else found


class _Folder:
    """The steps for one result. Of a submitter's jobs, only the seeds are tested until the set is complete."""

    def __init__(
        self, case: Case, catalog: Catalog, requirements: Requirements, organisation: OrganisationCheck | None
    ) -> None:
        self._case, self._catalog, self._requirements, self._organisation = case, catalog, requirements, organisation
        self._experiment = experiment = case.experiment
        self._runs = _result_files(experiment) if organisation else experiment.runs
        self._logs = {run.file: run.compliance for run in self._runs if run.compliance}
        self._trim = experiment.benchmark.trim if experiment.benchmark else 1
        self._name = experiment.package.folder[-1] if organisation else experiment.name
        self._required = requirements.run_counts.get(self._name or "")
        package, bypass = experiment.package, frozenset([BYPASS] * case.options.bypass)
        self._flags = Flags(bypass.union(package.flags), bypass | package.script_flags)

    def verification(self) -> Verification:
        experiment, package = self._experiment, self._experiment.package
        if self._organisation and len(package.folder) != (3 if self._requirements.usage == "hpc" else 2):
            return Verification(self._logs, (_misplaced(self._requirements.usage),), is_seen=False)
        general = self._organisation.against(package.system) if self._organisation else []
        if self._organisation and self._required is None:
            return Verification(self._logs, (*general, *self._wrong_folder()))
        if len(self._logs) < len(self._runs) or not self._logs or experiment.fault:
            return Verification(self._logs, (*self._other_files(RcpStep()), *self._count(), *general))
        return self._of_logs(general)

    def written_rules(self) -> Iterator[Finding]:
        """What the script lets through, and the committee may not."""
        experiment, organisation = self._experiment, self._organisation
        yield from forbidden_settings(self._case)
        yield from power_findings(experiment, self._power or {})
        if organisation and organisation.code:
            remarks = organisation.remarks.get((str(experiment.package.system), str(self._name)), ())
            yield from remarks
            if not any(each.code == "no-code" for each in remarks):
                yield from organisation.code.unknown_configs(experiment.runs)
        if organisation and experiment.package.description:
            yield from other_size(experiment, experiment.package.described)

    @functools.cached_property
    def _power(self) -> Power | None:
        return read_power(self._experiment.path, self._logs) if self._experiment.whole else None

    def _of_logs(self, general: Sequence[Finding]) -> Verification:
        is_due = self._is_complete or not self._experiment.in_scratch
        power = self._power
        objections = power_objections(power) if power else []
        rcps = self._rcp_step() if is_due else RcpStep()
        score, stops = self._summary(power, rcps)
        findings = [
            *(each.finding for each in objections),
            *(self._compliance(objections) if is_due else ()),
            *self._seeds(),
            *stops,
            *self._remarks(rcps),
            *self._wrong_folder(),
            *self._other_files(rcps),
            *(general if is_due else ()),
        ]
        evident: list[Finding] = []
        (findings if self._case.lets_through else evident).extend(filter(None, [rcps.refusal]))
        (evident if self._case.status == "incomplete" else findings).extend(self._count())
        seeds = seeds_accepted(self._runs) if self._is_closed else None
        in_table = bool(self._organisation)
        return Verification(
            self._logs, tuple(findings), tuple(evident), score, seeds, in_table, convergence=rcps.convergence
        )

    def _summary(self, power: Power | None, rcps: RcpStep) -> Summary:
        experiment = self._experiment
        if experiment.live:
            return None, []
        if experiment.weak_scaling:
            return weak_summary(self._runs, self._required or 1, power)
        is_filed = experiment.whole and os.path.isfile(scaling_path(experiment.path))
        filed = experiment.package.filed if is_filed else None
        return strong_summary(self._runs, self._trim, power, filed, rcps.factor)

    def _seeds(self) -> Iterator[Finding]:
        """We test them even where a misspelt division keeps the script from doing so."""
        is_tested = self._is_closed or self._experiment.division == "closed"
        if is_tested and (found := seed_finding(self._experiment, self._runs, by_script=self._is_closed)):
            yield found

    @property
    def _is_closed(self) -> bool:
        """The script tests seeds and RCPs only if the description spells the division exactly so."""
        systems = self._organisation.organisation.systems if self._organisation else {}
        if isinstance(system := systems.get(str(self._experiment.package.system)), System):
            return system.fields.get("division") == "closed"
        return self._experiment.division != "open"

    @property
    def _is_complete(self) -> bool:
        """Whether these are the runs of a result, and not some or all of a submitter's jobs."""
        surplus = len(self._runs) - (self._required or len(self._runs))
        return (surplus == 0 or (surplus > 0 and bool(self._organisation))) and not self._experiment.live

    def _other_files(self, rcps: RcpStep) -> Iterator[Finding]:
        """The package checker crashes on a folder that it takes for a file."""
        experiment = self._experiment
        if not self._organisation:
            return
        named = (each.file for each in experiment.near_misses if each.file.endswith(".txt"))
        for name in (*named, *[SCALING_NAME] * (rcps.factor is not None)):
            if os.path.isdir(os.path.join(experiment.path, name)):
                yield _refusal("The package checker takes this folder for a file, and crashes. Rename it.", name)

    def _count(self) -> Iterator[Finding]:
        experiment, found, weak = self._experiment, len(self._runs), self._experiment.weak_scaling
        if not (self._organisation and self._required):
            return
        if found == self._required or (weak and found > self._required):
            return
        if found > self._required:
            advice = "`rcp-tool select` chooses the runs to submit."
        elif any(not run.file.endswith(".txt") for run in experiment.runs):
            advice = "It does not read compressed logs, so unpack them."
        else:
            advice = "Add the missing runs."
        wanted = f"{'at least' if weak else 'exactly'} {self._required}"
        yield _refusal(f"The package checker wants {wanted} files named result_*.txt, and finds {found}. {advice}")

    def _compliance(self, objections: Sequence[PowerObjection]) -> Iterator[Finding]:
        """A run fails by its log or by its power folder, and a few may. A job still has time to log what it lacks."""
        live = {run.file for run in self._experiment.live}
        broken = {file for file, log in self._logs.items() if (log.so_far() if file in live else log.breaches)}
        failed = broken.union(each.log for each in objections)
        repeating = {file: log.repeats[0] for file, log in self._logs.items() if log.repeats}
        if len(failed) > self._trim:
            cause = "do not comply" + " or have faulty power logs" * bool(objections)
            message = (
                f"{len(failed)} of {counted(len(self._logs), 'run')} {cause} ({_files(failed)}), and the package "
                f"checker accepts {self._trim}. Mend the causes, then replace those runs."
            )
            yield Finding.of("too-few-compliant", message)
        elif WERROR in self._flags.found and len(failed.union(repeating)) > self._trim:
            file, repeat = next(iter(repeating.items()))
            cause = f"{self._experiment.package.flags[WERROR]} makes warnings errors"
            message = f"{cause}, so the package checker refuses {_files(repeating)}: {repeat.message}"
            yield _refusal(message, file, repeat.line)
        if crashes := [(file, each.line) for file, log in self._logs.items() for each in log.breaches if each.crashes]:
            message = (
                "The package checker crashes on this fault, and so accepts nothing. Mend it, even in a single run."
            )
            yield _refusal(message, *crashes[0])

    def _rcp_step(self) -> RcpStep:
        benchmark = self._catalog.table.get(self._name or "")
        if not self._is_closed or self._experiment.live or (benchmark and not benchmark.usual.has_rcps):
            return RcpStep()
        return rcp_step(self._readings, self._catalog, self._requirements, self._flags)

    @property
    def _readings(self) -> Mapping[str, RcpReading]:
        return {file: log.facts.rcp_readings[TRAIN_SAMPLES in self._flags.found] for file, log in self._logs.items()}

    def _remarks(self, rcps: RcpStep) -> Iterator[Finding]:
        """What the script lets through, and treats otherwise than the submitter will expect."""
        experiment = self._experiment
        if rcps.factor and not rcps.refusal and (found := first_misreading(self._readings)):
            message = f"The official RCP step misreads a line: {found[1].problem}. That can change the scaling factor."
            yield Finding.of("official-differs", message, found[0], found[1].line)
        description = experiment.package.description if self._organisation else None
        if description and experiment.division == "closed" and not self._is_closed:
            message = (
                f'"division" is {quoted(description["division"])}. The verify script knows only "closed", so it skips '
                'the seeds and the RCP test, which the closed division must pass. Write "closed".'
            )
            yield Finding.of("bad-system", message, experiment.package.system_file, severity="warning")

    def _wrong_folder(self) -> Iterator[Finding]:
        logged = self._experiment.name
        if logged in self._requirements.run_counts and logged != self._name:
            message = (
                f"The folder is named {self._name}, but its logs are of {logged}, and the summarizer goes by the "
                "folder's name. Rename the folder, or put the right logs into it."
            )
            yield Finding.of("wrong-folder", message)


def _result_files(experiment: Experiment) -> Sequence[Run]:
    """The script takes each result_*.txt for a run, even a launch that died, and sees no compressed log."""
    return [run for run in (*experiment.runs, *experiment.dead_launches) if run.file.endswith(".txt")]


def _misplaced(usage: str) -> Finding:
    layout = "results/SYSTEM/strong/BENCHMARK or results/SYSTEM/weak/BENCHMARK" if usage == "hpc" else None
    message = "The official tools do not look in this folder, so it gets no score: a result's logs must lie in"
    return Finding.of("unknown-folder", f"{message} {layout or 'results/SYSTEM/BENCHMARK'}.", severity="warning")


def _files(files: Iterable[str]) -> str:
    return listed(sorted(files, key=natural_key), 4)


def _refusal(message: str, file: str | None = None, line: int | None = None) -> Finding:
    return Finding.of("package-refused", message, file, line)
