"""A result's hyperparameters and precisions beside the reference's."""

from collections.abc import Sequence
from typing import Any

from rcp_checker.analysis.peers.leads import settings_of
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.evidence import PRECISION, SettingBeside
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Point
from rcp_checker.reference.peers import Peers


def settings_beside(case: Case, benchmark: Benchmark, points: Sequence[Point], peers: Peers) -> list[SettingBeside]:
    """The precisions come first. An RCP states one for all parts, so it stands beside each that the logs declare."""
    own, theirs = case.settings, [_of_reference(point, benchmark, peers) for point in points]
    stated = [point.record.fields.get("Precision") for point in points]
    precisions = [
        SettingBeside(key, own.get(key), tuple(each.get(key, one) for each, one in zip(theirs, stated, strict=True)))
        for key in [key for key in own if PRECISION in key] or [PRECISION]
    ]
    keys = {key for key in own if benchmark.is_hyperparameter(key) or any(key in each for each in theirs)}
    keys.update(key for point in points for key in point.record.hyperparameters if not key.endswith("_samples"))
    others = sorted(key for key in keys if PRECISION not in key)
    return [*precisions, *(SettingBeside(key, own.get(key), tuple(each.get(key) for each in theirs)) for key in others)]


def _of_reference(point: Point, benchmark: Benchmark, peers: Peers) -> dict[str, Any]:
    """The owner's logs state more settings than the RCP file does."""
    logs = (each for each in peers.of(benchmark) if each.by_reference and each.batch_size == point.batch_size)
    return next((each.settings for each in logs), {}) | settings_of(point)
