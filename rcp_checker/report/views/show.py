"""`rcp-tool show`."""

import collections
import json
from typing import TYPE_CHECKING

from rcp_checker.base.words import figure, fixed, listed
from rcp_checker.commands.show import Listing, Overview, PointView
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.views.coverage import coverage_answer, coverage_tables
from rcp_checker.report.views.evidence import risk_facts
from rcp_checker.report.views.phrases import match_phrase, schedule_phrase, source_label

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import Forecast


def listing_blocks(listing: Listing) -> list[Block]:
    rounds = [(f"{each.usage} {each.ruleset}", ", ".join(each.benchmarks)) for each in listing.rulesets]
    rounds += [("--rcps", ", ".join(listing.custom))] if listing.custom else []
    hint = Para("To see the RCPs of one of them, run `rcp-tool show BENCHMARK --ruleset R`.")
    return [Heading(f"Rulesets and their RCPs, from {listing.source}", 1), *([Facts(rounds)] if rounds else []), hint]


def overview_blocks(overview: Overview) -> list[Block]:
    """What was asked comes first: how the RCPs served a round, and the risk at a batch size. The RCPs follow."""
    coverage = overview.coverage
    return [
        Heading(f"{overview.benchmark}, {overview.usage} {overview.ruleset}", 1),
        *(coverage_answer(coverage, overview.benchmark) if coverage else ()),
        *finding_items(overview.findings),
        *(coverage_tables(coverage, overview.unit) if coverage else ()),
        *(block for forecast in overview.at for block in _forecast_blocks(forecast, overview.unit)),
        *_point_blocks(overview),
        *([] if coverage else _detail_blocks(overview.points)),
    ]


def _point_blocks(overview: Overview) -> list[Block]:
    header = ("batch size", "runs", "mean", "stdev", "limit", "")
    reading = (
        f"A result is {overview.required_runs} runs, each trained until it has {overview.target}. It passes if the "
        f"mean number of {overview.unit} that they needed is at or above the limit for its batch size."
    )
    return [
        Heading(f"The RCPs, in {overview.unit}", 3),
        Table(header, ">>>>><", [_row(point) for point in overview.points]),
        Para(reading),
        *note_items(overview.notes),
        Facts([("Method", overview.method), ("RCP data", source_label(overview.rcp_source))]),
    ]


def _detail_blocks(points: tuple[PointView, ...]) -> list[Block]:
    return [
        Heading("Where the reference's runs converged, and how many did so there", 3),
        Facts([(figure(point.batch_size), _run_counts(point)) for point in points]),
        *_hyperparameter_blocks(points),
    ]


def _row(point: PointView) -> Row:
    figures = map(figure, (point.batch_size, len(point.runs), point.mean, point.stdev, point.min_mean))
    pruning = f"pruned by {' and '.join(map(str, point.pruned_by))}" if point.pruned else ""
    return Row((*figures, pruning), "dim" if point.pruned else None)


def _run_counts(point: PointView) -> str:
    return listed((f"{run:.15g} ({count})" for run, count in sorted(collections.Counter(point.runs).items())), 40)


def _hyperparameter_blocks(points: tuple[PointView, ...]) -> list[Block]:
    settings = [[f"{key}={json.dumps(value)}" for key, value in point.hyperparameters.items()] for point in points]
    shared = set(settings[0]).intersection(*settings)
    rows = [("all", [setting for setting in settings[0] if setting in shared])]
    rows += [
        (figure(p.batch_size), [s for s in own if s not in shared]) for p, own in zip(points, settings, strict=True)
    ]
    facts = [(label, ", ".join(values)) for label, values in rows if values]
    return [Heading("Hyperparameters by batch size", 3), Facts(facts)] if facts else []


def _forecast_blocks(forecast: "Forecast", unit: str) -> list[Block]:
    facts = [("Match", "It is above the largest RCP, so any result here is missing-rcp.")]
    if forecast.min_mean is not None:
        source = match_phrase(forecast.match, forecast.rcp_batch_sizes).removeprefix("interpolated ")
        facts = [
            ("Match", f"{forecast.match}: {source}"),
            ("Limit", f"{figure(forecast.min_mean)} {unit}; the reference's mean is {figure(forecast.rcp_mean)}"),
        ]
    if forecast.schedule:
        facts.append(("Rules' schedule", schedule_phrase(forecast.schedule, unit)))
    if forecast.first_passing_eval is not None:
        first = f"{figure(forecast.first_passing_eval)}, with evals {figure(forecast.eval_interval)} apart"
        facts.append(("First passing eval", first))
    if forecast.expected_scaling_factor is not None:
        facts.append(("Expected factor", fixed(forecast.expected_scaling_factor, 4)))
    heading = Heading(f"At batch size {figure(forecast.batch_size)}", 3)
    return [heading, Facts([*facts, *risk_facts(forecast)]), *note_items(forecast.notes)]
