"""What is certain before a log ends."""

import re

import pytest

from rcp_checker.compliance.log_check import LogCheck
from rcp_checker.compliance.rules import load_rules
from tests.compliance.logs import START_MS, benchmarks_of, compliance_of, compliant_lines, line, place_of, without

MINUTE = 60_000
INIT_MS = START_MS - 3000


def first_known(lines, ruleset="5.1.0", usage="training"):
    """The line after which a breach is first certain, and that breach."""
    check = LogCheck(load_rules(usage, ruleset))
    for text in lines:
        check.feed(text.encode() + b"\n")
        if known := check.result().so_far():
            return text, known[0].problem
    return None


@pytest.mark.parametrize("ruleset", ["4.0.0", "5.0.0", "6.1.0"])
def test_what_is_still_to_come_is_not_missing(ruleset):
    for benchmark in benchmarks_of(ruleset):
        assert first_known(compliant_lines(benchmark, ruleset), ruleset) is None


def test_a_failed_check_is_known_at_once():
    assert first_known(compliant_lines(eval_samples=512)) == (
        line("eval_samples", 512, START_MS - 2000),
        "eval_samples is 512, and must be 1024",
    )


@pytest.mark.parametrize(("key", "due_at"), [("opt_name", "block_start"), ("eval_samples", "eval_accuracy")])
def test_a_missing_key_is_known_once_it_was_due(key, due_at):
    lines = without(compliant_lines(), key)
    assert first_known(lines) == (lines[place_of(lines, due_at)], f"{key} is missing, and must be logged")


def test_keys_that_accepted_logs_give_last_are_never_overdue():
    lines = without(compliant_lines(), "train_samples", "eval_samples", "cache_clear")
    assert first_known(lines) is None
    assert len(compliance_of(lines).breaches) == 3


def test_a_complaint_that_a_later_file_may_replace_is_not_yet_certain():
    lines = [line("submission_division", "closed"), line("eval_accuracy", 50, metric="FID"), line("eval_samples", "")]
    assert "eval_samples" not in [breach.key for breach in compliance_of(lines).so_far()]
    named = compliance_of([*lines, line("submission_benchmark", "llama31_8b")])
    assert "eval_samples is '', and must be 1024, as a number and not as text" in [b.problem for b in named.so_far()]


def test_slow_init_is_known_while_it_goes_on():
    lines = compliant_lines()
    launch = lines[: place_of(lines, "init_stop")]
    compliance = compliance_of(launch)
    assert compliance.so_far() == compliance.so_far(INIT_MS + 30 * MINUTE - 1) == ()
    (breach,) = compliance.so_far(INIT_MS + 31 * MINUTE)
    assert (breach.line, breach.problem) == (1, "init has taken 31 minutes, and 30 are allowed")
    (by_events,) = compliance_of([*launch, line("tracked_stats", time_ms=INIT_MS + 31 * MINUTE)]).so_far()
    assert by_events == breach
    (ended,) = compliance_of([*launch, line("init_stop", time_ms=INIT_MS + 31 * MINUTE)]).so_far(INIT_MS + 99 * MINUTE)
    assert (ended.problem, ended.rule) == ("init took 31 minutes, and 30 are allowed", breach.rule)


def test_the_limit_of_init_depends_on_the_division():
    start = [line("init_start", time_ms=0)]
    assert compliance_of(start).so_far(999 * MINUTE) == ()
    in_open = compliance_of([*start, line("submission_division", "open", time_ms=0)])
    assert (len(in_open.so_far(239 * MINUTE)), len(in_open.so_far(240 * MINUTE))) == (0, 1)


def test_a_half_written_line_is_no_breach_until_the_log_ends():
    data = "\n".join(compliant_lines()).encode()
    check = LogCheck(load_rules("training", "5.1.0"))
    check.feed(data[:-20])
    assert check.result().so_far() == ()
    assert "cut short" in check.result().breaches[0].problem
    check.feed(data[-20:])
    assert check.result().complies


def test_no_accepted_log_of_recent_rounds_is_ever_stopped(published):
    held = 0
    for path in published.glob("training_results_v[45]*/*/results/*/*/result_*1.txt"):
        ruleset = re.search(r"_v(\d\.\d)", str(path))[1] + ".0"
        if compliance_of(path.read_bytes(), ruleset).complies:
            held += 1
            assert first_known(_first_of_each_key(path), ruleset) is None, path
    assert held > 300


def _first_of_each_key(path):
    """The log in pieces, each of which ends with the first event of a key."""
    piece, seen = [], set()
    for text in path.read_text(errors="replace").split("\n"):
        piece.append(text)
        if (key := text.partition('"key": "')[2].partition('"')[0]) not in seen:
            seen.add(key)
            yield "\n".join(piece)
            piece = []
