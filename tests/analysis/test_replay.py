"""Forecasts, held against what then happened in the published v5.1 round."""

import pytest
from replayed_sets import replays

import rcp_checker
from rcp_checker.reference.peers import PEERS_FILE
from scripts import make_peers, replay, replay_plan
from tests.jobs import write_jobs


@pytest.fixture(scope="module")
def cases(published_results):
    return replays([result for path, result in published_results.items() if path.startswith("training_results_v5.1")])


def test_the_gate_stops_sets_that_are_narrowly_too_fast_and_spares_accepted_ones(cases):
    some = cases[::5]
    looks = replay.in_sequence(some)
    (wrongly, narrow, wide, brier, _), plain = (replay.gate_table(looks, each).loc["All"] for each in ("", "plain "))
    made = looks[looks.kind == replay.UNDER_5].set.nunique()
    assert wrongly <= 0.01 * len(some) and narrow >= 0.8 * made and wide >= 0.9 * made > 0
    assert brier <= min(0.015, plain["Brier score, accepted"])


def test_accepted_sets_seldom_get_the_alarm_and_their_intervals_hold(cases):
    looks = replay.by_the_clock(cases, [replay.ACCEPTED])
    assert looks.groupby("set").alarm.any().mean() <= 0.03
    assert 0.85 <= looks.held.sum() / looks.intervals.sum() <= 0.96


def test_the_replay_counts_what_the_gate_and_the_alarm_say_of_generated_runs(tmp_path):
    write_jobs(tmp_path, *({"needed": 14 + index / 5} for index in range(10)), name="result_{}.txt")
    tables = replay.tables(replays(list(rcp_checker.check(tmp_path, ruleset="5.1"))))
    assert list(tables["gate"].loc["All"])[:4] == ["1 / 1", "0 (0)", "1 (1)", "1 (1)"]
    assert tables["alarm"].loc["All", "Accepted sets with an alarm"].startswith("0 ")


def test_fast_runs_finish_first(published, tmp_path):
    folder = published / "training_results_v5.1/NVIDIA/results/theia_ngpu512_ngc25.09_nemo/llama31_8b"
    for log in folder.glob("result_*.txt"):
        lines = log.read_text().splitlines(keepends=True)
        evals = [index for index, line in enumerate(lines) if '"eval_accuracy"' in line]
        (tmp_path / log.name).write_text("".join(lines[: evals[17] + 1] if evals[18:] else lines))
    (group,) = rcp_checker.runs(tmp_path, ruleset="5.1", running=True).groups
    assert [run.state for run in group.runs].count("running") == 4 and group.chance_to_pass > 0.9


def test_plans_are_as_near_as_the_rcps_mean_and_their_intervals_hold(cases):
    row = replay_plan.plan_table(cases[::4]).iloc[-1]
    error, plain, held = (float(row[key][:-1]) for key in ("Median error", "That of the RCP's mean", "Interval holds"))
    assert error <= plain + 0.05 and held >= 90


def test_peers_that_are_carried_over_call_few_honest_runs_ahead(cases):
    stale, carried = (float(share[:-1]) for share in replay_plan.stale_table(cases)["`ahead`"])
    assert carried <= 5 < stale


def test_the_shipped_peers_are_current(published, reference_logs):
    assert make_peers.make(published / "training_results_v5.1", reference_logs) == PEERS_FILE.read_bytes()


def test_the_shipped_peers_are_small_and_credited():
    assert PEERS_FILE.stat().st_size <= 400_000 and "MLCommons" in PEERS_FILE.read_text()[:400]
