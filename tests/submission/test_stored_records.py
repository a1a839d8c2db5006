"""The files that a release wrote for its users' programs are still written, with every key and figure."""

import json

import pytest

from tests.support import ROOT, lay_out_samples, rcp_check, rcp_tool

RELEASES = ROOT / "tests" / "releases"
FREE_TO_CHANGE = ("tool_version", "message", "reason", "runs_fingerprint")
"""tests/test_promises.py shows that a decision with an earlier fingerprint still applies."""


def assert_holds(written, stored, place="$"):
    """Keys may have been added, and sentences reworded."""
    if isinstance(stored, dict):
        assert stored.keys() <= written.keys(), place
        for key in stored.keys() - FREE_TO_CHANGE:
            assert_holds(written[key], stored[key], f"{place}.{key}")
    elif isinstance(stored, list):
        assert len(written) == len(stored), place
        for index, pair in enumerate(zip(written, stored, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert written == pytest.approx(stored, rel=1e-9, abs=0) if type(stored) is float else written == stored, place


@pytest.mark.parametrize("stored", sorted(RELEASES.glob("*/selection.json")), ids=lambda path: path.parent.name)
def test_the_record_of_a_selection(stored, tmp_path):
    """What earlier releases left in the result's folder is all in the JSON report."""
    line = ("select", ROOT / "sample_logs/extra_runs", "--ruleset", "5.1", "--copy-to", tmp_path, "--format", "json")
    assert_holds(rcp_tool(*line).json, json.loads(stored.read_text()))


@pytest.mark.parametrize("stored", sorted(RELEASES.glob("*/report.json")), ids=lambda path: path.parent.name)
def test_the_json_report(stored, tmp_path, monkeypatch):
    """A later release may have more findings."""
    monkeypatch.chdir(lay_out_samples(tmp_path))
    written, report = rcp_check("Org", "--ruleset", "5.1", "--format", "json").json, json.loads(stored.read_text())
    for now, then in zip(written["results"], report["results"], strict=True):
        known = {finding["code"] for finding in then["findings"]}
        now["findings"] = [finding for finding in now["findings"] if finding["code"] in known]
    assert_holds(written, report)
