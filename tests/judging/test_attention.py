"""The order of the reviewer's list."""

from types import SimpleNamespace

from rcp_checker.base.findings import Finding
from rcp_checker.judging.attention import causes


def result(status, *codes, bypassed=False):
    return SimpleNamespace(status=status, findings=[Finding.of(code, "") for code in codes], bypassed=bypassed)


RESULTS = [
    result("pass", "eval-schedule", "resubmitted"),
    result("pass", "shared-runs", "duplicate-run"),
    result("pass", "shared-runs"),
    result("incomplete"),
    result("fail"),
    result("fail", "bypass-needed", bypassed=True),
    result("invalid", "too-few-converged", "no-seed"),
    result("error", "no-events"),
]


def test_what_stops_a_result_comes_first_then_errors_then_the_commonest_warnings():
    assert [(cause.name, len(cause.concerns)) for cause in causes(RESULTS)] == [
        *[(name, 1) for name in ("no-events", "too-few-converged", "fail", "incomplete", "duplicate-run")],
        ("shared-runs", 2),
        *[(name, 1) for name in ("bypass-needed", "eval-schedule", "no-seed")],
    ]


def test_codes_narrow_it_to_themselves_and_may_be_notes():
    assert [cause.name for cause in causes(RESULTS, ["resubmitted", "no-seed"])] == ["no-seed", "resubmitted"]
