"""The reference data in use: the data that ships in the package, and a user's own, which takes precedence."""

import functools
import os
import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import InputError, UsageError
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.words import listed, unknown
from rcp_checker.reference.benchmark import Benchmark, letters
from rcp_checker.reference.benchmark_table import BenchmarkEntry, read_table
from rcp_checker.reference.curve import Curve, RcpSource, build_curve
from rcp_checker.reference.faults import require_usable, unusable
from rcp_checker.reference.installed import PACKAGE, RCPS, release_name
from rcp_checker.reference.records import RcpFile, Record, read_records
from rcp_checker.reference.rulesets import SHIPPED, full_version, how_to_use_installed, stated_ruleset, version_key
from rcp_checker.stats.official import Method

_IN_A_CHECKOUT = (f"{PACKAGE}/{RCPS}", RCPS)
TABLE_NAME = "benchmarks.toml"
_DESCRIBE_IT = (
    "Also give `--benchmarks table.toml`, where that file has a table [benchmarks.{name}] with its `runs`, `position`, "
    "`unit` and `targets`. docs/reference/own-data.md has an example."
)

_ROUND = re.compile(r"(training|hpc)_(\d{1,3}\.\d{1,3}\.\d{1,3})")


@json_keys("usage ruleset benchmarks")
@dataclass(frozen=True)
class Round:
    """One ruleset, and the benchmarks that it has RCPs for."""

    usage: str
    ruleset: str
    benchmarks: tuple[str, ...]


class RcpPath(NamedTuple):
    """What the official tools know of an RCP file, by a path such as training_5.1.0/rcps_bert.json."""

    name: str
    usage: str
    ruleset: str

    @classmethod
    def of(cls, file: Path) -> "RcpPath":
        usage, _, ruleset = file.parent.name.partition("_")
        return cls(file.stem.removeprefix("rcps_"), usage, ruleset)


def rcp_files(path: str | Path) -> list[Path]:
    """Find the RCP files at a path: the file itself, or those in a folder and its `{usage}_{ruleset}` folders.

    A checkout of mlcommons/logging is such a folder too.
    """
    path = Path(path)
    if not path.is_dir():
        return [path]
    path = next((path / part for part in _IN_A_CHECKOUT if _files_of_rounds(path / part)), path)
    named = sorted(path.glob("rcps_*.json")) + _files_of_rounds(path)
    return named or sorted(path.glob("*.json"))


def _files_of_rounds(path: Path) -> list[Path]:
    return sorted(file for file in path.glob("*/rcps_*.json") if _ROUND.fullmatch(file.parent.name))


def shipped_name() -> str:
    """The release of mlperf-logging whose RCPs ship with rcp-check."""
    return (SHIPPED / "SOURCE").read_text(encoding="utf-8").strip()


@functools.cache
def _shipped_table() -> dict[str, BenchmarkEntry]:
    return read_table(str(SHIPPED / TABLE_NAME))


def _files_by_round(folder: Path) -> dict[tuple[str, str], Path]:
    """The RCP file of each benchmark and ruleset."""
    named = {RcpPath.of(file): file for file in _files_of_rounds(folder)}
    return {(each.name, each.ruleset): file for each, file in named.items()}


@functools.cache
def _shipped_files() -> dict[tuple[str, str], Path]:
    return _files_by_round(SHIPPED)


def _points(records: Iterable[Record]) -> dict[int, list[float]]:
    """All that a verdict takes from an RCP file."""
    return {record.batch_size: sorted(record.runs) for record in records}


def _has_points(path: PathLike, records: Iterable[Record]) -> bool:
    return _points(read_records(os.fspath(path)).records) == _points(records)


def differing_file(curve: Curve, official_folder: str) -> str | None:
    """Find this curve's RCP file in a folder `mlperf_logging`, if the points there differ from the curve's."""
    name, round_name = f"rcps_{curve.benchmark.name}.json", f"{curve.benchmark.usage}_{curve.ruleset}"
    path = os.path.join(official_folder, RCPS, round_name, name)
    return path if os.path.isfile(path) and not _has_points(path, (point.record for point in curve.points)) else None


class Catalog:
    """Look up benchmarks and curves by name and ruleset. Malformed data from the user raises UsageError.

    With `official_folder`, a folder `mlperf_logging`, its RCPs are laid over the shipped ones, and `rcps` over both.
    """

    def __init__(
        self, rcps: PathLike | None = None, benchmarks: PathLike | None = None, official_folder: str | None = None
    ) -> None:
        self.table = dict(_shipped_table())
        if rcps and os.path.isfile(beside := os.path.join(rcps, TABLE_NAME)):
            self.table |= read_table(beside)
        if benchmarks:
            self.table |= read_table(os.fspath(benchmarks))
        self._own_table = bool(benchmarks)
        official = _files_by_round(Path(official_folder, RCPS)) if official_folder else {}
        self._files = _shipped_files() | official
        self._official_name = release_name(official_folder) if official_folder else ""
        # A user's file holds for the ruleset of its folder if a whole tree of rulesets was given, else for any.
        self.custom: dict[tuple[str, str | None], RcpFile] = {}
        # A faulty file in such a tree, or one for a benchmark that is new to us, stops only the checks that need it.
        self._refused: dict[tuple[str, str], UsageError] = {}
        self._curves: dict[tuple[str, str, Method, bool], Curve] = {}
        self._keys: dict[str, frozenset[str]] = {}
        if rcps:
            self._add_path(Path(rcps))

    def _add_path(self, path: Path) -> None:
        files = rcp_files(path)
        if not files:
            raise UsageError(f"{path} holds no rcps_*.json file, and no folder of them such as training_5.1.0.")
        for file in files:
            in_subfolder, named = path not in (file, file.parent), RcpPath.of(file)
            try:
                self.add(read_records(str(file)), named.ruleset if in_subfolder else None)
            except UsageError as error:
                if not in_subfolder:
                    raise
                self._refused[named.name, named.ruleset] = error
        if not self.custom:
            raise next(iter(self._refused.values()))

    def add(self, file: RcpFile, ruleset: str | None = None) -> None:
        """Use the RCPs of one file in place of the shipped ones."""
        require_usable(file.path, file.faults)
        benchmark = self.benchmark_of(file, ruleset)
        require_usable(file.path, unusable(file.records, benchmark))
        if other := self.custom.get((benchmark.name, ruleset)):
            raise UsageError(f"{other.path} and {file.path} both hold RCPs for {benchmark.name}. Name one of them.")
        self.custom[benchmark.name, ruleset] = file

    def benchmark_of(self, file: RcpFile, ruleset: str | None = None) -> Benchmark:
        """The benchmark that most of a file's records name."""
        named = statistics.mode(record.benchmark for record in file.records)
        name = next((name for name, entry in self.table.items() if named in entry.usual.aliases), named)
        return self.benchmark(named if named in self.table else name, ruleset, file.path)

    def spelled(self, name: str) -> str:
        """The table's spelling of a name such as GPT-OSS-20B. A name that the table lacks is returned unchanged."""
        if name in self.table:
            return name
        return next((known for known in self.table if letters(known) == letters(name)), name)

    def with_working_name(self, name: str) -> str | None:
        """The benchmark whose reference logs use this name for it, if there is one."""
        return next((real for real, entry in self.table.items() if entry.usual.has_working_name(name)), None)

    def benchmark(self, name: str, ruleset: str | None = None, file: str | None = None) -> Benchmark:
        if (name := self.spelled(name)) not in self.table:
            advice = "To add a benchmark, describe it in a table and give that with --benchmarks."
            message = f"{unknown('benchmark', name, sorted(self.table))} {advice}"
            if installed := how_to_use_installed(name):
                message = f"{name} is newer than the benchmark table. {installed} {_DESCRIBE_IT.format(name=name)}"
            if real := self.with_working_name(name):
                message = (
                    f"{name} is the reference's working name for {real}. Only the logs of `rcp-tool author`, `lint`, "
                    f'`runs` and `plan` may use it. Everywhere else, and in a submission, the name must be "{real}".'
                )
            raise InputError("unknown-benchmark", message, file)
        return self.table[name].under(ruleset)

    def rounds(self) -> list[Round]:
        names: dict[tuple[str, str], set[str]] = {}
        for name, ruleset in [*self._files, *self.custom]:
            if ruleset and name in self.table:
                names.setdefault((self.table[name].usual.usage, ruleset), set()).add(name)
        order = sorted(names, key=lambda key: (key[0] != "training", version_key(key[1])))
        return [Round(*key, tuple(sorted(names[key]))) for key in order]

    def parse_ruleset(self, text: str | None, any_round: bool = False) -> str | None:
        """Parse a ruleset that the user typed.

        One that we do not ship is accepted only if it has a dot in it, and either `any_round` is set or the user gave
        data of their own.
        """
        if text is None:
            return None
        known = sorted({each.ruleset for each in self.rounds()}, key=version_key)
        text = str(text)
        version = full_version(text)
        may_be_new = "." in text and (any_round or self._own_table or self.custom)
        if version is None or not (version in known or may_be_new):
            installed = how_to_use_installed(ruleset=version) if version else None
            raise UsageError(installed or unknown("ruleset", text, known))
        return version

    def rulesets_with(self, name: str) -> list[str]:
        """The rulesets that have a benchmark, oldest first.

        A benchmark that belongs to no ruleset goes with the newest ruleset of its usage.
        """
        rounds = [each for each in self.rounds() if each.usage == self.benchmark(name).usage]
        return [each.ruleset for each in rounds if name in each.benchmarks] or [rounds[-1].ruleset]

    def newest_with(self, names: Iterable[str]) -> dict[str, str]:
        """Choose a ruleset for each benchmark.

        That is the newest one that has all the named benchmarks of the same usage or, failing that, the newest one that
        has this benchmark.
        """
        options = {name: self.rulesets_with(name) for name in set(names)}
        placed = {name for name, ruleset in [*self._files, *self.custom] if ruleset} & options.keys()

        def shared(name: str) -> set[str]:
            """A benchmark that belongs to no ruleset does not narrow the choice, and goes with the others."""
            usage = self.benchmark(name).usage
            peers = [set(options[other]) for other in placed if self.benchmark(other).usage == usage]
            return set.intersection(*peers) if peers else set()

        return {name: max(shared(name) or own, key=version_key) for name, own in options.items()}

    def ruleset_for(self, name: str, typed: str | None, paths: Iterable[str] = ()) -> tuple[str, bool]:
        """The ruleset of one benchmark, whose round need not be shipped, and whether it had to be assumed."""
        stated = stated_ruleset(self.parse_ruleset(typed, any_round=True), paths)
        return stated or self.newest_with([name])[name], not stated

    def custom_file(self, name: str, ruleset: str) -> RcpFile | None:
        return self.custom.get((name, ruleset)) or self.custom.get((name, None))

    def keys_of(self, name: str) -> frozenset[str]:
        """The hyperparameters that a benchmark's RCPs name, in any round."""
        if name not in self._keys:
            files = [read_records(str(path)) for (each, _), path in self._files.items() if each == name]
            files += [file for (each, _), file in self.custom.items() if each == name]
            self._keys[name] = frozenset(key for file in files for each in file.records for key in each.hyperparameters)
        return self._keys[name]

    def require_custom(self, name: str, ruleset: str) -> None:
        """Refuse --rcps if it has nothing for this benchmark, so that the shipped RCPs are not used unnoticed."""
        if self.custom and not self.custom_file(name, ruleset):
            raise UsageError(f"--rcps holds no RCPs for {name} in {ruleset}.")

    def file(self, name: str, ruleset: str) -> tuple[RcpFile, RcpSource]:
        if refused := self._refused.get((name, ruleset)):
            raise refused
        if custom := self.custom_file(name, ruleset):
            return custom, RcpSource(custom.path, custom.sha256, shipped=False)
        if (name, ruleset) not in self._files:
            raise self._absent(name, ruleset)
        path, shipped_path = self._files[name, ruleset], _shipped_files().get((name, ruleset))
        file = read_records(str(path))
        require_usable(file.path, file.faults)
        ours = path == shipped_path
        release = shipped_name() if ours else self._official_name
        alike = shipped_path is not None and (ours or _has_points(shipped_path, file.records))
        return file, RcpSource(f"{release}, {path.parent.name}/{path.name}", file.sha256, alike, release)

    def _absent(self, name: str, ruleset: str) -> InputError:
        usage = self.benchmark(name).usage
        rulesets = [each.ruleset for each in self.rounds() if name in each.benchmarks]
        advice = f"Give --ruleset with one of {listed(rulesets)}, or --rcps." if rulesets else "Give them with --rcps."
        advice = how_to_use_installed(name, ruleset) or advice
        return InputError("not-in-ruleset", f"{name} has no RCPs in {usage} {ruleset}. {advice}")

    def curve(self, name: str, ruleset: str, method: Method = "official", prune: bool = True) -> Curve:
        key = (name, ruleset, method, prune)
        if key not in self._curves:
            benchmark = self.benchmark(name, ruleset)
            file, source = self.file(name, ruleset)
            require_usable(file.path, unusable(file.records, benchmark))
            self._curves[key] = build_curve(benchmark, ruleset, file.records, source, method, prune)
        return self._curves[key]

    def curve_if_any(self, name: str, ruleset: str, method: Method = "official") -> Curve | None:
        held = self.custom_file(name, ruleset) or (name, ruleset) in self._files
        return self.curve(name, ruleset, method) if held else None
