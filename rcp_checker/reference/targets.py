"""A record's `Target` field, which says that its runs are for another target than the table's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import is_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.rules import Reading
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.records import Record

TARGET = "Target"


def retargeted(reading: Reading, values: Mapping[str, float]) -> Reading:
    """With these values, by the targets' names. Directions stay."""
    targets = tuple(replace(each, value=values.get(each.name, each.value)) for each in reading.targets)
    return replace(reading, targets=targets)


def target_field(reading: Reading, benchmark: Benchmark) -> dict[str, dict[str, float]]:
    return {} if reading == benchmark.reading else {TARGET: {each.name: each.value for each in reading.targets}}


def reading_of(record: Record, benchmark: Benchmark) -> Reading | None:
    """What the record's runs are for. None if its field cannot be understood."""
    stated, names = record.fields.get(TARGET, {}), {each.name for each in benchmark.reading.targets}
    if isinstance(stated, dict) and all(name in names and is_number(value) for name, value in stated.items()):
        return retargeted(benchmark.reading, stated)
    return None


def target_faults(record: Record, benchmark: Benchmark) -> Iterator[Finding]:
    reading = reading_of(record, benchmark)
    if reading != benchmark.reading:
        message = (
            f"its runs are for the target {reading.goal if reading else quoted(record.fields[TARGET])}, and not for "
            f"the table's, {benchmark.reading.goal}. It is no measure for results that stop at the table's."
        )
        yield record.finding("other-target", message)
