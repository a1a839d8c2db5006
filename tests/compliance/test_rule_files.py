"""Where rules come from, and what is refused."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest

from rcp_checker import UsageError
from rcp_checker.compliance import rule_file
from rcp_checker.compliance.location import package_folder
from rcp_checker.compliance.rules import load_rules
from tests.compliance.logs import compliance_of, compliant_lines, line, problems

SELECTS = "- KEY: {NAME: submission_benchmark, POST: \"enqueue_config('training_9.0.0/{}.yaml'.format(v['value']))\"}\n"


def checkout(root, **files):
    folder = root / "mlperf_logging" / "compliance_checker" / "training_9.0.0"
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(text)
    return str(root)


def test_a_checkout_gives_the_rules(tmp_path):
    common = """
- BEGIN: {CODE: "s['total'] = 0"}
- KEY: {NAME: size, REQ: AT_LEAST(2), PRE: "s['total'] += v['value']", CHECK: "s['total'] < 10"}
- END: {PRE: "s['total'] += 1", CHECK: "s['total'] == 6"}
"""
    options = {"ruleset": "9.0.0", "checkout": checkout(tmp_path, common=common)}
    assert problems([line("size", 2), line("size", 3)], **options) == []
    assert problems([line("size", 11)], **options) == [
        "size is 11, and breaks the rule `s['total'] < 10`, where total is 11",
        "The log gives 1 size event, and must give at least 2",
        "The log as a whole breaks the rule `s['total'] == 6`, where total is 12",
    ]


def test_a_later_file_replaces_the_complaint_about_a_key(tmp_path):
    common = SELECTS + "- KEY: {NAME: a, CHECK: 'False'}\n- KEY: {NAME: b, ATLEAST_ONE_CHECK: 'False'}"
    root = checkout(tmp_path, common=common, mine="- KEY: {NAME: a}\n- KEY: {NAME: b}")
    lines = [line("a"), line("b"), line("submission_benchmark", "mine")]
    assert [breach.key for breach in compliance_of(lines, "9.0.0", checkout=root).breaches] == ["b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- KEY: {NAME: a, LAST_CHECK: 'True'}", "the unknown field 'LAST_CHECK' in a KEY record"),
        ("- KEY: {NAME: a, REQ: AT_MOST(2)}", "the unknown requirement 'AT_MOST(2)'"),
        ("- KEY: {NAME: a, REQ: AT_LEAST_ONE_OR(b)}", "the alternative key b without a rule"),
        ("- KEY: {REQ: OPTIONAL}", "a NAME that is missing"),
        ("- KEY: {NAME: a, CHECK: is_close(v)}", "the unknown name is_close"),
        ("- KEY: {NAME: a, CHECK: ll.full_string}", "the unknown field ll.full_string"),
        ("- KEY: {NAME: a, CHECK: '1 +'}", "not valid Python"),
        ("- KEY: {NAME: a, POST: 'global x'}", "the statement `global x`"),
        ("- KEY: {NAME: a, POST: enqueue_config(v)}", "a use of enqueue_config"),
        ("- KEY: {NAME: a, POST: \"enqueue_config('../x.yaml')\"}", "a use of enqueue_config"),
        ("- BEGIN: {CODE: len(loglines)}", "a use of loglines"),
        ("- END: {}\n- END: {}", "more than one END"),
        ("- MIDDLE: {}", "the unknown record 'MIDDLE'"),
        ("KEY: a", "no list of records"),
        ("- KEY: [", "is not valid YAML"),
    ],
)
def test_an_unknown_construct_stops_only_the_logs_that_need_it(tmp_path, text, cause):
    root = checkout(tmp_path, common=SELECTS, other=text, mine="- KEY: {NAME: a, REQ: EXACTLY_ONE}")
    other, mine = (
        compliance_of([line("a"), line("submission_benchmark", name)], "9.0.0", checkout=root)
        for name in ("other", "mine")
    )
    assert not other.complies and "other.yaml" in other.fault.message and cause in other.fault.message
    assert mine.complies


def test_a_log_that_names_no_benchmark_needs_no_benchmarks_file(tmp_path):
    root = checkout(tmp_path, common=SELECTS, other="- MIDDLE: {}")
    assert compliance_of([line("a")], "9.0.0", checkout=root).complies


def test_only_the_files_that_a_log_selects_are_read(tmp_path, monkeypatch):
    lines, read = compliant_lines(), []
    copy = shutil.copytree(Path(package_folder(), "compliance_checker"), tmp_path / "compliance_checker")
    monkeypatch.setattr(rule_file, "read_text", lambda path: read.append(Path(path)) or Path(path).read_text())
    for _ in range(2):
        assert compliance_of(lines, checkout=str(copy.parent)).complies
    assert [path.stem for path in read] == ["common", "closed_common", "closed_llama31_8b"]


def test_missing_rules_are_refused_with_the_way_out(tmp_path):
    with pytest.raises(UsageError, match=r"no compliance rules for training 9\.0\.0, only for 1\.0\.0.*--rules"):
        load_rules("training", "9.0.0")
    with pytest.raises(UsageError, match="is no checkout of mlcommons/logging"):
        load_rules("training", "5.1.0", str(tmp_path))


def test_a_logged_value_leads_to_no_file_outside_the_rules(tmp_path):
    (tmp_path / "planted.yaml").write_text("- BEGIN: {CODE: 'pass'}")
    root = checkout(tmp_path, common=SELECTS)
    for name, problem in (("../../../planted", "there is no rule file"), ("common", "round in a circle")):
        (breach,) = compliance_of([line("submission_benchmark", name)], "9.0.0", checkout=root).breaches
        assert problem in breach.problem


def test_a_logged_text_is_only_data(tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    assert len(problems(compliant_lines(opt_name=code, submission_division=f"'); {code}; ('"))) == 1
    assert not (tmp_path / "made").exists()
    lines = compliant_lines("qwen35_397b_grpo", "6.1.0")
    huge = [line("num_prompts_per_step", "x"), line("num_generations_per_prompt", 10**11)]
    assert len(problems(lines + huge, "6.1.0")) == 2


def test_rules_in_the_current_folder_are_not_the_installed_ones(tmp_path, monkeypatch):
    installed = package_folder()
    monkeypatch.chdir(checkout(tmp_path, common=""))
    (tmp_path / "mlperf_logging" / "__init__.py").touch()
    monkeypatch.setattr(sys, "path", [str(tmp_path), "", *sys.path])
    assert package_folder() == installed


def test_rules_are_loaded_once_also_through_a_pickle():
    rules = load_rules("training", "5.1.0")
    assert pickle.loads(pickle.dumps(rules)) is rules is load_rules("training", "5.1.0")
