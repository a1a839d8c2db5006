"""`rcp-tool author --pilot`, and several targets."""

import random
import statistics

import numpy as np
import pytest

import rcp_checker
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.official import min_mean, olympic_mean
from rcp_checker.stats.projection import project, spread_of
from tests.authoring.test_author import author, write_reference
from tests.support import SAMPLES, STEP, edit, finding, record, write_rcps

REFERENCE = SAMPLES / "reference"


def pilot(folder, steps, **options):
    return rcp_checker.author(write_reference(folder, [each * STEP for each in steps]), pilot=True, **options)


def test_each_target_has_the_figures_of_its_own_file(tmp_path):
    new = tmp_path / "new.json"
    report = author(REFERENCE, "--target", 3.3, "--target", 3.25, "--target", 3.1, "--format", "json")
    assert report.code == 0
    *met, unmet = report.json["points"]
    assert (unmet["converged"], unmet["runs"], unmet["mean"]) == (0, 20, None)
    for candidate, target in zip(met, (3.3, 3.25), strict=True):
        rcp_checker.author(REFERENCE, target=target, output=new, replace=True)
        shown = rcp_checker.show("llama31_8b", rcps=new, batch_size=48)
        (point,), (forecast,) = shown.points, shown.at
        assert [candidate[key] for key in ("mean", "stdev", "min_mean")] == [point.mean, point.stdev, point.min_mean]
        assert candidate["fail_probability"] == pytest.approx(forecast.fail_probability, abs=0.005)
    assert met[0]["mean"] < met[1]["mean"]


@pytest.mark.parametrize("count", [1, 2, 5, 20])
@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_a_pilot_writes_nothing_and_exits_with_0(tmp_path, monkeypatch, count, format):
    monkeypatch.chdir(tmp_path)
    logs = sorted(REFERENCE.iterdir())[:count]
    outcome = author(*logs, "--pilot", "--format", format)
    assert outcome.code == 0 and not list(tmp_path.iterdir())
    if format == "json":
        assert outcome.json == rcp_checker.author(logs, pilot=True, ruleset="5.1").to_dict()
    else:
        assert f"{count} of 20 runs" in outcome.out and ("Likely limit" in outcome.out) == (count > 1)


def test_a_pilot_with_all_its_runs_gives_the_limit_itself(tmp_path):
    (projected,) = rcp_checker.author(REFERENCE, pilot=True).points
    rcp_checker.author(REFERENCE, output=tmp_path / "new.json")
    (point,) = rcp_checker.show("llama31_8b", rcps=tmp_path / "new.json").points
    assert projected.min_mean_interval == pytest.approx((point.min_mean, point.min_mean))


@pytest.mark.parametrize(
    ("steps", "pruned", "prunes"), [(40, True, []), (23, False, []), (18, False, [32]), (8, False, [16, 32])]
)
def test_pruning(tmp_path, steps, pruned, prunes):
    others = (record(size, [count * STEP] * 20) for size, count in {16: 16, 32: 18, 64: 32}.items())
    rcps = write_rcps(tmp_path / "rcps.json", *others)
    (point,) = pilot(tmp_path / "logs", [steps, steps + 1, steps, steps - 1, steps], rcps=rcps).points
    assert point.pruned_probability == pytest.approx(float(pruned), abs=0.05)
    assert [each.batch_size for each in point.prunes if each.probability > 0.9] == prunes


def test_points_for_another_target_prune_nothing(tmp_path):
    (point,) = pilot(tmp_path, [40, 41, 42], target=3.25).points
    assert (point.pruned_probability, point.old_min_mean) == (None, None)


@pytest.mark.parametrize(("steps", "coarse"), [([15] * 5, True), ([14, 17, 15, 13, 16], False)])
def test_coarse_evals(tmp_path, steps, coarse):
    assert pilot(tmp_path, steps).to_dataframe()["too_coarse"].tolist() == [coarse]
    assert ("too coarse" in author(tmp_path, "--pilot").words) == coarse


def test_a_pilot_names_a_run_that_has_not_got_there(tmp_path):
    edit(write_reference(tmp_path, [14 * STEP, 15 * STEP, 16 * STEP]) / "02.log", lambda lines: lines[:-2])
    outcome = rcp_checker.author(tmp_path, pilot=True)
    assert (outcome.exit_code(), outcome.points[0].values) == (0, (14 * STEP, 15 * STEP))
    assert "02.log" in finding(outcome, "not-converged").message


@pytest.mark.parametrize("with_crossings", [True, False])
def test_the_interval_of_five_runs_covers_the_limit_of_twenty(with_crossings):
    rng, grid, covered = random.Random(1), Grid(1), []
    for _ in range(100):
        crossings = [rng.gauss(20, 1) for _ in range(20)]
        values = list(map(grid.round_up, crossings))
        spread = spread_of(values[:5], crossings[:5] if with_crossings else None, grid.step)
        low, high = np.quantile(project(values[:5], spread, grid, 10, 1, 0).limits, (0.025, 0.975))
        covered.append(low <= min_mean(olympic_mean(values, 1), np.std(values), 18, 10) <= high)
    assert 88 <= sum(covered) < 100


def test_the_spread_is_that_of_where_the_curves_cross_the_target(tmp_path):
    """Each run is an eval later than the one before, but crosses earlier within its interval."""
    for number, share in enumerate((0.9, 0.5, 0.1)):
        write_reference(tmp_path, [(14 + number) * STEP], first=number, qualities=(3.3 + share / 10, 3.2 + share / 10))
    (point,) = rcp_checker.author(tmp_path, pilot=True).points
    assert point.stdev == pytest.approx(statistics.stdev([13.9, 14.5, 15.1]) * STEP)


def test_a_projected_limit_is_lower_by_the_allowance(tmp_path):
    def projected(allowance):
        table = tmp_path / f"{allowance}.toml"
        shipped = (SHIPPED / "benchmarks.toml").read_text()
        table.write_text(
            shipped.replace("[benchmarks.llama31_8b]", f"[benchmarks.llama31_8b]\nallowance = {allowance}")
        )
        return pilot(tmp_path / "logs", [14, 17, 15, 13, 16], benchmarks=table).points[0]

    strict, lenient = projected(0), projected(3 * STEP)
    assert lenient.min_mean == pytest.approx(strict.min_mean - 3 * STEP)
    assert lenient.fail_probability < strict.fail_probability / 10


@pytest.mark.parametrize("targets", [(), ("--target", 3.3, "--target", 3.3)])
@pytest.mark.parametrize("output", [(), ("--output", "new.json")])
def test_an_rcp_file_has_no_other_format_however_its_target_is_given(tmp_path, monkeypatch, targets, output):
    monkeypatch.chdir(tmp_path)
    outcome = author(REFERENCE, *targets, *output, "--format", "markdown")
    assert (outcome.code, outcome.out, list(tmp_path.iterdir())) == (2, "", [])
    assert "--format markdown" in outcome.err
