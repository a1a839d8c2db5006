"""The results table as MLCommons publishes it: a row for each system, with a score for each benchmark."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.assessment import Verification
from rcp_checker.judging.result import Result
from rcp_checker.submission.scaling import agrees


@json_keys(
    "benchmark path accepted score_minutes scaling_factor filed_score_minutes filed_factor energy_joules",
    "number_of_models precisions not_compliant",
)
@dataclass(frozen=True)
class TableEntry:
    """One result in the table."""

    benchmark: str
    path: str
    accepted: bool
    """The summarizer also scores a result that is not accepted, but that score will not be published."""
    score_minutes: float | None
    """The verify script's score or, in a table as filed, the same as `filed_score_minutes`."""
    scaling_factor: float | None
    filed_score_minutes: float | None
    filed_factor: float | None
    energy_joules: float | None
    number_of_models: int | None
    """This is None except under HPC weak scaling, where the score is the time to train all of them."""
    precisions: dict[str, str] = field(hash=False)
    not_compliant: tuple[str, ...]

    @property
    def differs_as_filed(self) -> bool:
        """Whether scaling.json as it is filed gives another score. Rounding to four digits makes none."""
        used, filed = self.scaling_factor, self.filed_factor
        return used is not None and filed is not None and not agrees(filed, used)


@json_keys(
    "organisation system system_name division availability nodes processor processors accelerator accelerators",
    "framework entries",
)
@dataclass(frozen=True, kw_only=True)
class SystemRow:
    """`organisation` and `system` are the names of the folders. The rest is from the system description, or None."""

    organisation: str
    system: str
    system_name: str | None
    division: str | None
    availability: str | None
    nodes: int | None
    processor: str | None
    processors: int | None
    accelerator: str | None
    accelerators: int | None
    framework: str | None
    entries: tuple[TableEntry, ...]


@json_keys("benchmarks rows")
@dataclass(frozen=True)
class ResultsTable:
    benchmarks: tuple[str, ...]
    rows: tuple[SystemRow, ...]
    """The closed division comes first, and an organisation's systems go from the smallest to the largest."""

    @property
    def entries(self) -> list[TableEntry]:
        return [entry for row in self.rows for entry in row.entries]

    def records(self) -> tuple[list[str], list[dict[str, object]]]:
        """The columns, and a flat record for each system. Names that the summarizer's CSV has too are spelled alike."""
        used = {suffix: None for entry in self.entries for suffix in _cells(entry)}
        suffixes = dict.fromkeys(("", ":rcp_scaling_factor", ":Energy", ":accepted")) | used
        columns = [*_SYSTEM_COLUMNS, *(name + suffix for name in self.benchmarks for suffix in suffixes)]
        return columns, [dict.fromkeys(columns) | _record(row) for row in self.rows]


_SYSTEM_COLUMNS = {
    "division": "division",
    "availability": "availability",
    "submitter": "organisation",
    "system": "system_name",
    "system_folder": "system",
    "number_of_nodes": "nodes",
    "host_processor_model_name": "processor",
    "host_processors_count": "processors",
    "accelerator_model_name": "accelerator",
    "accelerators_count": "accelerators",
    "framework": "framework",
}


def _record(row: SystemRow) -> dict[str, object]:
    scores = {entry.benchmark + suffix: value for entry in row.entries for suffix, value in _cells(entry).items()}
    return {column: getattr(row, name) for column, name in _SYSTEM_COLUMNS.items()} | scores


def _cells(entry: TableEntry) -> Mapping[str, object]:
    """By what follows the benchmark in the column's name. A system may have both a strong and a weak result."""
    if entry.number_of_models is not None:
        weak = {":time_to_train_all": entry.score_minutes, ":number_of_models": entry.number_of_models}
        return {**weak, ":weak_energy": entry.energy_joules, ":weak_accepted": entry.accepted}
    precisions = {f":precision_in_{part}": value for part, value in entry.precisions.items()}
    figures = {"": entry.score_minutes, ":rcp_scaling_factor": entry.scaling_factor, ":Energy": entry.energy_joules}
    as_filed = {":as_filed": entry.filed_score_minutes} if entry.differs_as_filed else {}
    return {**figures, ":accepted": entry.accepted, **as_filed, **precisions}


def results_table(
    results: Iterable[Result], benchmarks: Iterable[str] = (), strict: bool = False, as_filed: bool = False
) -> ResultsTable:
    """It holds the results that the summarizer has a column for. `benchmarks` get theirs even without a result."""
    listed = [(each, script) for each in results if (script := each.assessment.verification) and script.in_table]
    systems = grouped(listed, lambda each: (each[0].organisation, each[0].system)).values()
    rows = [_row(own[0][0], tuple(_entry(*each, strict, as_filed) for each in own)) for own in systems]
    rows.sort(
        key=lambda row: (row.division != "closed", row.organisation.casefold(), row.accelerators or 0, row.system)
    )
    names = {*benchmarks, *(entry.benchmark for row in rows for entry in row.entries)}
    return ResultsTable(tuple(sorted(names)), tuple(rows))


def _row(first: Result, entries: tuple[TableEntry, ...]) -> SystemRow:
    system = first.experiment.package.machine
    return SystemRow(
        organisation=str(first.organisation),
        system=str(first.system),
        system_name=system.text("system_name"),
        division=first.division,
        availability=system.text("status"),
        nodes=system.nodes,
        processor=system.text("host_processor_model_name"),
        processors=system.processors,
        accelerator=system.text("accelerator_model_name"),
        accelerators=system.accelerators,
        framework=system.text("framework"),
        entries=entries,
    )


def _entry(result: Result, script: Verification, strict: bool, as_filed: bool) -> TableEntry:
    score, weak = script.score, result.weak_scaling
    factor = (score.filed if as_filed else score.verified) if score else None
    return TableEntry(
        benchmark=result.experiment.package.folder[-1],
        path=result.path,
        accepted=not result.exit_code(strict),
        score_minutes=score.times(factor) if score else None,
        scaling_factor=None if weak else factor,
        filed_score_minutes=result.official_score_minutes,
        filed_factor=score.filed if score and not weak else None,
        energy_joules=score.energy(factor) if score else None,
        number_of_models=len(script.logs) - len(script.not_compliant) if weak else None,
        precisions=script.precisions,
        not_compliant=script.not_compliant,
    )
