"""Read and validate benchmark tables: the shipped one, and users' own."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import InputError
from rcp_checker.base.values import is_number
from rcp_checker.base.words import quoted, unknown
from rcp_checker.mllog.log import EVAL_KEYS
from rcp_checker.mllog.rules import DIRECTIONS, Reading, Target
from rcp_checker.reference.benchmark import RUNS_KEYS, Benchmark
from rcp_checker.reference.rulesets import full_version, version_key

FORMAT_VERSION = 1
MAX_RUNS = 100

Rule = tuple[Callable[[Any], bool], str]


def _whole(low: int, high: int) -> Rule:
    return lambda v: type(v) is int and low <= v <= high, f"a whole number from {low} to {high}"


def _one_of(*choices: str) -> Rule:
    return lambda v: v in choices, " or ".join(f'"{choice}"' for choice in choices)


def _list_of(kind: type, description: str, least: int = 0) -> Rule:
    return lambda v: isinstance(v, list) and len(v) >= least and all(isinstance(i, kind) for i in v), description


_TEXT: Rule = (lambda v: isinstance(v, str) and v != "", "text")
_AMOUNT: Rule = (lambda v: is_number(v) and v >= 0, "a number, 0 or more")
_VERSION: Rule = (lambda v: isinstance(v, str) and full_version(v) is not None, 'a ruleset such as "5.1.0"')
_VARYING: dict[str, Rule] = {
    "runs": _whole(3, MAX_RUNS),
    "trim": _whole(0, MAX_RUNS // 2),
    "position": _TEXT,
    "unit": _TEXT,
    "decimals": _whole(0, 9),
    "targets": _list_of(dict, 'a list such as [{ name = "loss", at_most = 3.3 }]', least=1),
    "metric_key": _TEXT,
    "allowance": _AMOUNT,
    "rules_allowance": _AMOUNT,
    "runs_key": _one_of(*RUNS_KEYS),
    "hyperparameters": _list_of(str, "a list of event keys"),
}
_BENCHMARK: dict[str, Rule] = {
    **_VARYING,
    "usage": _one_of("training", "hpc"),
    "samples_event": _TEXT,
    "has_rcps": (lambda v: isinstance(v, bool), "true or false"),
    "aliases": _list_of(str, "a list of names"),
    "exceptions": _list_of(dict, "a list of tables"),
}
_EXCEPTION = {**_VARYING, "since": _VERSION, "until": _VERSION}
_TARGET: dict[str, Rule] = {
    "name": _TEXT,
    "event": _one_of(*EVAL_KEYS),
    **dict.fromkeys(DIRECTIONS, (is_number, "a number")),
}
_TOP: dict[str, Rule] = {
    "format_version": (lambda v: v == FORMAT_VERSION, f"{FORMAT_VERSION}, the newest that this release reads"),
    "benchmarks": (lambda v: isinstance(v, dict) and all(isinstance(b, dict) for b in v.values()), "a table of tables"),
}


@dataclass(frozen=True)
class Entry:
    """A benchmark with its exceptions, each valid from one ruleset until another."""

    usual: Benchmark
    exceptions: tuple[tuple[str, str, Benchmark], ...]

    def under(self, ruleset: str | None) -> Benchmark:
        for since, until, benchmark in self.exceptions:
            if ruleset and version_key(since) <= version_key(ruleset) <= version_key(until):
                return benchmark
        return self.usual


def read_table(path: str) -> dict[str, Entry]:
    text = read_text(path)
    try:
        document = tomllib.loads(text)
        _validate(document, _TOP, ("benchmarks",), "The table")
        return {name: _entry(name, keys) for name, keys in document["benchmarks"].items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError("invalid-table", f"Invalid TOML: {error}.", path) from error
    except ValueError as error:
        raise InputError("invalid-table", str(error), path) from error
    except RecursionError as error:
        raise InputError("too-large", "The table is nested too deeply.", path) from error


def _validate(keys: dict[str, Any], rules: dict[str, Rule], required: tuple[str, ...], where: str) -> None:
    for key, value in keys.items():
        if key not in rules:
            raise ValueError(f"{where}: {unknown('key', key, rules)}")
        accepts, description = rules[key]
        if not accepts(value):
            raise ValueError(f"{where}: {key} is {quoted(value)}, but must be {description}.")
    for key in required:
        if key not in keys:
            raise ValueError(f"{where}: {key} is missing. It must be {rules[key][1]}.")


def _entry(name: str, keys: dict[str, Any]) -> Entry:
    if not re.fullmatch(r"[\w.+-]+", name):
        raise ValueError(f"The benchmark name {quoted(name)} may hold only letters, digits and . _ + -")
    _validate(keys, _BENCHMARK, ("runs", "position", "unit", "targets"), name)
    exceptions = []
    for changes in keys.get("exceptions", []):
        _validate(changes, _EXCEPTION, (), f"{name}.exceptions")
        since, until = full_version(changes.get("since", "0")), full_version(changes.get("until", "999"))
        exceptions.append((str(since), str(until), _benchmark(name, keys | changes)))
    return Entry(_benchmark(name, keys), tuple(exceptions))


def _benchmark(name: str, keys: dict[str, Any]) -> Benchmark:
    keys = {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}
    keys["targets"] = tuple(_target(name, target) for target in keys["targets"])
    reading = Reading(**{f.name: keys[f.name] for f in fields(Reading) if f.name in keys})
    benchmark = Benchmark(name, reading=reading, **{f.name: keys[f.name] for f in fields(Benchmark) if f.name in keys})
    if 2 * benchmark.trim >= benchmark.runs:
        raise ValueError(f"{name}: trimming {benchmark.trim} at each end leaves none of {benchmark.runs} runs.")
    return benchmark


def _target(benchmark: str, keys: dict[str, Any]) -> Target:
    _validate(keys, _TARGET, ("name",), f"{benchmark}.targets")
    directions = [key for key in keys if key in DIRECTIONS]
    if len(directions) != 1:
        raise ValueError(f"{benchmark}.targets: each target needs exactly one of {', '.join(DIRECTIONS)}.")
    return Target(keys["name"], directions[0], keys[directions[0]], keys.get("event", EVAL_KEYS[0]))
