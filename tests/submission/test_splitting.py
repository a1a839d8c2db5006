"""A file that holds several runs, as a job's own output does."""

import gzip
import json

import pytest

from rcp_checker import check, runs, select
from rcp_checker.commands.watch import monitor_for
from tests.compliance.logs import compliant_lines
from tests.support import HOUR_MS, START_MS, STEP, codes, event, run_lines, write_lines


def trial(number, lines=None, **settings):
    described = ":::SYSJSON " + json.dumps({"accelerator_model_name": "Chip"})
    lines = lines or compliant_lines(number=number, **{"evals": 16} | settings)
    return [
        f"Beginning trial {number}",
        described,
        *lines,
        event("status", "ended", START_MS + (number + 0.5) * HOUR_MS),
        f"Ended {number}",
    ]


def text_of(*trials):
    return "".join(f"{line}\n" for lines in trials for line in lines)


def states(folder, running=False):
    groups = runs(folder, ruleset="5.1", running=running).groups
    return {run.file: run.state for group in groups for run in group.runs}


@pytest.mark.parametrize("form", ["plain", "compressed", "crlf", "rotated"])
def test_each_run_is_copied_with_its_own_lines(tmp_path, form):
    texts = [text_of(trial(n)).replace("\n", "\r\n" if form == "crlf" else "\n").encode() for n in range(10)]
    whole, logs = b"".join(texts), tmp_path / "logs"
    logs.mkdir()
    if form == "compressed":
        (logs / "slurm-7.out.gz").write_bytes(gzip.compress(whole))
    elif form == "rotated":
        cut = whole.index(b"\n", len(whole) - len(texts[-1]) // 4) + 1
        (logs / "slurm-7.out.1").write_bytes(whole[:cut])
        (logs / "slurm-7.out").write_bytes(whole[cut:])
    else:
        (logs / "slurm-7.out").write_bytes(whole)
    assert select(logs, ruleset="5.1", copy_to=tmp_path / "out").exit_code() == 0
    assert [(tmp_path / "out" / f"result_{n}.txt").read_bytes() for n in range(10)] == texts
    assert list(states(logs).values()) == ["converged"] * 10


def test_a_results_log_is_one_run(tmp_path):
    write_lines(tmp_path / "result_0.txt", [*trial(0), *trial(1)])
    assert list(states(tmp_path)) == ["result_0.txt"]
    assert "multiple-attempts" in codes(check(tmp_path, ruleset="5.1")[0])


def test_a_runs_own_file_is_preferred_unless_it_is_cut_short(tmp_path):
    write_lines(tmp_path / "a.out", [*trial(0), *trial(1), *trial(2)])
    write_lines(tmp_path / "b_1.out", trial(0))
    write_lines(tmp_path / "b_2.out", trial(1)[:-9])
    assert set(states(tmp_path)) == {"b_1.out", "a.out#2", "a.out#3"}


@pytest.mark.parametrize(
    ("middle", "found"),
    [
        (trial(1)[:-9], "died"),
        (
            [line.replace('"success"', '"aborted"') for line in trial(1, run_lines(STEP * 3, 1, qualities=(4, 4)))],
            "not-converged",
        ),
        (trial(1, seed=102)[:-9], None),
        ([*trial(1)[:-9], "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01 DUE TO JOB REQUEUE ***"], None),
    ],
)
def test_a_failed_run_counts_and_a_requeued_attempt_does_not(tmp_path, middle, found):
    write_lines(tmp_path / "j.out", [*trial(0), *middle, *trial(2)])
    wanted = {"j.out#1": "converged", "j.out#3": "converged"} | ({"j.out#2": found} if found else {})
    assert states(tmp_path, running=True) == wanted


def test_a_requeued_attempt_is_no_run_in_its_own_file_either(tmp_path):
    attempt = trial(1, seed=102)[:-9]
    write_lines(tmp_path / "1_02.log", attempt)
    write_lines(tmp_path / "slurm-1.out", [*trial(0), *attempt, *trial(2)])
    assert set(states(tmp_path)) == {"slurm-1.out#1", "slurm-1.out#3"}


def test_a_requeued_job_is_one_run(tmp_path):
    requeued = [*trial(1)[:-9], "Beginning trial 1", *trial(2)[1:]]
    write_lines(tmp_path / "1_02.log", requeued)
    write_lines(tmp_path / "slurm-1.out", [*trial(0), *requeued])
    assert set(states(tmp_path)) == {"slurm-1.out#1", "1_02.log"}


def test_a_crash_is_a_failed_run_if_the_launcher_counts_the_next_as_another_trial(tmp_path):
    write_lines(tmp_path / "slurm-1.out", [*trial(1)[:-9], *trial(2)])
    assert states(tmp_path) == {"slurm-1.out#1": "died", "slurm-1.out#2": "converged"}


def test_a_loops_output_may_be_rotated_within_any_run(tmp_path):
    lines = [line for number in range(4) for line in trial(number)]
    cut = len(trial(0)) + len(trial(1)) - 9
    write_lines(tmp_path / "slurm-1.out.1", lines[:cut])
    write_lines(tmp_path / "slurm-1.out", lines[cut:])
    assert list(states(tmp_path).values()) == ["converged"] * 4


def test_a_dead_launch_is_kept_out_of_the_next_run(tmp_path):
    trials = [trial(0), trial(1)[:12], *map(trial, range(2, 11))]
    write_lines(tmp_path / "logs" / "j.out", [line for lines in trials for line in lines])
    assert select(tmp_path / "logs", ruleset="5.1", copy_to=tmp_path / "out").exit_code() == 0
    assert (tmp_path / "out" / "result_1.txt").read_text() == text_of(trial(2))


def test_a_resumed_run_is_not_taken_for_a_fast_one(tmp_path):
    first = run_lines(8 * STEP, 1, qualities=(4, 4), status="aborted")
    second = run_lines(10 * STEP, 2)
    second[-3] = second[-3].splitlines()[-1]
    write_lines(tmp_path / "j.out", [*run_lines(15 * STEP), *first, *second])
    (group,) = runs(tmp_path, ruleset="5.1", running=False).groups
    assert len(group.runs) == 2 and "resumed-run" in {each.code for each in group.findings}


def test_side_files_that_quote_events_are_no_runs(tmp_path):
    write_lines(tmp_path / "9_01.log", trial(0))
    write_lines(tmp_path / "compliance_9.out", [line for line in trial(0) if '"run_st' in line])
    write_lines(tmp_path / "1_env.log", trial(0))
    write_lines(tmp_path / "compliance_test.log", trial(1))
    assert set(states(tmp_path)) == {"9_01.log", "compliance_test.log"}


def test_a_growing_file_is_followed(tmp_path):
    monitor, text = monitor_for(tmp_path, ruleset="5.1", running=True), text_of(*map(trial, range(3)))
    for start in range(0, len(text), 3001):
        with (tmp_path / "j.out").open("a") as stream:
            stream.write(text[start : start + 3001])
        seen = {run.file: run.state for group in monitor.refresh().groups for run in group.runs}
        assert seen == states(tmp_path, running=True)
    assert seen == {f"j.out#{n}": "converged" for n in (1, 2, 3)}


def test_a_job_that_is_starting_counts_once(tmp_path):
    write_lines(tmp_path / "slurm-1.out", [*trial(0), *trial(1)[:12]])
    write_lines(tmp_path / "1_02.log", trial(1)[:12])
    assert states(tmp_path, running=True) == {"slurm-1.out#1": "converged", "1_02.log": "starting"}


def test_runs_that_were_made_side_by_side_are_not_taken_for_ranks(tmp_path):
    logs = [run_lines(15 * STEP, n / 30, qualities=(3.5, 3.2 - n / 100)) for n in range(3)]
    write_lines(tmp_path / "j.out", [*run_lines(15 * STEP, -5), *logs[0], *logs[1], *logs[1], *logs[2]])
    assert list(states(tmp_path).values()) == ["converged"] * 4


def test_runs_that_crash_before_the_first_run_stop_are_not_dropped(tmp_path):
    write_lines(tmp_path / "j.out", [*trial(0)[:-9], *trial(1)[:-9], *trial(2)])
    assert states(tmp_path) == {"j.out#1": "died", "j.out#2": "died", "j.out#3": "converged"}


def test_a_job_of_one_run_that_was_requeued_counts_once_by_its_own_file(tmp_path):
    attempt = trial(1, seed=102)[:-9]
    write_lines(tmp_path / "a-1.out", [*attempt, *trial(2)])
    write_lines(tmp_path / "b1_01.log", attempt)
    write_lines(tmp_path / "b2_01.log", trial(2))
    assert states(tmp_path) == {"b2_01.log": "converged"}


@pytest.mark.parametrize("ended", [0, 3])
def test_launches_that_die_within_one_output_stop_the_gate(tmp_path, ended):
    answers = []
    for dead in (2, 3):
        trials = [*map(trial, range(ended)), *(trial(ended + n)[:12] for n in range(dead))]
        (tmp_path / "slurm-1.out").write_text(text_of(*trials))
        answers.append(runs(tmp_path, ruleset="5.1", running=False).gate)
    assert answers == ["go", "stop"]


def test_logs_that_were_joined_without_their_last_newlines(tmp_path):
    texts = [text_of(compliant_lines(number=n, evals=16)).rstrip() for n in range(10)]
    write_lines(tmp_path / "logs" / "all.out", ["".join(texts)])
    assert select(tmp_path / "logs", ruleset="5.1", copy_to=tmp_path / "out").exit_code() == 0
    assert [(tmp_path / "out" / f"result_{n}.txt").read_text() for n in range(9)] == texts[:9]


def test_a_machine_that_only_the_jobs_output_describes(tmp_path):
    for job, chip in enumerate(("Chip A", "Chip B")):
        logs = [compliant_lines(number=5 * job + n, evals=16) for n in range(5)]
        for number, lines in enumerate(logs):
            write_lines(tmp_path / f"{job}_{number}.log", lines)
        described = ":::SYSJSON " + json.dumps({"accelerator_model_name": chip})
        (tmp_path / f"slurm-{job}.out").write_text(text_of([described], *logs))
    assert [len(group.runs) for group in runs(tmp_path, ruleset="5.1", running=False).groups] == [5, 5]
