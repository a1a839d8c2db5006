"""The small inputs that an earlier release got wrong. Each kind of fault also has a test that does not need them."""

import pytest

from rcp_checker import check, select
from tests.support import codes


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
