"""`rcp-tool runs`: states, groups, pace, prospects and early findings."""

import gzip
import math

import pytest

import rcp_checker
from tests.jobs import job_lines, write_jobs
from tests.judging.verify.packages import write_runs
from tests.support import (
    SAMPLES,
    STEP,
    check_one,
    codes,
    edit,
    event,
    rcp_tool,
    snapshot,
    write_lines,
    write_result,
)

HALFWAY = {"seen": 7}


def runs(*paths, **options):
    return rcp_checker.runs(*paths, ruleset="5.1", **options)


def group_of(folder, *jobs, **shared):
    (group,) = runs(write_jobs(folder, *jobs, **shared)).groups
    return group


def by_file(group, name):
    return [getattr(run, name) for run in sorted(group.runs, key=lambda run: run.file)]


@pytest.mark.parametrize(
    ("job", "state"),
    [
        ({"seen": -1}, "starting"),
        ({"seen": -1, "age_minutes": 90}, "died"),
        ({"seen": 0, "age_minutes": 30}, "running"),
        ({"seen": 5}, "running"),
        ({"seen": 5, "age_minutes": 30}, "died"),
        ({"seen": 5, "age_minutes": 150, "minutes_an_eval": 120}, "running"),
        ({"seen": 5, "age_minutes": 400, "minutes_an_eval": 120}, "died"),
        ({"age_minutes": 999}, "converged"),
    ],
)
def test_a_state_comes_from_the_events_times_and_rhythm(tmp_path, job, state):
    assert by_file(group_of(tmp_path, job), "state") == [state]


def test_the_user_can_override_the_times(tmp_path):
    write_jobs(tmp_path, {"seen": 5}, {"seen": 5, "age_minutes": 999}, {})
    assert by_file(runs(tmp_path, running=True).groups[0], "state") == ["running", "running", "converged"]
    assert by_file(runs(tmp_path, running=False).groups[0], "state") == ["died", "died", "converged"]


def test_an_aborted_run_did_not_converge(tmp_path):
    write_lines(tmp_path / "a", [*job_lines(0, seen=5), event("run_stop", status="aborted")])
    assert by_file(runs(tmp_path).groups[0], "state") == ["not-converged"]


def test_a_half_written_last_line_is_normal(tmp_path):
    text = "\n".join(job_lines(0, seen=6))
    for missing in range(1, len(text.rpartition("\n")[2]), 7):
        (tmp_path / "job").write_text(text[:-missing])
        (group,) = runs(tmp_path).groups
        assert (group.runs[0].state, group.runs[0].position, group.findings) == ("running", 5 * STEP, ())


def test_a_scratch_folder_is_grouped_and_the_rest_named(tmp_path):
    other_rate = HALFWAY | {"opt_base_learning_rate": 0.0004}
    write_jobs(tmp_path, HALFWAY, HALFWAY, other_rate, HALFWAY | {"batch_size": 64}, {"seen": -1, "age_minutes": 999})
    write_lines(tmp_path / "notes.txt", ["no run"])
    (tmp_path / "empty.out").touch()
    (tmp_path / "model.pt").write_bytes(b"\0\1" * 200_000)
    (tmp_path / "job-0.out.gz").write_bytes(gzip.compress((tmp_path / "job-0.out").read_bytes()))
    before, outcome = snapshot(tmp_path), runs(tmp_path)
    assert [(group.batch_size, sorted(by_file(group, "file"))) for group in outcome.groups] == [
        (32, ["job-0.out", "job-1.out", "job-4.out"]),
        (32, ["job-2.out"]),
        (64, ["job-3.out"]),
    ]
    assert {each.file for each in outcome.ignored} == {"notes.txt", "empty.out", "model.pt", "job-0.out.gz"}
    assert ["mixed-settings" in codes(group) for group in outcome.groups] == [True, True, False]
    assert snapshot(tmp_path) == before


def test_dead_launches_do_not_count_and_runs_that_died_do(tmp_path):
    launches = group_of(tmp_path / "a", HALFWAY, *[{"seen": -1, "age_minutes": 999}] * 3)
    assert (launches.status, launches.findings) == ("incomplete", ()) and launches.chance_to_pass > 0.5
    died = group_of(tmp_path / "b", HALFWAY, *[{"seen": 3, "age_minutes": 999}] * 2)
    assert (died.status, died.chance_to_pass) == ("invalid", 0)


def test_a_log_that_cannot_be_read_is_reported_beside_the_others(tmp_path):
    edit(write_jobs(tmp_path, {}, HALFWAY) / "job-0.out", lambda lines: [*lines[:-1], event("run_stop", status="?")])
    outcome = runs(tmp_path)
    assert codes(outcome.groups[0]) == ["unknown-status"] and outcome.exit_code() == 1
    assert by_file(outcome.groups[0], "pace") == [None, "usual"]


@pytest.mark.parametrize(("scale", "pace"), [(0.8, "ahead"), (1, "usual"), (1.25, "behind")])
def test_pace_and_prediction_halfway_through_the_first_run(tmp_path, scale, pace):
    (run,) = group_of(tmp_path, HALFWAY, needed=14.5 * scale).runs
    assert run.pace == pace
    assert run.predicted.low <= math.ceil(14.5 * scale) * STEP <= run.predicted.high < 1.4 * run.predicted.low
    assert run.minutes_left == pytest.approx(2 * (run.predicted.value / STEP - 7), rel=0.05)


def test_no_pace_too_early_or_after_the_end(tmp_path):
    group = group_of(tmp_path, {"seen": 1}, {})
    assert by_file(group, "pace") == [None, None]
    assert [each is None for each in by_file(group, "predicted")] == [False, True]


def test_a_running_run_is_censored_and_not_missing(tmp_path):
    """The fast runs finish first. Alone, they look like a fail."""
    fast, slow = [{"needed": 13.8}] * 6, [{"needed": 15.5, "seen": 14}] * 4
    assert group_of(tmp_path / "finished", *fast).chance_to_pass < 0.6
    group = group_of(tmp_path / "all", *fast, *slow, name="result_{}.txt")
    assert group.chance_to_pass > 0.95
    result = check_one(tmp_path / "all", explain=True)
    assert (result.status, codes(result)) == ("incomplete", ["still-running"])
    outlook = result.explanation.outlook
    assert (outlook.remaining_runs, outlook.pass_probability) == (4, group.chance_to_pass)
    assert outlook.expected_score_minutes == group.expected_score_minutes == pytest.approx(29.3, abs=0.7)
    assert check_one(tmp_path / "all", running=False).status == "invalid"


def test_a_set_that_is_ahead_gets_leads_and_the_advice_to_stop_it_whole(tmp_path):
    write_jobs(tmp_path, HALFWAY, HALFWAY, needed=11.5, opt_base_learning_rate=0.0016)
    (group,) = runs(tmp_path).groups
    assert group.chance_to_pass < 0.2 and [lead.key for lead in group.leads] == ["opt_base_learning_rate"]
    outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1")
    assert outcome.code == 0 and "stop the whole experiment" in outcome.words and "0.0016" in outcome.words


@pytest.mark.parametrize(
    ("job", "code"),
    [
        ({"batch_size": 1024, "seen": -1}, "missing-rcp"),
        ({"step": 2 * STEP, "seen": 1}, "eval-schedule"),
        ({"seed": 7, "seen": -1}, "duplicate-seed"),
        ({"cache_clear": None, "seen": 0}, "cache-not-cleared"),
    ],
)
def test_early_findings(tmp_path, job, code):
    assert code in codes(group_of(tmp_path, job, job))


def test_a_nan_is_found_and_ends_the_prediction(tmp_path):
    nan = event("eval_accuracy", math.nan, samples_count=6 * STEP)
    write_lines(tmp_path / "job", lines := [*job_lines(0, seen=5), nan])
    outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--running", "--format", "json", "--strict")
    (group,) = outcome.json["groups"]
    assert (outcome.code, group["findings"][0]["code"], group["findings"][0]["line"]) == (1, "nan-quality", len(lines))
    assert group["runs"][0]["predicted"] is None


def test_own_peers_replace_the_shipped_ones(tmp_path):
    earlier = write_jobs(tmp_path / "earlier", *({"needed": 18 + index / 5} for index in range(8)))
    write_jobs(tmp_path / "now", HALFWAY, needed=18.6)
    assert runs(tmp_path / "now").groups[0].runs[0].pace == "behind"
    (group,) = runs(tmp_path / "now", peers=earlier).groups
    assert (group.runs[0].pace, group.peer_runs) == ("usual", 8)
    with pytest.raises(rcp_checker.UsageError, match="holds no peers"):
        runs(earlier, peers=tmp_path / "now")


def test_without_peers_there_is_no_pace_and_it_says_so(tmp_path):
    (group,) = runs(write_jobs(tmp_path, HALFWAY), peers=SAMPLES / "stable_diffusion").groups
    assert (group.runs[0].pace, codes(group)) == (None, ["no-peers"])
    assert group.runs[0].predicted.low <= 15 * STEP <= group.runs[0].predicted.high


def test_exit_codes(tmp_path):
    assert rcp_tool("runs", tmp_path).code == rcp_tool("runs", tmp_path / "absent").code == 2
    assert rcp_tool("runs", write_runs(tmp_path / "a"), "--ruleset", "5.1").code == 0
    assert rcp_tool("runs", write_runs(tmp_path / "c", broken=[0, 1]), "--ruleset", "5.1").code == 1
    assert rcp_tool("runs", write_runs(tmp_path / "b", evals=13), "--ruleset", "5.1").code == 1


def test_the_library_equals_the_command():
    outcome = runs(SAMPLES / "scratch", running=True)
    printed = rcp_tool("runs", SAMPLES / "scratch", "--ruleset", "5.1", "--running", "--format", "json")
    assert outcome.to_dict() == printed.json
    assert outcome.to_dataframe().groupby("group").size().tolist() == [6, 2]


def test_with_more_runs_than_needed_the_verdict_is_that_of_select(tmp_path):
    write_result(tmp_path, [17 * STEP] * 3 + [14 * STEP] * 11)
    outcome = runs(tmp_path)
    assert (check_one(tmp_path).status, rcp_checker.select(tmp_path, ruleset="5.1").result.status) == ("pass", "fail")
    assert (outcome.groups[0].status, outcome.groups[0].chance_to_pass, outcome.exit_code()) == ("fail", 0, 1)


def test_runs_that_died_outside_the_window_do_no_harm(tmp_path):
    write_runs(tmp_path, [10] * 14)
    for number in (0, 1):
        edit(tmp_path / f"result_{number}.txt", lambda lines: lines[:-4])
    outcome = runs(tmp_path, running=False)
    assert (outcome.groups[0].status, outcome.groups[0].chance_to_pass, outcome.gate) == ("pass", 1, "done")


def test_other_ranks_files_are_no_runs(tmp_path):
    write_lines(tmp_path / "job" / "rank0.log", lines := job_lines(0))
    write_lines(tmp_path / "job" / "rank1.log", lines[:2])
    write_lines(tmp_path / "later" / "rank0.log", job_lines(1, seen=-1)[:2])
    outcome = runs(tmp_path)
    assert by_file(outcome.groups[0], "state") == ["converged", "starting"]
    assert [each.file for each in outcome.ignored] == ["job/rank1.log"]


def test_stalled_runs_do_not_look_safe(tmp_path):
    group = group_of(tmp_path, HALFWAY, HALFWAY, needed=100)
    assert (group.chance_to_pass, codes(group)) == (0, ["stalled"])
    assert by_file(group, "pace") == ["behind"] * 2 and by_file(group, "predicted") == [None] * 2


def test_a_run_that_will_end_at_the_limit_is_not_ahead(tmp_path):
    """With evals this far apart, it is seen no sooner than its peers."""
    assert group_of(tmp_path, {"seen": 2, "needed": 12.5, "step": 4 * STEP}).runs[0].pace == "usual"


def test_no_pace_where_the_peers_own_curves_mislead(tmp_path):
    for result in range(4):
        write_jobs(tmp_path / "peers" / str(result), *[{"age_minutes": 99 * result}] * 3, name="result_{}.txt")
    write_jobs(tmp_path / "now", HALFWAY, needed=20)
    assert runs(tmp_path / "now", peers=tmp_path / "peers").groups[0].runs[0].pace == "behind"
    for number in range(3):
        slow_at_first = job_lines(number, needed=25, seen=10, age_minutes=999) + job_lines(number, age_minutes=989)[-6:]
        write_lines(tmp_path / "peers" / "odd" / f"result_{number}.txt", slow_at_first)
    assert runs(tmp_path / "now", peers=tmp_path / "peers").groups[0].runs[0].pace is None


def test_a_check_of_jobs_that_have_only_just_launched_is_incomplete(tmp_path):
    result = check_one(write_jobs(tmp_path, *[{"seen": -1, "global_batch_size": None}] * 2, name="result_{}.txt"))
    assert (result.status, result.provisional, codes(result)) == ("incomplete", True, ["still-running"])


def test_no_run_is_trimmed_while_one_is_going(tmp_path):
    result = check_one(write_jobs(tmp_path, *[{}] * 9, HALFWAY, name="result_{}.txt"))
    assert not any(run.trimmed for run in result.runs) and "1 of its 10 runs is still going" in result.reason


def test_a_damaged_stop_is_no_sign_of_life(tmp_path):
    edit(write_jobs(tmp_path, {}) / "job-0.out", lambda lines: [*lines[:-1], lines[-1][:-9], event("train_loss", 1)])
    assert runs(tmp_path, running=True).live == []
