"""System descriptions and the facts of a round, beside the official checker."""

import json

import pytest
from mlperf_logging import benchmark_meta
from mlperf_logging.system_desc_checker.system_desc_checker import check_system_desc

from rcp_checker import UsageError
from rcp_checker.judging.verify.systems import system_refusals
from rcp_checker.submission.requirements import read_requirements
from rcp_checker.submission.system import read_system
from tests.judging.verify.packages import system_fields


def official_answer(path):
    try:
        return check_system_desc(path, "training", "5.1.0")[0]
    except (TypeError, ValueError):
        return None


@pytest.mark.parametrize(
    ("changes", "encoding", "passed", "named"),
    [
        ({}, "utf-8", True, ""),
        ({"number_of_nodes": 2}, "utf-8", True, ""),
        ({"cooling": None, "sw_notes": None}, "utf-8", False, "cooling, sw_notes"),
        ({"status": "onprem"}, "utf-8", False, "Available on-premise"),
        ({"accelerators_per_node": 8}, "utf-8", None, "in quotes"),
        ({}, "utf-8-sig", None, "byte order mark"),
        ({}, "utf-16", None, "byte order mark"),
    ],
)
def test_the_answer_is_the_official_one(tmp_path, changes, encoding, passed, named):
    path = tmp_path / "box.json"
    path.write_text(json.dumps(system_fields(**changes)), encoding)
    requirements = read_requirements("training", "5.1.0")
    refusals = system_refusals(read_system(str(path)), requirements, has_results=False)
    assert (official_answer(path), not refusals) == (passed, bool(passed))
    assert named in " ".join(map(str, refusals))


@pytest.mark.parametrize(("nodes", "accelerators", "refused"), [("4", 32, False), (4, 32, False), ("four", None, True)])
def test_counts_are_over_all_nodes(tmp_path, nodes, accelerators, refused):
    path = tmp_path / "box.json"
    path.write_text(json.dumps(system_fields(number_of_nodes=nodes)))
    system = read_system(str(path))
    assert (
        system.accelerators,
        any(system_refusals(system, read_requirements("training", "5.1.0"), has_results=True)),
    ) == (accelerators, refused)


@pytest.mark.parametrize(("usage", "ruleset"), [("training", "4.0.0"), ("training", "6.1.0"), ("hpc", "3.0.0")])
def test_the_benchmarks_of_a_round_are_the_installed_ones(usage, ruleset):
    counts = benchmark_meta.get_result_file_counts(usage)
    expected = {name: counts[name] for name in benchmark_meta.get_allowed_benchmarks(usage, ruleset)}
    assert read_requirements(usage, ruleset).run_counts == expected


def test_a_checker_in_an_unknown_form_is_refused(tmp_path):
    (tmp_path / "compliance_checker").mkdir()
    (tmp_path / "system_desc_checker").mkdir()
    (tmp_path / "system_desc_checker" / "system_desc_checker.py").write_text("required_fields = load()")
    with pytest.raises(UsageError, match="in a form that rcp-check knows"):
        read_requirements("training", "5.1.0", str(tmp_path))
