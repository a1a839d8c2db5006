"""What the review's scripts filter, sort and draw. Every figure and every user's text is ready for display."""

import collections
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from rcp_checker.base.outcome import plain
from rcp_checker.base.words import figure, printable, signed_percent
from rcp_checker.judging.attention import causes
from rcp_checker.judging.evidence import Band, Losses
from rcp_checker.judging.positions import without_values
from rcp_checker.judging.result import Result, RunRecord
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.mllog.eval_spec import Target
from rcp_checker.reference.curve import Curve
from rcp_checker.report import axis_ranges
from rcp_checker.report.formats.html.links import Link
from rcp_checker.report.views.check import figures_of
from rcp_checker.report.views.phrases import status_label, tone_of

MOST_EVALS = 300
"""For one run. A picture has no room for more."""
LAST_DATE_MS = 253_402_300_800_000
"""The end of the year 9999. A later time is no date, and has no place on a time line."""

Json = dict[str, Any]


def on_curves(links: Sequence[Link]) -> dict[Curve, list[Link]]:
    marked = collections.defaultdict(list)
    for link in links:
        if link.result.curve and link.mark:
            marked[link.result.curve].append(link)
    return dict(sorted(marked.items(), key=lambda item: (item[0].benchmark.name, item[0].ruleset)))


def curve_anchor(curve: Curve) -> str:
    return f"curve/{quote(printable(curve.benchmark.name), safe='')}/{curve.ruleset}"


def page_data(links: Sequence[Link]) -> Any:
    curves = on_curves(links)
    numbers = {link.key: number for number, marked in enumerate(curves.values()) for link in marked}
    results = [_listed(link) | _drawn(link.result) | {"curve": numbers.get(link.key)} for link in links]
    return plain({"results": results, "curves": [_curve(curve, marked) for curve, marked in curves.items()]})


def _listed(link: Link) -> Json:
    result = link.result
    return {
        "anchor": link.anchor,
        "mark": link.mark,
        "name": printable(link.name),
        "summary": _summary(result),
        "status": result.status,
        "label": status_label(result),
        "benchmark": result.benchmark and printable(result.benchmark),
        "organisation": result.organisation and printable(result.organisation),
        "attention": result.needs_attention,
        "codes": list(dict.fromkeys(finding.code for finding in result.findings)),
        "concerns": [cause.name for cause in causes([result])],
        "gravity": -(3 * STATUSES.index(result.status) + {"bad": 2, "warn": 1}.get(tone_of(result), 0)),
        "batch": result.batch_size,
        "mean": result.mean,
        "limit": result.min_mean,
        **figures_of(result)._asdict(),
        "refused": None if result.not_compliant is None else len(result.not_compliant),
    }


def _summary(result: Result) -> str:
    percent = figures_of(result).margin
    margin = "" if percent is None else f", margin {signed_percent(percent)}"
    mean = f"mean {figure(result.mean)} {result.unit} at batch size {figure(result.batch_size)}"
    return printable(f"{status_label(result)}, {mean}{margin}")


def _drawn(result: Result) -> Json:
    """A result that was not measured against a curve still has its runs."""
    unknown = without_values(result)
    return {
        "unit": result.unit and printable(result.unit),
        "referenceMean": result.rcp_mean,
        "reference": [
            {"batch": point.batch_size, "runs": axis_ranges.near_runs(point), "count": len(point.record.runs)}
            for point in axis_ranges.reference_points(result)
        ],
        "runs": [_run(run, run not in unknown) for run in result.runs],
        **training_data(result, result.evidence.band if result.evidence else None),
        "loss": loss_data(result.explanation.loss if result.explanation else None),
    }


def _run(run: RunRecord, has_value: bool) -> Json:
    start, stop = (ms if ms is not None and 0 <= ms < LAST_DATE_MS else None for ms in (run.start_ms, run.stop_ms))
    return {
        "file": printable(run.file),
        "value": run.value if has_value else None,
        "converged": run.converged,
        "trimmed": run.trimmed,
        "live": run.live,
        "start": start,
        "stop": stop,
        "seed": printable(run.seeds[0]) if len(run.seeds) == 1 else None,
    }


def training_data(result: Result, band: Band | None) -> Json:
    """The runs' curves for each of the benchmark's targets. `band` belongs to the first target."""
    targets, missing = axis_ranges.targets_of(result), axis_ranges.missing_positions(result)
    return {
        "qualities": [_quality(result, target, index, None if index else band) for index, target in enumerate(targets)],
        "hasReference": bool(axis_ranges.reference_points(result)),
        "withoutPositions": missing and printable(missing),
    }


def loss_data(loss: Losses | None) -> Json | None:
    if loss is None:
        return None
    runs = [list(map(_short, points)) for points in loss.runs]
    return {"runs": runs, "band": _rows(loss.band), "whose": loss.whose, "parts": loss.position}


def _rows(band: Band | None) -> list[list[float]]:
    return list(map(_short, zip(band.positions, band.low, band.median, band.high, strict=True))) if band else []


def _quality(result: Result, target: Target, index: int, band: Band | None) -> Json:
    runs = list(map(_thinned, axis_ranges.training_curves(result, index)))
    return {
        "metric": printable(target.name),
        "goal": printable(str(target)),
        "target": target.value,
        "runs": [list(map(_short, evals)) for evals in runs],
        "near": axis_ranges.near_target(runs, target.value),
        "band": _rows(band),
    }


def _thinned(evals: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Counted from the end, as the last eval matters most."""
    return evals[:: -(len(evals) // MOST_EVALS + 1)][::-1]


def _short(values: Sequence[float]) -> list[float]:
    return [float(f"{value:.7g}") for value in values]


def _curve(curve: Curve, marked: Sequence[Link]) -> Json:
    span = axis_ranges.size_span([curve], [size for link in marked if (size := link.result.batch_size)])
    return {
        "anchor": curve_anchor(curve),
        "unit": printable(curve.benchmark.unit),
        "sizes": span,
        "values": axis_ranges.value_span([curve], [mean for link in marked if (mean := link.result.mean) is not None]),
        "ticks": axis_ranges.size_ticks([curve], span, 9),
        "covered": (curve.kept[0].batch_size, curve.kept[-1].batch_size),
        "lines": list(map(_short, zip(*axis_ranges.lines_of(curve, span[0]), strict=True))),
        "points": [{"batch": p.batch_size, "mean": p.mean, "pruned": bool(p.pruned_by)} for p in curve.points],
    }
