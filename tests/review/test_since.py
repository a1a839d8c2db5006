"""`rcp-check ROUND --since OLD`."""

import json
import shutil

import pytest

from rcp_checker import UsageError, check
from tests.support import (
    FAILING,
    PASSING,
    ROOT,
    STEP,
    codes,
    edit,
    event,
    lay_out_samples,
    rcp_check,
    run_lines,
    write_lines,
    write_result,
)

A, B = "Ash/results/box/llama31_8b", "Birch/results/box/llama31_8b"
SYSTEM = {"division": "closed", "number_of_nodes": 1, "accelerators_per_node": 8, "accelerator_model_name": "X"}


def submit(root, place, minutes, values=PASSING, **system):
    write_lines(root / place.split("/")[0] / "systems" / "box.json", [json.dumps(SYSTEM | system)])
    write_lines(root / place / "scaling.json", ['{"scaling_factor": 1.00383}'])
    return write_result(root / place, values, minutes=minutes)


@pytest.fixture(params=["report", "checkout"])
def rounds(request, tmp_path):
    """Today's checkout, which a test changes, and OLD in either form."""
    old, new = tmp_path / "monday", tmp_path / "elsewhere" / "friday"
    submit(old, A, 10)
    submit(old, B, 11)
    shutil.copytree(old, new)
    rcp_check(old, "--ruleset", "5.1", "--output", tmp_path / "monday.json")
    return new, old if request.param == "checkout" else tmp_path / "monday.json"


def changes(new, old, **options):
    found = check(new, ruleset="5.1", since=old, **options).to_dict()["changes"]
    return {(each["path"], each["kind"]): (each["before"], each["after"]) for each in found}


def test_the_same_round_elsewhere_has_no_change_and_shares_no_runs(rounds):
    new, old = rounds
    outcome = rcp_check(new, "--ruleset", "5.1", "--since", old, "--strict")
    assert (outcome.code, changes(new, old)) == (0, {})
    assert outcome.words.startswith(f"Since {old}, nothing has changed. 2 results: 2 pass. None needs attention.")


def test_what_only_comply_finds_is_no_change(rounds):
    new, old = rounds
    assert "not-compliant" in codes(check(new, ruleset="5.1", comply=True)[0])
    assert changes(new, old, comply=True) == {}


def test_results_added_and_withdrawn(rounds):
    new, old = rounds
    shutil.move(new / "Birch", new / "Cedar")
    presence = {"status": "pass", "score_minutes": pytest.approx(11.04, abs=0.01)}
    wanted = {(B, "removed"): (presence, None), (B.replace("Birch", "Cedar"), "added"): (None, presence)}
    assert changes(new, old) == wanted
    assert "1 result was added and 1 result was withdrawn." in rcp_check(new, "--ruleset", "5.1", "--since", old).words


def test_new_runs_change_the_score_and_the_rank(rounds):
    new, old = rounds
    submit(new, B, 9)
    found = changes(new, old)
    files = [f"result_{number}.txt" for number in range(10)]
    assert found.keys() == {(B, "runs"), (B, "score")} and found[B, "runs"] == (files, files)
    assert [side["rank"] for side in found[B, "score"]] == [{"place": 2, "of": 2}, {"place": 1, "of": 2}]
    text = rcp_check(new, "--ruleset", "5.1", "--since", old).words
    assert "from 11.04 min to 9.03 min. Its rank among like systems went from 2 of 2 to 1 of 2." in text


def test_a_renamed_run_is_no_change_and_a_replaced_one_is(rounds):
    new, old = rounds
    (new / A / "result_0.txt").rename(new / A / "result_77.txt")
    write_lines(new / A / "result_1.txt", run_lines(15 * STEP, 50))
    assert changes(new, old) == {(A, "runs"): (["result_1.txt"], ["result_1.txt"])}


def test_status_filed_factor_settings_system_and_findings(rounds):
    new, old = rounds
    submit(new, A, 10, FAILING, cooling="water")
    write_lines(new / B / "scaling.json", ['{"scaling_factor": 1.5}'])
    for log in (new / B).glob("result_*"):
        edit(log, lambda lines: [event("opt_name", "sgd"), *lines])
    found = changes(new, old)
    assert found[A, "status"] == ("pass", "fail") and found[A, "system"] == ({"cooling": None}, {"cooling": "water"})
    assert [side["filed_factor"] for side in found[B, "score"]] == [1.00383, 1.5]
    assert found[B, "settings"] == ({"opt_name": None}, {"opt_name": "sgd"})
    assert found[B, "findings"] == ([], ["scaling-mismatch"])


def test_a_finding_that_is_gone(tmp_path):
    write_lines(submit(tmp_path / "old", A, 10) / "scaling.json", ['{"scaling_factor": 2}'])
    submit(tmp_path / "new", A, 10)
    assert changes(tmp_path / "new", tmp_path / "old")[A, "findings"] == (["scaling-mismatch"], [])


def test_what_is_not_looked_at_is_not_withdrawn(rounds):
    new, old = rounds
    assert changes(new, old, org="ash") == changes(new / "Ash", old) == changes(new / A, old) == {}
    assert changes(new, old, status="fail") == {}
    shutil.rmtree(new / "Birch")
    assert changes(new, old, org="Ash") == {} and list(changes(new, old, benchmark="llama31_8b")) == [(B, "removed")]


def test_an_old_checkout_inside_the_new_one_is_no_part_of_it(tmp_path):
    submit(tmp_path, A, 10)
    submit(tmp_path / "old", A, 10)
    results = check(tmp_path, ruleset="5.1", since=tmp_path / "old")
    assert (len(results), results.changes, "shared-runs" in codes(results[0])) == (1, (), False)


@pytest.mark.parametrize("inside", [".", "results", "results/box", "results/box/llama31_8b"])
def test_a_report_that_was_written_from_inside_a_package(tmp_path, monkeypatch, inside):
    submit(tmp_path, A, 10)
    monkeypatch.chdir(tmp_path / "Ash" / inside)
    rcp_check(".", "--ruleset", "5.1", "--output", tmp_path / "old.json")
    assert changes(tmp_path, tmp_path / "old.json") == {}


@pytest.mark.parametrize("named", ["", "a/x"])
def test_results_outside_a_package(tmp_path, named):
    for side in ("old", "new"):
        write_result(tmp_path / side / "a" / "x")
        write_result(tmp_path / side / "a" / "y", minutes=12)
    rcp_check(tmp_path / "old" / named, "--ruleset", "5.1", "--output", tmp_path / "old.json")
    write_result(tmp_path / "new" / "a" / "x", minutes=9)
    for old in (tmp_path / "old.json", tmp_path / "old" / named):
        place = "." if named else "a/x"
        assert list(changes(tmp_path / "new" / named, old)) == [(place, "runs"), (place, "score")]


@pytest.mark.parametrize("release", sorted((ROOT / "tests" / "releases").iterdir()), ids=lambda folder: folder.name)
def test_a_report_of_an_earlier_release(tmp_path, release):
    package = lay_out_samples(tmp_path) / "Org"
    found = changes(package, release / "report.json", comply=True)
    # Today's samples log more settings than those that the releases were given.
    assert all(kind == "settings" and set(before.values()) == {None} for (_, kind), (before, _) in found.items())
    (package / "results" / "box" / "llama31_8b" / "result_3.txt").unlink()
    assert changes(package, release / "report.json")["Org/results/box/llama31_8b", "status"] == ("pass", "incomplete")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "Invalid JSON at line 1"),
        ('{"schema_version": 1, "groups": []}', "is not a report of `rcp-check --format json`"),
        ('{"schema_version": 1, "results": [{"path": 3}]}', r"results\[0\].path"),
        ('{"schema_version": 2, "results": []}', "needs a newer rcp-check"),
        (None, "does not exist"),
    ],
)
def test_what_is_no_report_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "old.json").write_text(content)
    with pytest.raises(UsageError, match=cause):
        check(write_result(tmp_path / "new"), since=tmp_path / "old.json")


def test_the_old_report_is_not_written_over(tmp_path):
    rcp_check(write_result(tmp_path / "new"), "--output", old := tmp_path / "old.json")
    assert rcp_check(tmp_path / "new", "--since", old, "--output", old).code == 2
