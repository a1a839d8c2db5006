"""`rcp-tool select`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from rcp_checker.analysis.selection import MedianWindow, Window, median_window
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe_of, json_keys
from rcp_checker.base.words import counted, listed
from rcp_checker.commands import options
from rcp_checker.commands.options import Option
from rcp_checker.commands.scaling_files import factor_to_file
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.audits.compliance import broken_rules
from rcp_checker.judging.audits.consecutive import first_seed, seed_holes
from rcp_checker.judging.result import Result, result_of
from rcp_checker.mllog.run import Run
from rcp_checker.submission.copying import RunCopy, files_of, missing_power, planned_copies
from rcp_checker.submission.discovery import POWER_FOLDER
from rcp_checker.submission.loading import ONE_SET
from rcp_checker.submission.scaling import SCALING_NAME, Filed, read_scaling, scaling_path
from rcp_checker.submission.writer import lay_out, scaling_text


@json_keys("file fate reason copied_as")
@dataclass(frozen=True)
class SelectedFile:
    """What became of one file."""

    file: str
    fate: Literal["selected", "not-selected", "passed-over"]
    reason: str
    copied_as: str | None = None


@json_keys("path selected order windows files notes result")
@dataclass(frozen=True)
class Selection(Outcome):
    path: str
    selected: tuple[str, ...]
    order: tuple[str, ...]
    """All runs' files, by start time."""
    windows: tuple[Window, ...]
    files: tuple[SelectedFile, ...]
    notes: tuple[str, ...]
    result: Result
    """The check of the selected runs."""
    copied_to: str | None = field(default=None, repr=False)

    def exit_code(self, strict: bool = False) -> int:
        """It says whether the selected runs will be accepted."""
        return self.result.exit_code(strict)

    def to_dataframe(self) -> DataFrame:
        """One row for each window."""
        return dataframe_of(self.windows, Window)


def select(
    *paths: Annotated[Paths, Option("FOLDER", "All the runs that were made, or their folder.", repeats=True)],
    copy_to: Annotated[
        PathLike | None, Option("--copy-to DIR", "Lay the selected runs out as a result folder.")
    ] = None,
    ruleset: options.Ruleset = None,
    method: options.MethodName = "official",
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    prune: options.Prune = True,
    running: options.Running = None,
    bert_train_samples: options.TrainSamples = False,
    bypass: options.Bypass = False,
    write_scaling: options.WriteScaling = False,
) -> Selection:
    """Apply the rule for more runs than a result needs. Files are written only if `copy_to` is given."""
    if write_scaling and not copy_to:
        raise UsageError("--write-scaling goes with --copy-to: the factor belongs to the selected runs alone.")
    session = Session.of(locals(), comply=True, rules_optional=True)
    (experiment,) = session.loader.load(as_paths(*paths), ONE_SET)
    choice, target = median_window(experiment, session.judge), os.fspath(copy_to) if copy_to else None
    selected, order = (tuple(run.file for run in runs) for runs in (choice.assessment.runs, choice.runs))
    copies = planned_copies(choice.assessment.runs, order) if target else {}
    files = (
        *(_fate(run, selected, copies) for run in choice.runs),
        *(SelectedFile(each.file, "passed-over", each.reason) for each in experiment.ignored),
    )
    findings = _copy(choice, copies, target, write_scaling) if target else []
    notes = (*_notes(choice, experiment.runs), *(_about_power(copies, target) if target else ()))
    result = result_of(choice.assessment.adding(findings))
    return Selection(experiment.path, selected, order, choice.windows, files, notes, result, target)


def _fate(run: Run, selected: Sequence[str], copies: Mapping[str, RunCopy]) -> SelectedFile:
    ending = "" if run.converged else " It did not converge."
    if run.file not in selected:
        return SelectedFile(run.file, "not-selected", f"It is outside the median window.{ending}")
    copied_as = copies[run.file].name if copies else None
    return SelectedFile(run.file, "selected", f"It is in the median window.{ending}", copied_as)


def _notes(choice: MedianWindow, by_name: Sequence[Run]) -> Iterator[str]:
    if [run.file for run in choice.runs] != [run.file for run in by_name]:
        yield "The order of start times differs from that of the file names."
    if (count := len(choice.windows)) % 2 == 0:
        yield f"The number of windows ({count}) is even, so the slower of the middle two is selected."
    yield from _about_compliance(choice)
    yield from _about_seeds(choice)


def _about_compliance(choice: MedianWindow) -> Iterator[str]:
    if refused := [run.file for run in choice.runs if run.file in choice.refused]:
        yield f"A log that does not comply counts as the slowest run, as it does for the summarizer: {listed(refused)}."
    elif any(map(broken_rules, choice.runs)):
        yield (
            "No finished run complies with the rules, so the summarizer would give no window a score. The windows "
            "are ranked by their times alone."
        )


def _about_seeds(choice: MedianWindow) -> Iterator[str]:
    """The committee will see the note `seed-gaps`, so the submitter should know its cause."""
    if not (holes := seed_holes(choice.assessment.runs)):
        return
    outside = {seed: run.file for run in choice.runs if (seed := first_seed(run)) in holes}
    causes = [f"The seeds of the selected runs count up, and skip {listed(holes)}."]
    if outside:
        causes.append(f"The jobs did not start in the order of their seeds, which left out {listed(outside.values())}.")
    if unseen := [seed for seed in holes if seed not in outside]:
        causes.append(f"No run here has {listed(unseen)}: unless such a launch died before run_start, add its log.")
    yield " ".join([*causes, "Keep all logs, as the committee may ask for them."])


def _copy(choice: MedianWindow, copies: Mapping[str, RunCopy], target: str, write_scaling: bool) -> list[Finding]:
    """Lay the result out in the target, and say what became of its scaling.json."""
    files, findings = files_of(copies.values()), []
    if filed := read_scaling(target):
        findings += _about_stale_scaling(filed, choice.assessment, target, write_scaling)
    elif write_scaling and (factor := factor_to_file(choice.assessment)):
        files[SCALING_NAME] = scaling_text(factor)
        findings.append(Finding.of("scaling-written", f"Wrote the factor {factor:.6g}.", scaling_path(target)))
    lay_out(target, files)
    return findings


def _about_stale_scaling(filed: Filed, chosen: Assessment, target: str, write_scaling: bool) -> list[Finding]:
    """A scaling.json that was in the target before the runs is kept, because the review committee may have set it."""
    factor, path = factor_to_file(chosen), scaling_path(target)
    if filed.fits(factor):
        return []
    held = "no factor" if filed.factor is None else f"the factor {filed.factor:.6g}"
    needed = f"need {factor:.6g}" if factor else "need none"
    ruleset = chosen.experiment.ruleset
    mend = f"run `rcp-check {target} --ruleset {ruleset} --write-scaling --force`" if factor else "remove it"
    message = (
        f"This file was there before the copy and holds {held}, but the selected runs {needed}. The summarizer takes "
        f"the factor for the score from it. Unless the review committee set the file, {mend}."
    )
    kept = [Finding.of("scaling-not-written", "The file that is there differs, and is kept.", path)]
    return [Finding.of("scaling-mismatch", message, path), *(kept if write_scaling else [])]


def _about_power(copies: dict[str, RunCopy], target: str) -> list[str]:
    count = sum(bool(copy.power) for copy in copies.values())
    copied = f"The power logs of {counted(count, 'run')} are in {Path(target, POWER_FOLDER)}." if count else ""
    return list(filter(None, (copied, missing_power(copies))))
