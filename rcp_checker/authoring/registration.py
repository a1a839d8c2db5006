"""The seven other files of mlcommons/logging that must name a benchmark with RCPs.

The checkout may be a stranger's pull request, so its files are parsed, and never run.
"""

import ast
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import grouped
from rcp_checker.base.words import listed
from rcp_checker.reference.catalog import Catalog, RcpPath
from rcp_checker.reference.installed import CHECKER, RCPS


class Gap(NamedTuple):
    benchmark: RcpPath
    file: str
    """Its path below the folder `mlperf_logging`."""
    code: str
    message: str


class Checkout:
    """The folder `mlperf_logging` of a checkout."""

    def __init__(self, root: Path, catalog: Catalog, earlier: "Checkout | None") -> None:
        self._root, self._catalog, self._earlier = root, catalog, earlier
        self._parsed = functools.cache(lambda file, parse: parse(read_text(str(root / file))))

    @classmethod
    def around(cls, file: Path, given: str, catalog: Catalog, earlier: "Checkout | None" = None) -> "Checkout | None":
        """The checkout that holds this RCP file, if the user named the whole of it."""
        above = file.relative_to(given).parts[:-2]
        return cls(file.parents[2], catalog, earlier) if above[-1:] == (RCPS,) else None

    def gaps(self, benchmark: RcpPath) -> Iterator[Gap]:
        folder = f"{CHECKER}/{benchmark.usage}_{benchmark.ruleset}"
        for division in ("closed", "open"):
            yield from self._in(f"{folder}/{division}_{benchmark.name}.yaml", benchmark, _rule_file, lambda *_: ())
            yield from self._in(f"{folder}/{division}_common.yaml", benchmark, _yaml, _common_rules)
        yield from self._in("benchmark_meta.py", benchmark, ast.parse, _benchmark_meta)
        yield from self._in(f"{RCPS}/rcp_checker.py", benchmark, ast.parse, self._rcp_checker)
        yield from self._in("result_summarizer/config.yaml", benchmark, _yaml, _summarizer)

    def findings(self, gaps: Iterable[Gap]) -> Iterator[Finding]:
        """What holds for several benchmarks is said once."""
        for (file, code, message), alike in grouped(gaps, lambda gap: gap[1:]).items():
            names = listed((f"{each.benchmark.name} of {each.benchmark.ruleset}" for each in alike), 8)
            yield Finding.of(code, f"{names}: {message}", str(self._root / file))

    def _in(
        self, file: str, benchmark: RcpPath, parse: Callable[[str], Any], lacks: Callable[[Any, RcpPath], Iterable[str]]
    ) -> list[Gap]:
        gap = functools.partial(Gap, benchmark, file)
        if not (self._root / file).exists():
            was_there = self._earlier is not None and (self._earlier._root / file).exists()
            if (was_there or file.startswith(CHECKER)) and (self._root / CHECKER).is_dir():
                return [gap("not-registered", "the official tools need this file, which is missing. Add it.")]
            return [gap("registration-not-checked", "the checkout lacks this file, so it was not checked.")]
        try:
            content = self._parsed(file, parse)
        except (InputError, SyntaxError, ValueError, RecursionError, MemoryError):
            return [gap("not-registered", "this file cannot be parsed, so the official tools stop at it. Mend it.")]
        try:
            return [
                gap("not-registered", f"the name is missing from {each}. Add it.") for each in lacks(content, benchmark)
            ]
        except (LookupError, TypeError, ValueError, AttributeError):
            return [
                gap("registration-not-checked", "this file has a form that rcp-check does not know. Look yourself.")
            ]

    def _rcp_checker(self, code: ast.Module, benchmark: RcpPath) -> Iterator[str]:
        if benchmark.name not in _constant(code, "submission_runs").get(benchmark.usage, ()):
            yield f'submission_runs["{benchmark.usage}"]'
        entry = self._catalog.table.get(benchmark.name)
        if entry and entry.under(benchmark.ruleset).eval_spec.position == "samples_count":
            (reader,) = (each for each in code.body if getattr(each, "name", None) == "read_submission_file")
            if benchmark.name not in (each.value for each in ast.walk(reader) if isinstance(each, ast.Constant)):
                yield "the benchmarks whose samples_count is read in read_submission_file"


def _common_rules(rules: Any, benchmark: RcpPath) -> Iterator[str]:
    keys = [each["KEY"] for each in rules if "KEY" in each]
    check = [each for each in keys if each["NAME"] == "submission_benchmark"][-1]["CHECK"]
    if not re.search(rf"""['"]{re.escape(benchmark.name)}['"]""", check):
        yield "the CHECK of submission_benchmark"


def _benchmark_meta(code: ast.Module, benchmark: RcpPath) -> Iterator[str]:
    name, usage, ruleset = benchmark
    if name not in _constant(code, "_ALL_RESULT_FILE_COUNTS").get(usage, ()):
        yield f'_ALL_RESULT_FILE_COUNTS["{usage}"]'
    rounds, short = _constant(code, "_ALL_ALLOWED_BENCHMARKS").get(usage, {}), ruleset.rpartition(".")[0]
    if name not in rounds.get(ruleset, rounds.get(short, ())):
        yield f'_ALL_ALLOWED_BENCHMARKS["{usage}"]["{short}"]'


def _summarizer(config: Any, benchmark: RcpPath) -> Iterator[str]:
    columns = config["columns"].get(benchmark.usage, {}).get(benchmark.ruleset, ())
    if benchmark.name not in (column.partition(":")[0] for column in columns):
        yield f"the columns of {benchmark.usage} {benchmark.ruleset}"


def _constant(code: ast.Module, name: str) -> Any:
    assigned = [each for each in code.body if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == name]
    return ast.literal_eval(assigned[-1].value)


def _rule_file(text: str) -> None:
    if not isinstance(_yaml(text), list):
        raise ValueError("A rule file is a list of rules.")


def _yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from error
