"""`rcp-tool runs` on groups that differ in their settings."""

import rcp_checker
from tests.jobs import write_jobs
from tests.support import rcp_tool


def at(rate, needed, **more):
    return [{"opt_base_learning_rate": rate, "needed": needed, **more}] * 3


def test_the_best_score_that_is_likely_to_pass_comes_first(tmp_path):
    write_jobs(tmp_path, *at(0.001, 19), *at(0.002, 15.5), *at(0.003, 11), *at(0.004, 17))
    groups = sorted(rcp_checker.runs(tmp_path, ruleset="5.1").groups, key=lambda group: group.rank)
    assert [group.settings["opt_base_learning_rate"] for group in groups] == [0.002, 0.004, 0.001, 0.003]
    rows = [line.split() for line in rcp_tool("runs", tmp_path, "--ruleset", "5.1").out.splitlines()]
    assert ["rank", "opt_base_learning_rate", "runs", "mean", "chance", "score"] in rows
    assert [row[:2] + row[-2:] for row in rows if row[:1] == ["4"]] == [["4", "0.003", "too", "fast"]]


def test_a_group_that_breaks_a_rule_comes_last_whatever_its_score(tmp_path):
    write_jobs(tmp_path, *at(0.001, 19), *at(0.001, 15.5, opt_adamw_weight_decay=0.2))
    groups = rcp_checker.runs(tmp_path, ruleset="5.1").groups
    assert {group.settings["opt_adamw_weight_decay"]: group.rank for group in groups} == {0.1: 1, 0.2: 2}


def test_many_groups_make_one_short_table_and_no_warning(tmp_path):
    rates = ({"opt_base_learning_rate": step / 1e4, "opt_end_learning_rate": step / 1e5} for step in range(1, 26))
    write_jobs(tmp_path, *rates, needed=16)
    outcome = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--strict")
    assert outcome.code == 0 and len(outcome.out.splitlines()) < 45 and "job-0.out" not in outcome.out
    assert "job-0.out" in rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--verbose").out
