"""`rcp-tool compare`."""

import json

import pytest
from scipy import stats

import rcp_checker
from tests.support import (
    PASSING,
    SAMPLES,
    STEP,
    event,
    rcp_tool,
    run_lines,
    write_lines,
    write_result,
    write_submission,
)

MINUTES = [10.1, 9.8, 10.3, 9.9, 10.0, 10.2, 9.7, 10.1, 10.0, 9.9]


def write_runs(folder, minutes=MINUTES, values=PASSING):
    for number, (time, value) in enumerate(zip(minutes, values, strict=False)):
        write_lines(folder / f"result_{number}.txt", run_lines(value, number, minutes=time))
    return folder


def loadgen_event(key, value):
    """MLPerf Inference orders an event's fields differently, and its times are fractions."""
    body = {"key": key, "value": value, "time_ms": 3.25, "namespace": "mlperf::logging", "metadata": {"pid": 1}}
    return ":::MLLOG " + json.dumps(body)


def metrics(base, candidate):
    (pair,) = rcp_tool("compare", base, candidate, "--format", "json").json["pairs"]
    return {metric["metric"]: metric for metric in pair["metrics"]}


def test_only_speed_changed(tmp_path):
    faster = [0.8 * time for time in MINUTES]
    found = metrics(write_runs(tmp_path / "a"), write_runs(tmp_path / "b", faster))
    assert {name: metric["verdict"] for name, metric in found.items()} == {
        "samples_to_converge": "within-noise",
        "time_to_train": "improved",
        "throughput": "improved",
    }
    assert (found["time_to_train"]["change_percent"], found["throughput"]["change_percent"]) == pytest.approx((-20, 25))
    welch = stats.ttest_ind(faster, MINUTES, equal_var=False).confidence_interval()
    assert found["time_to_train"]["interval_percent"] == pytest.approx([100 * end / 10 for end in welch])


def test_convergence_changed(tmp_path):
    base, slower = write_runs(tmp_path / "a"), write_runs(tmp_path / "b", values=[v + 2 * STEP for v in PASSING])
    assert metrics(base, slower)["samples_to_converge"]["verdict"] == "regressed"
    assert [rcp_tool("compare", base, slower, *f).code for f in ([], ["--tolerance", 5], ["--tolerance", 20])] == [
        0,
        1,
        0,
    ]
    markdown = rcp_tool("compare", base, slower, "--format", "markdown").out
    assert markdown.index("Regressed") < markdown.index("Improved")


def test_too_few_runs_says_how_many_would_do(tmp_path):
    time = metrics(write_runs(tmp_path / "a"), write_runs(tmp_path / "b", [5, 5.1]))["time_to_train"]
    assert (time["verdict"], time["runs_needed"], time["interval_percent"]) == ("too-few-runs", 3, None)


def test_results_pair_by_benchmark_and_system(tmp_path):
    for side, systems in (("a", ("shared", "old")), ("b", ("shared", "new"))):
        for system in systems:
            write_submission(tmp_path / side, system=system)
    report = rcp_tool("compare", tmp_path / "a", tmp_path / "b", "--format", "json").json
    assert [pair["system"] for pair in report["pairs"]] == ["shared"]
    assert "old" in str(report["only_in_base"]) and "new" in str(report["only_in_candidate"])


@pytest.mark.parametrize(
    ("key", "better", "before", "after", "fail_on", "code"),
    [
        # The first two pairs are published TEST04 results of MLPerf Inference.
        ("result_samples_per_second", "higher", 88714.3, 86241.5, "better", 0),
        ("early_stopping_latency_ms", "lower", 2182145, 1997873, "better", 0),
        ("early_stopping_latency_ms", "lower", 2182145, 1700000, "better", 1),
        ("early_stopping_latency_ms", "lower", 2182145, 3000000, "better", 0),
        ("early_stopping_latency_ms", "lower", 2182145, 3000000, "worse", 1),
        # As a rate, this would be 10.5% better.
        ("early_stopping_latency_ms", "lower", 1000, 905, "better", 0),
        ("result_samples_per_second", "higher", 1000, 1100, "better", 0),
        ("result_samples_per_second", "higher", 1000, 1101, "better", 1),
    ],
)
def test_one_run_a_side_goes_by_the_tolerance(tmp_path, key, better, before, after, fail_on, code):
    logs = [
        write_lines(tmp_path / side / "mlperf_log_detail.txt", [event(f"{key}_other", 1), loadgen_event(key, value)])
        for side, value in (("a", before), ("b", after))
    ]
    flags = ["--metric", key, "--better", better, "--tolerance", 10, "--fail-on", fail_on]
    assert rcp_tool("compare", *logs, *flags).code == code
    assert rcp_tool("compare", *(log.parent for log in logs), *flags).code == code


def test_an_absent_metric_cannot_be_compared(tmp_path):
    log = write_lines(tmp_path / "log.txt", [event("result_samples_per_second", 1)])
    outcome = rcp_tool("compare", log, log, "--metric", "result_sample_per_second", "--better", "higher")
    assert outcome.code == 2 and "result_samples_per_second" in outcome.words


@pytest.mark.parametrize(
    ("minutes", "sign"), [(MINUTES, None), (sorted(MINUTES), "drift"), ([12, *MINUTES[1:]], "first run")]
)
def test_repeats_that_are_not_independent(tmp_path, minutes, sign):
    words = rcp_tool("compare", write_runs(tmp_path / "a"), write_runs(tmp_path / "b", minutes)).words
    assert [each for each in ("drift", "first run") if each in words] == ([sign] if sign else [])


@pytest.mark.parametrize(("failed", "verdict", "code"), [(1, "within-noise", 0), (6, "regressed", 1)])
def test_runs_that_stop_converging_are_a_regression(tmp_path, failed, verdict, code):
    sides = write_result(tmp_path / "a"), write_result(tmp_path / "b", [None] * failed + PASSING[failed:])
    assert metrics(*sides)["samples_to_converge"]["verdict"] == verdict
    assert rcp_tool("compare", *sides, "--tolerance", "5%").code == code


def test_logs_without_times_that_train_past_the_target():
    (pair,) = rcp_checker.compare(SAMPLES / "reference" / "run_03.log", SAMPLES / "llama31_8b").pairs
    assert [change.metric for change in pair.metrics] == ["samples_to_converge"]
    assert "only convergence" in str(pair.notes) and "past the target" in str(pair.notes)
