"""The small inputs that an earlier release got wrong. Each kind of fault also has a test that does not need them."""

import shutil
from pathlib import Path

import openpyxl
import pytest

from rcp_checker import check, runs, select
from tests.support import codes, finding, rcp_check, rcp_tool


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


def package_of(folder, *words):
    return rcp_tool("package", folder / "Org", "--ruleset", "5.1", *words)


@pytest.mark.parametrize(
    ("case", "code", "words"),
    [
        ("root-bypass", 0, []),
        ("root-flag-misspelt", 1, ["package_checker_params", "rcp-bypass"]),
        ("stray-folder", 1, ["summarizer", "box/logs"]),
        ("system-value", 1, ["summarizer", "accelerators_per_node"]),
        ("hidden-file", 1, ["repo-check", ".DS_Store"]),
    ],
)
def test_the_verify_script(submissions, case, code, words):
    outcome = package_of(submissions / case)
    assert (outcome.code, [each for each in words if each not in outcome.words]) == (code, [])


def test_key_inside_another(submissions):
    outcome = package_of(submissions / "key-inside-another", "--format", "json")
    (result,) = outcome.json["results"]
    errors = [each for each in result["findings"] if each["severity"] == "error" and each["line"]]
    assert outcome.code != 0 and errors
    for each in errors:
        lines = (Path(result["path"]) / each["file"]).read_text().splitlines()
        assert "tracked_stats" in lines[each["line"] - 1]


def test_no_scaling_file(submissions):
    (row,) = package_of(submissions / "no-scaling-file", "--format", "json").json["table"]["rows"]
    assert [entry["score_minutes"] for entry in row["entries"]] == pytest.approx([15.187], abs=0.0005)


def test_our_own_copy(submissions, tmp_path):
    case = shutil.copytree(submissions / "our-own-copy", tmp_path / "case")
    target = case / "Org" / "results" / "box" / "llama31_8b"
    assert rcp_tool("select", case / "logs", "--ruleset", "5.1", "--copy-to", target, "--write-scaling").code == 0
    assert (package_of(case).code, list((case / "Org").rglob(".*"))) == (0, [])


@pytest.mark.parametrize(("path", "code"), [("no-seed", 1), ("bypass-granted/Org/results/box/llama31_8b", 3)])
def test_the_gate_follows_the_seed_checker(submissions, path, code):
    assert rcp_tool("runs", submissions / path, "--ruleset", "5.1", "--no-running", "--gate").code == code


def test_system_refused(submissions):
    case = submissions / "system-refused"
    outcome = rcp_check(case / "Org", "--ruleset", "5.1", "--comply", "--format", "json")
    errors = [each["message"] for each in outcome.json["results"][0]["findings"] if each["severity"] == "error"]
    assert outcome.code == package_of(case).code == 1
    assert (
        any("host_memory_capacity" in message for message in errors)
        and "host_memory_capacity" in package_of(case).words
    )


def test_score_moved(submissions):
    case = submissions / "score-moved"
    changes = {each.kind: each for each in check(case / "tue", ruleset="5.1", comply=True, since=case / "mon").changes}
    scores = changes["score"].before.score_minutes, changes["score"].after.score_minutes
    assert scores == pytest.approx((15.675, 15.825)) and "runs" in changes


def test_decision_too_wide(submissions):
    case = submissions / "decision-too-wide"
    (result,) = check(case / "tue", ruleset="5.1", comply=True, since=case / "mon", decisions=case / "d.toml")
    settled = {each.message.split()[0]: bool(each.decision) for each in result.findings if each.code == "not-compliant"}
    assert (result.exit_code(strict=True), settled) == (1, {"init": True, "train_samples": False})


def test_organisation_lost(submissions):
    outcome = rcp_tool("package", submissions / "organisation-lost" / "round", "--ruleset", "5.1")
    assert outcome.code == 1 and "as they stand: Lost." in outcome.words


def test_stray_log(submissions):
    outcome = rcp_tool("package", submissions / "stray-log" / "round", "--ruleset", "5.1", "--format", "json")
    (entry,) = next(row for row in outcome.json["table"]["rows"] if row["organisation"] == "Org")["entries"]
    assert (entry["accepted"], entry["score_minutes"]) == (True, pytest.approx(15.675))


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html", "csv", "junit"])
def test_secret(submissions, format):
    outcome = rcp_check(submissions / "secret", "--ruleset", "5.1", "--verbose", "--format", format)
    assert outcome.code == 0 and outcome.out and "NOTAREALTOKEN" not in outcome.out + outcome.err


def test_two_machines_with_a_placeholder(submissions, tmp_path):
    outcome = rcp_tool("select", submissions / "two-machines/logs", "--ruleset", "5.1", "--copy-to", tmp_path / "out")
    assert (outcome.code, "mixed-platforms" in outcome.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("case", "code"), [("fruitless-launches", 1), ("compressed-other-run", 3), ("two-machines", 2)]
)
def test_the_gate_counts_launches_and_runs(submissions, case, code):
    assert rcp_tool("runs", submissions / case, "--ruleset", "5.1", "--no-running", "--gate").code == code


@pytest.mark.parametrize(
    ("case", "warnings"),
    [
        ("complete", []),
        ("no-code", [("no-code", "folder")]),
        ("wrong-size", [("system-size", "number_of_nodes=1")]),
        ("placeholder", [("system-placeholder", "system_name")]),
        ("nodes-unmeasured", [("power-rule", "nodes")]),
        ("efficiency", [("power-rule", "efficiency")]),
        ("power-of-another-day", [("power-rule", "coverage")]),
        ("end-rate", [("written-rule", "opt_end_learning_rate")]),
    ],
)
def test_the_written_rules(submissions, case, warnings):
    outcome = package_of(submissions / case, "--format", "json")
    (result,) = outcome.json["results"]
    assert [(each["code"], each["subject"]) for each in result["findings"] if each["severity"] != "note"] == warnings
    assert (outcome.code, package_of(submissions / case, "--strict").code) == (0, len(warnings))


def test_donor(submissions):
    (result,) = check(submissions / "donor" / "round", ruleset="5.1", org="Slow", borrowing=True)
    (donor,) = result.donors
    assert "Donor" in Path(donor.path).parts and donor.gain_percent == pytest.approx(16.2, abs=0.1)


@pytest.mark.parametrize(
    ("case", "code", "expected"),
    [
        ("borrowed", 0, [("borrowed", None)]),
        ("no-donor", 1, [("borrowing-rule", "donor")]),
        ("new-software", 1, [("borrowing-rule", "software"), ("borrowed", None)]),
    ],
)
def test_borrowing_during_the_review(submissions, case, code, expected):
    results = check(submissions / case / "tue", ruleset="5.1", comply=True, since=submissions / case / "mon")
    found = [each for result in results for each in result.findings if each.code.startswith("borrow")]
    assert (results.exit_code(strict=True), [(each.code, each.subject) for each in found]) == (code, expected)
    assert "Donor/results/box/llama31_8b" in found[-1].message


def test_like_systems(submissions):
    results = check(submissions / "like-systems" / "round", ruleset="5.1")
    (result,) = (each for each in results if "like-systems" in codes(each))
    assert result.organisation == "C" and "mostly through throughput" in finding(result, "like-systems").message


def test_workbook(submissions, tmp_path):
    assert package_of(submissions / "workbook", "--output", tmp_path / "table.xlsx").code == 0
    heading, _, cell = openpyxl.load_workbook(tmp_path / "table.xlsx")["closed"]["E"]
    assert (heading.value, cell.value, cell.data_type) == ("system", "=1+1", "s")
