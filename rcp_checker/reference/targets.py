"""A record's `Target` field, which says that its runs are for another target than the table's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import is_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.records import Record

TARGET = "Target"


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
