"""The results table as MLCommons publishes it: a row for each system, with a score for each benchmark."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.pipeline.answer import OfficialAnswer
from rcp_checker.judging.result import Result
from rcp_checker.submission.system import System


@json_keys("benchmark path accepted score_minutes filed_factor energy_joules number_of_models precisions not_compliant")
@dataclass(frozen=True)
class Entry:
    """One result in the table."""

    benchmark: str
    path: str
    accepted: bool
    """The summarizer also scores a result that is not accepted, but that score will not be published."""
    score_minutes: float | None
    filed_factor: float | None
    energy_joules: float | None
    number_of_models: int | None
    """This is None except under HPC weak scaling, where the score is the time to train all of them."""
    precisions: dict[str, str] = field(hash=False)
    not_compliant: tuple[str, ...]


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
    entries: tuple[Entry, ...]


@json_keys("benchmarks rows")
@dataclass(frozen=True)
class ResultsTable:
    benchmarks: tuple[str, ...]
    rows: tuple[SystemRow, ...]
    """The closed division comes first, and an organisation's systems go from the smallest to the largest."""

    @property
    def entries(self) -> list[Entry]:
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


def _cells(entry: Entry) -> Mapping[str, object]:
    """By what follows the benchmark in the column's name. A system may have both a strong and a weak result."""
    if entry.number_of_models is not None:
        weak = {":time_to_train_all": entry.score_minutes, ":number_of_models": entry.number_of_models}
        return {**weak, ":weak_energy": entry.energy_joules, ":weak_accepted": entry.accepted}
    precisions = {f":precision_in_{part}": value for part, value in entry.precisions.items()}
    figures = {"": entry.score_minutes, ":rcp_scaling_factor": entry.filed_factor, ":Energy": entry.energy_joules}
    return {**figures, ":accepted": entry.accepted, **precisions}


def results_table(
    results: Iterable[Result],
    benchmarks: Iterable[str] = (),
    accepts: Callable[[Result], bool] = lambda result: result.exit_code() == 0,
) -> ResultsTable:
    """It holds the results that lie in a submission, were checked for compliance, and are not skipped officially.

    `benchmarks` get their columns even if they have no result.
    """
    listed = [each for each in results if each.organisation and each.official and not each.official.skipped]
    rows = [_row(same, accepts) for same in grouped(listed, lambda each: (each.organisation, each.system)).values()]
    rows.sort(
        key=lambda row: (row.division != "closed", row.organisation.casefold(), row.accelerators or 0, row.system)
    )
    names = {*benchmarks, *(entry.benchmark for row in rows for entry in row.entries)}
    return ResultsTable(tuple(sorted(names)), tuple(rows))


def _row(results: list[Result], accepts: Callable[[Result], bool]) -> SystemRow:
    first = results[0]
    system = System("", (first.experiment and first.experiment.package.description) or {})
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
        entries=tuple(_entry(result, result.official, accepts(result)) for result in results if result.official),
    )


def _entry(result: Result, official: OfficialAnswer, accepted: bool) -> Entry:
    return Entry(
        benchmark=str(result.experiment and result.experiment.package.folder_name),
        path=result.path,
        accepted=accepted,
        score_minutes=result.official_score_minutes,
        filed_factor=official.score.factor if official.score and not result.weak_scaling else None,
        energy_joules=result.energy_joules,
        number_of_models=len(official.logs) - len(official.not_compliant) if result.weak_scaling else None,
        precisions=official.precisions,
        not_compliant=official.not_compliant,
    )
