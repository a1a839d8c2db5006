"""No report shows a logged text unless the benchmark table, the RCPs or the rule files name its key."""

import json
import pickle
import re
import shutil

import pytest

import rcp_checker
from rcp_checker.base.values import NOT_SHOWN
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.report.formats import CHECK_FORMATS, TOOL_FORMATS
from tests.support import (
    FAILING,
    PASSING,
    SAMPLES,
    check_one,
    codes,
    edit,
    event,
    rcp_check,
    rcp_tool,
    write_lines,
    write_result,
)

MARK = "s3cr3t"


def planted(text):
    """Events with a secret in each place that can hold one."""
    secret = f"{MARK}{text}"
    return [
        event("hf_token", secret),
        event("env", {"WANDB_API_KEY": secret, "RANKS": 8}),
        event("args", ["--data", f"/home/{secret}/c4"]),
        event("command", f"train.py --key {secret}"),
        event("opt_name", {"name": "adamw", "token": secret}),
        event("opt_learning_rate_decay_schedule", ["cosine", secret]),
        event("eval_samples", {"of": [{"token": secret}]}, note=secret),
        event("max_sequence_length", 1, note=secret),
        event("submission_platform", {"login": secret}),
        event("seed", 7, file=f"/home/{MARK}/train.py"),
        event("seed", {"from": secret}),
        f':::SYSJSON {{"number_of_nodes": 1, "sw_notes": "{secret}"}}',
    ]


def leaks(text):
    return [text[max(0, each.start() - 80) : each.end()] for each in re.finditer(MARK, text)]


def plant(source, target, text_of=lambda number: ""):
    shutil.copytree(source, target)
    for number, log in enumerate(sorted(target.iterdir())):
        lines = log.read_text().splitlines()
        write_lines(log, [*lines[:3], *planted(text_of(number)), *lines[3:]])
    return target


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    plant(SAMPLES / "llama31_8b", root / "one")
    plant(SAMPLES / "too_fast", root / "other", lambda _: "b")
    plant(SAMPLES / "llama31_8b", root / "mixed", lambda number: number % 2)
    plant(SAMPLES / "reference", root / "mixed_reference", lambda number: number % 2)
    shutil.copytree(SAMPLES / "reference", root / "reference")
    for log in (root / "reference").iterdir():
        edit(log, lambda lines: [*planted("")[:6], *lines])
    result = plant(SAMPLES / "llama31_8b", root / "Org" / "results" / "box" / "llama31_8b", lambda number: number % 2)
    edit(result / "result_1.txt", lambda lines: [*lines, event("hf_token", MARK)[:-20], f"{event('x')} {MARK}"])
    write_lines(root / "Org" / "systems" / "box.json", [json.dumps({"division": "closed"})])
    for name, old, new in (
        ("status", '"success"', f'"401 for {MARK}"'),
        ("position", 'count": ', f'count": "{MARK}", "n": '),
    ):
        shutil.copytree(SAMPLES / "llama31_8b", root / name)
        log = root / name / "result_1.txt"
        log.write_text(log.read_text().replace(old, new))
    return root


REPORTS = {
    "check one other mixed --verbose --explain --comply --peers one": CHECK_FORMATS,
    "check Org --org Org --comply": ["markdown"],
    "check status position --comply --verbose": ["json"],
    "check other --since one": CHECK_FORMATS,
    "runs mixed --verbose": TOOL_FORMATS,
    "runs other --peers one": TOOL_FORMATS,
    "runs mixed --gate": ["text"],
    "runs other --watch --no-running": ["text", "json"],
    "assemble one other mixed": TOOL_FORMATS,
    "lint --logs mixed_reference": ["text", "json"],
    f"diff {SHIPPED}/training_5.1.0/rcps_llama31_8b.json --results Org": ["text", "json"],
    "select one": TOOL_FORMATS,
    "select mixed": ["text"],
    "package Org --verbose": [*TOOL_FORMATS, "csv"],
    "package Org --verbose --official": ["json"],
    "compare one other --verbose": TOOL_FORMATS,
    "compare one other --metric hf_token --better higher": ["text"],
    "compare one other --metric env --better higher": ["text"],
    "plan llama31_8b --from mixed --peers one --verbose": TOOL_FORMATS,
    "show llama31_8b --results Org": TOOL_FORMATS,
    "author reference": ["json"],
    "author reference --merge": ["json"],
    "author mixed_reference": ["json"],
    "author reference --pilot": TOOL_FORMATS,
}


@pytest.mark.parametrize(("line", "format"), [(line, each) for line, formats in REPORTS.items() for each in formats])
def test_no_report_shows_a_planted_secret(folder, monkeypatch, line, format):
    monkeypatch.chdir(folder)
    command, *words = [*line.split(), "--ruleset", "5.1", "--format", format]
    outcome = rcp_check(*words) if command == "check" else rcp_tool(command, *words)
    assert not leaks(outcome.out + outcome.err)
    assert outcome.out or "mixed" in line, outcome.err


def test_nor_does_an_outcome_of_the_library(folder):
    outcomes = [
        results := rcp_checker.check(folder / "other", ruleset="5.1", comply=True, explain=True, peers=folder / "one"),
        *results,
        rcp_checker.runs(folder / "mixed", ruleset="5.1"),
        rcp_checker.select(folder / "one", ruleset="5.1"),
        rcp_checker.package(folder / "Org", ruleset="5.1"),
        rcp_checker.compare(folder / "one", folder / "other", ruleset="5.1"),
        rcp_checker.plan("llama31_8b", from_=folder / "one", ruleset="5.1"),
        rcp_checker.author(folder / "reference", ruleset="5.1"),
    ]
    for outcome in outcomes:
        frame = outcome.to_dataframe().to_csv() if hasattr(outcome, "to_dataframe") else ""
        assert not leaks(repr(outcome) + outcome._repr_html_() + frame)


@pytest.mark.parametrize(
    ("key", "value", "is_shown"),
    [
        ("tile", 3, True),
        ("fused", False, True),
        ("betas", [0.9, 0.95], True),
        ("opt_new_schedule", "cosine", True),  # The benchmark table names it,
        ("lowest_numerical_precision_in_linear", "fp8", True),  # and a rule file names this.
        ("backend", "nccl", False),
        ("sizes", {"a": 1}, False),
        ("opt_name", {"name": "adamw"}, False),
    ],
)
@pytest.mark.parametrize("comply", [False, True])
def test_which_values_are_shown(tmp_path, key, value, is_shown, comply):
    result = check_one(write_result(tmp_path, extra=[event(key, value)]), comply=comply)
    assert result.settings[key] == (value if is_shown else NOT_SHOWN)


def test_a_key_that_only_an_rcp_names_is_shown(tmp_path):
    rcps = rcp_checker.author(SAMPLES / "reference", ruleset="5.1").to_dict()
    for point in rcps.values():
        point["Hyperparams"]["backend"] = "nccl"
    own = write_lines(tmp_path / "rcps.json", [json.dumps(rcps)])
    result = check_one(write_result(tmp_path / "r", extra=[event("backend", "gloo")]), rcps=own)
    assert result.settings["backend"] == "gloo"


def test_hidden_settings_are_still_compared(tmp_path):
    base, same, other = (
        write_result(tmp_path / name, extra=[event("backend", value)])
        for name, value in (("a", "NCCL"), ("b", "nccl"), ("c", "gloo"))
    )
    changed = [rcp_checker.compare(base, each, ruleset="5.1").pairs[0].settings_changed for each in (same, other)]
    assert [[each.key for each in found] for found in changed] == [[], ["backend"]]
    shutil.copy(other / "result_0.txt", base)
    assert "mixed-settings" in codes(check_one(base))


def test_a_hidden_value_survives_a_copy(tmp_path):
    a, b = (check_one(write_result(tmp_path / name, extra=[event("backend", name)])).settings for name in "ab")
    assert pickle.loads(pickle.dumps(a)) == a != b


def settings_changes(result, since):
    outcome = rcp_check(result, "--ruleset", "5.1", "--since", since, "--format", "json")
    assert MARK not in outcome.out
    return [set(each["before"]) for each in outcome.json["changes"] if each["kind"] == "settings"]


@pytest.mark.parametrize("stored", ["now", "in the clear"])
@pytest.mark.parametrize(("later", "changes"), [(MARK, []), (f"{MARK}2", [{"hf_token"}]), (None, [{"hf_token"}])])
def test_since_a_stored_report(tmp_path, stored, later, changes):
    result = write_result(tmp_path / "r", extra=[event("hf_token", MARK), event("env", {"a": "x", "b": "y"})])
    report = rcp_checker.check(result, ruleset="5.1").to_dict()
    if stored == "in the clear":
        del report["results"][0]["seals"]
        report["results"][0]["settings"] |= {"hf_token": MARK, "env": {"a": "x", "b": "y"}}
    write_result(result, extra=[event("hf_token", later), event("env", {"b": "y", "a": "x"})])
    assert settings_changes(result, write_lines(tmp_path / "old.json", [json.dumps(report)])) == changes


def test_a_seal_is_of_no_use_without_the_log(tmp_path):
    """The two differ only in qualities, which the JSON does not hold."""
    extra = [event("hf_token", MARK)]
    seals = [
        {each["hf_token"] for each in check_one(write_result(tmp_path, extra=extra, qualities=last)).seals.values()}
        for last in ((3.5, 3.2), (3.5, 3.21))
    ]
    assert seals[0] and seals[0].isdisjoint(seals[1])


def test_new_runs_with_the_same_hidden_setting_are_no_change_of_settings(tmp_path):
    result = write_result(tmp_path / "r", PASSING, extra=[event("hf_token", MARK)])
    old = write_lines(tmp_path / "old.json", [json.dumps(rcp_checker.check(result, ruleset="5.1").to_dict())])
    assert settings_changes(write_result(result, FAILING, extra=[event("hf_token", MARK)]), old) == []
