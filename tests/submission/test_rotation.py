"""Which files with like names are the parts of one rotated log."""

import pytest

from rcp_checker.submission.rotation import with_parts_joined
from tests.mllog.logs import START, at, evaluated, log_of

NAMED = at(0, "submission_benchmark", "generated")
FIRST = [at(-1, "init_start"), NAMED, START, evaluated(1, 100), evaluated(2, 200)]


def earlier_parts(*files):
    _, remarks = with_parts_joined(
        [log_of(*lines, name=name) for name, lines in files], lambda source, name: log_of(name=name)
    )
    return [each.file for each in remarks]


@pytest.mark.parametrize(
    ("second", "joined"),
    [
        ([evaluated(3, 300)], True),
        ([evaluated(2, 300)], True),
        ([], True),
        ([evaluated(1.5, 100), evaluated(3, 200)], False),
        ([at(3, "init_start")], False),
        ([at(3, "run_start")], False),
        ([at(3, "submission_benchmark", "generated")], False),
    ],
    ids=["later", "at once", "no event yet", "overlapping", "a launch", "a second start", "named again"],
)
def test_a_file_continues_another_if_it_is_later_and_begins_no_job(second, joined):
    assert earlier_parts(("job.out", second), ("job.out.1", FIRST)) == ["job.out.1"] * joined


def test_a_log_may_be_rotated_before_its_start():
    parts = [("job.out.2", [at(-1, "init_start")]), ("job.out.1", [NAMED]), ("job.out", [at(1, "run_start")])]
    assert earlier_parts(*parts) == ["job.out.2", "job.out.1"]


def test_an_old_file_without_events_is_no_part():
    assert earlier_parts(("job.out", FIRST), ("job.out.1", [])) == []


def test_result_files_are_never_joined():
    assert earlier_parts(("result_0.1.txt", FIRST), ("result_0.txt", [evaluated(3, 300)])) == []
