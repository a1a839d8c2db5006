"""Which files, among files of any name, are runs."""

import pytest

from rcp_checker.base.findings import Finding
from rcp_checker.mllog.liveness import Clock
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import read_log
from rcp_checker.mllog.source import LogSource
from rcp_checker.submission.discovery import Folder
from rcp_checker.submission.run_filter import classify
from tests.mllog.logs import START, at, evaluated, log_of, request
from tests.support import write_lines

RUN = [at(-1, "init_start"), at(-1, "submission_benchmark", "generated"), START, evaluated(1, 100)]
OTHER_RUN = [at(500, "run_start"), evaluated(501, 100)]
RESULT = log_of(*RUN, name="result_0.txt")


def classified(*logs, named=(), **policy):
    return classify(Folder("", named=frozenset(named)), logs, Clock(), **policy)


def fate(log, *others, **policy):
    """The word "run" or "dead", or else the reason why the log is passed over. A run elsewhere stands beside it."""
    files = classified(log, *others, log_of(at(900, "run_start"), name="far/away.out"), **policy)
    reasons = {each.file: each.reason for each in files.folder.ignored}
    return reasons.get(log.name) or ("run" if log in files.runs else "dead")


def unreadable(name):
    return Log(LogSource.of(name), name, fault=Finding.of("unreadable", "Cannot be read."))


def test_an_unreadable_file_stops_a_command_unless_it_only_stands_beside_results():
    assert fate(unreadable("job.out")) == fate(unreadable("result_1.txt"), RESULT) == "run"
    assert fate(unreadable("elsewhere/job.out"), RESULT) == "run"
    assert fate(unreadable("job.out"), RESULT) == fate(unreadable("job.out"), keep_unreadable=False) != "run"


def test_a_file_without_events_is_a_run_only_if_it_was_meant_as_one():
    assert fate(log_of(name="notes")) == "It holds no events."
    assert fate(log_of(name="notes"), named=["notes"]) == fate(log_of(name="result_1.txt")) == "run"


@pytest.mark.parametrize("name", ["logs.tar", "logs.tar.gz", "logs.tgz", "logs.zip"])
def test_an_archive_of_several_files_is_no_run_and_hides_none(name):
    archive, job = log_of(*RUN, name=name), log_of(*RUN, name="job.out")
    assert "archive" in fate(archive, job)
    assert classified(archive, job).runs == [job]


def test_the_raw_output_of_a_result_file_is_the_same_run_unless_it_was_named():
    raw = log_of(*RUN, name="job.txt")
    assert fate(raw, RESULT) == "It is the same run as result_0.txt."
    assert fate(raw, RESULT, named=["job.txt"]) == fate(log_of(*OTHER_RUN, name="job.txt"), RESULT) == "run"


@pytest.mark.parametrize(("second", "runs"), [("a.log", 1), ("b.out", 2)])
def test_a_copy_with_the_same_ending_stays_to_be_reported(second, runs):
    assert len(classified(log_of(*RUN, name="a.out"), log_of(*RUN, name=second)).runs) == runs


def test_a_link_is_the_same_run_as_its_target(tmp_path):
    (tmp_path / "latest.out").symlink_to(write_lines(tmp_path / "z.out", RUN))
    link, target = (read_log(request(tmp_path / name, name)) for name in ("latest.out", "z.out"))
    assert fate(link, target) == "It is the same run as z.out."


def test_evals_without_a_run_start_are_a_run_only_away_from_result_files():
    log = log_of(evaluated(1, 100))
    assert fate(log) == "run" and "no run_start" in fate(log, RESULT)


def test_a_launch_shows_itself_by_its_init_its_cache_clear_or_its_benchmark():
    signs = [at(0, "init_start"), at(0, "cache_clear", True), at(0, "submission_benchmark", "generated")]
    assert [fate(log_of(sign)) for sign in signs] == ["dead"] * 3
    assert "no training run" in fate(log_of(at(0, "throughput", 1)))


@pytest.mark.parametrize(("minutes", "expected"), [(-2.01, False), (-2, True), (0, True), (0.01, False)])
def test_a_bare_launch_within_a_minute_of_a_job_that_trained_is_one_of_its_ranks(minutes, expected):
    log = log_of(at(minutes, "init_start"))
    assert ("another rank" in fate(log, RESULT)) == expected
    assert fate(log, log_of(*RUN[:-1], name="not yet evaluated")) == "dead"
