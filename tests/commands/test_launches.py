"""The gate and the launches that give no run, the jobs that are still starting, and the files that mislead."""

import gzip
import os
import re
import subprocess
import time

import pytest

import rcp_checker
from tests.jobs import in_turn, job_lines, write_jobs
from tests.support import ROOT, check_one, codes, event, finding, rcp_tool, write_lines

GO, STOP, WAIT, DONE = 0, 1, 2, 3


def gate(folder, *flags):
    return rcp_tool("runs", folder, "--ruleset", "5.1", "--gate", *flags).code


def dated(path, minutes_ago):
    os.utime(path, (then := time.time() - 60 * minutes_ago, then))
    return path


def ran(folder, count, name="job-{}.out"):
    """The runs ended an hour apart, the last of them three hours ago, and their files are dated so."""
    folder.mkdir(exist_ok=True)
    for number in range(count):
        age = 120 + 60 * (count - number)
        dated(write_lines(folder / name.format(number), job_lines(number, age_minutes=age)), age)
    return folder


def ago(minutes):
    return round(1000 * time.time()) - 60_000 * minutes


TRACES = {
    "nothing": lambda number: [],
    "text": lambda number: ["ImportError"],
    "one event": lambda number: [event("seed", number, ago(100 - number)), "ImportError"],
    "a launch": lambda number: job_lines(50 + number, seen=-1, age_minutes=100 - number),
    "a launch on a slow clock": lambda number: job_lines(50 + number, seen=-1, age_minutes=900 - number),
}


@pytest.mark.parametrize("runs", [0, 4])
@pytest.mark.parametrize(
    "name", ["job-1{}.out", "job-0a{}f.out", "slurm-{}.err", "2026{}/train.log", "slurm-{}-node01.out"]
)
@pytest.mark.parametrize("trace", TRACES)
def test_three_launches_in_a_row_without_a_run_stop_the_gate(tmp_path, runs, name, trace):
    ran(tmp_path, runs)
    answers = []
    for number in range(3):
        dated(write_lines(tmp_path / name.format(9 - number), TRACES[trace](number)), 100 - number)
        answers.append(gate(tmp_path))
    dated(write_lines(tmp_path / "job-00.out", job_lines(30, age_minutes=20)), 20)
    assert [*answers, gate(tmp_path)] == [GO, GO, STOP, GO]


def test_launches_that_only_just_died_never_give_go(tmp_path):
    ran(tmp_path, 2)
    for number in range(3):
        write_lines(tmp_path / f"job-1{number}.out", ["Killed"])
    assert (gate(tmp_path), gate(tmp_path, "--no-running")) == (WAIT, STOP)


def test_jobs_that_die_before_they_write_their_own_log(tmp_path):
    ran(tmp_path, 4, "260101_{:02}.log")
    answers = []
    for number in range(7):
        write_lines(tmp_path / f"slurm-{number}.out", ["srun: started"])
        answers.append(gate(tmp_path, "--no-running") if number > 2 else None)
        dated(tmp_path / f"slurm-{number}.out", 360 - 60 * number if number < 4 else 0)
    assert answers[-3:] == [GO, GO, STOP]


SIDE_FILES = ["2601{}_env.log", "compliance_{}.out", "nccl.node{}.log", "config_{}.sh", "notes-{}.md", "rank{}.out"]


@pytest.mark.parametrize("name", [*SIDE_FILES, "log_globalrank-{}.txt", "out.tfevents.17.{}", "bug-report-{}.log"])
@pytest.mark.parametrize("runs", [0, 9])
def test_side_files_are_no_launches(tmp_path, name, runs):
    ran(tmp_path, runs)
    for number in range(12):
        write_lines(tmp_path / name.format(number), ["text"])
    assert [gate(tmp_path, *flags) for flags in ([], ["--running"], ["--no-running"])] == [GO] * 3


def test_the_schedulers_files_of_good_runs_are_no_launches_in_a_copied_folder(tmp_path):
    write_jobs(tmp_path, *in_turn(*[{}] * 9), name="260101_{:02}.log")
    for number in range(9):
        write_lines(tmp_path / f"slurm-{number}.out", ["srun: started"])
    assert gate(tmp_path) == gate(tmp_path, "--running") == gate(tmp_path, "--no-running") == GO


def test_a_launch_with_two_files_counts_once(tmp_path):
    for number in range(2):
        for name in ("slurm-{}.out", "slurm-{}.err", "2601_{}.log"):
            write_lines(tmp_path / name.format(number), [event("init_start", None, 1_700_000_000_000 + number * 10**6)])
    assert gate(tmp_path, "--no-running") == GO


@pytest.mark.parametrize("lines", [[], ["pyxis: importing docker image"]])
@pytest.mark.parametrize(
    ("logs", "tenth"),
    [("job-{}.out", "job-9.out"), ("2601_{}.log", "slurm-9.out"), ("result_{}.txt", "result_9.txt")],
)
def test_a_tenth_job_that_is_starting_is_waited_for(tmp_path, lines, logs, tenth):
    write_lines(ran(tmp_path, 9, logs) / tenth, lines)
    assert gate(tmp_path) == gate(tmp_path, "--running") == WAIT


def test_a_tenth_job_that_has_only_a_side_file_is_waited_for(tmp_path):
    write_lines(ran(tmp_path, 9, "job{}/train.log") / "job9" / "env.log", ["text"])
    assert gate(tmp_path) == WAIT


def test_the_loops_own_output_is_no_tenth_job(tmp_path):
    write_lines(ran(tmp_path, 9) / "nohup.out", ["go: 8 of 10"])
    assert gate(tmp_path) == gate(tmp_path, "--running") == GO


def test_a_tenth_job_that_died_long_ago_is_not_waited_for(tmp_path):
    dated(write_lines(ran(tmp_path, 9) / "job-9.out", ["Killed"]), 90)
    assert gate(tmp_path) == GO


@pytest.mark.parametrize("slow_minutes", [15, 300])
def test_where_the_events_and_the_date_disagree_the_gate_waits(tmp_path, slow_minutes):
    write_jobs(tmp_path, *[{"seen": 3, "age_minutes": slow_minutes}] * 2)
    assert (gate(tmp_path), gate(tmp_path, "--no-running")) == (WAIT, STOP)
    for path in tmp_path.iterdir():
        dated(path, slow_minutes)
    assert gate(tmp_path) == STOP


def test_a_last_run_on_a_slow_clock_is_not_taken_for_failed(tmp_path):
    write_lines(ran(tmp_path, 9) / "job-9.out", job_lines(9, seen=3, age_minutes=15))
    assert (gate(tmp_path), rcp_tool("select", tmp_path, "--ruleset", "5.1").code) == (WAIT, 2)
    assert gate(tmp_path, "--no-running") == DONE


def test_a_hole_of_nul_bytes_is_waited_for_and_read_again(tmp_path):
    whole = "".join(f"{line}\n" for line in job_lines(0, seen=8, minutes_an_eval=0.01)).encode()
    start = whole.index(b"eval_accuracy")
    (log := tmp_path / "job.out").write_bytes(whole[:start] + bytes(300) + whole[start + 300 :])
    assert (gate(tmp_path), gate(tmp_path, "--no-running")) == (WAIT, STOP)
    outcomes, before = rcp_checker.watch(tmp_path, ruleset="5.1", planned=10, seconds=0), log.stat()
    assert next(outcomes).gate is None
    with log.open("r+b") as stream:
        stream.write(whole)
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    mended = next(outcomes)
    assert mended.gate == "go" and "not-compliant" not in codes(mended.groups[0])


@pytest.mark.parametrize("runs", [9, 10])
def test_with_a_jobs_folder_unreadable_the_gate_cannot_tell(tmp_path, monkeypatch, runs):
    (ran(tmp_path, runs, "job{}/train.log") / "locked").mkdir()
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", refusing)
        assert rcp_checker.runs(tmp_path, ruleset="5.1").decision.answer == "cannot tell"
    (tmp_path / "latest").symlink_to("gone")
    assert gate(tmp_path) in (GO, DONE)
    (tmp_path / "job77").symlink_to("gone")
    assert rcp_checker.runs(tmp_path, ruleset="5.1").decision.answer == "cannot tell"


def test_a_result_file_without_events_is_doubtful(tmp_path):
    dated(write_lines(ran(tmp_path, 2, "result_1{}.txt") / "result_0.txt", ["Killed"]), 999)
    assert rcp_checker.runs(tmp_path, ruleset="5.1").decision.answer == "cannot tell"


def test_the_manuals_loop_ends_although_the_gate_always_says_go(tmp_path):
    (recipe,) = re.findall(r"^```bash\n(.*?)^```$", (ROOT / "docs" / "guides" / "runs.md").read_text(), re.M | re.S)
    stand_ins = "rcp-tool() { true; }; sbatch() { echo >> launched; }\n"
    ended = subprocess.run(["bash", "-c", stand_ins + recipe], cwd=tmp_path, timeout=30)
    assert (ended.returncode, (tmp_path / "launched").read_text().count("\n")) == (1, 15)


def pack(path, lines):
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))


@pytest.mark.parametrize("name", ["job{}.out", "result_{}.txt"])
def test_a_compressed_file_is_a_copy_only_by_its_content(tmp_path, name):
    logs = ran(tmp_path / "logs", 9, name)
    packed, lines = logs / f"{name.format(3)}.gz", (logs / name.format(3)).read_text().splitlines()
    for copy in (lines, lines[:-3]):
        pack(packed, copy)
        assert [each.file for each in rcp_checker.runs(logs, ruleset="5.1").ignored] == [packed.name]
    pack(packed, job_lines(9))
    assert gate(logs) == DONE
    assert rcp_tool("select", logs, "--ruleset", "5.1", "--copy-to", tmp_path / "out").code == 0
    assert len({path.read_text() for path in (tmp_path / "out").glob("result_*.txt")}) == 10


def test_a_check_takes_the_plain_log_and_names_a_compressed_one_that_is_another_run(tmp_path):
    packed = ran(tmp_path, 10, "result_{}.txt") / "result_3.txt.gz"
    pack(packed, (tmp_path / "result_3.txt").read_text().splitlines())
    assert "passed-over" not in codes(check_one(tmp_path))
    pack(packed, job_lines(20))
    result = check_one(tmp_path)
    assert (len(result.runs), finding(result, "passed-over").file) == (10, packed.name)


@pytest.mark.parametrize(
    ("name", "answer"), [("llama-8gpu-{}.out", STOP), ("1node_{}.log", STOP), ("gpu{}.log", GO), ("smi_{}.log", GO)]
)
def test_a_size_in_a_jobs_name_makes_no_side_file(tmp_path, name, answer):
    for number in range(3):
        write_lines(tmp_path / name.format(number), ["ImportError"])
    assert gate(tmp_path, "--no-running") == answer


def test_a_jobs_folder_that_is_still_empty_is_a_launch_unless_it_was_made_beforehand(tmp_path):
    ran(tmp_path, 9, "{}/run.log")
    for number in range(10, 13):
        (tmp_path / str(number)).mkdir()
    assert (gate(tmp_path), gate(tmp_path, "--running"), gate(tmp_path, "--no-running")) == (WAIT, WAIT, STOP)
    for number in range(10, 13):
        dated(tmp_path / str(number), 900)
    assert (gate(tmp_path), gate(tmp_path, "--running"), gate(tmp_path, "--no-running")) == (GO, GO, GO)


def test_the_gate_names_the_warnings_that_do_not_stop_it(tmp_path):
    write_jobs(tmp_path, *in_turn({}, {}), opt_end_learning_rate=0.0005)
    outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--gate")
    assert outcome.code == GO and "written-rule" in outcome.out
