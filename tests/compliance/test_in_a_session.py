"""Compliance comes from the same read as the run, for whole results and for growing logs."""

import time

import pytest

from rcp_checker import UsageError
from rcp_checker.commands.session import Session
from rcp_checker.judging.audits.compliance import broken_rules
from rcp_checker.mllog import parallel
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.loading import ReadingOptions
from rcp_checker.submission.scratch import Scratch
from tests.compliance.logs import compliant_lines, line, place_of, without
from tests.support import SAMPLES, write_lines


def session(ruleset="5.1.0", jobs=1, **options):
    return Session(Catalog(), ReadingOptions(ruleset, **{"comply": True} | options), jobs=jobs)


def write(folder, *arguments, count=10, odd=(), change=None, **settings):
    for number in range(count):
        lines = compliant_lines(*arguments, number=number, evals=15, **settings)
        write_lines(folder / f"result_{number}.txt", change(lines) if number in odd else lines)
    return folder


def read(folder, *arguments, **options):
    (experiment,) = session(*arguments, **options).loader.load([str(folder)])
    return experiment


def remarks(folder):
    return [each for each in session().judge(read(folder)).findings if each.code == "not-compliant"]


def test_compliance_is_checked_only_if_asked(tmp_path):
    assert {run.compliance for run in read(write(tmp_path, count=2), comply=False).runs} == {None}
    assert [run.compliance.complies for run in read(tmp_path).runs] == [True, True]
    assert remarks(tmp_path) == []


@pytest.mark.parametrize("division", ["closed", "open"])
def test_the_same_breach_in_ten_logs_is_one_finding(tmp_path, division):
    (finding,) = remarks(write(tmp_path, "rgat", division=division, submission_org=""))
    assert finding.message == "submission_org is '', and must not be ''. This holds for all 10 logs."
    lines = (tmp_path / finding.file).read_text().splitlines()
    assert (finding.severity, finding.line) == ("warning", place_of(lines, "submission_org") + 1)


def test_a_run_that_failed_is_a_note_and_no_broken_rule(tmp_path):
    (finding,) = remarks(write(tmp_path, odd=[3], change=lambda lines: lines[:-9]))
    assert (finding.severity, finding.file) == ("note", "result_3.txt")
    assert finding.message.startswith("No eval_accuracy meets the target.")
    assert not any(map(broken_rules, read(tmp_path).runs))


@pytest.mark.parametrize(
    ("benchmark", "usage", "ruleset", "typed"),
    [("rgat", "training", "5.1.0", "5.1.0"), ("rgat", "training", "5.1.0", None), ("oc20", "hpc", "3.0.0", "3.0.0")],
)
def test_each_log_is_read_once_under_its_own_rules(tmp_path, monkeypatch, benchmark, usage, ruleset, typed):
    opened, start = [], Scanner.__init__
    monkeypatch.setattr(Scanner, "__init__", lambda *given: opened.append(given) or start(*given))
    runs = read(write(tmp_path, benchmark, ruleset, usage=usage, count=3), typed).runs
    assert {(run.compliance.usage, run.compliance.ruleset, run.compliance.complies) for run in runs} == {
        (usage, ruleset, True)
    }
    assert len(opened) == 3


def test_a_wrong_guess_of_the_rules_is_corrected(tmp_path):
    write(tmp_path, "rgat", count=3, odd=[0], change=lambda _: compliant_lines("flux1"))
    assert {run.compliance.ruleset for run in read(tmp_path, None).runs} == {"5.1.0"}


def test_an_empty_log_and_one_of_an_unknown_benchmark_are_checked(tmp_path):
    write(tmp_path, count=2, odd=[0], change=lambda _: [], submission_benchmark="lama")
    found = read(tmp_path, None)
    assert [run.compliance.complies for run in (*found.runs, *found.dead_launches)] == [False, False]


def test_workers_give_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", 1)
    write(tmp_path, odd=[2], change=lambda lines: without(lines, "opt_name"))
    assert read(tmp_path, jobs=2).runs == read(tmp_path).runs
    assert [run.file for run in read(tmp_path, jobs=2).runs if not run.compliance.complies] == ["result_2.txt"]


def test_rules_that_are_absent_are_refused_unless_they_are_optional(tmp_path):
    write(tmp_path, count=1)
    with pytest.raises(UsageError, match=r"no compliance rules for training 9\.0\.0"):
        read(tmp_path, "9.0.0")
    for ruleset in ("9.0.0", "4.0.0"):
        assert read(tmp_path, ruleset, rules_optional=True).runs[0].compliance is None


@pytest.mark.parametrize("typed", ["6.1.0", None])
def test_a_growing_log_is_followed(tmp_path, typed):
    lines = compliant_lines("llama31_8b", "6.1.0", eval_samples=512)
    scratch, at = Scratch([str(tmp_path)], session(typed, running=True).loader), place_of(lines, "eval_samples")
    known = []
    for part in (lines[:1], lines[1:at], lines[at : at + 1], lines[at + 1 :]):
        with (tmp_path / "job.out").open("a") as stream:
            stream.writelines(each + "\n" for each in part)
        known.append([breach.key for breach in broken_rules(scratch.look().experiments[0].runs[0])])
    assert known == [[], [], ["eval_samples"], ["eval_samples"]]


@pytest.mark.parametrize(("running", "minutes", "slow"), [(True, 40, True), (None, 40, False), (True, 99_000, False)])
def test_an_init_is_timed_by_the_clock_only_if_the_job_is_surely_running(tmp_path, running, minutes, slow):
    then = 1000 * time.time() - minutes * 60_000
    write_lines(
        tmp_path / "result_0.txt", [line("init_start", None, then), line("submission_division", "closed", then)]
    )
    (run,) = read(tmp_path, running=running).runs
    assert [each.problem for each in broken_rules(run)] == ["init has taken 40 minutes, and 30 are allowed"] * slow


@pytest.mark.parametrize("typed", ["5.1.0", "6.0.0", None])
def test_the_sample_logs_comply(typed):
    folders = ["llama31_8b", "too_fast", "partial", "extra_runs"] + ["stable_diffusion"] * (typed is None)
    for folder in folders:
        assert {run.compliance.breaches for run in read(SAMPLES / folder, typed).runs} == {()}
    experiments = Scratch([str(SAMPLES / "scratch")], session(typed, running=True).loader).look().experiments
    assert {broken_rules(run) for each in experiments for run in each.runs} == {()}


def test_each_log_that_breaks_a_rule_has_its_value_and_its_line(tmp_path):
    write(tmp_path)
    for number, name in ((2, "sgd"), (5, "lamb"), (7, "lamb")):
        lines = compliant_lines(number=number, evals=15, opt_name=name)
        write_lines(tmp_path / f"result_{number}.txt", ["Starting."] * number + lines)
    (finding,), at = remarks(tmp_path), place_of(lines, "opt_name") + 1
    assert finding.place == f"result_2.txt:{at + 2}" and finding.message.startswith("opt_name is 'sgd'")
    assert f"result_5.txt:{at + 5}, result_7.txt:{at + 7}: opt_name is 'lamb'" in finding.message
