"""The seed checker's answer, beside the official one."""

import json
import warnings

import pytest
from mlperf_logging.package_checker.seed_checker import SeedChecker

from tests.compliance.logs import compliant_lines
from tests.support import START_MS, check_one, write_lines

HERE, THERE = {"file": "train.py", "lineno": 7}, {"file": "train.py", "lineno": 8}


@pytest.mark.parametrize(
    ("seeds", "problem"),
    [
        ([[(1, HERE)], [(2, HERE)]], None),
        ([[(1, HERE)], [(1, THERE)]], None),
        ([[(1, HERE), (1, THERE)], [("2", HERE), (3.5, HERE)]], None),
        ([[(1, HERE)], [(1, HERE)]], "and so does result_0.txt"),
        ([[(1.2, HERE)], [("1", HERE)]], "the same integer as that of result_0.txt"),
        ([[(1, HERE)], [(2, HERE), (2, HERE)]], "again"),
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
    files = [write_log(tmp_path, number, logged) for number, logged in enumerate(seeds)]
    result = check_one(tmp_path, comply=True)
    with warnings.catch_warnings(action="ignore"):
        assert SeedChecker("5.1.0").check_seeds(files) == result.seeds_accepted == (problem is None)
    assert [(each.file, problem in each.message) for each in about_seeds(result)] == [("result_1.txt", True)] * bool(
        problem
    )


def test_a_line_that_cannot_be_parsed_is_refused(tmp_path):
    write_lines(tmp_path / "result_0.txt", [':::MLLOG {"cut', *compliant_lines()])
    (found,) = about_seeds(check_one(tmp_path, comply=True))
    assert (found.code, found.line) == ("seeds-refused", 1)


def write_log(folder, number, seeds):
    bodies = ({"time_ms": START_MS, "key": "seed", "value": value, "metadata": source} for value, source in seeds)
    lines = [f":::MLLOG {json.dumps(body)}" for body in bodies]
    return write_lines(folder / f"result_{number}.txt", [*lines, *compliant_lines(number=number, seed=None)])


def about_seeds(result):
    return [each for each in result.findings if "seed check" in each.message]
