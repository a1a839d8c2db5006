"""Other targets than the table's: those that `--target` asks for, and those in a record's `Target` field."""

import collections
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import is_number, to_number
from rcp_checker.base.words import quoted, unknown
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.benchmark import Benchmark, letters
from rcp_checker.reference.records import Record

TARGET = "Target"
MOST_GOALS = 100

Given = str | float
"""What `--target` takes: VALUE, or NAME=VALUE."""


def retargeted(spec: EvalSpec, values: Mapping[str, float]) -> EvalSpec:
    """Give the targets these values, which are keyed by the targets' names. Their directions stay the same."""
    targets = tuple(replace(each, value=values.get(each.name, each.value)) for each in spec.targets)
    return replace(spec, targets=targets)


def target_field(spec: EvalSpec, benchmark: Benchmark) -> dict[str, dict[str, float]]:
    return {} if spec == benchmark.eval_spec else {TARGET: {each.name: each.value for each in spec.targets}}


def spec_of(record: Record, benchmark: Benchmark) -> EvalSpec | None:
    """The targets that the record's runs trained to. This is None if its field cannot be understood."""
    stated, names = record.fields.get(TARGET, {}), {each.name for each in benchmark.eval_spec.targets}
    if isinstance(stated, dict) and all(name in names and is_number(value) for name, value in stated.items()):
        return retargeted(benchmark.eval_spec, stated)
    return None


def target_faults(record: Record, benchmark: Benchmark) -> Iterator[Finding]:
    spec = spec_of(record, benchmark)
    if spec != benchmark.eval_spec:
        message = (
            f"its runs are for the target {spec.goal if spec else quoted(record.fields[TARGET])}, and not for "
            f"the table's, {benchmark.eval_spec.goal}. It is no measure for results that stop at the table's."
        )
        yield record.finding("other-target", message)


def goals(spec: EvalSpec, given: Given | Iterable[Given] | None) -> list[EvalSpec]:
    """Values for one quality are alternatives, and those for different ones combine. With none, the table's."""
    texts = [] if given is None else given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values: dict[str, dict[float, None]] = collections.defaultdict(dict)
    for text in texts:
        name, value = _parsed(str(text), spec)
        values[name][value] = None
    if (count := math.prod(map(len, values.values()))) > MOST_GOALS:
        raise UsageError(f"--target asks for {count:,} targets, and the limit is {MOST_GOALS}.")
    return [retargeted(spec, dict(zip(values, each, strict=True))) for each in itertools.product(*values.values())]


def _parsed(text: str, spec: EvalSpec) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    names = {letters(each.name): each.name for each in spec.targets}
    if (value := to_number(number)) is None:
        raise UsageError(f"--target is {quoted(text)}, but must be a number, or NAME=NUMBER.")
    if not name and len(names) > 1:
        choices = " or ".join(f"{each}={number}" for each in names.values())
        raise UsageError(f"The target is {spec.goal}, so --target must name a quality: {choices}.")
    if name and letters(name) not in names:
        raise UsageError(unknown("quality", name, names.values()))
    return names[letters(name)] if name else spec.targets[0].name, value
