"""For one folder, all commands and the page agree on which files are runs, on acceptance and on the score."""

import json
import re
import shutil
from pathlib import Path

import pytest

import rcp_checker
from tests.differential.mutations import MUTATIONS
from tests.differential.submissions import Filed, write_result
from tests.judging.verify.packages import write_system
from tests.support import ROOT, rcp_check, rcp_tool, write_lines

DONE = 3
IN_LOGS = [name for name in MUTATIONS if name.startswith(("log/", "seed/"))]
IN_DESCRIPTIONS = [name for name in MUTATIONS if name.startswith("system/")]
DEAD = ["log/empty", "log/died-in-init"]
EXTRA_DEAD = ["files/one-dead-launch-more", "files/two-dead-launches-more", "files/one-empty-log-more"]
# These go through every command. The other faults go through those that say yes or no, which is quicker.
TYPICAL = [
    "scaling/missing",
    "scaling/stale-and-due",
    "log/one-not-compliant",
    "log/two-not-compliant",
    "log/one-aborted",
    "log/event-cut",
    "log/requeued-in-init",
    "log/eval-after-run-stop",
    "log/target-eval-accuracy",
    "seed/none",
    "seed/repeated",
    "seed/bypassed",
    "system/status-old",
    "system/number_of_nodes-words",
    "files/one-run-more",
    *DEAD,
    *EXTRA_DEAD,
]


def faulty(folder, name=None, benchmark="llama31_8b", **traits):
    filed = write_result(Filed(folder / "Org", "training", "5.1.0", benchmark, **{"pace": "factor"} | traits))
    if name:
        MUTATIONS[name].apply(filed, 3)
    return filed


def tool(*words):
    return rcp_tool(*words, "--ruleset", "5.1", "--format", "json")


def comply(filed, *words, form="json"):
    return rcp_check(filed.root, "--ruleset", "5.1", "--comply", *words, "--format", form)


def gate(filed):
    return tool("runs", filed.folder, "--gate", "--no-running")


def gate_in_scratch(filed, folder):
    """Outside a submission, a folder may hold more files than are submitted."""
    return tool("runs", shutil.copytree(filed.folder, folder / "scratch"), "--gate", "--no-running")


def entry_of(package):
    ((entry,),) = (row["entries"] for row in package.json["table"]["rows"])
    return entry


def files_of(runs):
    return sorted(Path(run["file"]).name for run in runs)


def page_of(filed):
    """The result's data, and its markup."""
    page = comply(filed, form="html").out
    (data,) = json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', page)[1])["results"]
    return data, re.search(r'<article class="result".*?</article>', page, re.DOTALL)[0]


def selected_score(selection):
    (window,) = (each for each in selection.json["windows"] if each["selected"])
    return window["minutes"] * selection.json["result"]["score_minutes"] / selection.json["result"]["minutes"]


def all_close(scores):
    return scores == pytest.approx(dict.fromkeys(scores, scores["package"]), rel=1e-9) and scores["package"]


@pytest.mark.parametrize("name", ["scaling/missing", "scaling/stale-and-due", *IN_LOGS])
def test_a_set_of_n_logs_gets_one_verdict_and_one_score(tmp_path, name):
    filed = faulty(tmp_path, name, "llama31_8b" if name in TYPICAL else "llama31_405b")
    package, check = tool("package", filed.root), comply(filed)
    runs, selection = gate(filed), tool("select", filed.folder)
    accepted = {"check": check.code == 0, "gate": runs.code == DONE, "select": selection.code == 0}
    assert accepted == dict.fromkeys(accepted, package.code == 0)
    if package.code == 0:
        scores = {
            "package": entry_of(package)["score_minutes"],
            "package's result": package.json["results"][0]["score_minutes"],
            "check": check.json["results"][0]["score_minutes"],
            "gate": runs.json["groups"][0]["expected_score_minutes"],
            "window": selected_score(selection),
            "select": selection.json["result"]["score_minutes"],
        }
        assert all_close(scores), scores


@pytest.mark.parametrize("name", IN_DESCRIPTIONS)
def test_a_system_description_gets_one_verdict(tmp_path, name):
    filed = faulty(tmp_path, name, "llama31_405b")
    assert (comply(filed).code == 0) == (tool("package", filed.root).code == 0)


@pytest.mark.parametrize("name", TYPICAL)
def test_the_page_and_the_changes_say_what_package_says(tmp_path, name):
    filed, earlier = faulty(tmp_path / "new", name), faulty(tmp_path / "old", first_run=60)
    package, (data, markup) = tool("package", filed.root), page_of(filed)
    (result,) = package.json["results"]
    assert (data["status"] == "pass" and 'class="code error"' not in markup) == (package.code == 0)
    assert data["attention"] or package.code == 0
    changes = {each["kind"]: each["after"] for each in comply(filed, "--since", earlier.root).json["changes"]}
    assert changes.get("status", "pass") == result["status"] == data["status"]
    assert files_of(data["runs"]) == sorted(changes["runs"]) == files_of(result["runs"])
    if package.code == 0:
        scores = {"package": entry_of(package)["score_minutes"], "page": data["score"]}
        assert all_close(scores | {"since": changes["score"]["score_minutes"]}), (scores, changes["score"])
        assert f"{scores['package']:.2f} min" in markup


@pytest.mark.parametrize("name", [*DEAD, *EXTRA_DEAD, "files/dead-launch-by-another-name"])
def test_a_dead_result_file_is_a_failed_run_only_among_n(tmp_path, name):
    filed = faulty(tmp_path, name)
    (plain,) = rcp_checker.check(filed.root, ruleset="5.1").to_dict()["results"]
    selection, (group,) = tool("select", filed.folder).json, gate_in_scratch(filed, tmp_path).json["groups"]
    # `runs` also lists the launches that gave no run. Its score shows whether it counts them.
    assert group["expected_score_minutes"] == pytest.approx(plain["score_minutes"], rel=1e-9)
    counted = (run for run in group["runs"] if name in DEAD or run["state"] not in ("died", "empty"))
    found = {
        "check": files_of(plain["runs"]),
        "comply": files_of(comply(filed).json["results"][0]["runs"]),
        "package": files_of(tool("package", filed.root).json["results"][0]["runs"]),
        "runs": files_of(counted),
        "select": files_of(each for each in selection["files"] if each["fate"] != "passed-over"),
    }
    ten = [f"result_{number}.txt" for number in range(10)]
    assert {command: files for command, files in found.items() if files != ten} == {}
    assert files_of(run for run in plain["runs"] if not run["converged"]) == ["result_3.txt"] * (name in DEAD)


@pytest.mark.parametrize("name", ["files/one-run-more", *EXTRA_DEAD])
def test_with_more_files_than_n_only_the_selected_runs_are_accepted(tmp_path, name):
    filed, copy = faulty(tmp_path / "all", name), tmp_path / "Org"
    assert (tool("package", filed.root).code, comply(filed).code, gate(filed).code) == (1, 1, 1)
    write_system(copy)
    selection = tool("select", filed.folder, "--copy-to", copy / "results" / "box" / "llama31_8b")
    package, runs = tool("package", copy), gate_in_scratch(filed, tmp_path)
    assert (selection.code, package.code, runs.code) == (0, 0, DONE)
    scores = {"package": entry_of(package)["score_minutes"], "window": selected_score(selection)}
    scores["gate"] = runs.json["groups"][0]["expected_score_minutes"]
    assert all_close(scores), scores


def test_the_score_as_filed_stands_beside_the_verified_one(tmp_path):
    filed = faulty(tmp_path, "scaling/stale-and-due")
    entry, (result,) = entry_of(tool("package", filed.root)), comply(filed).json["results"]
    assert 1 < result["scaling_factor"] < 1.25
    assert entry["score_minutes"] == pytest.approx(result["minutes"] * result["scaling_factor"])
    assert [entry["filed_score_minutes"], result["official_score_minutes"]] == pytest.approx(
        [result["minutes"] * 1.25] * 2
    )


def test_one_repeated_seed_raises_one_finding(tmp_path):
    filed = faulty(tmp_path, "seed/repeated", pace="slow")
    found = {
        "check": rcp_checker.check(filed.root, ruleset="5.1").to_dict()["results"][0],
        "comply": comply(filed).json["results"][0],
        "package": tool("package", filed.root).json["results"][0],
        "runs": gate(filed).json["groups"][0],
        "select": tool("select", filed.folder).json["result"],
    }
    codes = {name: [each["code"] for each in own["findings"] if "seed" in each["code"]] for name, own in found.items()}
    assert len(codes["check"]) == 1 and codes == dict.fromkeys(codes, codes["check"])


def faster_rcps(path):
    """With these, the generated results need no factor."""
    records = json.loads((ROOT / "rcps" / "training_5.1.0" / "rcps_llama31_8b.json").read_text())
    for record in records.values():
        record["Epochs to converge"] = [round(0.9 * run) for run in record["Epochs to converge"]]
    return write_lines(path, [json.dumps(records)])


@pytest.mark.parametrize("name", ["scaling/missing", "scaling/stale-and-due", "log/one-aborted", "seed/bypassed"])
def test_diff_starts_from_the_score_of_package(tmp_path, name):
    filed = faulty(tmp_path / "round", name)
    (affected,) = tool("diff", faster_rcps(tmp_path / "rcps.json"), "--results", filed.root).json["affected"]
    package = tool("package", filed.root)
    assert affected["old_status"] == package.json["results"][0]["status"] == "pass"
    assert affected["old_score_minutes"] == pytest.approx(entry_of(package)["score_minutes"], rel=1e-9)


def test_diff_and_since_rank_alike_where_a_filed_factor_turns_the_order(tmp_path):
    for day, first_run in (("old", 60), ("new", 0)):
        filed = faulty(tmp_path / day, "scaling/stale-and-due", first_run=first_run)
        faulty(tmp_path / day, system="rack", first_run=first_run + 20)
    affected = tool("diff", faster_rcps(tmp_path / "rcps.json"), "--results", filed.root).json["affected"]
    changes = comply(filed, "--since", tmp_path / "old" / "Org").json["changes"]
    by_diff = {Path(each["path"]).parent.name: each["old_rank"]["place"] for each in affected}
    scored = (each for each in changes if each["kind"] == "score")
    by_since = {Path(each["path"]).parent.name: each["after"]["rank"]["place"] for each in scored}
    assert by_diff == by_since == {"box": 2, "rack": 1}


def test_every_reader_takes_both_parts_of_a_rotated_log(tmp_path):
    for name in ("whole", "rotated"):
        for number, log in enumerate(sorted(faulty(tmp_path / "logs").folder.iterdir())):
            lines = log.read_text().splitlines()
            del lines[max(place for place, each in enumerate(lines) if "throughput" in each)]  # The first part has one.
            cut = 1 + next(place for place, each in enumerate(lines) if '"eval_stop"' in each)
            parts = {"": lines} if name == "whole" else {".1": lines[:cut], "": lines[cut:]}
            for suffix, part in parts.items():
                write_lines(tmp_path / name / f"job{number}.out{suffix}", part)
    whole, rotated = (tool("plan", "llama31_8b", "--from", tmp_path / name).json for name in ("whole", "rotated"))
    assert whole["options"] and rotated["options"] == whole["options"]
    metric = "tracked_stats.throughput"
    compared = rcp_checker.compare(
        tmp_path / "whole", tmp_path / "rotated", metric=metric, better="higher", ruleset="5.1"
    )
    table = compared.to_dataframe()
    assert metric in set(table["metric"]) and list(table["change_percent"]) == pytest.approx([0] * len(table))
