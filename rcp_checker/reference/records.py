"""Read and write MLCommons' RCP files. Reading reports every fault in a file's structure."""

import collections
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from rcp_checker.base.files import parse_json, read_small
from rcp_checker.base.findings import Finding, InputError, Severity
from rcp_checker.base.values import is_number
from rcp_checker.base.words import listed, quoted
from rcp_checker.reference.benchmark import RUNS_KEYS

MAX_POINTS = 200
MAX_RUNS_PER_POINT = 2000

_OBJECT_KEY = re.compile(r'"((?:[^"\\\n]|\\.){0,200}+)"\s{0,200}+:\s{0,200}+\{')


@dataclass(frozen=True)
class Record:
    """One sound record: the reference's runs at one batch size."""

    name: str
    benchmark: str
    batch_size: int
    runs: tuple[float, ...]
    runs_key: str
    fields: dict[str, Any] = field(repr=False, compare=False)
    """Everything that the file holds for it, in the file's order."""
    file: str = ""
    line: int | None = None

    @property
    def hyperparameters(self) -> dict[str, Any]:
        found = self.fields.get("Hyperparams")
        return found if isinstance(found, dict) else {}

    def finding(self, code: str, message: str, severity: Severity | None = None) -> Finding:
        return Finding.of(code, f"{self.name}: {message}", self.file, self.line, severity)


class RcpFile(Struct, frozen=True):
    """A file's sound records, in the file's order. If it has any `faults`, no curve may be computed from it."""

    path: str
    sha256: str = ""
    records: tuple[Record, ...] = ()
    faults: tuple[Finding, ...] = ()
    text: str = ""
    opened: bool = True


def read_records(path: str) -> RcpFile:
    try:
        return parse_records(read_small(path), path)
    except InputError as error:
        return RcpFile(path, faults=(error.finding,), opened=not isinstance(error.__cause__, OSError))


def parse_records(data: bytes, path: str) -> RcpFile:
    repeated: list[tuple[str, dict[str, Any]]] = []

    def note_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        holder, counts = dict(pairs), collections.Counter(key for key, _ in pairs)
        repeated.extend((key, holder) for key, count in counts.items() if count > 1)
        return holder

    document = parse_json(data, path, note_repeats)
    if not isinstance(document, dict) or not document:
        raise InputError("no-points", 'The file must hold an object of records, such as {"bert_ref_256": {...}}.', path)
    if len(document) > MAX_POINTS:
        raise InputError("too-large", f"The file has more than the limit of {MAX_POINTS} points.", path)
    source = data.decode(json.detect_encoding(data), errors="replace")
    lines = _record_lines(source)
    faults = [Finding.of("duplicate-key", text, path, lines.get(name)) for name, text in _repeats(document, repeated)]
    records = []
    for name, keys in document.items():
        found = [Finding.of(code, f"{name}: {text}", path, lines.get(name)) for code, text in _faults(keys)]
        faults += found
        if not found:
            key = next(key for key in RUNS_KEYS if key in keys)
            runs = tuple(keys[key])
            records.append(Record(name, keys["Benchmark"], int(keys["BS"]), runs, key, keys, path, lines.get(name)))
    faults += _clashes(records)
    return RcpFile(path, hashlib.sha256(data).hexdigest(), tuple(records), tuple(faults), source)


def _repeats(document: dict[str, Any], repeated: list[tuple[str, dict[str, Any]]]) -> Iterator[tuple[str, str]]:
    """For each repeated key, the name of the record that it concerns, and a message."""
    records = {name: keys for name, keys in document.items() if isinstance(keys, dict)}
    owners = {id(part): name for name, keys in records.items() for part in (keys, *keys.values())}
    for key, owner in dict.fromkeys((key, owners.get(id(holder))) for key, holder in repeated):
        subject = f"{owner}: the" if owner else "The"
        yield owner or key, f"{subject} key {quoted(key)} stands twice, so one value is lost. Rename or remove one."


def _record_lines(text: str) -> dict[str, int]:
    lines, line, counted_to = {}, 1, 0
    for match in _OBJECT_KEY.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        lines[match[1]] = line
    return lines


def _faults(keys: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(keys, dict):
        yield "wrong-type", f"a record must be an object with Benchmark, BS, Hyperparams and runs, not {quoted(keys)}."
        return
    for key in ("Benchmark", "BS"):
        if key not in keys:
            yield "missing-field", f'"{key}" is missing. The record has: {listed(keys)}.'
    if not isinstance(keys.get("Benchmark", ""), str):
        yield "wrong-type", f'"Benchmark" is {quoted(keys["Benchmark"])}, but must be a name.'
    size = keys.get("BS", 1)
    if not is_number(size) or size < 1 or size != int(size):
        yield "wrong-type", f'"BS" is {quoted(size)}, but must be a positive whole number, without quotes.'
    runs = [keys[key] for key in RUNS_KEYS if key in keys]
    if not runs:
        yield "missing-field", f'"{RUNS_KEYS[0]}" or "{RUNS_KEYS[1]}" is missing. The record has: {listed(keys)}.'
    elif runs[0] != runs[-1] and len(runs) > 1:
        yield "duplicate-key", f'"{RUNS_KEYS[0]}" and "{RUNS_KEYS[1]}" hold different runs. Keep one.'
    else:
        yield from _run_faults(runs[0])


def _run_faults(runs: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(runs, list):
        yield "wrong-type", f"the runs are {quoted(runs)}, but must be a list of numbers."
    elif not runs:
        yield "empty-runs", "the list of runs is empty. Add the reference's runs, or remove the record."
    elif len(runs) > MAX_RUNS_PER_POINT:
        yield "too-large", f"it has more than the limit of {MAX_RUNS_PER_POINT:,} runs."
    elif odd := [quoted(run) for run in runs if not is_number(run)]:
        yield "placeholder", f"the runs hold {listed(odd, 3)}. Each must be a measured number, without quotes."
    elif odd := [quoted(run) for run in runs if run <= 0]:
        yield "non-positive-run", f"the runs hold {listed(odd, 3)}. Each must be above 0."


def _clashes(records: list[Record]) -> Iterator[Finding]:
    first: dict[int, Record] = {}
    for record in records:
        if (other := first.setdefault(record.batch_size, record)) is not record:
            message = f"batch size {record.batch_size} is also that of {other.name}. Keep one, or join their runs."
            yield record.finding("duplicate-batch-size", message)


def dump_records(records: dict[str, dict[str, Any]]) -> str:
    """Format an RCP file as indented JSON, with each list on one line as reference owners write it."""
    return dump_value(records, "") + "\n"


def dump_value(value: Any, indent: str, step: str = "  ") -> str:
    inner = indent + step
    if isinstance(value, dict) and value:
        items = [f"{inner}{json.dumps(key)}: {dump_value(item, inner, step)}" for key, item in value.items()]
        return "{\n" + ",\n".join(items) + f"\n{indent}}}"
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in value) + f"\n{indent}]"
    return json.dumps(value)
