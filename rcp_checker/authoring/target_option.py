"""What `--target` asks for."""

import collections
import itertools
import math
from collections.abc import Iterable

from rcp_checker.base.findings import UsageError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted, unknown
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.benchmark import letters
from rcp_checker.reference.targets import retargeted

Given = str | float
"""VALUE, or NAME=VALUE."""

MOST_GOALS = 100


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
