"""Put a point among a file's others, with the file's own names, keys and order."""

import collections
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rcp_checker.authoring.reference_runs import PointRuns
from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.base.values import canonical, is_number, most_common
from rcp_checker.base.words import listed, quoted
from rcp_checker.reference.benchmark import RUNS_KEYS
from rcp_checker.reference.records import Record
from rcp_checker.reference.targets import TARGET

Fields = dict[str, Any]
Records = dict[str, Fields]

_OF_THE_RUNS = (TARGET, "Provenance", *RUNS_KEYS)
"""Fields that go when their runs do."""


def in_order_of(old: Record, group: PointRuns) -> PointRuns:
    """The same values in another order are no change."""
    if sorted(old.runs) != sorted(group.values):
        return group
    waiting = collections.defaultdict(list)
    for run in group.runs:
        waiting[run.value].append(run)
    return replace(group, runs=tuple(waiting[value].pop(0) for value in old.runs))


def with_point(
    records: Records, fields: Fields, group: PointRuns, own: Sequence[Record]
) -> tuple[Records, list[Finding]]:
    """A replaced point keeps its name and place. A new one goes before the first of a larger batch size.

    `own` are the records that the file came with.
    """
    size = group.batch_size
    if old := next((record for record in own if record.batch_size == size), None):
        fields, notes = _replacing(old, fields, group)
        return records | {old.name: fields}, notes
    name = _name(size, fields["Benchmark"], own)
    while name in records:
        name += "_new"
    items = list(records.items())
    place = next((index for index, (_, each) in enumerate(items) if each["BS"] > size), len(items))
    return dict([*items[:place], (name, _like(own, fields, group) if own else fields), *items[place:]]), []


def _name(size: int, benchmark: str, own: Sequence[Record]) -> str:
    """As most of the names that end in their batch size."""
    endings = (re.fullmatch(rf"(.*\D){record.batch_size}", record.name) for record in own)
    return f"{most_common(each[1] for each in endings if each) or f'{benchmark}_ref_'}{size}"


def _like(own: Sequence[Record], fields: Fields, group: PointRuns) -> Fields:
    keys = most_common(tuple(record.hyperparameters) for record in own) or ()
    listed_values = {key: value for key in keys if (value := _logged(key, group)) is not None}
    named = fields | {"Benchmark": most_common(record.benchmark for record in own)}
    return _ordered(_listing(named, listed_values), own[0].fields)


def _replacing(old: Record, fields: Fields, group: PointRuns) -> tuple[Fields, list[Finding]]:
    kept = {key: value for key, value in old.fields.items() if key not in (*fields, *_OF_THE_RUNS)}
    logged = {key: _logged(key, group) for key in old.hyperparameters}
    values = {
        key: value if logged[key] is None or canonical(logged[key]) == canonical(value) else logged[key]
        for key, value in old.hyperparameters.items()
    }
    unlogged = {key: value for key, value in values.items() if logged[key] is None}
    fields = _listing(fields | kept | {"Benchmark": old.benchmark}, values, len(unlogged) == len(values))
    return _ordered(fields, old.fields), list(_what_was_kept(old.name, kept, unlogged))


def _what_was_kept(name: str, fields: Fields, hyperparameters: Fields) -> Iterator[Finding]:
    def pairs(values: Fields) -> str:
        return listed(f"{key} {quoted(value)}" for key, value in values.items())

    if fields:
        message = (
            f"{name} keeps these fields of the old point: {pairs(fields)}. If one does not hold for the new runs, "
            "give it with its option or correct it in the file."
        )
        yield Finding.of("kept-fields", message)
    if hyperparameters:
        message = (
            f"{name} keeps these hyperparameters of the old point, as the logs do not state them: "
            f"{pairs(hyperparameters)}. If one does not hold for the new runs, correct it in the file."
        )
        yield Finding.of("kept-fields", message, severity="warning")


def _logged(key: str, group: PointRuns) -> Any:
    """The value that all runs log. A file may count in samples what the logs count in steps."""
    values = [run.settings.get(key) for run in group.runs]
    if values[0] is not None and len(set(map(canonical, values))) == 1:
        return values[0]
    steps = _logged(key.removesuffix("samples") + "steps", group) if key.endswith("_samples") else None
    return steps * group.batch_size if steps is not None and key.startswith("opt_") and is_number(steps) else None


def _listing(fields: Fields, values: Fields, none_logged: bool = False) -> Fields:
    """Hyperparams lists the file's keys, and Provenance the others, unless the logs have none of the file's."""
    if none_logged or not values:
        return fields | {"Hyperparams": values | fields["Hyperparams"]}
    others = {key: value for key, value in fields["Hyperparams"].items() if key not in values}
    provenance = fields["Provenance"] | ({"hyperparameters": others} if others else {})
    return fields | {"Hyperparams": values, "Provenance": provenance}


def _ordered(fields: Fields, model: Fields) -> Fields:
    """In the model's order. A key that it lacks follows the one that it follows in `fields`."""
    keys = [key for key in model if key in fields]
    previous = None
    for key in fields:
        if key not in keys:
            keys.insert(len(keys) if key == "Provenance" or previous is None else keys.index(previous) + 1, key)
        previous = key
    return {key: fields[key] for key in keys}
