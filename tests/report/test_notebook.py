"""What a notebook shows of each outcome."""

import base64
import re

import pytest

import rcp_checker
from tests.support import ROOT, SAMPLES, write_result, write_submission

RCPS = ROOT / "rcps" / "training_5.1.0" / "rcps_llama31_8b.json"
OUTCOMES = {
    "results": (lambda: rcp_checker.check(SAMPLES), "too_fast", "fail (1)"),
    "result": (lambda: rcp_checker.check(SAMPLES / "too_fast")[0], "FAIL", "olympic mean"),
    "unchecked": (lambda: rcp_checker.check("no/such/folder")[0], "ERROR", None),
    "runs": (lambda: rcp_checker.runs(SAMPLES / "scratch", running=True), "job-4417.out", "predicted end"),
    "plan": (lambda: rcp_checker.plan("llama31_8b", throughput={32: 46}), "llama31_8b", "expected score"),
    "select": (lambda: rcp_checker.select(SAMPLES / "extra_runs"), "result_13.txt", None),
    "compare": (lambda: rcp_checker.compare(SAMPLES / "llama31_8b", SAMPLES / "too_fast"), "too_fast", "candidate"),
    "author": (lambda: rcp_checker.author(SAMPLES / "reference"), "An RCP file for llama31_8b", None),
    "pilot": (lambda: rcp_checker.author(SAMPLES / "reference", pilot=True), "Pilot for llama31_8b", None),
    "targets": (lambda: rcp_checker.author(SAMPLES / "reference", target=[3.3, 3.4]), "3.4", None),
    "lint": (lambda: rcp_checker.lint(RCPS), "5 points", None),
    "diff": (lambda: rcp_checker.diff(RCPS, RCPS), "llama31_8b", "old limit"),
    "listing": (rcp_checker.show, "cosmoflow", None),
    "overview": (lambda: rcp_checker.show("llama31_8b"), "178,859", "reference mean"),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_an_outcome_shows_its_report_and_its_plot(name):
    call, in_report, in_plot = OUTCOMES[name]
    html = call()._repr_html_()
    plots = [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', html)]
    assert in_report in re.sub("<[^>]*>", "", html)
    assert [in_plot in plot for plot in plots] == [True] * bool(in_plot)


def test_a_cell_runs_no_script_and_styles_nothing_but_itself(tmp_path):
    write_result(tmp_path / "<script>")
    write_submission(tmp_path / "Acme")
    for outcome in (rcp_checker.check(tmp_path), rcp_checker.package(tmp_path / "Acme", ruleset="5.1")):
        html = outcome._repr_html_()
        selectors = re.findall(r"^(.*?) \{ .* \}$", html, re.MULTILINE)
        assert "<script" not in html and "llama31_8b" in html
        assert selectors and all(selector.startswith(".rcp-check ") for selector in selectors)
