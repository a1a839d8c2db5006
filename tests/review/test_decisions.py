"""`rcp-check ROUND --decisions FILE`, and the questions for one submitter."""

import re

import pytest

from rcp_checker import UsageError, check
from tests.support import FAILING, STEP, edit, event, finding, rcp_check, run_lines, write_lines, write_submission

PLACE = "Ash/results/box/llama31_8b"
NOTE = "The committee set the factor."


@pytest.fixture
def checkout(tmp_path):
    write_lines(write_submission(tmp_path / "round" / "Ash") / "scaling.json", ['{"scaling_factor": 1.5}'])
    return tmp_path / "round"


def decide(checkout, **keys):
    entry = {"path": PLACE, "finding": "scaling-mismatch", "note": NOTE} | keys
    lines = ["# Decisions", "[[decision]]", *(f"{key} = '{value}'" for key, value in entry.items())]
    return write_lines(checkout.parent / "decisions.toml", lines)


def run(checkout, *flags):
    return rcp_check(checkout, "--ruleset", "5.1", "--decisions", checkout.parent / "decisions.toml", *flags)


@pytest.mark.parametrize("path", [PLACE, f"./{PLACE}/", PLACE.replace("/", "\\"), f"training_results_v5.1/{PLACE}"])
def test_a_settled_finding_stays_visible_and_needs_no_attention(checkout, path):
    (before,), (after,) = (check(checkout, ruleset="5.1", decisions=d) for d in (None, decide(checkout, path=path)))
    assert (before.needs_attention, before.exit_code(strict=True)) == (True, 1)
    assert (after.needs_attention, after.exit_code(strict=True)) == (False, 0)
    assert (finding(before, "scaling-mismatch").decision, finding(after, "scaling-mismatch").decision) == (None, NOTE)
    assert (after.status, after.filed_score_minutes) == (before.status, before.filed_score_minutes)
    assert NOTE in run(checkout).words and "<failure" not in run(checkout, "--strict", "--format", "junit").out


def test_a_round_lists_it_as_settled_and_not_among_the_concerns(checkout):
    write_submission(checkout / "Birch", [15 * STEP] * 10, minutes=11)
    decide(checkout)
    text = run(checkout).words
    assert "None needs attention" in text and "warning [scaling-mismatch]" not in text
    assert "Settled: 1 decision" in text and f"{PLACE} [scaling-mismatch]: {NOTE}" in text


def test_a_decision_lapses_when_the_runs_change(checkout):
    (fingerprint,) = re.findall(r"Fingerprint +(\w+)", rcp_check(checkout, "--ruleset", "5.1").out)
    decide(checkout, runs=fingerprint)
    (checkout / PLACE / "result_0.txt").rename(checkout / PLACE / "result_20.txt")
    assert run(checkout, "--strict").code == 0
    write_lines(checkout / PLACE / "result_1.txt", run_lines(15 * STEP, 40))
    outcome, (entry,) = run(checkout, "--strict"), run(checkout, "--format", "json").json["decisions"]
    assert (outcome.code, entry["state"], entry["line"]) == (1, "lapsed", 2) and "Lapsed" in outcome.words


def test_an_edited_setting_changes_the_fingerprint(checkout):
    before = check(checkout, ruleset="5.1")[0].runs_fingerprint
    edit(checkout / PLACE / "result_0.txt", lambda lines: [event("opt_name", "sgd"), *lines])
    assert check(checkout, ruleset="5.1")[0].runs_fingerprint != before


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"path": PLACE.replace("box", "bux")}, f"No result has this path. Did you mean {PLACE}?"),
        ({"path": "Gone/results/box/bert"}, "No result has this path."),
        ({"finding": "scaling-mismach"}, "No finding has this code. Did you mean scaling-mismatch"),
        ({"finding": "eval-schedule"}, "The result does not have this finding now."),
    ],
)
def test_an_entry_that_matches_nothing_is_reported(checkout, keys, reason):
    decide(checkout, **keys)
    assert "Matching nothing: 1 decision" in run(checkout).words and reason in run(checkout).words


def test_decisions_about_others_are_not_reported_to_one_organisation(checkout):
    write_submission(checkout / "Birch", minutes=11)
    file = decide(checkout)
    assert check(checkout, ruleset="5.1", decisions=file, org="Birch").decisions == ()
    assert check(checkout / "Birch", ruleset="5.1", decisions=file).decisions == ()


@pytest.mark.parametrize(("values", "code"), [(FAILING, "fail"), ([None] * 10, "too-few-converged")])
def test_no_decision_changes_a_verdict(checkout, values, code):
    write_submission(checkout / "Ash", values)
    (result,) = check(checkout, ruleset="5.1", decisions=decide(checkout, finding=code))
    assert (result.accepted, result.exit_code(), result.needs_attention) == (False, 1, True)


def test_a_settled_bypass_needs_no_attention(checkout):
    write_submission(checkout / "Ash", FAILING)
    (checkout / PLACE / "package_checker_params").write_text("rcp-bypass")
    (result,) = check(checkout, ruleset="5.1", decisions=decide(checkout, finding="bypass-needed"))
    assert (result.status, result.bypassed, result.needs_attention) == ("fail", True, False)


GOOD = '[[decision]]\npath = "a"\nfinding = "b"\nnote = "c"\n\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD + "[[decision]]\npath = a", r"not valid TOML.*line 7"),
        (GOOD + '[[decision]]\npath = "a"\nfinding = "b"', "line 6: This decision has no note"),
        (GOOD + '[[decision]]\npath = "a"\nnotes = "b"', "line 8: Unknown key 'notes'. Did you mean note"),
        (GOOD + GOOD + "runs = 1234", "line 11: runs is 1234, but must be the fingerprint"),
        (GOOD.replace('"c"', '" "'), "line 4: note is ' '"),
        ('\n[decision]\npath = "a"', r"line 2: Each decision must begin with a line \[\[decision\]\]"),
        (GOOD.replace("decision", "decisions"), "line 1: 'decisions' stands outside a decision"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_malformed_file_gets_its_line_and_cause(checkout, text, cause):
    with pytest.raises(UsageError, match=cause):
        check(checkout, decisions=write_lines(checkout.parent / "decisions.toml", [text]))


def test_a_file_saved_on_windows(checkout):
    file = decide(checkout)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert run(checkout, "--strict").code == 0


def test_the_questions_for_one_submitter(checkout):
    write_submission(checkout / "Birch", FAILING, minutes=11)
    edit(
        checkout / PLACE / "result_9.txt",
        lambda lines: [line.replace('"value": 109', '"value": 112') for line in lines],
    )
    text = rcp_check(checkout, "--org", "Ash", "--format", "markdown").out
    assert text.startswith("## Questions for Ash\n\nThere are 2 questions about 1 of your 1 result.")
    assert f"- {PLACE}: " in text and "### Where does the factor" in text and "What became of the launches" in text
    assert "Birch" not in text and str(checkout) not in text and "assumed-ruleset" not in text
    decide(checkout)
    assert "Where does the factor" not in run(checkout, "--org", "Ash", "--format", "markdown").out
    assert "What differs from the reference" in run(checkout, "--org", "Birch", "--format", "markdown").out
