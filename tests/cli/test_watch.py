"""`rcp-tool runs --watch`."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

import rcp_checker
from rcp_checker.commands import watch
from tests import jobs
from tests.support import job_lines, rcp_tool, write_lines

WHOLE, OTHER = job_lines(0, age_minutes=0, minutes_an_eval=0.1), job_lines(1, age_minutes=0, minutes_an_eval=0.1)
PROGRAM = Path(sys.executable).with_name("rcp-tool")


@pytest.fixture
def watched(tmp_path, monkeypatch):
    """Watch a job that has logged 7 evals, with each step taken between two refreshes."""

    def run(steps, *flags):
        write_lines(tmp_path / "a.out", WHOLE[:-9])
        monkeypatch.setattr(watch.time, "sleep", lambda _: steps.pop(0)())
        outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--watch", "--running", *flags)
        assert steps == []
        return outcome

    return run


def put(path, lines):
    return lambda: write_lines(path, lines)


def idle():
    pass


def test_a_pipe_gets_the_report_and_then_only_changes(tmp_path, watched):
    a, b = tmp_path / "a.out", tmp_path / "b.out"
    outcome = watched([idle, put(a, WHOLE[:-8]), idle, put(b, OTHER[:-9]), put(a, WHOLE), put(b, OTHER)])
    changes = [line.split(" ", 1)[1] for line in outcome.out.splitlines() if line[2:3] == line[5:6] == ":"]
    assert [line.partition(", ")[0] for line in changes if line[1:5] == ".out"] == [
        "a.out: running at 98,304 samples",
        "b.out: running at 86,016 samples",
        "a.out: converged at 184,320 samples",
        "b.out: converged at 184,320 samples",
    ]
    assert (outcome.code, outcome.out.count("Limit"), changes[-1]) == (0, 1, "2 runs in 1 group: 2 converged.")


def test_it_outlasts_a_file_that_is_emptied_or_gone_for_a_moment(tmp_path, watched):
    a = tmp_path / "a.out"
    outcome = watched([put(a, []), put(a, WHOLE[:-12]), a.unlink, idle, put(a, OTHER)], "--format", "json")
    reports = [json.loads(line) for line in outcome.out.splitlines()]
    positions = [[run["position"] for group in report["groups"] for run in group["runs"]] for report in reports]
    assert positions == [[86_016], [], [49_152], [], [184_320]]


def test_it_ends_when_the_last_live_file_stays_away(tmp_path, watched):
    assert "a.out: gone" in watched([(tmp_path / "a.out").unlink, *[idle] * watch.PATIENCE]).out


def test_a_file_is_kept_current(tmp_path, watched):
    report, states = tmp_path / "now.json", []

    def look():
        states.append(json.loads(report.read_text())["groups"][0]["runs"][0]["state"])

    outcome = watched([look, put(tmp_path / "a.out", WHOLE)], "--output", report)
    look()
    assert states == ["running", "converged"] and "now.json" not in outcome.out


def test_on_a_terminal_ctrl_c_ends_it_cleanly(tmp_path):
    write_lines(tmp_path / "a.out", WHOLE[:-9])
    ours, theirs = pty.openpty()
    command, environment = [PROGRAM, "runs", tmp_path, "--watch", "--running"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.PIPE, env=environment) as child:
        shown = b""
        while shown.count(b"a.out") < 2:
            shown += os.read(ours, 65536)
        child.send_signal(signal.SIGINT)
        while b"\x1b[?25h" not in shown:  # The cursor comes back.
            shown += os.read(ours, 65536)
        assert (child.wait(30), child.stderr.read()) == (130, b"")
    assert b"\x1b[1A" in shown  # The table is drawn over itself.


def started(folder, *flags, stdout=subprocess.PIPE):
    write_lines(folder / "a.out", WHOLE[:-9])
    command = [PROGRAM, "runs", folder, "--watch", "--running", *flags]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | {"TERM": "xterm"})


def ended(child):
    try:
        return child.wait(60), child.stderr.read()
    finally:
        child.kill()


def test_on_a_terminal_sigterm_brings_the_cursor_back(tmp_path):
    ours, theirs = pty.openpty()
    with started(tmp_path, stdout=theirs) as child:
        os.close(theirs)
        shown = b""
        while b"a.out" not in shown:
            shown += os.read(ours, 65536)
        child.terminate()
        with contextlib.suppress(OSError):  # Linux ends a closed terminal with an error.
            while chunk := os.read(ours, 65536):
                shown += chunk
        assert ended(child) == (-signal.SIGTERM, b"")
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")


@pytest.mark.parametrize(("how", "code"), [("SIGINT", 130), ("SIGTERM", -signal.SIGTERM), ("head", 0)])
def test_a_page_does_not_look_live_once_the_watch_has_ended(tmp_path, how, code):
    page = tmp_path / "now.html"
    with started(tmp_path, "--output", page) as child:
        child.stdout.readline()
        while_watched = page.read_text()
        if how == "head":
            child.stdout.close()
        else:
            child.send_signal(signal.Signals[how])
        assert ended(child) == (code, b"")
    assert 'http-equiv="refresh"' in while_watched and "was stopped" not in while_watched
    assert 'http-equiv="refresh"' not in page.read_text() and "The watch was stopped at" in page.read_text()


def test_it_ends_if_its_reader_left_before_the_first_report(tmp_path):
    with started(tmp_path) as child:
        child.stdout.close()
        assert ended(child) == (0, b"")


@pytest.mark.parametrize(
    ("last", "flags", "code", "ending"),
    [
        ({}, (), 0, "gate: done."),
        ({}, ("--gate",), 3, "done: All 10"),
        ({"seen": 0, "eval_samples": 512}, ("--gate",), 1, "eval_samples is 512"),
    ],
)
def test_with_a_plan_it_waits_on_an_empty_folder_and_between_jobs(tmp_path, monkeypatch, last, flags, code, ending):
    def start(*more):
        return lambda: jobs.write_jobs(tmp_path, *[{}] * 8, *more)

    steps = [idle, start(), *[idle] * (watch.PATIENCE + 2), start(last, last)]
    monkeypatch.setattr(watch.time, "sleep", lambda _: steps.pop(0)())
    outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--watch", "--planned", "10", *flags)
    assert (steps, outcome.code) == ([], code) and ending in outcome.out


def test_the_library_yields_each_change_until_the_gate_has_decided(tmp_path):
    outcomes = rcp_checker.watch(tmp_path, ruleset="5.1", planned=10, seconds=0)
    assert next(outcomes).groups == ()
    jobs.write_jobs(tmp_path, {})
    assert next(outcomes).gate == "go"
    jobs.write_jobs(tmp_path, *[{}] * 10)
    assert [outcome.gate for outcome in outcomes] == ["done"]


def test_forty_jobs_fit_a_terminal_of_24_rows(tmp_path):
    troubled = {"seen": 3, "age_minutes": 99, "step": 6144}
    jobs.write_jobs(tmp_path, *[{"seen": 7}] * 39, troubled, name="slurm-88123{:02}.out")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [PROGRAM, "runs", tmp_path, "--ruleset", "5.1", "--watch", "--planned", "40"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(command, stdout=theirs, env=environment) as child:
        shown = b""
        while b"\x1b[1A" not in shown:  # The first report is about to be drawn over.
            shown += os.read(ours, 65536)
        child.kill()
    screen = re.sub(r"\x1b\[[\d;?]*\w", "", shown.partition(b"\x1b[1A")[0].decode())
    assert screen.count("\n") < 24 and re.search(r"\d\d more", screen)
    assert all(words in screen for words in ("40 runs in 1 group", "[eval-schedule]", "slurm-8812339 "))
