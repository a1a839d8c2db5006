"""The written rules about systems and settings, a log of last round's container, and the steps that remain."""

import json

import pytest

from rcp_checker import check, package, plan, runs
from rcp_checker.compliance.rules import load_rules
from tests.judging.verify.packages import copy_of_mlperf_logging, write_package, write_runs, write_system
from tests.support import codes, edit, finding, rcp_tool

RATES = {"opt_base_learning_rate": 0.0004, "opt_end_learning_rate": 0.0}


@pytest.fixture
def org(tmp_path):
    return tmp_path / "Org"


def found(org, code):
    """`package` and `rcp-check --comply` must agree, and a plain check must not look."""
    answers = package(org, ruleset="5.1").results, check(org, ruleset="5.1", comply=True), check(org, ruleset="5.1")
    packaged, complied, plain = ([f for f in results[0].findings if f.code == code] for results in answers)
    assert (packaged, plain) == (complied, [])
    return packaged


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"hw_notes": "", "accelerator_frequency": "N/A"}, []),
        ({"system_name": "UNKNOWN_MLPERF_SYSTEM_NAME", "framework": " "}, [("warning", "system_name framework")]),
        ({"cooling": "", "host_networking": "TBD"}, [("note", "other fields")]),
        ({"cooling": "To be filled by O.E.M."}, [("note", "other fields")]),
        ({"system_name": "TBD_name"}, [("warning", "system_name")]),
        ({"host_processor_core_count": ""}, []),
        ({"host_processor_core_count": "", "host_processor_vcpu_count": ""}, [("note", "other fields")]),
        ({"accelerators_per_node": "0", "accelerator_model_name": "N/A"}, []),
    ],
)
def test_placeholders(org, fields, expected):
    write_package(org)
    write_system(org, **fields)
    assert [(each.severity, each.subject) for each in found(org, "system-placeholder")] == expected


@pytest.mark.parametrize(
    ("logged", "subjects"),
    [
        ({"number_of_nodes": "2", "accelerators_per_node": 8}, []),
        ({"number_of_nodes": "UNKNOWN_NODES", "accelerators_per_node": ""}, []),
        ({"number_of_nodes": "4", "accelerators_per_node": "8"}, ["number_of_nodes=2"]),
        ({"number_of_nodes": 1, "accelerators_per_node": 16}, ["number_of_nodes=2 accelerators_per_node=8"]),
    ],
)
def test_the_size_in_the_logs(org, logged, subjects):
    for log in write_package(org).iterdir():
        edit(log, lambda lines: [f":::SYSJSON {json.dumps(logged)}", *lines])
    assert [(each.subject, each.line) for each in found(org, "system-size")] == [(each, 1) for each in subjects]


@pytest.mark.parametrize(
    ("changes", "count"), [({}, 1), ({"opt_end_learning_rate": 4.0001e-5}, 0), ({"division": "open"}, 0)]
)
def test_the_end_rate(org, changes, count):
    write_package(org, **RATES | changes)
    assert [(each.severity, len(each.logs)) for each in found(org, "written-rule")] == [("warning", 10)] * count


def test_runs_and_plan_tell_of_it_before_the_set_is_complete(tmp_path):
    write_runs(tmp_path, minutes=[10, 11], **RATES)
    outcome = runs(tmp_path, ruleset="5.1")
    assert finding(outcome.groups[0], "written-rule").subject == "opt_end_learning_rate" and outcome.gate == "go"
    assert codes(plan("llama31_8b", ruleset="5.1", from_=tmp_path)) == ["written-rule"]
    strict = [rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--strict", *more).code for more in ([], ["--comply"])]
    assert strict == [0, 1]


def test_a_batch_size_that_only_the_written_rules_forbid():
    assert codes(plan("llama31_405b", ruleset="5.1", throughput="576=10")) == ["written-rule"]


def breaches(folder, **options):
    (result,) = check(folder, ruleset="6.1", comply=True, **options)
    return [each.message for each in result.findings if each.code == "not-compliant"]


def test_last_rounds_container_is_one_finding_and_hides_no_other(tmp_path):
    rules = load_rules("training", "6.1.0")
    added = rules.added_keys(rules.name_of("common"))
    write_runs(tmp_path, ruleset="6.1.0", **dict.fromkeys([*added, "eval_samples"]))
    other, together = sorted(breaches(tmp_path), key=len)
    assert len(added) == 9 and all(key in together for key in added)
    assert other.startswith("eval_samples is missing") and "eval_samples" not in together


def test_the_rule_files_tell_what_a_round_added(tmp_path):
    common = copy_of_mlperf_logging(tmp_path / "checkout") / "compliance_checker" / "training_6.1.0" / "common.yaml"
    edit(common, lambda lines: [*lines, *(f"- KEY:\n    NAME: new_{n}\n    REQ: EXACTLY_ONE" for n in range(3))])
    (message,) = breaches(write_runs(tmp_path / "logs", ruleset="6.1.0"), rules=tmp_path / "checkout")
    assert message.startswith("new_0 and 2 more events")


def test_only_an_accepted_package_ends_with_the_steps_that_remain(org):
    def ending(*options):
        return rcp_tool("package", org, "--ruleset", "5.1", *options).words.partition("What remains")[2]

    write_package(org)
    assert "pack_submission.sh" in ending() and "No result needs one" in ending()
    write_package(org, evals=5)
    assert ending() == "" and ending("--bypass").endswith("needed for results/box/llama31_8b.")
