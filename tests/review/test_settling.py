"""A decision settles only what the committee saw."""

import difflib
import re
import shutil

import pytest

from rcp_checker import check
from tests.judging.verify.packages import write_package, write_system
from tests.support import edit, event, rcp_check, write_lines, write_submission

PLACE = "Org/results/box/llama31_8b"


@pytest.fixture
def days(tmp_path):
    """On Monday one log has the wrong eval_samples, and on Tuesday it also lacks train_samples."""
    old, new = tmp_path / "mon", tmp_path / "tue"
    write_package(old / "Org", broken=[9])
    shutil.copytree(old, new)
    edit(new / PLACE / "result_9.txt", lambda lines: [each for each in lines if '"train_samples"' not in each])
    return old, new


def entry(**keys):
    keys = {"path": PLACE, "finding": "not-compliant", "note": "Seen."} | keys
    return "\n".join(["[[decision]]", *(f'{key} = "{value}"' for key, value in keys.items())])


def reviewed(root, *entries, **options):
    file = write_lines(root.parent / "decisions.toml", list(entries))
    return check(root, ruleset="5.1", decisions=file, **{"comply": True} | options)


def still_open(results, code="not-compliant"):
    return [each.subject.partition("/")[0] for each in results[0].findings if each.code == code and not each.decision]


def test_a_breach_that_is_new_since_the_earlier_check_stays_open_on_later_days(days):
    old, new = days
    tuesday = reviewed(new, entry(), since=old)
    assert (still_open(tuesday), tuesday.exit_code(strict=True)) == (["train_samples"], 1)
    flags = ("--comply", "--since", old, "--decisions", old.parent / "decisions.toml")
    rcp_check(new, "--ruleset", "5.1", *flags, "--output", report := old.parent / "tue.json")
    assert still_open(reviewed(new, entry(), since=report)) == ["train_samples"]
    assert still_open(reviewed(new, entry(note="Both are seen."), since=report)) == []


def test_an_earlier_check_without_comply_vouches_for_no_changed_log(days):
    old, new = days
    rcp_check(old, "--ruleset", "5.1", "--output", report := old.parent / "mon.json")
    assert still_open(reviewed(old, entry(), since=report)) == []
    assert "train_samples" in still_open(reviewed(new, entry(), since=report))


def test_a_fingerprint_tells_which_day_the_committee_saw(days):
    old, new = days
    monday, tuesday = (entry(runs=check(each, ruleset="5.1")[0].runs_fingerprint) for each in days)
    assert len(still_open(reviewed(new, monday))) == 2
    assert still_open(reviewed(new, tuesday, since=old)) == []


def test_the_same_runs_vouch_for_no_new_finding_about_another_file(days):
    old, _ = days
    write_system(old / "Org", number_of_nodes="two")
    new = shutil.copytree(old, old.parent / "wed")
    write_system(new / "Org", number_of_nodes="two", accelerators_per_node="eight")
    decision = entry(finding="bad-system", runs=check(old, ruleset="5.1")[0].runs_fingerprint)
    assert still_open(reviewed(new, decision, since=old), "bad-system") == ["accelerators_per_node"]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_offered_entry_settles_its_one_finding_for_these_runs(days, form):
    old, new = days
    empty = write_lines(old.parent / "empty.toml", [])
    text = rcp_check(new, "--ruleset", "5.1", "--comply", "--decisions", empty, "--format", form).out
    (offered,) = (each for each in re.findall(r'\[\[decision.*?note = "', text, re.DOTALL) if "train_samples/" in each)
    assert still_open(reviewed(new, offered + 'Seen."', since=old)) == ["eval_samples"]
    edit(new / PLACE / "result_0.txt", lambda lines: [*lines, event("tracked_stats", {"loss": 1})])
    assert [each.state for each in reviewed(new, offered + 'Seen."').decisions] == ["lapsed"]


def test_a_fingerprint_of_release_1_2_0_holds_with_a_setting_that_is_not_shown(tmp_path):
    folder = write_submission(tmp_path / "round" / "Org", extra=[event("queue", "night")])
    write_lines(folder / "scaling.json", ['{"scaling_factor": 1.5}'])
    results = reviewed(tmp_path / "round", entry(finding="scaling-mismatch", runs="440cf3b39d"), comply=False)
    assert [each.state for each in results.decisions] == ["applied"]


def test_a_decision_about_compliance_in_a_plain_check(days):
    assert "--comply" in reviewed(days[0], entry(), comply=False).decisions[0].reason


@pytest.mark.parametrize(("system", "with_since"), [("bux", True), ("box_n2", False), ("crate", False)])
def test_a_decision_about_a_withdrawn_result(days, system, with_since):
    old, new = days
    write_package(old / "Org", system, broken=[9])
    (outcome,) = reviewed(new, entry(path=PLACE.replace("box", system)), since=old if with_since else None).decisions
    assert outcome.state == "unmatched" and "withdrawn" in outcome.reason and PLACE not in outcome.reason


def test_no_unmatched_path_is_held_against_every_result(days, monkeypatch):
    monkeypatch.delattr(difflib, "get_close_matches")
    results = reviewed(days[0], *(entry(path=f"Org/results/box{number}/llama31_8b") for number in range(3000)))
    assert [each.state for each in results.decisions] == ["unmatched"] * 3000


@pytest.mark.parametrize("code", ["scaling-mismatch", "system-size"])
def test_another_figure_in_a_file_beside_the_logs_is_a_new_finding(days, code):
    for root, nodes in zip(days, (3, 1), strict=True):
        write_lines(root / PLACE / "scaling.json", [f'{{"scaling_factor": {nodes + 0.5}}}'])
        write_system(root / "Org", number_of_nodes=str(nodes))
        edit(root / PLACE / "result_0.txt", lambda lines: [':::SYSJSON {"number_of_nodes": 4}', *lines])
    old, new = days
    assert still_open(reviewed(old, entry(finding=code), since=old), code) == []
    assert len(still_open(reviewed(new, entry(finding=code), since=old), code)) == 1
