"""`rcp-tool plan`."""

import collections
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from rcp_checker.analysis.forecast.plan import (
    Option,
    best_of,
    cannot_be_told_apart,
    option_at,
    with_gain,
)
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.commands.arguments import as_names, require_interval
from rcp_checker.commands.pilot_speeds import measured
from rcp_checker.commands.session import Session
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.peers import Peers
from rcp_checker.submission.loading import ReadingOptions

if TYPE_CHECKING:
    import pandas as pd

MOST_NEAREST = 5


@json_keys("organisation system accelerators accelerator batch_size score_minutes settings")
@dataclass(frozen=True)
class System:
    """A published result, as a starting point."""

    organisation: str | None
    system: str | None
    accelerators: int
    accelerator: str | None
    batch_size: float
    score_minutes: float | None
    settings: dict[str, Any] = field(hash=False)


@json_keys("batch_size has_rcp min_mean peer_results")
@dataclass(frozen=True)
class Coverage:
    """What is known at one batch size."""

    batch_size: float
    has_rcp: bool
    min_mean: float | None
    peer_results: int


@json_keys(
    "benchmark ruleset unit required_runs peers_source options best_batch_size tied_batch_sizes nearest",
    "batch_sizes notes findings",
)
@dataclass(frozen=True, kw_only=True)
class Plan(Outcome):
    benchmark: str
    ruleset: str
    unit: str
    required_runs: int
    peers_source: str
    options: tuple[Option, ...]
    best_batch_size: float | None
    tied_batch_sizes: tuple[float, ...]
    nearest: tuple[System, ...]
    batch_sizes: tuple[Coverage, ...]
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each option."""
        return dataframe(map(vars, self.options), [each.name for each in fields(Option)])


def plan(
    benchmark: str,
    *,
    throughput: Mapping[int, float] | str | Iterable[str] | None = None,
    from_: Paths | None = None,
    accelerators: int | None = None,
    eval_interval: float | None = None,
    ruleset: str | None = None,
    peers: PathLike | None = None,
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
) -> Plan:
    """Which batch size will score best.

    Args:
        throughput: Samples a second by batch size, evals included: {64: 700}, or "64=700" as on the command line.
        from_: Pilot logs to measure it from. They need not converge.
        accelerators: List the published systems that are nearest to this size.
    """
    if accelerators is not None and not 1 <= accelerators <= 10**9:
        raise UsageError(f"--accelerators is {accelerators}, but must be a positive whole number.")
    require_interval(eval_interval)
    catalog, pilots = Catalog(rcps, benchmarks), as_paths(from_ or ())
    session = Session(catalog, ReadingOptions(catalog.parse_ruleset(ruleset, any_round=True)))
    curve, findings = session.curve(benchmark, pilots)
    name, session = curve.benchmark.name, session.under(curve.ruleset)
    others = session.peers(peers)
    speeds, notes = measured(pilots, session.loader, curve.benchmark) if pilots else ({}, [])
    speeds |= _stated(throughput, curve.benchmark)
    options = [option_at(curve, size, speeds[size], others, eval_interval) for size in sorted(speeds)]
    best = best_of(options)
    rivals = [each for each in options if best and each is not best and each.match != "above"]
    nearest = _nearest(curve, others, accelerators) if accelerators else ()
    if accelerators and not nearest:
        notes.append(f"No result of {name} with a system's size is among {others.source}. --peers takes a round.")
    return Plan(
        benchmark=name,
        ruleset=curve.ruleset,
        unit=curve.benchmark.unit,
        required_runs=curve.benchmark.runs,
        peers_source=others.source,
        options=tuple(with_gain(option, best) for option in options),
        best_batch_size=best.batch_size if best else None,
        tied_batch_sizes=tuple(each.batch_size for each in rivals if best and cannot_be_told_apart(each, best)),
        nearest=nearest,
        batch_sizes=tuple(_coverage(curve, others)),
        notes=tuple(notes),
        findings=findings,
    )


def _stated(throughput: Mapping[int, float] | str | Iterable[str] | None, benchmark: Benchmark) -> dict[float, Timing]:
    texts = (
        [f"{size}={rate}" for size, rate in throughput.items()]
        if isinstance(throughput, Mapping)
        else as_names(throughput)
    )
    speeds: dict[float, Timing] = {}
    for text in texts:
        size, rate = (to_number(part) or 0 for part in text.partition("=")[::2])
        if not (isinstance(size, int) and size >= 1 and rate >= 1e-6):
            raise UsageError(
                f"The throughput {quoted(text)} must be a batch size and samples a second, such as 64=700."
            )
        if size in speeds:
            raise UsageError(f"--throughput gives batch size {size} twice. Keep one.")
        if (samples := benchmark.samples_in_a_unit(size)) is None:
            raise UsageError(
                f"{benchmark.name} counts {benchmark.unit}, and the table does not say how many samples make one. "
                "Give pilot logs with --from, or a table with samples_per_unit with --benchmarks."
            )
        speeds[size] = Timing(rate / samples)
    return speeds


def _nearest(curve: Curve, peers: Peers, accelerators: int) -> tuple[System, ...]:
    """Of equal size, the best score first."""
    systems = [
        System(
            p.organisation,
            p.system,
            p.accelerators,
            p.accelerator,
            p.batch_size,
            p.score_minutes,
            curve.benchmark.hyperparameters_in(p.settings),
        )
        for p in peers.of(curve.benchmark)
        if p.accelerators
    ]
    systems.sort(key=lambda each: (times_apart(each.accelerators, accelerators), each.score_minutes or math.inf))
    return tuple(systems[:MOST_NEAREST])


def _coverage(curve: Curve, peers: Peers) -> Iterator[Coverage]:
    counts = collections.Counter(peer.batch_size for peer in peers.of(curve.benchmark))
    for size in sorted({*counts, *(point.batch_size for point in curve.points)}):
        limit = curve.limit_at(size)
        yield Coverage(size, curve.point_at(size) is not None, limit.min_mean if limit else None, counts[size])
