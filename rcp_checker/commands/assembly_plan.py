"""What `assemble` does with each set of runs, given what the submission holds and what the user has said."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rcp_checker.analysis.selection import median_window
from rcp_checker.analysis.sets import could_be_several, is_complete, logged_names, speed_gap
from rcp_checker.base.findings import UsageError
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed, quoted
from rcp_checker.commands.scaling_files import factor_to_file
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.submission.copying import RunCopy, files_of, missing_power, planned_copies
from rcp_checker.submission.discovery import RESULTS, SYSTEMS
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.organisation import read_organisation
from rcp_checker.submission.requirements import read_requirements
from rcp_checker.submission.scaling import SCALING_NAME, read_scaling
from rcp_checker.submission.settings import diff_settings, usual_settings
from rcp_checker.submission.system import System
from rcp_checker.submission.system_draft import drafted_description
from rcp_checker.submission.system_names import Naming, safe_name, system_names
from rcp_checker.submission.writer import Content, lay_out, scaling_text

Fate = Literal["written", "ready", "present", "incomplete", "not-chosen", "undecided", "refused"]
COLUMNS = "system benchmark batch_size fate reason required_runs status score_minutes path"


@json_keys(COLUMNS, "files selected")
@dataclass(frozen=True)
class AssembledSet:
    """What became of the runs of one machine, benchmark and set of settings."""

    system: str
    benchmark: str | None
    batch_size: float | None
    required_runs: int | None
    files: tuple[str, ...]
    """All its runs, in order of start."""
    fate: Fate
    reason: str = ""
    path: str | None = None
    assessment: Assessment | None = field(default=None, repr=False)
    """This is of the selected runs. A set that awaits a choice has none, so that no score sways it."""

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(run.file for run in self.assessment.runs) if self.assessment else ()

    @property
    def status(self) -> str | None:
        return self.assessment.status if self.assessment else None

    @property
    def score_minutes(self) -> float | None:
        return self.assessment.score_minutes if self.assessment else None


@json_keys("path to_fill_in")
@dataclass(frozen=True)
class DraftedSystem:
    path: str
    to_fill_in: tuple[str, ...]


class AssemblyPlan:
    """The sets, beside what the submission holds and what the user has said. A set is known by its place."""

    def __init__(
        self, session: Session, sets: list[Experiment], root: str | None, names: list[str], logs: list[str]
    ) -> None:
        self._session, self._sets = session, sets
        self._by_folder = grouped((run.file for each in sets for run in each.runs), os.path.dirname)
        filed, self._systems = _contents(session, root)
        self.filed = {(each.package.system, os.path.basename(each.path)): each for each in filed}
        holders = {run.identity: each for each in filed for run in each.runs if run.timeline.start_ms}
        self._present = {
            place: holders[run.identity]
            for place, each in enumerate(sets)
            for run in each.runs
            if run.identity in holders
        }
        self._chosen = set(map(self._set_with, logs))
        pairs = [text.partition("=") for text in names]
        self._users_names = {_valid(name) for name, _, _ in pairs}
        given = {self._set_with(log): name for name, _, log in pairs if log}
        given |= {place: str(result.package.system) for place, result in self._present.items()}
        self._namings = system_names(sets, given, filed, self._systems)
        for name in (name for name, _, log in pairs if not log):
            self._name_the_rest(name, set(given.values()))

    def _set_with(self, log: str) -> int:
        for place, each in enumerate(self._sets):
            names = (name for run in each.runs for name in (run.file, os.path.join(each.path, run.file)))
            if os.path.abspath(log) in map(os.path.abspath, names):
                return place
        raise UsageError(
            f"{log} is no run of any set. Name a log as the report does, such as {self._sets[0].runs[0].file}."
        )

    def _name_the_rest(self, name: str, settled: set[str]) -> None:
        rest = {each.name for each in self._namings} - settled
        if len(rest) > 1:
            raise UsageError(f"The logs are of several systems: {listed(sorted(rest))}. Give --system {name}=LOG.")
        self._namings = [Naming(name) if each.name in rest else each for each in self._namings]

    def outcomes(self) -> Iterator[AssembledSet]:
        slots = grouped(range(len(self._sets)), self._slot)
        for place, each in enumerate(self._sets):
            needed = each.benchmark.runs if each.benchmark else None
            files = tuple(run.file for run in each.runs)
            system = " or ".join(self._namings[place].candidates) or self._namings[place].name
            ready = AssembledSet(system, each.name, each.usual_batch_size, needed, files, "ready")
            if held := self._why_held(place, slots[self._slot(place)]):
                yield replace(ready, fate=held[0], reason=held[1])
            else:
                yield self._selected(ready, each, self._present.get(place))

    def _slot(self, place: int) -> tuple[str, str]:
        return self._namings[place].name, str(self._sets[place].name)

    def _why_held(self, place: int, alike: Sequence[int]) -> tuple[Fate, str] | None:
        """`alike` are all sets of its system and benchmark."""
        own, naming = self._sets[place], self._namings[place]
        log, rivals = own.runs[0].file, [each for each in alike if is_complete(self._sets[each])]
        if place in self._present:
            return None
        if own.live or not (own.benchmark and is_complete(own)):
            if not alike[1:]:
                return "incomplete", _lack(own)
            traits = self._traits(place, alike)
            return "incomplete", f"{_lack(own)} It is one of {len(alike)} sets for this system and benchmark{traits}."
        if naming.candidates:
            fit = f"{listed(naming.candidates)}{', and so do those of another machine' * (not naming.candidates[1:])}"
            return "undecided", f"Its logs fit the description of {fit}. Give --system NAME={log}."
        if other := self.filed.get(self._slot(place)):
            return "undecided" if place in self._chosen else "not-chosen", (
                f"{other.path} holds other runs. Remove that folder to replace them, or give --system NAME={log} if "
                "these are of another system."
            )
        chosen = [each for each in rivals if each in self._chosen]
        if chosen == [place]:
            return None
        if len(chosen) == 1:
            return "not-chosen", f"You chose the set of {self._sets[chosen[0]].runs[0].file}."
        if rivals[1:]:
            return "undecided", (
                f"It is one of {len(rivals)} complete sets for this system and benchmark{self._traits(place, rivals)}. "
                f"Give --choose {log} to submit it, or --system NAME={log} if it is of another system."
            )
        if (names := logged_names(own))[1:]:
            return "undecided", (
                f"Its logs give the system {len(names)} names: {listed(map(quoted, names), 3)}. Assemble each system's "
                f"logs alone, or give --choose {log} if it is one."
            )
        if gap := speed_gap(own):
            return "undecided", (
                f"Its runs fall into two groups whose speeds are {gap - 1:.0%} apart, and the logs do not tell their "
                f"machines apart. Assemble each machine's logs alone, or give --choose {log} if it is one."
            )
        return None

    def _traits(self, place: int, rivals: Sequence[int]) -> str:
        """How the set differs from another of its rivals."""
        pair = self._sets[place], self._sets[rivals[rivals[0] == place]]
        own, other = (usual_settings(each.runs[:1], each.benchmark) | each.machine.values for each in pair)
        keys = diff_settings([own, other], dict)
        return f", and has {listed((f'{key} {quoted(own[key])}' for key in keys), 3)}" if keys else ""

    def _selected(self, ready: AssembledSet, own: Experiment, present: Experiment | None) -> AssembledSet:
        if present:
            ready = replace(ready, fate="present", path=present.path)
        try:
            chosen = median_window(own, self._session.judge).assessment
        except UsageError as error:
            return ready if present else replace(ready, fate="refused", reason=str(error))
        if present and {run.identity for run in chosen.runs} != {run.identity for run in present.runs}:
            reason = (
                f"The rule now selects other runs than {present.path} holds. Remove that folder, and assemble again."
            )
            return replace(ready, fate="undecided", reason=reason)
        if not present and chosen.status in ("invalid", "error"):
            return replace(ready, fate="refused", reason=chosen.verdict.reason)
        several = "It has enough runs for two results. If they are of several systems, the logs do not show it."
        remarks = (several * could_be_several(own), _about_power(self._copies(chosen), present))
        return replace(ready, assessment=chosen, reason=" ".join(filter(None, remarks)))

    def _copies(self, chosen: Assessment) -> dict[str, RunCopy]:
        """A run's neighbours tell whether the power logs in its folder are its own, and one neighbour is enough."""
        folders = {os.path.dirname(run.file) for run in chosen.runs}
        return planned_copies(chosen.runs, [file for folder in folders for file in self._by_folder[folder][:2]])

    def write(self, root: str) -> tuple[list[AssembledSet], list[DraftedSystem]]:
        """Each result arrives with its system's description, or not at all."""
        outcomes, drafts = list(self.outcomes()), list[DraftedSystem]()
        for place, each in enumerate(outcomes):
            if each.fate not in ("ready", "present") or (chosen := each.assessment) is None:
                continue
            usage = chosen.experiment.benchmark.usage if chosen.experiment.benchmark else "training"
            folder = Path(RESULTS, each.system, "strong" if usage == "hpc" else "", str(each.benchmark))
            files = _result_files(chosen, self._copies(chosen), root, folder) if each.fate == "ready" else {}
            if not os.path.lexists(os.path.join(root, name := os.path.join(SYSTEMS, f"{each.system}.json"))):
                fields = self._description(place, outcomes, usage)
                files = {name: json.dumps(fields, indent=4) + "\n", **files}
                drafts.append(DraftedSystem(os.path.join(root, name), tuple(key for key in fields if not fields[key])))
            if files:
                _lay_out(root, files, outcomes)
            if each.fate == "ready":
                outcomes[place] = replace(each, fate="written", path=str(root / folder))
        return outcomes, drafts

    def _description(self, place: int, outcomes: Sequence[AssembledSet], usage: str) -> dict[str, str]:
        own, name = self._sets[place], outcomes[place].system
        others = (
            each
            for each, outcome in zip(self._sets, outcomes, strict=True)
            if outcome.system == name and outcome.assessment
        )
        requirements = read_requirements(usage, str(own.ruleset), self._session.checkout)
        return drafted_description([own, *others], requirements, name if name in self._users_names else "")


def _lay_out(root: str, files: dict[str, Content], outcomes: Sequence[AssembledSet]) -> None:
    try:
        lay_out(root, files)
    except OSError as error:
        written = sum(each.fate == "written" for each in outcomes)
        before = f" That holds for one result. The {written} before it are whole, and a new call adds the rest."
        raise OSError(error.errno, f"{error.strerror}{before * bool(written)}") from error


def _contents(session: Session, root: str | None) -> tuple[list[Experiment], dict[str, System | None]]:
    """The results and the descriptions that a submission holds. A description that cannot be read is None."""
    if root is None:
        return [], {}
    if os.path.exists(root) and not os.path.isdir(root):
        raise UsageError(f"--into {root} is a file. Name your organisation's folder, or a new one.")
    loader = replace(session.loader, options=replace(session.reading, comply=False), progress=None)
    systems = read_organisation(root, "training").systems
    filed = [each for each in loader.load([os.path.join(root, RESULTS)]) if each.runs]
    return filed, {name: each if isinstance(each, System) else None for name, each in systems.items()}


def _valid(name: str) -> str:
    if not name or name.replace("_", "-") != safe_name(name.replace("_", "-")):
        raise UsageError(f"{quoted(name)} cannot name a system's folder. Try {safe_name(name) or 'my_system'}.")
    return name


def _lack(experiment: Experiment) -> str:
    if experiment.benchmark is None:
        return f"Its logs name no benchmark that `rcp-tool show` lists, but {quoted(experiment.name)}."
    missing, live = experiment.benchmark.runs - len(experiment.runs), listed((run.file for run in experiment.live), 3)
    needs = [f"It needs {counted(missing, 'more run')}."] if missing > 0 else []
    return " ".join([*needs, f"Still running: {live}."] if live else needs)


def _about_power(copies: dict[str, RunCopy], present: Experiment | None) -> str:
    if present is None:
        return missing_power(copies)
    if present.package.power or not any(copy.power for copy in copies.values()):
        return ""
    return f"It has power logs, and {present.path} has none. To add them, remove that folder and assemble again."


def _result_files(chosen: Assessment, copies: dict[str, RunCopy], root: str, folder: Path) -> dict[str, Content]:
    """A scaling.json that is there is kept, since the review committee may have set it."""
    files = files_of(copies.values())
    if (factor := factor_to_file(chosen)) and not read_scaling(str(root / folder)):
        files[SCALING_NAME] = scaling_text(factor)
    return {str(folder / name): content for name, content in files.items()}
