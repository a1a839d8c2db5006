"""`rcp-tool assemble`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rcp_checker.analysis.sets import sets_of
from rcp_checker.base.files import PathLike, Paths, as_paths, subfolders
from rcp_checker.base.findings import UsageError
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import most_common
from rcp_checker.commands import options
from rcp_checker.commands.assembly_plan import COLUMNS, AssembledSet, AssemblyPlan, DraftedSystem
from rcp_checker.commands.options import Names, Option, as_names
from rcp_checker.commands.package import PackageCheck, package
from rcp_checker.commands.session import Session
from rcp_checker.mllog.parallel import Progress
from rcp_checker.submission.discovery import (
    BENCHMARKS,
    POWER_FOLDER,
    RESULTS,
    SYSTEMS,
    Folder,
    Ignored,
    find_jobs,
    require_existing,
)
from rcp_checker.submission.launches import launches_in
from rcp_checker.submission.loading import JOBS


@json_keys("path into sets drafts ignored unreadable package")
@dataclass(frozen=True)
class Assembly(Outcome):
    path: str
    into: str | None
    sets: tuple[AssembledSet, ...]
    drafts: tuple[DraftedSystem, ...]
    ignored: tuple[Ignored, ...]
    unreadable: tuple[str, ...]
    """The files and folders that may hold runs, and cannot be read."""
    package: PackageCheck | None

    def exit_code(self) -> int:
        """It is that of `package`, but at least 1 if a complete set is held back, and 2 if a log cannot be read."""
        ready = [each.assessment.exit_code() for each in self.sets if each.assessment and each.fate == "ready"]
        held = any(each.fate in ("undecided", "refused") for each in self.sets)
        code = self.package.exit_code() if self.package else max(ready, default=1)
        return 2 if self.unreadable else max(code, int(held))

    def to_dataframe(self) -> DataFrame:
        """One row for each set."""
        columns = COLUMNS.split()
        rows = ({key: getattr(each, key) for key in columns} | {"runs": len(each.files)} for each in self.sets)
        return dataframe(rows, (*columns, "runs"))


def assemble(
    *paths: Annotated[Paths, Option("PATH", "The folders or files that your jobs wrote.", repeats=True)],
    into: Annotated[
        PathLike | None, Option("--into ORG", "Add the results to this submission. Without it, nothing is written.")
    ] = None,
    system: Annotated[
        Names | None,
        Option("--system NAME", "Name the system. NAME=LOG names that of the set with this log.", repeats=True),
    ] = None,
    choose: Annotated[
        Paths | None, Option("--choose LOG", "Take the set with this log, where the choice is yours.", repeats=True)
    ] = None,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    running: options.Running = None,
    bert_train_samples: options.TrainSamples = False,
    progress: Progress | None = None,
    jobs: int = 1,
) -> Assembly:
    """Lay out every complete set of runs below the paths as a result. Nothing that is there is ever changed."""
    session = Session.of(given := locals(), comply=True, rules_optional=True)
    if into == "":
        raise UsageError("--into is empty. Name your organisation's folder, or a new one.")
    root = None if into is None else os.path.normpath(into)
    (files,) = session.loader.read(as_paths(*paths), JOBS._replace(find=lambda paths: _jobs_outside(paths, root)))
    found = list(sets_of(session.loader.assemble([files], JOBS)))
    if not (sets := [each for each in found if each.runs]):
        raise UsageError(f"No run was found in {files.folder.path}. A log has lines with :::MLLOG and a JSON object.")
    plan = AssemblyPlan(session, sets, root, as_names(system), as_paths(choose or ()))
    outcomes, drafts = plan.write(root) if root else (list(plan.outcomes()), [])
    checked = None
    if root and (plan.filed or any(each.path for each in outcomes)):
        shared = {key: given[key] for key in ("rcps", "rules", "benchmarks", "bert_train_samples", "progress", "jobs")}
        checked = package(root, ruleset=most_common(each.ruleset for each in sets), **shared)
    ignored = tuple(each for experiment in found for each in experiment.ignored)
    unreadable = launches_in(files, session.loader.clock()).doubtful
    outcomes.sort(key=lambda each: (each.system, each.benchmark or ""))
    return Assembly(files.folder.path, root, tuple(outcomes), tuple(drafts), ignored, unreadable, checked)


def _folders_of_jobs_in(root: str, paths: Sequence[str]) -> list[str]:
    """A search that meets a submission looks only into its results, but the jobs may have written beside those."""
    if not any(Path(root).resolve().is_relative_to(Path(path).resolve()) for path in paths):
        return []
    own = (RESULTS, SYSTEMS, BENCHMARKS, POWER_FOLDER)
    return [str(Path(root, name)) for name in subfolders(root) if name not in own and not name.startswith(".")]


def _jobs_outside(paths: Sequence[str], root: str | None) -> list[Folder]:
    """The submission may lie below the paths, and its copies are no jobs."""
    require_existing(paths)
    (folder,) = find_jobs([*paths, *(_folders_of_jobs_in(root, paths) if root else ())])
    own = tuple(os.path.join(os.path.abspath(root), name, "") for name in (RESULTS, SYSTEMS)) if root else ()
    return [
        replace(folder, names=tuple(name for path, name in folder.files if not os.path.abspath(path).startswith(own)))
    ]
