"""What a breach says."""

import pickle
import tracemalloc

import pytest

from rcp_checker.compliance import evaluator, file_check
from rcp_checker.compliance.log_check import LogCheck
from rcp_checker.compliance.rules import load_rules
from tests.compliance.logs import START_MS, compliance_of, compliant_lines, line, place_of, problems, without


def test_a_breach_has_its_true_line_key_value_and_demand():
    lines = ["Other output.", "", *compliant_lines(eval_samples=512)]
    compliance = compliance_of(lines)
    (breach,) = compliance.breaches
    assert (breach.key, breach.line, breach.value) == ("eval_samples", place_of(lines, "eval_samples") + 1, 512)
    assert breach.message == "eval_samples is 512, and must be 1024."
    assert not compliance.complies
    assert pickle.loads(pickle.dumps(compliance)) == compliance


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "key", "value", "wanted"),
    [
        ("llama31_8b", "5.1.0", "eval_samples", "1024", "and must be 1024, as a number and not as text"),
        ("llama31_8b", "5.1.0", "opt_name", "AdamW", "and must be 'adamw'"),
        ("llama31_8b", "5.1.0", "gradient_accumulation_steps", 0, "and must be more than 0"),
        ("llama31_8b", "5.1.0", "submission_org", "", "and must not be ''"),
        ("llama31_8b", "6.1.0", "tensor_parallelism", 1.5, "and must be a whole number"),
        ("llama31_405b", "5.1.0", "opt_base_learning_rate", 1, "and must be 8e-05, given the logged global_batch_size"),
        ("dlrmv4", "6.1.0", "opt_base_learning_rate", 1e-07, "and must be at least 4.999999995e-07, given the logged"),
        ("deepseekv3_671b", "6.1.0", "opt_base_learning_rate", 1, "and must be 2.4e-05, given the logged"),
        ("gpt3", "4.0.0", "opt_base_learning_rate", 1, "and breaks the rule `v['value'] == 2e-5 or"),
        ("qwen35_397b_grpo", "6.1.0", "num_generations_per_prompt", 8, "and must be 16"),
    ],
)
def test_a_wrong_value_is_told_what_the_rule_wants(benchmark, ruleset, key, value, wanted):
    lines = compliant_lines(benchmark, ruleset)
    lines[place_of(lines, key)] = line(key, value)
    assert problems(lines, ruleset)[0].startswith(f"{key} is {value!r}, {wanted}")


def test_a_rule_that_is_not_simple_is_shown_with_its_values():
    (problem,) = problems(compliant_lines("qwen35_397b_grpo", "6.1.0", num_prompts_per_step=4), "6.1.0")
    assert "breaks the rule `s['global_batch_size'] == s['num_prompts_per_step'] * v['value']`" in problem
    assert problem.endswith("where global_batch_size is 256, num_prompts_per_step is 4")


def test_order():
    lines = compliant_lines()
    lines.append(lines.pop(place_of(lines, "opt_learning_rate_warmup_steps")))
    assert problems([*lines, line("init_start")]) == [
        "opt_learning_rate_decay_steps is logged with no opt_learning_rate_warmup_steps before it, "
        "and must come after one",
        "init_start is logged after init_stop, and must come before it",
    ]


def test_metadata_and_the_first_eval():
    lines = compliant_lines("deepseekv3_671b", "6.1.0")
    del lines[place_of(lines, "eval_accuracy")]
    lines[-1] = line("run_stop")
    assert problems(lines, "6.1.0") == [
        "The first eval_accuracy has samples_count 720896, which must be 704512, given the logged global_batch_size",
        "run_stop has no status in its metadata",
    ]


def test_a_missing_run_stop_has_its_remedy():
    (breach,) = compliance_of(without(compliant_lines(), "run_stop")).breaches
    assert breach.problem == "run_stop is missing, and must be logged"
    assert "dated back" in breach.message


def test_a_run_that_misses_the_target():
    lines = [*without(compliant_lines(), "eval_accuracy"), line("eval_accuracy", 3.4, samples_count=1)]
    assert problems(lines) == [
        "No eval_accuracy meets the target. The last eval_accuracy is 3.4, and must be at most 3.3"
    ]


def test_a_repeat_is_a_breach_only_with_another_value():
    lines = compliant_lines(opt_base_learning_rate=0.5)
    same = compliance_of([*lines, line("opt_base_learning_rate", 0.5)])
    assert same.complies
    assert [each.key for each in same.repeats] == ["opt_base_learning_rate"]
    first = place_of(lines, "opt_base_learning_rate") + 1
    assert problems([*lines, line("opt_base_learning_rate", 2)]) == [
        f"opt_base_learning_rate is 2 here and 0.5 on line {first}, and must have one value"
    ]


def test_missing_tensors_are_named():
    lines = [line("submission_division", "closed"), line("submission_benchmark", "rnnt")]
    lines += [line("weights_initialization", tensor=name) for name in ("pre_rnn", "pre_rnn", "post_rnn", "dec_rnn")]
    assert (
        "The initialized tensors lack 4 names that the rule lists ('joint_enc', 'joint_net', 'joint_pred' and 1 more) "
        "and have 1 name too many ('pre_rnn')"
    ) in problems(lines, "2.1.0")


@pytest.mark.parametrize(
    ("text", "reason", "crashes"),
    [
        (line("tracked_stats") + " done", "other text follows the event", False),
        (line("tracked_stats")[:-9], "the event is cut short or is not JSON", False),
        (line("anything", time_ms="noon"), "its time_ms is not a number", False),
        (':::MLLOG {"time_ms": 1, "key": "a", "value": 1}', "the event has no metadata", True),
        (":::MLLOG [1]", "what follows the token is no JSON object", True),
        (":::MLLOG " + "[" * 100_000, "its JSON is nested too deeply", True),
    ],
    ids=range(6),
)
def test_any_line_that_does_not_parse_fails_the_log(text, reason, crashes):
    compliance = compliance_of(["Output.", text, *compliant_lines()])
    assert [(each.line, each.rule, each.crashes) for each in compliance.breaches] == [(2, reason, crashes)]
    assert compliance.facts.unparsed_line == 2


def test_of_two_events_on_one_line_the_first_is_lost():
    lines = compliant_lines()
    at = place_of(lines, "opt_name")
    lines[at : at + 2] = [lines[at] + lines[at + 1]]
    assert problems(lines) == ["opt_name is missing, and must be logged"]


def test_crashes_of_the_official_checker_are_named():
    (breach,) = compliance_of([*compliant_lines(), line("eval_accuracy", None, samples_count=1)]).breaches
    assert breach.message.startswith("eval_accuracy is logged without a value, which the rules cannot compute with")
    assert breach.message.endswith("The official checker crashes on this.")
    lines = [*compliant_lines("stable_diffusion", "5.0.0"), line("eval_accuracy", 1, metric="FID", epoch_num=1)]
    (breach,) = compliance_of(lines, "5.0.0").breaches
    assert (breach.line, breach.crashes) == (len(lines), True)
    assert "it finds no 'samples_count'" in breach.problem


def test_a_log_without_events_is_one_breach():
    assert problems(["Killed."]) == ["The log has no event that the official checker can read"]


@pytest.mark.parametrize("backlog", [500, 1 << 20])
@pytest.mark.parametrize(("benchmark", "ruleset"), [("llama31_8b", "5.1.0"), ("stable_diffusion", "4.0.0")])
def test_the_benchmark_may_be_named_last(monkeypatch, backlog, benchmark, ruleset):
    monkeypatch.setattr(evaluator, "MAX_BACKLOG_BYTES", backlog)
    lines = compliant_lines(benchmark, ruleset, opt_name="sgd", submission_benchmark=None)
    lines.append(line("submission_benchmark", benchmark))
    assert problems(lines, ruleset) == ["opt_name is 'sgd', and must be 'adamw'"]


def test_a_file_that_needs_the_whole_log_has_a_stated_limit(monkeypatch):
    monkeypatch.setattr(file_check, "MAX_KEPT_BYTES", 1 << 20)
    (problem,) = problems(compliant_lines("stable_diffusion", "5.0.0", evals=3000), "5.0.0")
    assert problem.endswith("our limit of 1 MiB")


def test_the_facts_are_those_that_the_official_tools_take():
    lines = [line("run_start", time_ms=1), *compliant_lines(), line("run_stop", time_ms=2), *[line("seed", 100)] * 5]
    facts = compliance_of([*lines, line("seed", "x", lineno=9), line("number_of_nodes", 4)]).facts
    assert (facts.run_start_ms, facts.run_stop_ms) == (START_MS, START_MS + 600_000)
    assert [(seed.value, seed.metadata["lineno"]) for seed in facts.seeds] == [(100, 1), (100, 1), ("x", 9)]
    assert facts.declared == {"number_of_nodes": 4}


def test_memory_does_not_grow_while_the_benchmark_is_unnamed():
    lines = compliant_lines("llama31_8b", submission_benchmark=None)
    piece = (line("eval_accuracy", 3.5, samples_count=1, note="x" * 5000) + "\n").encode() * 40
    check = LogCheck(load_rules("training", "5.1.0"))
    check.feed("\n".join([*lines, ""]).encode())
    tracemalloc.start()
    for _ in range(100):
        check.feed(piece)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * len(piece)
    check.feed(line("submission_benchmark", "llama31_8b").encode())
    assert check.result().complies


def test_a_key_that_a_rule_file_makes_up_is_told_by_the_logged_one():
    lines = [each for each in compliant_lines("stable_diffusion", "5.0.0") if "eval_accuracy" not in each]
    for count in (1, 2):
        lines += [line("eval_accuracy", 200, metric=name, samples_count=count) for name in ("FID", "CLIP")]
    (breach,) = compliance_of(lines, "5.0.0").breaches
    assert breach.line == len(lines) and "FID 200" in breach.problem and "aggregated" not in breach.problem
    assert "aggregated" not in " ".join(problems(lines[:-4], "5.0.0"))
