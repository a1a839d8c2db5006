"""Owners' logs: a run's value is its first eval that meets the target, whichever that is."""

import json
import re
import shutil

import pytest

import rcp_checker
from tests.authoring.test_author import author, write_reference
from tests.support import (
    PASSING,
    START_MS,
    STEP,
    check_one,
    edit,
    event,
    finding,
    rcp_check,
    rcp_tool,
    record,
    run_lines,
    write_lines,
    write_rcps,
    write_result,
)

LATER_MS = START_MS + 900_000


def evaluated(steps, quality, time_ms=LATER_MS, **metadata):
    return event("eval_accuracy", quality, time_ms, samples_count=steps * STEP, **metadata)


def untimed(lines):
    return [re.sub(r'"time_ms": \d+, ', "", line) for line in lines]


def point_of(outcome):
    assert outcome.code == 0, outcome.err
    (point,) = outcome.json.values()
    return point


HABITS = {
    "trains on": lambda lines: [*lines[:-1], evaluated(16, 3.1), evaluated(17, 3.0), lines[-1]],
    "ends above the target": lambda lines: [*lines[:-1], evaluated(16, 3.4), lines[-1]],
    "diverges later": lambda lines: [*lines[:-1], evaluated(16, float("nan"))],
    "no run_stop": lambda lines: lines[:-1],
    "no run_start": lambda lines: [line for line in lines if "run_start" not in line],
    "aborted": lambda lines: [line.replace("success", "aborted") for line in lines],
    "another status": lambda lines: [line.replace("success", "timeout") for line in lines],
    "no times": untimed,
    "no times and no run_stop": lambda lines: untimed(lines[:-1]),
    "cut off": lambda lines: [*lines[:-1], evaluated(16, 3.1)[:-30]],
    "other damage": lambda lines: [*lines[:9], event("train_loss", 4.0)[:40], *lines[9:]],
    "evaluated after the run_stop": lambda lines: [*lines[:-2], lines[-1], lines[-2]],
    "evaluated backwards": lambda lines: [*lines[:-3], evaluated(16, 3.1), lines[-2], lines[-3], lines[-1]],
    "relaunched": lambda lines: [*lines[:-1], *(line.replace("17000", "17999") for line in lines[:9])],
    "resumed": lambda lines: [
        *lines[:-1],
        *(line.replace("17000", "17999") for line in lines[:8]),
        *(evaluated(steps, 3.1, 1_799_900_000_000 + steps) for steps in (16, 17)),
    ],
}


@pytest.mark.parametrize("habit", HABITS)
def test_no_habit_changes_a_value(tmp_path, habit):
    edit(write_reference(tmp_path) / "00.log", HABITS[habit])
    assert point_of(author(tmp_path))["Epochs to converge"] == PASSING * 2


def test_what_was_unusual_is_counted(tmp_path):
    write_reference(tmp_path)
    for name, habit in {"00": "trains on", "01": "diverges later", "02": "trains on"}.items():
        edit(tmp_path / f"{name}.log", HABITS[habit])
    draft = rcp_checker.author(tmp_path, ruleset="5.1")
    assert finding(draft, "past-target").message.startswith("3 of 20 runs")
    assert "01.log" in finding(draft, "counted-without-stop").message


def test_runs_stand_in_the_order_of_their_names(tmp_path):
    values = [(10 + number) * STEP for number in range(20)]
    for number, value in enumerate(values):
        write_lines(tmp_path / f"run_{number}.log", run_lines(value, 50 - number))
    assert point_of(author(tmp_path))["Epochs to converge"] == values


def test_an_eval_that_may_have_met_the_target_is_lost(tmp_path):
    log = write_reference(tmp_path) / "00.log"
    lines = log.read_text().splitlines()
    write_lines(log, [*lines[:-3], *lines[-2:]])
    assert finding(rcp_checker.author(tmp_path), "gap-before-target").file == str(log)
    write_lines(log, [*lines[:-3], lines[-3][:-30], *lines[-2:]])
    outcome = author(tmp_path)
    assert outcome.code == 2 and "damaged-event" in outcome.err and "00.log" in outcome.err


def test_a_copy_is_found_without_times_or_seeds(tmp_path):
    edit(write_reference(tmp_path) / "00.log", lambda lines: untimed(line for line in lines if '"seed"' not in line))
    shutil.copy(tmp_path / "00.log", tmp_path / "01.log")
    outcome = author(tmp_path)
    assert outcome.code == 2 and "duplicate-run" in outcome.err


def test_train_samples_serve_only_a_run_that_stopped_at_the_target(tmp_path):
    bert = {"benchmark": "bert", "position": "epoch_num", "qualities": (0.7, 0.73)}
    write_reference(tmp_path, extra=[event("train_samples", 2_500_000)], **bert)
    assert point_of(author(tmp_path, "--bert-train-samples"))["Epochs to converge"] == [2_500_000] * 20
    edit(tmp_path / "00.log", HABITS["no run_stop"])
    assert author(tmp_path, "--bert-train-samples").code == 2


def test_another_spelling_works_in_every_command(tmp_path):
    name = "Llama31-8B"
    spelled = {"benchmark": name, "qualities": (3.5, 3.2)}
    logs, result = write_reference(tmp_path / "logs", **spelled), write_result(tmp_path / "result", **spelled)
    assert point_of(author(logs))["Benchmark"] == "llama31_8b"
    assert finding(check_one(result), "official-differs").severity == "warning"
    rcps = write_rcps(tmp_path / "new.json", record(48, PASSING * 2, Benchmark=name))
    outcomes = [
        rcp_check(result, "--benchmark", name),
        rcp_tool("show", name, "--rcps", rcps),
        rcp_tool("select", result),
        rcp_tool("compare", result, write_result(tmp_path / "base")),
        rcp_tool("lint", rcps, "--logs", logs),
        rcp_tool("diff", rcps, "--results", result),
    ]
    # The verify script knows one spelling only, and select follows it.
    assert [outcome.code for outcome in outcomes] == [0, 0, 1, 0, 0, 0]
    assert "logs-agree" in outcomes[-2].out and "Of the 1 llama31_8b result" in outcomes[-1].words


@pytest.mark.parametrize("target", ["3.55", "log perplexity=3.55", "Log_Perplexity=3.55"])
def test_another_target_is_stated_wherever_the_file_is_used(tmp_path, target):
    logs, new = write_reference(tmp_path / "logs"), tmp_path / "new.json"
    assert "other-target" in author(logs, "--target", target, "--output", new).out
    (point,) = json.loads(new.read_bytes()).values()
    assert point["Epochs to converge"] == [value - STEP for value in PASSING * 2]
    assert point["Target"] == {"log perplexity": 3.55}
    users = [
        rcp_checker.lint(new, logs=logs),
        rcp_checker.diff(new),
        rcp_checker.show("llama31_8b", rcps=new),
        check_one(write_result(tmp_path / "result", batch_size=48), rcps=new),
    ]
    assert [finding(each, "other-target").severity for each in users] == ["warning"] * 4
    assert finding(users[0], "logs-agree")
    assert "Target" not in point_of(author(logs, "--merge", "--replace", "--rcps", new, "--target", "3.3"))


@pytest.mark.parametrize(
    ("target", "words"),
    [("low", "must be a number"), ("nan", "must be a number"), ("loss=3", "log perplexity"), ("3", "target-not-met")],
)
def test_a_target_that_cannot_be_used(tmp_path, target, words):
    outcome = author(write_reference(tmp_path), "--target", target)
    assert outcome.code == 2 and words in outcome.err


def test_the_targets_of_two_qualities_combine(tmp_path):
    for number in range(20):
        start = run_lines(STEP, number, benchmark="stable_diffusion")[:-3]
        fids = [evaluated(steps, 100 - 5 * steps, metric="FID") for steps in range(1, 7)]
        clips = [evaluated(steps, steps / 16, metric="CLIP") for steps in range(1, 7)]
        write_lines(tmp_path / f"{number}.log", [*start, *fids, *clips])

    def authored(*targets):
        return rcp_checker.author(tmp_path, ruleset="5.0", target=targets)

    values = [authored(*targets).written[0].runs[0] for targets in ([], ["fid=80"], ["FID=80", "CLIP=0.3"])]
    assert values == [3 * STEP, 4 * STEP, 5 * STEP]
    assert [point.mean for point in authored("FID=90", "FID=70", "CLIP=0.1").points] == [2 * STEP, 6 * STEP]
    with pytest.raises(rcp_checker.UsageError, match="FID=80"):
        authored(80)
