"""`rcp-tool runs`: how far a job has come, how long it may be silent, and which files are its log."""

import gzip
import time

import pytest

import rcp_checker
from tests.compliance.logs import line
from tests.jobs import in_turn, job_lines, time_of, write_jobs
from tests.support import STEP, event, rcp_tool, write_lines


def runs_in(folder, ruleset="5.1"):
    return {run.file: run for group in rcp_checker.runs(folder, ruleset=ruleset).groups for run in group.runs}


def test_a_row_shows_the_age_of_the_last_event(tmp_path):
    out = rcp_tool("runs", write_jobs(tmp_path, {"seen": 3, "age_minutes": 7}, {"age_minutes": 200})).out
    ages = {row[0]: row[5] for row in map(str.split, out.splitlines()) if row[1:2] in (["running"], ["converged"])}
    assert ages == {"job-0.out": "7m", "job-1.out": "3h"}


def test_the_position_is_the_furthest_that_training_has_logged(tmp_path):
    *before, start, block = job_lines(0, seen=0)
    now = time_of(start)
    warm_up = event("tracked_stats", {}, now, samples_count=9000)
    steps = [event("tracked_stats", {}, now, samples_count=count) for count in (960, 1920, 32)]
    whole_block = event("block_start", None, now, samples_count=STEP)
    write_lines(tmp_path / "job", [*before, warm_up, start, block, whole_block, *steps])
    run = runs_in(tmp_path)["job"]
    assert (run.position, run.eval_position, run.quality) == (1920, None, None)


@pytest.mark.parametrize(
    ("sibling_minutes", "silent_minutes", "state"),
    [(None, 120, "running"), (None, 2000, "died"), (2, 120, "died"), (150, 400, "running"), (150, 500, "died")],
)
def test_the_patience_before_a_first_eval_comes_from_other_runs(tmp_path, sibling_minutes, silent_minutes, state):
    siblings = [{"minutes_an_eval": sibling_minutes}] if sibling_minutes else []
    write_jobs(tmp_path, {"seen": 0, "age_minutes": silent_minutes}, *siblings)
    assert runs_in(tmp_path)["job-0.out"].state == state


def silent_job(path, benchmark, batch_size, hours):
    then = round(1000 * time.time() - hours * 3_600_000)
    keys = {"init_start": None, "submission_benchmark": benchmark, "global_batch_size": batch_size, "run_start": None}
    return write_lines(path, [line(key, value, then) for key, value in keys.items()])


@pytest.mark.parametrize(("hours", "state"), [(6, "running"), (30, "died")])
def test_a_run_may_wait_for_its_checkpoints_to_be_evaluated(tmp_path, hours, state):
    silent_job(tmp_path / "job", "stable_diffusion", 1024, hours)
    assert runs_in(tmp_path, "4.1")["job"].state == state


@pytest.mark.parametrize("benchmark", ["llama31_405b", "retinanet", "rgat", "flux1", "dlrm_dcnv2", "llama2_70b_lora"])
def test_each_benchmarks_peers_give_a_patience(tmp_path, benchmark):
    silent_job(tmp_path / "job", benchmark, 1024, 2)
    assert runs_in(tmp_path)["job"].state == "running"


def rotate(folder, lines, cuts, names):
    for name, first, last in zip(names, (0, *cuts), (*cuts, None), strict=True):
        text = "".join(f"{each}\n" for each in lines[first:last]).encode()
        (folder / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)


@pytest.mark.parametrize(
    ("cuts", "names"),
    [
        ((30,), ("job.out.1", "job.out")),
        ((10,), ("job.out.1", "job.out")),
        ((-1,), ("job.1.out", "job.out")),
        ((99,), ("job.out.1", "job.out")),
        ((30, 35), ("job.out.2.gz", "job.out.1", "job.out")),
        ((30, 35), ("job.out-20260130", "job.out-20260131.gz", "job.out")),
        ((30,), ("job.out.1", "job.out.2")),
    ],
)
def test_a_rotated_log_is_one_run(tmp_path, cuts, names):
    rotate(tmp_path, job_lines(0), cuts, names)
    outcome = rcp_checker.runs(tmp_path, ruleset="5.1")
    (group,) = outcome.groups
    assert [(run.file, run.value, run.minutes) for run in group.runs] == [(names[-1], 15 * STEP, 30)]
    assert group.findings == () and {each.file for each in outcome.ignored} == set(names[:-1])


def test_jobs_that_are_only_named_like_parts_stay_apart(tmp_path):
    write_jobs(tmp_path, *in_turn({"seen": 3}, {}, {}), name="job.out.{}")
    assert len(runs_in(tmp_path)) == 3


def test_a_watch_follows_a_log_through_its_rotation(tmp_path):
    lines = job_lines(0, minutes_an_eval=0.01)
    write_lines(tmp_path / "job.out", lines[:30])
    outcomes, seen = rcp_checker.watch(tmp_path, ruleset="5.1", seconds=0), []
    for end in (30, 30, 35, None):
        if len(seen) == 1:
            (tmp_path / "job.out").rename(tmp_path / "job.out.1")
        if seen:
            with (tmp_path / "job.out").open("w") as stream:
                stream.writelines(f"{each}\n" for each in lines[30:end])
        seen += [(run.file, run.state) for run in next(outcomes).groups[0].runs]
    assert seen == [("job.out", "running")] * 3 + [("job.out", "converged")] and next(outcomes, None) is None


def test_select_joins_the_parts_of_a_rotated_log(tmp_path):
    logs, whole = write_jobs(tmp_path / "logs", *in_turn(*[{}] * 9)), job_lines(9, age_minutes=0)
    rotate(logs, whole, (30,), ("job-9.out.1.gz", "job-9.out"))
    chosen = rcp_checker.select(logs, ruleset="5.1", copy_to=tmp_path / "result")
    assert (chosen.result.status, chosen.result.findings, chosen.selected[-1]) == ("pass", (), "job-9.out")
    assert (tmp_path / "result" / "result_9.txt").read_text().splitlines() == whole


@pytest.mark.parametrize("cut", [10, 30, -1])
def test_plan_measures_the_whole_of_a_rotated_pilot(tmp_path, cut):
    lines = job_lines(0)
    write_lines(tmp_path / "whole/job.out", lines)
    (tmp_path / "rotated").mkdir()
    rotate(tmp_path / "rotated", lines, (cut,), ("job.out.1.gz", "job.out"))
    whole, rotated = (
        rcp_tool("plan", "llama31_8b", "--ruleset", "5.1", "--from", tmp_path / name, "--format", "json").json
        for name in ("whole", "rotated")
    )
    assert rotated["options"] == whole["options"] != []


def test_compare_finds_a_metric_in_the_earlier_part_of_a_rotated_log(tmp_path):
    for side, rate in (("base", 100), ("candidate", 200)):
        (tmp_path / side).mkdir()
        for number in range(3):
            lines = job_lines(number)
            lines.insert(25, event("throughput", rate + number, time_of(lines[24])))
            rotate(tmp_path / side, lines, (30,), (f"job-{number}.out.1", f"job-{number}.out"))
    found = rcp_checker.compare(tmp_path / "base", tmp_path / "candidate", metric="throughput", better="higher")
    (metric,) = found.pairs[0].metrics
    assert (metric.base.runs, metric.candidate.runs, metric.base.mean, metric.candidate.mean) == (3, 3, 101, 201)
