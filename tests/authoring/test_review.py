"""What the reviewer of an RCP file uses: `lint --logs`, `copied-runs` and the fields in `diff`."""

import random

import pytest

import rcp_checker
from tests.authoring.test_author import write_reference
from tests.authoring.test_lint import RUNS
from tests.support import PASSING, STEP, codes, edit, finding, rcp_tool, record, write_rcps

VALUES = PASSING * 2
MIXED = random.Random(1).sample(RUNS, len(RUNS))


def linted(tmp_path, runs, **fields):
    return rcp_checker.lint(write_rcps(tmp_path / "new.json", record(48, runs, **fields)), logs=tmp_path / "logs")


def test_points_without_logs_are_named_and_no_error(tmp_path):
    write_reference(write_reference(tmp_path / "logs"), first=20, batch_size=24)
    write_reference(tmp_path / "logs" / "other", benchmark="flux1", batch_size=64)
    new = write_rcps(tmp_path / "new.json", record(48, sorted(VALUES)), record(64, RUNS))
    outcome = rcp_checker.lint(new, logs=[tmp_path / "logs"])
    assert outcome.exit_code() == 0 and "ref_48" in finding(outcome, "logs-agree").message
    assert "ref_64" in finding(outcome, "no-logs").message
    other_size, other_benchmark = (each.message for each in outcome.findings if each.code == "unused-logs")
    assert all(f"{number}.log" in other_size for number in range(20, 40))
    assert "flux1" in other_benchmark and all(f"{number:02}.log" in other_benchmark for number in range(20))
    assert rcp_tool("lint", new, "--logs", tmp_path / "absent").code == 2


@pytest.mark.parametrize(
    ("runs", "fields", "words"),
    [
        ([*VALUES[:3], 16 * STEP, *VALUES[4:]], {}, ["has 196,608 where", "03.log gives 184,320"]),
        (sorted([16 * STEP, *VALUES[1:]]), {}, ["196,608 stands 1 time", "184,320 stands 9 times", "00.log"]),
        (VALUES[:-1], {}, ["19 runs, and the logs give 20", "19.log"]),
        (VALUES, {"Hyperparams": {"opt_base_learning_rate": 0.002}}, ["0.002 in the file, but 0.001", "00.log"]),
    ],
)
def test_logs_differ(tmp_path, runs, fields, words):
    write_reference(tmp_path / "logs")
    outcome = linted(tmp_path, runs, **fields)
    assert outcome.exit_code() == 1 and "logs-agree" not in codes(outcome)
    assert [each for each in words if each not in finding(outcome, "logs-differ").message] == []


def test_a_run_that_the_file_leaves_out_as_it_did_not_converge(tmp_path):
    edit(write_reference(tmp_path / "logs", [*VALUES, 20 * STEP]) / "20.log", lambda lines: lines[:-2])
    assert "20.log" in finding(linted(tmp_path, VALUES), "logs-differ").message


def test_logs_that_author_would_refuse_do_not_vouch(tmp_path):
    logs = write_reference(tmp_path / "logs")
    (logs / "01.log").write_bytes((logs / "00.log").read_bytes())
    outcome = linted(tmp_path, VALUES)
    assert finding(outcome, "duplicate-run").severity == "error" and "logs-agree" not in codes(outcome)


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (MIXED, MIXED, "again, in the same order"),
        (MIXED, [run * 2 for run in MIXED], "times 2,"),
        (MIXED, [round(run * 1.137) for run in MIXED], "times 1.137,"),
        ([run * STEP for run in range(20, 40)], [run * STEP for run in range(39, 19, -1)], "in another order"),
        ([14 * STEP] * 20, [14 * STEP] * 20, None),
        ([14 * STEP] * 19 + [15 * STEP], [14 * STEP] * 19 + [15 * STEP], None),
        (sorted(VALUES), sorted(VALUES), None),
        (VALUES, VALUES[::-1], None),
        (MIXED, [*MIXED[1:], 17 * STEP], None),
    ],
)
def test_copied_runs(tmp_path, one, other, words):
    outcome = rcp_checker.lint(write_rcps(tmp_path / "new.json", record(32, one), record(64, other)))
    found = [each for each in outcome.findings if each.code == "copied-runs"]
    assert [(each.severity, words in each.message) for each in found] == [("warning", True)] * bool(words)


def test_the_shipped_points_repeat_each_other_by_chance_alone():
    assert "copied-runs" not in codes(rcp_checker.lint())


def test_diff_shows_old_and_new(tmp_path):
    old = write_rcps(tmp_path / "old.json", record(32, RUNS, Hyperparams={"lr": 0.1, "gone": 1, "same": 2}))
    new = write_rcps(tmp_path / "new.json", record(32, VALUES, Creator="Zoë", Hyperparams={"lr": 0.25, "same": 2}))
    (point,) = rcp_tool("diff", new, old, "--format", "json").json["changed"]
    assert point["fields"] == ["Creator", "Hyperparams", "Epochs to converge"]
    assert [tuple(change.values()) for change in point["changes"]] == [
        ("Creator", "generated", "Zoë"),
        ("Hyperparams.lr", 0.1, 0.25),
        ("Hyperparams.gone", 1, None),
        ("Epochs to converge", RUNS, VALUES),
    ]
    words = rcp_tool("diff", new, old).words
    assert "Hyperparams.lr 0.1 0.25 Hyperparams.gone 1 absent" in words and f"Old {RUNS} New {VALUES}" in words
    assert "| Hyperparams.lr | 0.1 | 0.25 |" in rcp_tool("diff", new, old, "--format", "markdown").out
