"""For every command, a launch that died before its run_start is no run, unless it is one of a result's N files."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rcp_checker import check, runs, select
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.loading import ONE_SET, RESULTS_OR_JOBS, Loader
from tests.jobs import job_lines, write_jobs
from tests.support import PASSING, START_MS, STEP, edit, event, run_lines, write_lines, write_result

NAMES = ["result_{}.txt", "slurm-{}.out"]


def dead_launch(number):
    return run_lines(STEP, number)[:6]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("ending", [[], [event("run_stop", status="aborted")]], ids=["killed", "aborted"])
def test_it_is_listed_and_never_selected(tmp_path, name, ending):
    write_lines(write_result(tmp_path) / name.format(10), [*dead_launch(10), *ending])
    selection = select(tmp_path, ruleset="5.1")
    assert selection.selected == tuple(f"result_{number}.txt" for number in range(10))
    assert (selection.files[-1].file, selection.files[-1].fate) == (name.format(10), "passed-over")
    assert "Keep its log" in selection.files[-1].reason


def test_a_run_stays_one_if_its_relaunch_died(tmp_path):
    path = write_result(tmp_path, [*PASSING, 15 * STEP]) / "result_10.txt"
    edit(path, lambda lines: [*lines[:7], event("init_start", None, START_MS + 10**9)])
    assert "result_10.txt" in select(tmp_path, ruleset="5.1").order
    assert runs(tmp_path, ruleset="5.1").groups[0].result.runs[-1].file == "result_10.txt"


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(13, 16), st.integers(8, 12)), min_size=10, max_size=13),
    st.lists(st.tuples(st.integers(0, 13), st.sampled_from(["dead", "empty", "failed"])), max_size=3),
    st.lists(st.sampled_from(NAMES), min_size=16, max_size=16),
)
def test_runs_select_and_a_check_of_the_selected_files_agree(good, others, names):
    jobs = list(good)
    for place, kind in others:
        jobs.insert(place, kind)
    files = [names[number].format(number) for number in range(len(jobs))]
    submitted = [file for file in files if file.startswith("result_")]
    counted = [
        (file, job)
        for file, job in zip(files, jobs, strict=True)
        if job not in ("dead", "empty") or (len(submitted) == 10 and file in submitted)
    ]
    assume(all(job != "empty" for _, job in counted))  # It has no time, and so no place among more than ten runs.
    with tempfile.TemporaryDirectory() as folder:
        for number, job in enumerate(jobs):
            odd = {"dead": dead_launch(number), "empty": [], "failed": run_lines(STEP * 3, number, status="aborted")}
            lines = odd.get(job) if job in odd else run_lines(job[0] * STEP, number, minutes=job[1])
            write_lines(Path(folder, names[number].format(number)), lines)
        selection, (group,) = select(folder, ruleset="5.1"), runs(folder, ruleset="5.1").groups
        (checked,) = check([Path(folder, name) for name in selection.selected], ruleset="5.1")
    assert list(selection.order) == [run.file for run in group.result.runs] == [file for file, _ in counted]
    assert group.status == selection.result.status == checked.status
    assert (checked.mean, checked.score_minutes) == (selection.result.mean, selection.result.score_minutes)


def counted_by_each_command(folder):
    (checked,), (group,) = check(folder, ruleset="5.1"), runs(folder, ruleset="5.1").groups
    (compared,) = Loader(Catalog()).load([str(folder)], RESULTS_OR_JOBS)
    (selectable,) = Loader(Catalog()).load([str(folder)], ONE_SET)
    return {frozenset(run.file for run in each.runs) for each in (checked, group.result, compared, selectable)}


@pytest.mark.parametrize("files", [9, 10, 11])
@pytest.mark.parametrize("lines", [[], dead_launch(3), [event("throughput", 1)]], ids=["empty", "dead", "no launch"])
def test_a_result_file_without_a_run_is_a_failed_one_only_among_exactly_n(tmp_path, files, lines):
    write_lines(write_result(tmp_path, [*PASSING, *PASSING][:files]) / "result_3.txt", lines)
    expected = {f"result_{number}.txt" for number in range(files) if number != 3 or files == 10}
    assert counted_by_each_command(tmp_path) == {frozenset(expected)}
    assert files < 10 or set(select(tmp_path, ruleset="5.1").selected) == expected
    (result,) = check(tmp_path, ruleset="5.1")
    passed_over = [each.file for each in result.findings if each.code == "passed-over"]
    assert passed_over == [run.file for run in result.experiment.dead_launches] == ["result_3.txt"] * (files != 10)


def test_two_dead_launches_among_n_files_make_an_invalid_result_for_the_gate_too(tmp_path):
    write_jobs(tmp_path, *[{}] * 10, name="result_{}.txt")
    for number in (3, 4):
        write_lines(tmp_path / f"result_{number}.txt", job_lines(number, seen=-1, age_minutes=999))
    assert (check(tmp_path, ruleset="5.1")[0].status, runs(tmp_path, ruleset="5.1").gate) == ("invalid", "stop")


def test_an_empty_file_is_no_failed_run_while_its_job_is_said_to_run(tmp_path):
    write_lines(write_jobs(tmp_path, *[{}] * 9, name="result_{}.txt") / "result_9.txt", [])
    outcome = runs(tmp_path, ruleset="5.1", running=True)
    assert (outcome.live, outcome.gate) == (["result_9.txt"], None)


def test_weak_scaling_counts_every_file(tmp_path):
    folder = tmp_path / "Org/results/box/weak/oc20"
    write_lines(folder / "result_0.txt", run_lines(STEP, 0, benchmark="oc20"))
    write_lines(folder / "result_1.txt", [])
    (experiment,) = Loader(Catalog()).load([str(folder)])
    assert (len(experiment.runs), experiment.dead_launches) == (2, ())
