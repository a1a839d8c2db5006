"""`rcp-tool plan`."""

import collections
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from rcp_checker.analysis.forecast.batch_size_option import (
    BatchSizeOption,
    Candidate,
    against_best,
    best_of,
    is_tied,
    option_for,
)
from rcp_checker.analysis.forecast.suggested_settings import of_peer
from rcp_checker.base.files import Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe_of, json_keys
from rcp_checker.base.values import to_number
from rcp_checker.base.words import figure, quoted
from rcp_checker.commands import options
from rcp_checker.commands.options import Names, Option, as_names, require_interval
from rcp_checker.commands.plan_pilots import broken_by_pilots, measured
from rcp_checker.commands.session import Session
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.peers import Peer, Peers

MOST_NEAREST = 5


@json_keys("organisation system accelerators accelerator batch_size score_minutes settings free_settings broken_rule")
@dataclass(frozen=True)
class PublishedSystem:
    """A published result, as a starting point."""

    organisation: str | None
    system: str | None
    accelerators: int
    accelerator: str | None
    batch_size: float
    score_minutes: float | None
    settings: dict[str, Any] = field(hash=False)
    free_settings: tuple[str, ...] = ()
    broken_rule: str | None = None


@json_keys("batch_size has_rcp min_mean peer_results broken_rule")
@dataclass(frozen=True)
class KnownBatchSize:
    """What is known at one batch size."""

    batch_size: float
    has_rcp: bool
    min_mean: float | None
    peer_results: int
    broken_rule: str | None = None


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
    options: tuple[BatchSizeOption, ...]
    best_batch_size: float | None
    tied_batch_sizes: tuple[float, ...]
    nearest: tuple[PublishedSystem, ...]
    batch_sizes: tuple[KnownBatchSize, ...]
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]

    def to_dataframe(self) -> DataFrame:
        """One row for each option."""
        return dataframe_of(self.options, BatchSizeOption)


def plan(
    benchmark: Annotated[str, Option("BENCHMARK", "The benchmark's name. `rcp-tool show` lists them.")],
    *,
    throughput: Annotated[
        Mapping[int, float] | Names | None,
        Option("--throughput BS=RATE", "Give the samples per second at a batch size, with evals.", repeats=True),
    ] = None,
    from_: Annotated[
        Paths | None,
        Option("--from PATH", "Take the speed and the convergence from these pilot logs.", repeats=True),
    ] = None,
    accelerators: Annotated[
        int | None, Option("--accelerators N", "List the published systems nearest to this size.", parse=int)
    ] = None,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    peers: options.PeersPath = None,
    eval_interval: options.EvalInterval = None,
) -> Plan:
    """Find the batch size that will score best, among those that the rules allow.

    `throughput` is {64: 700}, or "64=700" as on the command line. The pilots of `from_` need not converge.
    """
    if accelerators is not None and not 1 <= accelerators <= 10**9:
        raise UsageError(f"--accelerators is {accelerators}, but must be a positive whole number.")
    require_interval(eval_interval)
    session, pilots = Session.of(locals(), any_round=True), as_paths(from_ or ())
    curve, findings = session.curve(benchmark, pilots)
    name, session = curve.benchmark.name, session.under(curve.ruleset)
    others = session.peers(peers)
    allowed = SettingRules.of(curve, session.checkout)
    candidates, notes = measured(pilots, session.loader, curve.benchmark) if pilots else ({}, [])
    for size, timing in _stated(throughput, curve.benchmark).items():
        candidates[size] = Candidate(size, timing, candidates[size].pilots if size in candidates else ())
    choices = [option_for(candidates[size], curve, allowed, others, eval_interval) for size in sorted(candidates)]
    best = best_of(choices)
    nearest = _nearest(allowed, others, accelerators) if accelerators else ()
    if allowed.why_no_files:
        notes.append(f"Batch sizes and settings are not held against the compliance rules. {allowed.why_no_files}")
    of_pilots = (finding for each in candidates.values() for finding in broken_by_pilots(each, allowed))
    if accelerators and not nearest:
        notes.append(f"No result of {name} with a system's size is among {others.source}. --peers takes a round.")
    return Plan(
        benchmark=name,
        ruleset=curve.ruleset,
        unit=curve.benchmark.unit,
        required_runs=curve.benchmark.runs,
        peers_source=others.source,
        options=tuple(against_best(option, best) if best else option for option in choices),
        best_batch_size=best.batch_size if best else None,
        tied_batch_sizes=tuple(each.batch_size for each in choices if best and is_tied(each, best)),
        nearest=nearest,
        batch_sizes=tuple(_coverage(curve, allowed, others)),
        notes=tuple(notes),
        findings=(*_forbidden(choices, allowed), *of_pilots, *findings),
    )


def _forbidden(options: Iterable[BatchSizeOption], rules: SettingRules) -> Iterator[Finding]:
    for option in options:
        if option.broken_rule:
            message = f"Batch size {figure(option.batch_size)} cannot be submitted: {option.broken_rule}."
            yield Finding.of(rules.finding_code(BATCH_SIZE, option.batch_size, {}), message).concerning(
                figure(option.batch_size)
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


def _nearest(rules: SettingRules, peers: Peers, accelerators: int) -> tuple[PublishedSystem, ...]:
    """Among systems of equal size, the one with the best score comes first."""
    sized = [(peer, peer.accelerators) for peer in peers.of(rules.benchmark) if peer.accelerators]
    sized.sort(key=lambda each: (times_apart(each[1], accelerators), each[0].score_minutes or math.inf))
    return tuple(_system(peer, size, rules) for peer, size in sized[:MOST_NEAREST])


def _system(peer: Peer, accelerators: int, rules: SettingRules) -> PublishedSystem:
    usual = of_peer(rules, peer.batch_size, peer)
    return PublishedSystem(
        organisation=peer.organisation,
        system=peer.system,
        accelerators=accelerators,
        accelerator=peer.accelerator,
        batch_size=peer.batch_size,
        score_minutes=peer.score_minutes,
        settings=usual.settings,
        free_settings=usual.free_settings,
        broken_rule=rules.batch_size_problem(peer.batch_size),
    )


def _coverage(curve: Curve, rules: SettingRules, peers: Peers) -> Iterator[KnownBatchSize]:
    counts = collections.Counter(peer.batch_size for peer in peers.of(curve.benchmark))
    for size in sorted({*counts, *(point.batch_size for point in curve.points)}):
        limit, has_rcp = curve.limit_at(size), curve.point_at(size) is not None
        yield KnownBatchSize(
            size, has_rcp, limit.min_mean if limit else None, counts[size], rules.batch_size_problem(size)
        )
