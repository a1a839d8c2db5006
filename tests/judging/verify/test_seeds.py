"""The seed checker's answer, beside the official one."""

import warnings

import pytest
from mlperf_logging.package_checker.seed_checker import SeedChecker
from rcp_checker.judging.verify.seeds import LoggedSeeds, seed_objections

from rcp_checker.mllog.events import Event
from tests.support import event, write_lines

HERE, THERE = {"file": "train.py", "lineno": 7}, {"file": "train.py", "lineno": 8}


@pytest.mark.parametrize(
    ("seeds", "problem"),
    [
        ([[(1, HERE)], [(2, HERE)]], None),
        ([[(1, HERE)], [(1, THERE)]], None),
        ([[(1, HERE), (1, THERE)], [("2", HERE), (3.5, HERE)]], None),
        ([[(1, HERE)], [(1, HERE)]], "which result_0.txt logs too"),
        ([[(1.2, HERE)], [("1", HERE)]], "which result_0.txt logs too"),
        ([[(1, HERE)], [(2, HERE), (2, HERE)]], "which it has logged before"),
        ([[(1, HERE)], []], "logs no seed"),
        ([[(1, HERE)], [("0x7e6b", HERE)]], "no integer"),
        ([[(1, HERE)], [("2.5", HERE)]], "no integer"),
        ([[(1, HERE)], [(None, HERE)]], "no integer"),
        ([[(1, HERE)], [([2], HERE)]], "no integer"),
        ([[(1, HERE)], [(float("inf"), HERE)]], "no integer"),
        ([[(1, HERE)], [(2, {"file": "train.py"})]], "lineno"),
    ],
)
def test_the_answer_is_the_official_one(tmp_path, seeds, problem):
    logs, files = [], []
    for number, logged in enumerate(seeds):
        name = f"result_{number}.txt"
        files.append(write_lines(tmp_path / name, [event("seed", value, **source) for value, source in logged]))
        logs.append(LoggedSeeds(name, [Event("seed", 1, value=value, metadata=source) for value, source in logged]))
    objections = seed_objections(logs)
    with warnings.catch_warnings(action="ignore"):
        assert SeedChecker("5.1.0").check_seeds(files) == (not objections)
    assert [(each.file, problem in each.problem) for each in objections] == [("result_1.txt", True)] * bool(problem)


def test_a_line_that_cannot_be_parsed_is_refused():
    (objection,) = seed_objections([LoggedSeeds("result_0.txt", [Event("seed", 1, value=1, metadata=HERE)], 9)])
    assert objection.line == 9
