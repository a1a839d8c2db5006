"""A report or a decision of 1.2.0 blames nobody for what today's release reads in another way."""

import json

from rcp_checker import check
from tests.judging.verify.packages import write_package
from tests.support import ROOT, lay_out_samples, write_lines

STORED = ROOT / "tests" / "releases" / "05699e9" / "report.json"
WITH_AN_EMPTY_LOG = "c1ac03f44e"
"""The fingerprint that 1.2.0 printed for the samples with an empty result_10.txt."""


def kinds_since(root, report, **options):
    since = write_lines(root.parent / "old.json", [json.dumps(report)])
    return [each.kind for each in check(root, since=since, **options).changes]


def test_a_dead_launch_was_a_run_then(tmp_path):
    org, report = lay_out_samples(tmp_path) / "Org", json.loads(STORED.read_text())
    write_lines(org / "results/box/llama31_8b/result_10.txt", [])
    report["results"][0]["runs"].append({"file": "result_10.txt", "converged": False})
    assert "runs" not in kinds_since(org, report, ruleset="5.1")
    entry = ["[[decision]]", 'path = "Org/results/box/llama31_8b"', 'finding = "scaling-missing"', 'note = "Seen."']
    decisions = write_lines(tmp_path / "decisions.toml", [*entry, f'runs = "{WITH_AN_EMPTY_LOG}"'])
    assert [each.state for each in check(org, ruleset="5.1", decisions=decisions).decisions] == ["applied"]


def test_a_run_that_it_could_not_read_was_not_replaced(tmp_path):
    org, report = lay_out_samples(tmp_path) / "Org", json.loads(STORED.read_text())
    (result,) = report["results"]
    result["runs"][0]["value"] = None
    assert kinds_since(org, report, ruleset="5.1") == ["runs"]
    result["status"] = "error"
    assert "runs" not in kinds_since(org, report, ruleset="5.1")


def test_breaches_that_are_now_one_finding_are_not_gone(tmp_path):
    write_package(org := tmp_path / "Org")
    report = check(org, ruleset="6.1", comply=True).to_dict()
    (result,) = report["results"]
    for run in result["runs"]:
        del run["events_digest"]
    (merged,) = (each for each in result["findings"] if "more events" in each["message"])
    result["findings"].remove(merged)
    for key in ("lowest_numerical_precision_in_linear", "tensor_parallelism"):
        result["findings"].append({"code": "not-compliant", "message": f"{key} is missing."})
    assert kinds_since(org, report, ruleset="6.1", comply=True) == []
    result["findings"].append({"code": "not-compliant", "message": "cache_clear is missing."})
    assert kinds_since(org, report, ruleset="6.1", comply=True) == ["findings"]
