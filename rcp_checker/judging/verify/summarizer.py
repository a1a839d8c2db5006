"""The summarizer's score and energy for one result, and what stops it there."""

import math
import os
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped, to_number
from rcp_checker.judging.score import Score, olympic_minutes, run_minutes, span_of, weak_score
from rcp_checker.judging.verify.folder import SeenFolder
from rcp_checker.judging.verify.power import run_joules
from rcp_checker.mllog.machine import NODES, PER_NODE
from rcp_checker.mllog.run import Run
from rcp_checker.stats.official import olympic_mean, trimmed
from rcp_checker.submission.power_logs import Power
from rcp_checker.submission.scaling import SCALING_NAME, Filed, scaling_path

Summarized = tuple[Score | None, list[Finding]]
"""The score, if there is one, and the refusals."""

_NO_TABLE = "The summarizer stops at that, and the organisation then gets no table."


def summary(folder: SeenFolder, power: Power | None, rewritten: float | None) -> Summarized:
    """`rewritten` is the factor that the RCP step has put in the place of the filed one, if it has."""
    experiment = folder.experiment
    if folder.live:
        return None, []
    if experiment.weak_scaling:
        return weak_summary(folder.runs, folder.required_runs or 1, power)
    is_filed = experiment.whole and os.path.isfile(scaling_path(experiment.path))
    return strong_summary(folder.runs, folder.trim, power, experiment.package.filed if is_filed else None, rewritten)


def wrong_folder(folder: SeenFolder) -> Iterator[Finding]:
    logged = folder.experiment.name
    if logged in folder.requirements.run_counts and logged != folder.name:
        message = (
            f"The folder is named {folder.name}, but its logs are of {logged}, and the summarizer goes by the "
            "folder's name. Rename the folder, or put the right logs into it."
        )
        yield Finding.of("wrong-folder", message)


def strong_summary(
    runs: Sequence[Run], trim: int, power: Power | None, filed: Filed | None, rewritten: float | None
) -> Summarized:
    joules, refusals = _energies(runs, power)
    as_filed = 1.0 if filed is None else None if filed.problem else filed.factor
    if filed and filed.problem and rewritten is None:
        message = f"{filed.problem} {_NO_TABLE} Mend the file, or remove it."
        refusals.append(Finding.of("bad-package-file", message, SCALING_NAME, severity="error"))
    minutes = olympic_minutes(runs, trim, by_rules=True) if len(runs) > 2 * trim else None
    if minutes is None or math.isinf(minutes):
        return None, refusals
    by_time = sorted(runs, key=lambda run: run_minutes(run, by_rules=True) or 0)
    energy = olympic_mean([joules[run.file] for run in by_time[trim : len(runs) - trim]], 0) if joules else None
    return Score(minutes, None, as_filed if rewritten is None else rewritten, as_filed, energy), refusals


def weak_summary(runs: Sequence[Run], least: int, power: Power | None) -> Summarized:
    """No factor applies. The energy leaves out the lowest, and any run that does not log its size."""
    counted = [run for run in runs if span_of(run, by_rules=True)]
    by_size = grouped((run for run in counted if instance_scale(run) is not None), instance_scale)
    joules, refusals = _energies([run for alike in by_size.values() for run in alike], power)
    for run in (run for run in counted if any(isinstance(each, list | dict) for each in _logged_size(run))):
        message = f"{run.file} logs its nodes or accelerators as a list or an object. {_NO_TABLE} Log a number."
        refusals.append(Finding.of("package-refused", message, run.file))
    if len(by_size) > 1:
        odd = min(by_size.values(), key=len)[0].file
        message = f"{odd} logs another number of nodes or accelerators than the other runs. {_NO_TABLE}"
        refusals.append(Finding.of("package-refused", f"{message} Train all models at one size.", odd))
    score = weak_score(runs, by_rules=True)
    if score is None or (score.models or 0) < least:
        return None, refusals
    kept = trimmed([*joules.values(), math.inf], 1)
    return replace(score, verified=1.0, filed=1.0, joules=olympic_mean(kept, 0) if kept else None), refusals


def instance_scale(run: Run) -> int | None:
    """How many accelerators trained this model."""
    nodes, each = map(to_number, _logged_size(run))
    return None if nodes is None or each is None else int(nodes) * max(int(each), 1)


def _logged_size(run: Run) -> list[object]:
    return [run.compliance.facts.declared.get(key) if run.compliance else None for key in (NODES, PER_NODE)]


def _energies(runs: Sequence[Run], power: Power | None) -> tuple[dict[str, float], list[Finding]]:
    minutes = {run.file: run_minutes(run, by_rules=True) or 0 for run in runs if span_of(run, by_rules=True)}
    joules = run_joules(power, minutes) if power else {}
    return ({}, [joules]) if isinstance(joules, Finding) else (joules, [])
