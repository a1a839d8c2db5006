"""A launch that died before its run_start is no run under any name, and the commands agree on that."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcp_checker import check, runs, select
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
    with tempfile.TemporaryDirectory() as folder:
        for number, job in enumerate(jobs):
            odd = {"dead": dead_launch(number), "empty": [], "failed": run_lines(STEP * 3, number, status="aborted")}
            lines = odd.get(job) if job in odd else run_lines(job[0] * STEP, number, minutes=job[1])
            write_lines(Path(folder, names[number].format(number)), lines)
        selection, (group,) = select(folder, ruleset="5.1"), runs(folder, ruleset="5.1").groups
        (checked,) = check([Path(folder, name) for name in selection.selected], ruleset="5.1")
    counted = [names[number].format(number) for number, job in enumerate(jobs) if job not in ("dead", "empty")]
    assert list(selection.order) == [run.file for run in group.result.runs] == counted
    assert group.status == selection.result.status == checked.status
    assert (checked.mean, checked.score_minutes) == (selection.result.mean, selection.result.score_minutes)
