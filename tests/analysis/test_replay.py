"""Forecasts, held against what then happened in the published v5.1 round."""

import tarfile

import pytest
from replayed_sets import replays

import rcp_checker
from rcp_checker.reference.peers import PEERS_FILE
from scripts import make_peers, replay
from tests.conftest import PUBLISHED

WITH_PACE = ["dlrm_dcnv2, v5.1", "flux1, v5.1", "llama31_8b, v5.1"]


@pytest.fixture(scope="module")
def cases(published_results):
    return replays([result for path, result in published_results.items() if path.startswith("training_results_v5.1")])


def test_pace_and_chance_halfway(cases):
    runs, sets = replay.cut_sets([case for case in cases if case.name in WITH_PACE], cuts=(0.5,))
    table = replay.pace_table(runs)
    assert table["As published, `ahead`"].max() <= 0.07
    assert table["At 0.8, `ahead`"].min() >= 0.9 and table["At 1.25, `behind`"].min() >= 0.7
    chances = replay.chance_table(sets)
    assert (chances["All scales: chance"] - chances["All scales: passed"]).abs().max() <= 0.1


def test_the_intervals_hold_on_each_benchmark_and_the_gate_spares_accepted_sets(cases):
    runs, sets = replay.cut_sets(cases, cuts=(0.25, 0.75), scales=(1,))
    assert replay.interval_table(runs, sets)["All cuts"].round(2).between(0.8, 0.97).all()
    assert sets.stopped.mean() <= 0.01


def test_the_gate_stops_fast_sets_and_spares_accepted_ones(cases):
    accepted, wrongly, failing, rightly = replay.gate_table(cases[::5]).loc["All"]
    assert wrongly <= 0.01 * accepted and rightly >= 0.9 * failing > 0


def test_plans_and_leads(cases):
    table = replay.plan_table(cases)
    assert max(float(error.rstrip("%")) for error in table["Median error"]) < 5
    assert table.loc["All", "Has an unusual setting"] < 0.2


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
