"""Settings without a log."""

import pytest

from rcp_checker.compliance.rules import load_rules
from rcp_checker.compliance.settings import broken_settings, fixed_settings, free_settings


def broken(benchmark, ruleset="6.1.0", **settings):
    return [breach.problem for breach in broken_settings(load_rules("training", ruleset), benchmark, settings)]


def test_a_forbidden_batch_size():
    assert broken("deepseekv3_671b", global_batch_size=8192) == [
        "global_batch_size is 8192, and must be at least 15360"
    ]
    assert broken("deepseekv3_671b", global_batch_size=15360) == []


def test_the_order_of_the_mapping_does_not_matter():
    assert broken("deepseekv3_671b", opt_base_learning_rate=2.4e-05, global_batch_size=65536) == [
        "opt_base_learning_rate is 2.4e-05, and must be 4.8e-05, given the logged global_batch_size"
    ]


@pytest.mark.parametrize(
    ("benchmark", "settings"),
    [
        ("dlrmv4", {"opt_base_learning_rate": 1.0}),
        ("dlrmv4", {"global_batch_size": 8192, "opt_sparse_base_learning_rate": 1.0}),
        ("llama31_8b", {"opt_learning_rate_decay_steps": 5}),
        ("flux1", {"opt_base_learning_rate": [1, 2], "unheard_of": 1}),
        ("my_own", {"global_batch_size": -1}),
    ],
)
def test_what_depends_on_a_setting_not_given_breaks_nothing(benchmark, settings):
    assert broken(benchmark, **settings) == []


def test_the_optimizer_brings_in_its_own_rules():
    assert broken("resnet", "4.0.0", lars_epsilon=0.5) == []
    assert broken("resnet", "4.0.0", opt_name="lars", lars_epsilon=0.5) == ["lars_epsilon is 0.5, and must be 0.0"]


def test_fixed_and_free_settings():
    rules = load_rules("training", "6.1.0")
    fixed = fixed_settings(rules, "deepseekv3_671b")
    assert (fixed["opt_adamw_beta_2"], fixed["opt_learning_rate_decay_steps"]) == (0.95, 11996)
    assert fixed["opt_base_learning_rate"] is None
    assert fixed_settings(rules, "deepseekv3_671b", {"global_batch_size": 65536})["opt_base_learning_rate"] == 4.8e-05
    free = free_settings(rules, "llama31_8b")
    assert {"global_batch_size", "opt_base_learning_rate"} <= set(free)
    assert not {"opt_name", "eval_samples", "run_start", "submission_org"} & set(free)


def test_a_value_that_was_solved_for_passes_an_exact_comparison():
    rules = load_rules("training", "5.1.0")
    for size in (1152, 2304, 4608, 1280, 1536):
        settings = {"global_batch_size": size}
        assert broken_settings(rules, "llama31_405b", settings | fixed_settings(rules, "llama31_405b", settings)) == ()
