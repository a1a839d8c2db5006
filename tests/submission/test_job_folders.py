"""`select` and `compare` take a folder for each job, and find in it the runs that `runs` finds."""

import shutil

import pytest

from rcp_checker import UsageError, compare, select
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.loading import RESULTS_OR_JOBS, Loader
from tests.support import PASSING, STEP, check_one, event, rcp_tool, run_lines, write_jobs, write_lines

VALUES = [14 * STEP, 15 * STEP] * 6
LOG_NAMES = ["train.log", "result_0.txt", "logs/rank_0.out"]


def write_job_folders(root, name="train.log", values=VALUES, first=0, minutes=10, **settings):
    """Each job takes a minute longer than the one before, so of twelve jobs, 1 to 10 are selected."""
    for number, value in enumerate(values, first):
        write_lines(root / f"job{number}" / name, run_lines(value, number, minutes=minutes + number, **settings))
    return root


def add_other_files(root):
    for job in list(root.iterdir()):
        write_lines(job / "config.yaml", ["batch_size: 32"])
        write_lines(job / "slurm.err", [])
        write_lines(job / "tensorboard" / "events.out", ["Nothing was logged here."])
        (job / "last.ckpt").write_bytes(bytes(range(256)))
    write_lines(root / "launch.sh", ["sbatch train.sub"])
    return root


def pairs(base, candidate):
    return rcp_tool("compare", base, candidate, "--ruleset", "5.1", "--format", "json").json["pairs"]


def run_counts(base, candidate):
    found = compare(base, candidate, ruleset="5.1")
    assert (found.findings, found.only_in_base, found.only_in_candidate) == ((), (), ())
    return sorted((pair.metrics[0].base.runs, pair.metrics[0].candidate.runs) for pair in found.pairs)


@pytest.mark.parametrize("name", LOG_NAMES)
def test_select_names_each_run_from_the_folder_above(tmp_path, name):
    selection = select(write_job_folders(tmp_path, name), ruleset="5.1")
    assert selection.selected == tuple(f"job{number}/{name}" for number in range(1, 11))
    assert (selection.path, selection.result.status) == (str(tmp_path), "pass")


def test_select_takes_the_jobs_folders_one_by_one_and_by_relative_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(write_job_folders(tmp_path))
    selection = select([f"job{number}" for number in range(12)], "job3/", ruleset="5.1")
    assert (selection.path, selection.order) == (".", tuple(f"job{number}/train.log" for number in range(12)))


@pytest.mark.parametrize("name", LOG_NAMES)
def test_a_copy_holds_the_selected_logs_and_none_of_the_jobs_other_files(tmp_path, name):
    jobs, chosen = add_other_files(write_job_folders(tmp_path / "jobs", name)), tmp_path / "chosen"
    outcome = rcp_tool("select", jobs, "--ruleset", "5.1", "--copy-to", chosen, "--format", "json")
    assert outcome.json["result"]["status"] == "pass"
    copied = {f"job{number + 1}/{name}": f"result_{number}.txt" for number in range(10)}
    assert {path.name for path in chosen.iterdir()} == set(copied.values())
    assert all((jobs / log).read_bytes() == (chosen / copy).read_bytes() for log, copy in copied.items())
    assert {each["file"]: each["copied_as"] for each in outcome.json["files"] if each["copied_as"]} == copied
    assert check_one(chosen).status == "pass"


def test_power_logs_in_a_jobs_folder_are_copied_and_are_no_runs(tmp_path):
    jobs = write_job_folders(tmp_path / "jobs")
    for number in range(12):
        write_lines(jobs / f"job{number}/power/node_0.txt", [event("run_start"), event("power_reading", number)])
    assert len(select(jobs, ruleset="5.1", copy_to=tmp_path / "chosen").files) == 12
    assert (tmp_path / "chosen/power/result_0/node_0.txt").read_text() == (jobs / "job1/power/node_0.txt").read_text()


def test_select_and_runs_pass_over_the_same_files(tmp_path):
    add_other_files(write_job_folders(tmp_path))
    shutil.copy(tmp_path / "job2/train.log", tmp_path / "job2/z-slurm.out")
    (tmp_path / "job3/train.log.gz").write_bytes(b"")
    passed_over = {
        each.file: each.reason for each in select(tmp_path, ruleset="5.1").files if each.fate == "passed-over"
    }
    ignored = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--format", "json").json["ignored"]
    assert passed_over == {each["file"]: each["reason"] for each in ignored}
    assert {"launch.sh", "job0/config.yaml", "job2/z-slurm.out", "job3/train.log.gz"} < passed_over.keys()


def test_select_counts_a_job_that_failed_and_not_one_that_never_began(tmp_path):
    write_job_folders(tmp_path, values=VALUES[:9])
    write_job_folders(tmp_path, values=VALUES[:1], first=9, status="aborted")
    write_lines(tmp_path / "job10/train.log", run_lines(STEP, 10)[:6])
    fates = {each.file: each.fate for each in select(tmp_path, ruleset="5.1").files}
    assert (fates["job9/train.log"], fates["job10/train.log"]) == ("selected", "passed-over")


def test_select_refuses_jobs_of_two_batch_sizes(tmp_path):
    write_job_folders(write_job_folders(tmp_path), values=VALUES[:1], first=12, batch_size=64)
    with pytest.raises(UsageError, match=r"64 in job12/train\.log"):
        select(tmp_path, ruleset="5.1")


@pytest.mark.parametrize("name", LOG_NAMES)
def test_compare_gives_the_figures_that_it_gives_for_one_folder(tmp_path, name):
    for side, minutes in (("base", 20), ("candidate", 10)):
        add_other_files(write_job_folders(tmp_path / side, name, PASSING, minutes=minutes))
        for number in range(10):
            log = (tmp_path / side / f"job{number}" / name).read_text()
            write_lines(tmp_path / f"flat-{side}" / f"result_{number}.txt", log.splitlines())
    (of_jobs,) = pairs(tmp_path / "base", tmp_path / "candidate")
    (of_one_folder,) = pairs(tmp_path / "flat-base", tmp_path / "flat-candidate")
    assert of_jobs["metrics"] == of_one_folder["metrics"]
    assert "improved" in [metric["verdict"] for metric in of_jobs["metrics"]]


@pytest.mark.parametrize(
    "other", [{"batch_size": 64}, {"benchmark": "gpt_oss_20b"}, {"extra": [event("opt_base_learning_rate", 0.2)]}]
)
def test_jobs_of_another_experiment_are_kept_apart(tmp_path, other):
    write_job_folders(tmp_path, values=VALUES[:3], extra=[event("opt_base_learning_rate", 0.1)])
    write_job_folders(tmp_path, values=VALUES[:2], first=3, **{"extra": [event("opt_base_learning_rate", 0.1)]} | other)
    assert [len(each.runs) for each in Loader(Catalog()).load([str(tmp_path)], RESULTS_OR_JOBS)] == [3, 2]


@pytest.mark.parametrize("name", LOG_NAMES)
def test_compare_leaves_out_a_dead_launch_in_its_own_folder_and_names_it(tmp_path, name):
    base, candidate = (write_job_folders(tmp_path / side, name, PASSING) for side in "ab")
    write_lines(candidate / "job10" / name, run_lines(STEP, 10)[:6])
    outcome = rcp_tool("compare", base, candidate, "--ruleset", "5.1")
    assert outcome.code == 0 and f"ended before their run_start: job10/{name}" in outcome.words
    assert run_counts(base, candidate) == [(10, 10)]


@pytest.mark.parametrize("name", LOG_NAMES)
def test_compare_takes_no_power_log_for_a_run(tmp_path, name):
    write_job_folders(tmp_path, name, PASSING)
    for number in range(10):
        write_lines(tmp_path / f"job{number}/power/node_0.txt", [event("run_start"), event("power_reading", number)])
    assert run_counts(tmp_path, tmp_path) == [(10, 10)]


@pytest.mark.parametrize(
    ("other", "label"),
    [
        ({"batch_size": 64}, "global_batch_size 64"),
        ({"extra": [event("opt_base_learning_rate", 0.2)]}, "opt_base_learning_rate 0.2"),
    ],
)
@pytest.mark.parametrize("count", [1, 4])
def test_compare_pairs_each_group_of_jobs_with_its_like(tmp_path, other, label, count):
    usual, base, candidate = {"extra": [event("opt_base_learning_rate", 0.1)]}, tmp_path / "a", tmp_path / "b"
    write_job_folders(base, values=VALUES[:3], **usual)
    write_job_folders(base, values=VALUES[:count], first=3, **usual | other)
    write_job_folders(candidate, values=VALUES[:5], **usual | other)
    write_job_folders(candidate, values=VALUES[:6], first=5, **usual)
    assert run_counts(base, candidate) == sorted([(3, 6), (count, 5)])
    assert f"({label})" in rcp_tool("compare", base, candidate, "--ruleset", "5.1").words


def test_compare_pairs_retuned_jobs_by_batch_size_and_names_the_group_without_a_partner(tmp_path):
    for side, sizes, rate in (("a", (32, 64), 0.1), ("b", (96, 64, 32), 0.2)):
        for index, size in enumerate(sizes):
            tuned = {"batch_size": size, "extra": [event("opt_base_learning_rate", rate)]}
            write_job_folders(tmp_path / side, values=VALUES[: size // 16], first=10 * index, **tuned)
    found = compare(tmp_path / "a", tmp_path / "b", ruleset="5.1")
    assert [(pair.metrics[0].base.runs, pair.metrics[0].candidate.runs) for pair in found.pairs] == [(2, 2), (4, 4)]
    assert found.only_in_candidate == (f"{tmp_path / 'b'} (global_batch_size 96)",)


def test_folders_with_several_logs_of_any_name_stay_results_of_their_own(tmp_path):
    for number in range(5):
        write_lines(tmp_path / ("east" if number < 2 else "west") / f"{number}.log", run_lines(15 * STEP, number))
    assert run_counts(tmp_path, tmp_path) == [(2, 2), (3, 3)]


def test_compare_never_pools_the_results_of_a_submission(tmp_path):
    for number in range(2):
        write_lines(tmp_path / f"Org/results/box{number}/llama31_8b/result_0.txt", run_lines(15 * STEP, number))
    assert run_counts(tmp_path, tmp_path) == [(1, 1), (1, 1)]


@pytest.mark.parametrize("name", ["train.log", "result_0.txt"])
def test_published_logs_give_the_same_answers_from_a_folder_each(published, tmp_path, name):
    result = min(published.glob("training_results_v5.1/NVIDIA/results/*/llama31_8b"))
    for log in result.glob("result_*.txt"):
        (tmp_path / log.stem).mkdir()
        shutil.copy(log, tmp_path / log.stem / name)
    add_other_files(tmp_path)
    of_jobs, whole = select(tmp_path, ruleset="5.1").result, check_one(result)
    assert (of_jobs.status, of_jobs.mean, of_jobs.score_minutes) == ("pass", whole.mean, whole.score_minutes)
    assert run_counts(result, tmp_path) == [(10, 10)]


def test_compare_groups_a_sweep_in_one_folder_as_runs_does(tmp_path):
    for number, size in enumerate((32, 32, 32, 64, 64)):
        write_lines(tmp_path / f"job-{number}.out", run_lines(15 * STEP, number, batch_size=size))
    assert run_counts(tmp_path, tmp_path) == [(2, 2), (3, 3)]


def test_a_job_that_failed_before_it_logged_its_hyperparameters_stays_with_the_others(tmp_path):
    write_job_folders(tmp_path, values=VALUES[:3], extra=[event("opt_base_learning_rate", 0.1)])
    write_job_folders(tmp_path, values=VALUES[:1], first=3, status="aborted")
    assert [len(each.runs) for each in Loader(Catalog()).load([str(tmp_path)], RESULTS_OR_JOBS)] == [4]


@pytest.fixture
def three_jobs_still_going(tmp_path):
    base = write_jobs(tmp_path / "a", *[{}] * 10, name="job{}/train.log")
    candidate = write_jobs(tmp_path / "b", *[{}] * 7, *[{"seen": 9}] * 3, name="job{}/train.log")
    return "compare", base, candidate, "--ruleset", "5.1"


def test_compare_takes_no_live_job_for_one_that_failed(three_jobs_still_going):
    words = rcp_tool(*three_jobs_still_going).words
    assert words.startswith("The candidate has no RCP verdict yet") and "as they are still going: job" in words
    assert "regressed" not in words and "did not converge" not in words


def test_a_tolerance_counts_silent_jobs_as_failed_unless_they_are_said_to_run(three_jobs_still_going):
    outcome = rcp_tool(*three_jobs_still_going, "--tolerance", "50")
    assert outcome.code == 1 and "Too many runs of the candidate did not converge." in outcome.words
    assert rcp_tool(*three_jobs_still_going, "--tolerance", "50", "--running").code == 0


def test_compare_says_which_group_of_jobs_it_could_not_measure(tmp_path):
    write_job_folders(tmp_path, values=VALUES[:3])
    write_job_folders(tmp_path, values=VALUES[:2], first=3, batch_size=64, status="aborted")
    (finding,) = compare(tmp_path, tmp_path, ruleset="5.1").findings
    assert finding.message.endswith("These are the jobs with global_batch_size 64.")


@pytest.mark.parametrize("other", [{}, {"batch_size": 64}, {"benchmark": "gpt_oss_20b"}])
@pytest.mark.parametrize("dead", ["east/9.log", "north/9.log"])
def test_compare_names_a_dead_launch_that_belongs_to_no_group_of_runs(tmp_path, other, dead):
    for number in range(5):
        write_lines(tmp_path / ("east" if number < 2 else "west") / f"{number}.log", run_lines(15 * STEP, number))
    write_lines(tmp_path / dead, run_lines(STEP, 9, **other)[:6])
    assert run_counts(tmp_path, tmp_path) == [(2, 2), (3, 3)]
    assert "9.log" in rcp_tool("compare", tmp_path, tmp_path, "--ruleset", "5.1", "--verbose").words
