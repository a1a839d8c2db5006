"""Runs of different machines are different sets, for every command."""

import json

import pytest

import rcp_checker
from rcp_checker.mllog.machine import is_placeholder
from tests.jobs import job_lines
from tests.support import check_one, codes, finding, rcp_tool, write_lines

PLACEHOLDER = "1xSUBMISSION_PLATFORM_PLACEHOLDER"


def described(**fields):
    usual = {"number_of_nodes": "1", "accelerators_per_node": "8", "accelerator_model_name": "Chip A"}
    return {"sysjson": usual | {"system_name": "UNKNOWN_MLPERF_SYSTEM_NAME", "cooling": "air"} | fields}


A, B = described(), described(accelerator_model_name="Chip B")
OTHERS = [
    (A, B),
    (A, described(number_of_nodes="2")),
    (A, described(accelerators_per_node=4)),
    ({"submission_platform": "box"}, {"submission_platform": "other"}),
    ({}, {"submission_platform": "8xSUBMISSION_PLATFORM_PLACEHOLDER"}),
    ({"config_filename": "config_a.sh"}, {"config_filename": "config_b.sh"}),
    ({"tensor_parallelism": 1}, {"tensor_parallelism": 2}),
    (A, {"number_of_nodes": 2}),
    (described(host_processor_model_name="Host 100"), described(host_processor_model_name="Host 200")),
]
ALIKE = [
    (A, {}),
    (A, described(accelerator_model_name="UNKNOWN_ACCELERATOR", number_of_nodes="")),
    (A, described(accelerator_model_name="chip_a", number_of_nodes=1, system_name="box", cooling="liquid")),
    ({"submission_platform": "box"}, {}),
    ({"config_filename": "/job/1/config.sh"}, {"config_filename": "/job/2/config.sh"}),
]


def lines_of(number, sysjson=None, **keys):
    lines = job_lines(number, **{"submission_platform": PLACEHOLDER} | keys)
    return [f":::SYSJSON {json.dumps(sysjson)}", *lines] if sysjson else lines


def write(folder, *jobs, name="job-{}.out"):
    for number, job in enumerate(jobs):
        write_lines(folder / name.format(number), lines_of(number, **job))
    return folder


def groups_in(folder):
    return rcp_checker.runs(folder, ruleset="5.1").groups


def sizes(folder):
    return sorted(len(group.runs) for group in groups_in(folder))


@pytest.mark.parametrize(("one", "other"), OTHERS)
def test_two_machines_never_make_one_result(tmp_path, one, other):
    logs = write(tmp_path / "logs", *[one, other] * 5, name="result_{}.txt")
    assert finding(check_one(logs), "mixed-platforms").severity == "warning"
    assert (sizes(logs), rcp_tool("runs", logs, "--ruleset", "5.1", "--gate").code) == ([5, 5], 2)
    refused = rcp_tool("select", logs, "--ruleset", "5.1", "--copy-to", tmp_path / "out")
    assert (refused.code, "mixed-platforms" in refused.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_what_is_unknown_or_spelled_otherwise_has_no_say(tmp_path, one, other):
    write(tmp_path, *[one, other] * 2, name="result_{}.txt")
    assert sizes(tmp_path) == [4] and "mixed-platforms" not in codes(check_one(tmp_path))


@pytest.mark.parametrize(
    "value",
    ["", " ", "N/A", "your_platform", "reference_implementation", "UNKNOWN_X", PLACEHOLDER, "TODO: ask", "CHANGEME"],
)
def test_placeholders(value):
    assert is_placeholder(value) and not any(map(is_placeholder, ("NA100", "1xNVIDIA DGX H100", "0", 0)))


def test_a_run_that_may_be_of_either_machine_joins_neither_unless_it_is_only_starting(tmp_path):
    assert sizes(write(tmp_path / "ran", A, A, B, {})) == [1, 1, 2]
    assert sizes(write(tmp_path / "starting", A, A, B, {"seen": -1})) == [1, 3]


def test_a_result_stays_whole_in_a_submission_or_with_one_stray_name(tmp_path):
    stray = [{"submission_platform": "box"}] * 9 + [{"submission_platform": "other"}]
    submitted = write(tmp_path / "Org/results/box/llama31_8b", *[A, B] * 5, name="result_{}.txt")
    (tmp_path / "Org/systems").mkdir()
    for folder in (submitted, write(tmp_path / "stray", *stray, name="result_{}.txt")):
        (group,) = groups_in(folder)
        assert "mixed-platforms" in codes(group)
    assert rcp_tool("select", tmp_path / "stray", "--ruleset", "5.1").code == 2
    assert sizes(write(tmp_path / "jobs", *stray)) == sizes(write(tmp_path / "chip", *[A] * 9, B, name="result_{}.txt"))


def test_only_sets_of_one_machine_are_ranked(tmp_path):
    rates = [{"opt_base_learning_rate": rate, "opt_end_learning_rate": rate / 10} for rate in (2e-4, 4e-4, 8e-4)]
    apart = write(tmp_path / "apart", *(described(number_of_nodes=n) | rate for n, rate in enumerate(rates, 1)))
    assert {(group.rank, group.machine["number_of_nodes"]) for group in groups_in(apart)} == {(1, 1), (1, 2), (1, 3)}
    words = rcp_tool("runs", apart, "--ruleset", "5.1").words
    assert "on number_of_nodes 3" in words and "Sweep" not in words and "The best" not in words
    together = write(tmp_path / "one", *(A | rate | {"config_filename": f"{n}.sh"} for n, rate in enumerate(rates)))
    assert sorted(group.rank for group in groups_in(together)) == [1, 2, 3]


@pytest.mark.parametrize("name", ["job-{}.out", "result_{}.txt"])
def test_compare_pairs_each_machine_with_itself(tmp_path, name):
    slow = B | {"minutes_an_eval": 4}
    write(tmp_path / "base", *[A, slow] * 3, name=name)
    write(tmp_path / "candidate", *[slow, A] * 3, name=name)
    pairs = rcp_checker.compare(tmp_path / "base", tmp_path / "candidate", ruleset="5.1").pairs
    times = [each for pair in pairs for each in pair.metrics if each.metric == "time_to_train"]
    assert sorted((each.base.mean, each.candidate.mean) for each in times) == [(30, 30), (60, 60)]


def test_a_plan_takes_the_pilots_of_one_machine(tmp_path):
    def plan(name, *jobs):
        return rcp_tool(
            "plan", "llama31_8b", "--ruleset", "5.1", "--from", write(tmp_path / name, *jobs), "--format", "json"
        )

    refused = plan("two", A, B | {"batch_size": 64})
    assert refused.code == 2 and "Chip B" in refused.err
    fast, slow = {"config_filename": "a.sh"}, {"config_filename": "b.sh", "minutes_an_eval": 4, "seen": 5}
    assert plan("mixed", fast, slow, slow).json["options"] == plan("alone", fast).json["options"]


def test_the_description_is_that_of_the_last_attempt_and_is_read_as_the_log_grows(tmp_path):
    first, second = lines_of(0, seen=3, age_minutes=500, **A), lines_of(1, minutes_an_eval=0.01, **B)
    text = "".join(f"{line}\n" for line in [*first, *second[:-1]])
    cut = text.index("Chip B")
    (log := tmp_path / "job.out").write_text(text[:cut])
    outcomes = rcp_checker.watch(tmp_path, ruleset="5.1", seconds=0, running=True)
    assert next(outcomes).groups[0].experiment.machine.description == A["sysjson"]
    with log.open("a") as stream:
        stream.write(f"{text[cut:]}{second[-1]}\n{first[0]}\n")
    machine = next(outcomes).groups[0].experiment.machine
    assert (machine.description, machine.traits["accelerator_model_name"].line) == (B["sysjson"], len(first) + 1)


@pytest.mark.parametrize("text", ["", "[1]", '{"number_of_nodes": ', "[" * 5000, '{"number_of_nodes": {"a": [NaN]}}'])
def test_a_description_that_makes_no_sense_does_no_harm(tmp_path, text):
    write_lines(tmp_path / "job.out", [f":::SYSJSON {text}", *lines_of(0)])
    (group,) = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--format", "json").json["groups"]
    assert (group["runs"][0]["state"], group["findings"]) == ("converged", [])


def test_select_refuses_exactly_n_runs_of_two_learning_rates(tmp_path):
    other = {"opt_base_learning_rate": 4e-4, "opt_end_learning_rate": 4e-5}
    outcome = rcp_tool("select", write(tmp_path, *[{}, other] * 5), "--ruleset", "5.1")
    assert outcome.code == 2 and "mixed-settings" in outcome.err
