"""The results table as MLCommons publishes it: a row for each system, with a score for each benchmark."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rcp_checker.base.findings import InputError
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.assessment import Convergence, Verification
from rcp_checker.judging.result import Result
from rcp_checker.judging.verify.organisation import ID_NAME
from rcp_checker.judging.verify.summarizer import instance_scale
from rcp_checker.submission.discovery import RESULTS
from rcp_checker.submission.package_files import Package
from rcp_checker.submission.scaling import agrees
from rcp_checker.submission.system import read_system

TableRecord = dict[str, Any]

DIVISIONS = ("closed", "open")
_AVAILABILITIES = {
    "Available on-premise": r"(available )?on[- ]?prem(ises?)?",
    "Available cloud": r"(available )?cloud",
    "Preview": r"preview",
    "Research, Development, or Internal (RDI)": r"rdi|research.*",
}
"""The sections in their order, each with the ways in which earlier rounds spelt that status."""
_SYSTEM_COLUMNS = (
    *("division", "availability", "submitter", "system", "number_of_nodes", "host_processor_model_name"),
    *("host_processors_count", "accelerator_model_name", "accelerators_count", "framework", "notes", "private_id"),
)
_DETAILS = (":time_to_train", ":Energy", ":GBS", ":samples_to_converge", ":RCP", ":rcp_scaling_factor", ":accepted")


class Section(NamedTuple):
    sheet: str
    title: str
    records: list[TableRecord]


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
    convergence: Convergence
    instance_scale: int | None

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
    texts: Mapping[str, str | None] = field(hash=False, repr=False)
    """The summarizer's columns of text, exactly as the submitter wrote them."""


@json_keys("benchmarks rows")
@dataclass(frozen=True)
class ResultsTable:
    benchmarks: tuple[str, ...]
    rows: tuple[SystemRow, ...]
    """The closed division comes first, and an organisation's systems go from the smallest to the largest."""
    in_order: tuple[str, ...]
    """The benchmarks in the order of the summarizer's columns."""
    round: str
    """Such as "5.1"."""

    @property
    def entries(self) -> list[TableEntry]:
        return [entry for row in self.rows for entry in row.entries]

    def records(self) -> tuple[list[str], list[TableRecord]]:
        """The columns, and a record for each system. The summarizer's own table comes first, in its own order."""
        plain = [*_SYSTEM_COLUMNS, *self.in_order, "details_url", "code_url"]
        suffixes = dict.fromkeys([*_DETAILS, *(suffix for entry in self.entries for suffix in _cells(entry) if suffix)])
        details = (name + suffix for name in self.in_order for suffix in suffixes)
        columns = [*plain, "organisation_folder", "system_folder", *details]
        records = [dict.fromkeys(columns) | _record(row) for row in self.rows]
        return columns, sorted(records, key=lambda record: [_rank(name, record[name]) for name in plain])

    def sections(self) -> list[Section]:
        """The records as they are published, each with its `ID`. Unusual divisions and statuses follow the usual."""
        by_place, numbers = grouped(self.records()[1], _place), itertools.count()
        return [
            Section(sheet, title, [{"ID": f"{self.round}-{next(numbers):04}", **each} for each in records])
            for (sheet, _, title), records in sorted(by_place.items())
        ]


def _rank(column: str, value: object) -> tuple[object, ...]:
    """The summarizer sorts the number of nodes as text, and a missing figure last. The ids depend on that."""
    if column in _SYSTEM_COLUMNS and not column.endswith("_count"):
        return (str(value or ""),)
    return value is None, value


def _place(record: TableRecord) -> tuple[str, int, str]:
    sheet, status = record["division"] if record["division"] in DIVISIONS else "other", record["availability"] or ""
    for place, (title, spellings) in enumerate(_AVAILABILITIES.items()):
        if re.fullmatch(spellings, status.strip(), re.IGNORECASE):
            return sheet, place, title
    return sheet, len(_AVAILABILITIES), status.strip() or "No availability given"


def _record(row: SystemRow) -> TableRecord:
    system = {
        "division": row.division,
        "number_of_nodes": row.nodes,
        "host_processors_count": row.processors,
        "accelerators_count": row.accelerators,
        "organisation_folder": row.organisation,
        "system_folder": row.system,
    }
    scores = {entry.benchmark + suffix: value for entry in row.entries for suffix, value in _cells(entry).items()}
    return {**system, **row.texts, **scores}


def _cells(entry: TableEntry) -> Mapping[str, object]:
    """By what follows the benchmark in the column's name. A system may have both a strong and a weak result."""
    score, energy = entry.score_minutes, entry.energy_joules
    if entry.number_of_models is not None:
        size = {":number_of_models": entry.number_of_models, ":instance_scale": entry.instance_scale}
        return {":time_to_train_all": score, **size, ":weak_energy": energy, ":weak_accepted": entry.accepted}
    details = zip(_DETAILS, (score, energy, *entry.convergence, entry.scaling_factor, entry.accepted), strict=True)
    precisions = {f":precision_in_{part}": value for part, value in entry.precisions.items()}
    as_filed = {":as_filed": entry.filed_score_minutes} if entry.differs_as_filed else {}
    return {"": score, **dict(details), **as_filed, **precisions}


def results_table(
    results: Iterable[Result], benchmarks: Iterable[str] = (), strict: bool = False, as_filed: bool = False
) -> ResultsTable:
    """It holds the results that the summarizer has a column for. `benchmarks` get theirs even without a result."""
    listed = [(each, script) for each in results if (script := each.assessment.verification) and script.in_table]
    systems = grouped(listed, lambda each: (each[0].organisation, each[0].system)).values()
    rows = [_row(*own[0], tuple(_entry(*each, strict, as_filed) for each in own)) for own in systems]
    rows.sort(
        key=lambda row: (row.division != "closed", row.organisation.casefold(), row.accelerators or 0, row.system)
    )
    names = tuple(dict.fromkeys([*benchmarks, *(entry.benchmark for row in rows for entry in row.entries)]))
    return ResultsTable(tuple(sorted(names)), tuple(rows), names, _round(listed[0][1])[1] if listed else "")


def _round(script: Verification) -> tuple[str, str]:
    log = next(iter(script.logs.values()))
    return log.usage, log.ruleset.removesuffix(".0")


def _row(first: Result, script: Verification, entries: tuple[TableEntry, ...]) -> SystemRow:
    system = first.experiment.package.described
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
        texts=_texts(first.experiment.package, *_round(script)),
    )


def _texts(package: Package, usage: str, round: str) -> dict[str, str | None]:
    fields = {key: str(value) for key, value in package.described.fields.items() if value}
    submitter = fields.get("submitter", package.organisation)
    repository = f"https://github.com/mlcommons/{usage}_results_v{round}/blob"
    return {
        "availability": fields.get("status"),
        "submitter": submitter,
        "system": fields.get("system_name"),
        **{key: fields.get(key) for key in ("host_processor_model_name", "accelerator_model_name", "framework")},
        "notes": ";".join(fields[key] for key in ("hw_notes", "sw_notes") if key in fields),
        "private_id": _private_id(package),
        "details_url": f"{repository}/main/{submitter}/systems/{package.system}.json",
        "code_url": f"{repository}/master/{submitter}/benchmarks",
    }


def _private_id(package: Package) -> str | None:
    """Most systems have no such file, and the verify script's steps report a faulty one."""
    with contextlib.suppress(InputError):
        return read_system(os.path.join(str(package.root), RESULTS, str(package.system), ID_NAME)).text("private_id")
    return None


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
        convergence=script.convergence or Convergence(),
        instance_scale=next(filter(None, map(instance_scale, result.experiment.runs)), None) if weak else None,
    )
