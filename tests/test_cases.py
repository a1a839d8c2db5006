"""The small inputs that an earlier release got wrong. Each kind of fault also has a test that does not need them."""

import pytest

from rcp_checker import check, runs, select
from tests.support import codes, finding, rcp_tool


def test_status_fail(cases):
    (result,) = check(cases / "status-fail", ruleset="5.1")
    assert (result.status, result.exit_code(), result.runs[0].converged) == ("pass", 0, False)


def test_offline_evals(cases):
    (result,) = check(cases / "offline-evals", ruleset="4.1")
    assert (result.status, result.exit_code(), result.minutes) == ("pass", 0, pytest.approx(45, abs=0.01))
    assert "resumed-run" not in codes(result)


def test_bert_long_log(cases):
    assert check(cases / "bert-long-log", ruleset="4.1", bert_train_samples=True)[0].mean == 2_850_000


def test_dead_launch(cases):
    assert set(select(cases / "dead-launch", ruleset="5.1").selected) == {f"result_{n}.txt" for n in range(10)}


@pytest.mark.parametrize(
    ("case", "code", "words"),
    [
        ("rule-broken-at-launch", 1, "eval_samples is 512"),
        ("slow-init", 1, "init took 31 minutes, and 30 are allowed"),
        ("healthy-launch", 0, "go: 2 of 10"),
        ("two-failed", 1, "cannot make a result"),
        ("four-fast", 1, "too fast"),
        ("all-in", 3, "acceptable"),
        ("one-not-compliant", 3, "acceptable"),
        ("two-not-compliant", 1, "2 logs do not comply"),
    ],
)
def test_the_gate(cases, case, code, words):
    outcome = rcp_tool("runs", cases / case, "--ruleset", "5.1", "--running", "--gate")
    assert outcome.code == code and words in outcome.out


def test_one_not_compliant_in_runs_and_select(cases):
    (window,) = select(cases / "one-not-compliant", ruleset="5.1").windows
    (group,) = runs(cases / "one-not-compliant", ruleset="5.1").groups
    assert (group.expected_score_minutes, window.minutes) == pytest.approx((15.825, 15.825))


def test_sweep(cases):
    groups = sorted(runs(cases / "sweep", ruleset="5.1").groups, key=lambda group: group.rank)
    assert [group.settings["opt_base_learning_rate"] for group in groups] == [0.0004, 0.0003, 0.0002, 0.0008]
    assert not any(group.findings for group in groups)


def test_two_machines(cases):
    assert finding(check(cases / "two-machines", ruleset="5.1")[0], "mixed-platforms").severity == "warning"
