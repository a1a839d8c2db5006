"""`rcp-tool runs --gate`, and the compliance rules that it rests on."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rcp_checker
from tests.jobs import in_turn, job_lines, time_of, write_jobs
from tests.support import ROOT, codes, event, finding, rcp_tool, write_lines

GOOD, FAST, DIED, DEAD_LAUNCH = {}, {"needed": 11}, {"seen": 3, "age_minutes": 999}, {"seen": -1, "age_minutes": 999}
BROKEN = {"eval_samples": 512}


def gate(folder, *flags):
    return rcp_tool("runs", folder, "--ruleset", "5.1", "--gate", *flags)


def group_of(folder):
    (group,) = rcp_checker.runs(folder, ruleset="5.1").groups
    return group


@pytest.mark.parametrize(
    ("jobs", "flags", "code", "words"),
    [
        ([], [], 0, "go: No run has started"),
        ([GOOD] * 9, [], 0, "go: 9 of 10 planned runs"),
        ([GOOD] * 10, [], 3, "done: All 10 runs have ended"),
        ([GOOD] * 10, ["--planned", "12"], 0, "go: 10 of 12"),
        ([GOOD] * 12, ["--planned", "12"], 3, "that `rcp-tool select` takes"),
        ([GOOD] * 3, ["--planned", "3"], 1, "a result needs 10"),
        ([GOOD] * 9 + [{"seen": 3}], [], 2, "wait: All 10 planned runs have started"),
        ([DIED], [], 0, "go: 1 of 10"),
        ([DIED] + [GOOD] * 9, [], 3, "done"),
        ([DIED, DIED], [], 1, "2 runs did not converge"),
        ([DIED, DIED], ["--planned", "14"], 0, "go: 2 of 14"),
        ([DEAD_LAUNCH] + [GOOD] * 9, [], 0, "go: 9 of 10"),
        ([DEAD_LAUNCH] * 3, [], 1, "The last 3 launches died"),
        ([{"batch_size": 1024, "seen": -1}], [], 1, "no RCP at batch size 1,024"),
        ([{"seed": 7}] * 2, [], 1, "logs the seed 7"),
        ([FAST], [], 0, "go: 1 of 10"),
        ([FAST] * 4, [], 1, "converge too fast"),
        ([FAST] * 4, ["--stop-below", "0"], 0, "go: 4 of 10"),
        ([FAST] * 10, ["--stop-below", "0"], 1, "significantly faster"),
        ([{"opt_adamw_weight_decay": 0.2, "seen": 0}], [], 1, "opt_adamw_weight_decay is 0.2, and must be 0.1"),
        ([BROKEN, GOOD], [], 1, "start the rest of this set by hand"),
        ([BROKEN] + [GOOD] * 9, [], 3, "done"),
        ([BROKEN] * 2 + [GOOD] * 8, [], 1, "2 logs do not comply"),
        ([BROKEN, DIED] + [GOOD] * 8, [], 1, "start a new set"),
        ([GOOD, {"batch_size": 64}], [], 2, "cannot tell: The runs make 2 sets"),
    ],
)
def test_the_answer_is_one_line_and_an_exit_code(tmp_path, jobs, flags, code, words):
    outcome = gate(write_jobs(tmp_path, *in_turn(*jobs)), *flags)
    assert (outcome.code, outcome.out.count("\n")) == (code, 1) and words in outcome.out


def test_it_cannot_tell_from_a_log_that_it_cannot_read(tmp_path):
    (tmp_path / "result_0.txt").write_text("\n".join(job_lines(0)), encoding="utf-16")
    assert gate(tmp_path).code == gate(tmp_path / "absent").code == 2


@pytest.mark.parametrize("flags", [("--planned", "0"), ("--stop-below", "101"), ("--stop-below", "nan")])
def test_an_absurd_option_is_refused(tmp_path, flags):
    outcome = gate(tmp_path, *flags)
    assert outcome.code == 2 and flags[0] in outcome.err


@pytest.mark.parametrize(("jobs", "answer", "code"), [([GOOD], "go", 0), ([DIED] * 2, "stop", 1)])
def test_json_holds_the_answer(tmp_path, jobs, answer, code):
    outcome = gate(write_jobs(tmp_path, *jobs), "--format", "json")
    assert (outcome.json["gate"], outcome.code) == (answer, code)


def test_what_is_still_to_come_is_not_missing(tmp_path):
    lines = job_lines(0, minutes_an_eval=0.01)
    for count in (1, 3, 12, 22, 25, 26, 27, 30, len(lines) - 1, len(lines)):
        write_lines(tmp_path / "job.out", lines[:count])
        outcome = rcp_checker.runs(tmp_path, ruleset="5.1")
        assert outcome.gate == "go" and "not-compliant" not in codes(outcome.groups[0])


def test_a_slow_init_is_found_while_the_run_goes_on(tmp_path):
    lines = job_lines(0, seen=1)
    write_lines(tmp_path / "job.out", [event("init_start", None, time_of(lines[0]) - 31 * 60_000), *lines[1:]])
    assert "init took 31 minutes, and 30 are allowed" in finding(group_of(tmp_path), "not-compliant").message


def test_a_broken_rule_changes_the_exit_code_only_on_request(tmp_path):
    write_jobs(tmp_path, BROKEN | {"seen": 0})
    flags = [(), ("--strict",), ("--comply",), ("--strict", "--comply")]
    assert [rcp_tool("runs", tmp_path, "--ruleset", "5.1", *each).code for each in flags] == [0, 0, 0, 1]


def test_a_stop_says_if_its_ruleset_is_assumed(tmp_path):
    outcome = rcp_tool("runs", write_jobs(tmp_path, BROKEN), "--gate")
    assert outcome.code == 1 and "as no --ruleset is given" in outcome.out


def test_the_report_says_where_there_are_no_rules(tmp_path):
    (tmp_path / "checkout" / "mlperf_logging" / "compliance_checker").mkdir(parents=True)
    arguments = ("runs", write_jobs(tmp_path / "logs", BROKEN), "--ruleset", "5.1", "--rules", tmp_path / "checkout")
    assert "Compliance This is not checked" in rcp_tool(*arguments).words
    assert rcp_tool(*arguments, "--comply").code == 2


def test_a_broken_rule_does_not_hide_that_the_set_is_too_fast(tmp_path):
    words = rcp_tool("runs", write_jobs(tmp_path, *[FAST | BROKEN] * 3), "--ruleset", "5.1").words
    assert "breaks a rule" in words and "may also converge too fast" in words


def test_a_run_with_a_mistaken_setting_stays_in_its_set(tmp_path):
    assert len(group_of(write_jobs(tmp_path, GOOD, BROKEN, GOOD)).runs) == 3


SBATCH = """#!/bin/sh
# It stands in for sbatch: the next log in the folder `queue` becomes the job's output.
[ "$1 $2 $4" = "--wait --output job.sh" ] || exit 9
next=$(ls queue | head -n 1)
[ -n "$next" ] && mv "queue/$next" "$(echo "$3" | sed "s/%j/$next/")"
"""


@pytest.mark.parametrize(
    ("done", "queued", "code", "left"),
    [([GOOD] * 8, [{"seen": 3}, GOOD, GOOD], 0, 1), ([], [BROKEN, GOOD], 1, 1), ([], [], 1, 0)],
    ids=["a result with one crash", "a broken rule", "sbatch refuses"],
)
def test_the_manuals_slurm_recipe(tmp_path, done, queued, code, left):
    (recipe,) = re.findall(r"^```bash\n(.*?)^```$", (ROOT / "docs" / "guides" / "runs.md").read_text(), re.M | re.S)
    (tmp_path / "queue").mkdir()
    for number, job in enumerate(in_turn(*done, *queued)):
        name = f"logs/job-{number:02}.out" if number < len(done) else f"queue/{number:02}"
        write_lines(tmp_path / name, job_lines(number, **job))
    write_lines(tmp_path / "bin" / "sbatch", [SBATCH]).chmod(0o755)
    path = os.pathsep.join((str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]))
    ended = subprocess.run(["bash", "-c", recipe], cwd=tmp_path, env=os.environ | {"PATH": path}, timeout=300)
    assert (ended.returncode, len(os.listdir(tmp_path / "queue"))) == (code, left)
    assert len(list(tmp_path.glob("result/result_*.txt"))) == (10 if code == 0 else 0)
