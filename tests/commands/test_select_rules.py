"""`rcp-tool select` and the expected score, with logs that do not comply and with seeds that count up."""

import pytest

import rcp_checker
from tests.jobs import in_turn, write_jobs
from tests.support import check_one, codes

BROKEN = {"eval_samples": 512}


def select(folder, **options):
    return rcp_checker.select(folder, ruleset="5.1", **options)


def slower_and_slower(count, broken=()):
    """The runs take 15, 16, 17 and more minutes."""
    return in_turn(*({"minutes_an_eval": 1 + n / 15} | (BROKEN if n in broken else {}) for n in range(count)))


@pytest.mark.parametrize(("broken", "minutes"), [((), 19.5), ((0,), 20.5), ((9,), 19.5)])
def test_a_log_that_does_not_comply_is_the_slowest_run(tmp_path, broken, minutes):
    write_jobs(tmp_path, *slower_and_slower(10, broken), name="result_{}.txt")
    chosen = select(tmp_path)
    (group,) = rcp_checker.runs(tmp_path, ruleset="5.1").groups
    assert chosen.windows[0].minutes == pytest.approx(minutes, abs=0.001)
    assert check_one(tmp_path, comply=True).official_score_minutes == pytest.approx(minutes, abs=0.001)
    assert group.expected_score_minutes == pytest.approx(minutes, abs=0.001)
    assert any("counts as the slowest" in note for note in chosen.notes) == bool(broken)


def test_two_such_logs_leave_no_score(tmp_path):
    (group,) = rcp_checker.runs(write_jobs(tmp_path, *slower_and_slower(5, (0, 1))), ruleset="5.1").groups
    assert (group.expected_score_minutes, group.chance_to_pass) == (None, 0)


def test_a_window_with_two_such_logs_is_invalid(tmp_path):
    chosen = select(write_jobs(tmp_path, *slower_and_slower(12, (0, 1))))
    assert [window.valid for window in chosen.windows] == [False, True, True]
    assert chosen.selected[0] == "job-2.out"


def test_if_no_run_complies_the_times_decide_and_a_note_says_so(tmp_path):
    chosen = select(write_jobs(tmp_path, *slower_and_slower(12, range(12))))
    assert chosen.selected[0] == "job-1.out" and "ranked by their times alone" in " ".join(chosen.notes)
    assert "too-few-compliant" in codes(chosen.result) and chosen.exit_code() == 1


def test_a_run_that_failed_leaves_no_hole_in_the_seeds(tmp_path):
    jobs = in_turn(*[{}] * 5, {"seen": 3}, *[{}] * 8)
    chosen = select(write_jobs(tmp_path / "logs", *jobs), copy_to=tmp_path / "result")
    assert "job-5.out" in chosen.selected and "seed-gaps" not in codes(check_one(tmp_path / "result"))
    assert not any("seeds" in note for note in chosen.notes)


def test_the_hole_of_a_dead_launch_is_named(tmp_path):
    chosen = select(write_jobs(tmp_path, *in_turn(*[{}] * 5, {"seen": -1}, *[{}] * 5)))
    assert "No run here has 105" in " ".join(chosen.notes)


def test_the_hole_of_a_job_that_started_out_of_turn_is_named(tmp_path):
    jobs = slower_and_slower(12)
    jobs[0] |= {"seed": 105}
    jobs[5] |= {"seed": 100}
    assert "order of their seeds, which left out job-0.out" in " ".join(select(write_jobs(tmp_path, *jobs)).notes)
