"""Read benchmark tables: the shipped one, and users' own. docs/reference/own-data.md describes the keys."""

import re
import tomllib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import InputError
from rcp_checker.base.words import quoted
from rcp_checker.mllog.eval_spec import DIRECTIONS, EvalSpec, Target
from rcp_checker.reference.benchmark import Benchmark, TiedSetting
from rcp_checker.reference.rulesets import VERSION, full_version, version_key
from rcp_checker.reference.schedule import Schedule, Term
from rcp_checker.reference.validation import Keys, validated

Text = Annotated[str, Meta(min_length=1, description="text")]
NameList = Annotated[tuple[str, ...], Meta(description="a list of names")]
Amount = Annotated[float, Meta(ge=0, le=1e18, description="a number, 0 or more")]
RulesetName = Annotated[str, Meta(pattern=rf"^\s*[vV]?{VERSION}\s*$", description='a ruleset such as "5.1.0"')]
Flag = Annotated[bool, Meta(description="true or false")]
RunCount = Annotated[int, Meta(ge=3, le=100, description="a whole number from 3 to 100")]


class _Target(Keys, frozen=True):
    name: Text
    event: Literal["eval_accuracy", "eval_error"] = "eval_accuracy"
    at_least: Term | None = None
    at_most: Term | None = None
    above: Term | None = None
    below: Term | None = None


Targets = Annotated[list[_Target], Meta(min_length=1, description='a list such as [{ name = "loss", at_most = 3.3 }]')]


class _Varying(Keys, kw_only=True, frozen=True):
    """The keys that may differ between rulesets. None leaves a key as it is, or at its default."""

    trim: Annotated[int, Meta(ge=0, le=50, description="a whole number from 0 to 50")] | None = None
    decimals: Annotated[int, Meta(ge=0, le=9, description="a whole number from 0 to 9")] | None = None
    metric_key: Text | None = None
    any_order: Flag | None = None
    allowance: Amount | None = None
    rules_allowance: Amount | None = None
    runs_key: Literal["Epochs to converge", "samples to converge"] | None = None
    hyperparameters: NameList | None = None
    schedule: Schedule | None = None
    samples_per_unit: Annotated[float, Meta(gt=0, le=1e18, description="a number above 0")] | None = None
    smallest_batch_size: Amount | None = None
    spread_between_results: Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")] | None = None
    gap_shape: bool | None = None
    """Tables of earlier releases have it. It is ignored."""
    loss_spread: Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")] | None = None
    may_borrow: Flag | None = None
    tied_settings: Annotated[tuple[TiedSetting, ...], Meta(description="a list of tables")] | None = None


class _Exception(_Varying, kw_only=True, frozen=True):
    since: RulesetName = "0"
    until: RulesetName = "999"
    runs: RunCount | None = None
    position: Text | None = None
    unit: Text | None = None
    targets: Targets | None = None

    def covers(self, ruleset: str) -> bool:
        since, until = (version_key(str(full_version(each))) for each in (self.since, self.until))
        return since <= version_key(ruleset) <= until


class _Benchmark(_Varying, kw_only=True, frozen=True):
    runs: RunCount
    position: Text
    unit: Text
    targets: Targets
    usage: Literal["training", "hpc"] | None = None
    samples_event: Text | None = None
    has_rcps: Flag | None = None
    aliases: NameList | None = None
    working_names: NameList | None = None
    exceptions: Annotated[tuple[_Exception, ...], Meta(max_length=100, description="a list of up to 100 tables")] = ()


class _Table(Keys, frozen=True):
    benchmarks: Annotated[dict[str, Any], Meta(description="a table of tables")]
    format_version: Annotated[int, Meta(ge=1, le=3, description="1, 2 or 3, the newest that this release reads")] = 1


class BenchmarkEntry:
    """A benchmark with its exceptions. All exceptions that cover a ruleset apply to it, in order."""

    def __init__(self, name: str, keys: _Benchmark) -> None:
        self._name, self._keys = name, keys
        self.usual = _benchmark(name, [keys])
        self._under: dict[str | None, Benchmark] = {None: self.usual}
        # Which exceptions apply changes only where one begins or ends, so this meets every faulty combination.
        for each in keys.exceptions:
            major, minor, patch = version_key(str(full_version(each.until)))
            for ruleset in (full_version(each.since), f"{major}.{minor}.{patch + 1}"):
                self.under(ruleset)

    def under(self, ruleset: str | None) -> Benchmark:
        if ruleset not in self._under:
            applied = [each for each in self._keys.exceptions if each.covers(str(ruleset))]
            self._under[ruleset] = _benchmark(self._name, [self._keys, *applied]) if applied else self.usual
        return self._under[ruleset]


def read_table(path: str) -> dict[str, BenchmarkEntry]:
    text = read_text(path)
    try:
        table = validated(tomllib.loads(text), _Table, "The table")
        return {name: _entry(name, keys) for name, keys in table.benchmarks.items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError("invalid-table", f"Invalid TOML: {error}.", path) from error
    except ValueError as error:
        raise InputError("invalid-table", str(error), path) from error
    except RecursionError as error:
        raise InputError("too-large", "The table is nested too deeply.", path) from error


def _entry(name: str, keys: object) -> BenchmarkEntry:
    if not re.fullmatch(r"[\w.+-]+", name):
        raise ValueError(f"The benchmark name {quoted(name)} may hold only letters, digits and . _ + -")
    return BenchmarkEntry(name, validated(keys, _Benchmark, name))


def _benchmark(name: str, layers: list[_Varying]) -> Benchmark:
    keys = {key: value for layer in layers for key, value in msgspec.structs.asdict(layer).items() if value is not None}
    keys["targets"] = tuple(_target(name, target) for target in keys["targets"])
    spec = EvalSpec(**{key: keys[key] for key in EvalSpec.__struct_fields__ if key in keys})
    benchmark = Benchmark(
        name, eval_spec=spec, **{key: keys[key] for key in Benchmark.__struct_fields__ if key in keys}
    )
    if 2 * benchmark.trim >= benchmark.runs:
        raise ValueError(f"{name}: trimming {benchmark.trim} at each end leaves none of {benchmark.runs} runs.")
    return benchmark


def _target(benchmark: str, keys: _Target) -> Target:
    directions = [direction for direction in DIRECTIONS if getattr(keys, direction) is not None]
    if len(directions) != 1:
        raise ValueError(f"{benchmark}.targets: each target needs exactly one of {', '.join(DIRECTIONS)}.")
    return Target(keys.name, directions[0], getattr(keys, directions[0]), keys.event)
