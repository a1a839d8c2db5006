"""Settings without a log."""

import subprocess
import sys

import pytest

from rcp_checker.base.structs import replace
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.reference.benchmark import TiedSetting
from rcp_checker.reference.catalog import Catalog
from tests.compliance.test_rule_files import checkout

END, BASE = "opt_end_learning_rate", "opt_base_learning_rate"


def rules_of(benchmark, ruleset="6.1.0", root=None):
    return SettingRules(
        replace(Catalog().table.get(benchmark, Catalog().table["bert"]).usual, name=benchmark), ruleset, root
    )


def broken(benchmark, ruleset="6.1.0", global_batch_size=None, **settings):
    return list(rules_of(benchmark, ruleset).problems(global_batch_size, settings).values())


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
    rules = rules_of("deepseekv3_671b")
    fixed = rules.required(None, {})
    assert (fixed["opt_adamw_beta_2"], fixed["opt_learning_rate_decay_steps"]) == (0.95, 11996)
    assert fixed[BASE] is None
    assert rules.required(65536, {})[BASE] == 4.8e-05
    keys = ("global_batch_size", BASE, "opt_name", "eval_samples", "run_start", "submission_org")
    assert rules_of("llama31_8b").free(32, dict.fromkeys(keys, 1)) == {"global_batch_size", BASE}


def test_a_value_that_was_solved_for_passes_an_exact_comparison():
    rules = rules_of("llama31_405b", "5.1.0")
    for size in (1152, 2304, 4608, 1280, 1536):
        assert rules.problems(size, rules.required(size, {})) == {}


def test_what_only_the_written_rules_forbid():
    rules, settings = rules_of("gpt_oss_20b"), {BASE: 4e-4, END: 1e-4, "opt_name": "sgd"}
    assert rules.problems(32, settings).keys() == {END, "opt_name"}
    assert rules.only_written_problems(32, settings).keys() == {END}
    assert rules.only_written_problems(32, settings | {END: 4e-5}) == rules.only_written_problems(32, {END: 1}) == {}


def test_a_small_batch_size_needs_an_rcp():
    rules = SettingRules.of(Catalog().curve("llama31_405b", "5.1.0"))
    assert rules.only_written_problems(576, {}).keys() == {"global_batch_size"}
    assert rules.only_written_problems(1152, {}) == rules_of("llama31_405b", "5.1.0").problems(576, {}) == {}


def test_a_rule_file_decides_where_the_written_rules_differ():
    rules = rules_of("llama31_8b")
    tie = TiedSetting(key="opt_adamw_beta_1", of="opt_adamw_beta_2", times=2)
    rules, settings = (
        replace(rules, benchmark=replace(rules.benchmark, tied_settings=(tie,))),
        {tie.key: 0.9, tie.of: 0.95},
    )
    assert rules.problems(32, settings) == {} and rules.required(32, settings)[tie.key] == 0.9


def test_an_unusable_rule_file_leaves_the_written_rules_and_other_benchmarks(tmp_path):
    own = {"closed_gpt_oss_20b": "- MIDDLE: {}", "closed_flux1": "- KEY: {NAME: a, CHECK: 'False'}"}
    root = checkout(tmp_path, common="", closed_common="", **own)
    rules = rules_of("gpt_oss_20b", "9.0.0", root)
    assert "MIDDLE" in rules.why_no_files and rules.problems(32, {BASE: 1, END: 1}).keys() == {END}
    assert rules_of("flux1", "9.0.0", root).problems(32, {"a": 1}).keys() == {"a"}


def test_settings_within_the_written_rules_load_no_rule_file():
    code = f"""
import sys
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.reference.catalog import Catalog
SettingRules.of(Catalog().curve("gpt_oss_20b", "6.1.0")).only_written_problems(32, {{"{BASE}": 1, "{END}": 0.1}})
print(sorted({{"yaml", "rcp_checker.compliance.rules"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
