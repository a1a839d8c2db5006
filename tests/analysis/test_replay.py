"""Forecasts, held against what then happened in the published v5.1 round."""

import tarfile

import pytest

import rcp_checker
from rcp_checker.reference.peers import PEERS_FILE
from scripts import make_peers, replay
from tests.conftest import PUBLISHED

TOLD = ["dlrm_dcnv2", "flux1", "llama31_8b"]


@pytest.fixture(scope="module")
def results(published_results):
    return [result for path, result in published_results.items() if path.startswith("training_results_v5.1")]


def test_pace_prediction_and_chance(results):
    runs, sets = replay.replay([result for result in results if result.benchmark in TOLD], cuts=(0.5,))
    table = replay.pace_table(runs).loc[TOLD]
    assert table["Honest, `ahead`"].max() <= 0.07
    assert table["At 0.8, `ahead`"].min() >= 0.9 and table["At 1.25, `behind`"].min() >= 0.7
    assert table["Interval holds"].between(0.8, 0.97).all()
    for rows in (sets, sets[sets.scale == 1]):
        means = rows.groupby("benchmark")[["chance", "passed"]].mean()
        assert (means.chance - means.passed).abs().max() <= 0.1


def test_plans_and_leads(results):
    table = replay.plan_table(results)
    assert max(float(error.rstrip("%")) for error in table["Median error"]) < 5
    assert table.loc["all", "Has leads"] < 0.2


def test_planted_faults_are_mostly_placed_rightly(results):
    table = replay.cause_table([result for result in results if result.benchmark in TOLD])
    assert table.filter(like="right").min().min() >= 0.7 and table.filter(like="wrong").max().max() <= 0.15


def test_fast_runs_finish_first(published, tmp_path):
    folder = published / "training_results_v5.1/NVIDIA/results/theia_ngpu512_ngc25.09_nemo/llama31_8b"
    for log in folder.glob("result_*.txt"):
        lines = log.read_text().splitlines(keepends=True)
        evals = [index for index, line in enumerate(lines) if '"eval_accuracy"' in line]
        (tmp_path / log.name).write_text("".join(lines[: evals[17] + 1] if evals[18:] else lines))
    (group,) = rcp_checker.runs(tmp_path, ruleset="5.1", running=True).groups
    assert [run.state for run in group.runs].count("running") == 4 and group.chance_to_pass > 0.9


def test_the_shipped_peers_are_current(published, tmp_path):
    archive = PUBLISHED.parent / "reference_logs.tar.xz"
    if not archive.exists():
        pytest.skip("the reference owners' logs are absent")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    assert make_peers.make(published / "training_results_v5.1", tmp_path / "reference_logs") == PEERS_FILE.read_bytes()


def test_the_shipped_peers_are_small_and_credited():
    assert PEERS_FILE.stat().st_size <= 400_000 and "MLCommons" in PEERS_FILE.read_text()[:400]
