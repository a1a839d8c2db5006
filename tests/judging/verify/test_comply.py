"""`rcp-check --comply`: the official answer for one result. The generated runs take 10 to 19 minutes."""

import csv
import gzip
import io

import pytest
from mlperf_logging.result_summarizer import result_summarizer

from tests.judging.verify.packages import (
    copy_of_mlperf_logging,
    node_lines,
    replace_in,
    slow_down_rcps,
    write_package,
    write_power,
    write_runs,
    write_system,
)
from tests.support import check_one, codes, finding, rcp_check, write_lines, write_result

KEYS = ("not_compliant", "seeds_accepted", "official_score_minutes", "energy_joules")


def answer(folder, *options):
    (result,) = rcp_check(folder, "--ruleset", "5.1", "--format", "json", *options).json["results"]
    return [result[key] for key in KEYS]


def test_a_plain_check_has_no_official_answer_and_says_so_once(tmp_path):
    write_runs(tmp_path / "a")
    write_runs(tmp_path / "b")
    assert answer(tmp_path / "a") == [None] * 4
    for options in ([tmp_path / "a"], [tmp_path], [tmp_path, "--verbose"]):
        assert rcp_check(*options, "--ruleset", "5.1").words.count("assumes that the logs comply") == 1
        assert "assumes that" not in rcp_check(*options, "--ruleset", "5.1", "--comply").words


@pytest.mark.parametrize(
    ("broken", "score", "code"), [((), 14.5, 0), ((0,), 15.5, 0), ((9,), 14.5, 0), ((0, 1), None, 1)]
)
def test_a_log_that_does_not_comply_is_the_slowest_run(tmp_path, broken, score, code):
    write_runs(tmp_path, broken=broken)
    assert answer(tmp_path, "--comply") == [[f"result_{number}.txt" for number in broken], True, score, None]
    result = check_one(tmp_path, comply=True)
    assert (result.exit_code(), "too-few-compliant" in codes(result), result.minutes) == (
        code,
        bool(code),
        score or 14.5,
    )


def test_score_and_energy_equal_the_summarizers(tmp_path):
    folder = write_package(tmp_path, broken=(3,))
    write_power(folder, watts=lambda number: 2000 - 150 * number)
    (folder / "scaling.json").write_text('{"scaling_factor": 1.25}')
    score, energy, _ = result_summarizer._compute_strong_score_standalone(
        "llama31_8b", "box", True, str(folder), "training", "5.1.0"
    )
    assert answer(folder, "--comply")[2:] == pytest.approx([score, energy], rel=1e-12)
    words = rcp_check(folder, "--ruleset", "5.1", "--comply").words
    assert "15.25 min x factor 1.25000 = 19.06 min" in words
    assert f"Energy {energy / 1250:,.0f} kJ" in words


def test_power_logs_without_a_length_stop_the_summarizer(tmp_path):
    power = write_power(write_runs(tmp_path))
    write_lines(power / "result_4" / "node_0.txt", node_lines(100, stop_seconds=0))
    result = check_one(tmp_path, comply=True)
    assert (result.official_score_minutes, result.energy_joules, result.exit_code()) == (14.5, None, 1)
    assert finding(result, "bad-power-logs").place == "power/result_4/node_0.txt:3"


@pytest.mark.parametrize(("without_switch", "code"), [(0, 0), (1, 1)])
def test_faulty_power_folders_count_with_the_logs_that_do_not_comply(tmp_path, without_switch, code):
    (write_power(write_runs(tmp_path, broken=(0,))) / f"result_{without_switch}" / "sw_0.txt").unlink()
    assert check_one(tmp_path, comply=True).exit_code() == code


def test_refused_seeds_are_an_error_unless_they_are_waived(tmp_path):
    replace_in(write_runs(tmp_path), '"seed", "value": 104', '"seed", "value": "0x68"', [4])
    refused, waived = (check_one(tmp_path, comply=True, seed_checker_bypass=each) for each in (False, True))
    assert (refused.seeds_accepted, refused.exit_code()) == (False, 1)
    assert finding(refused, "seeds-refused").file == "result_4.txt"
    assert (waived.seeds_accepted, waived.exit_code()) == (False, 0)


def test_the_open_division_has_a_score_and_no_seed_check(tmp_path):
    folder = write_package(tmp_path)
    write_system(tmp_path, division="open")
    assert answer(folder, "--comply") == [[], None, 14.5, None]


def test_no_score_where_the_summarizer_gives_none(tmp_path):
    misnamed = check_one(write_package(tmp_path, name="llama3_8b"), comply=True)
    assert misnamed.official_score_minutes is None
    assert "Did you mean llama31_8b?" in finding(misnamed, "unknown-folder").message
    (write_runs(tmp_path / "a") / "scaling.json").write_text("1.1")
    assert answer(tmp_path / "a", "--comply")[2] is None
    for log in list((packed := write_package(tmp_path / "b")).iterdir()):
        log.with_suffix(".txt.gz").write_bytes(gzip.compress(log.read_bytes()))
        log.unlink()
    assert answer(packed, "--comply")[2] is None


def test_weak_scaling_counts_the_models_that_comply(tmp_path):
    folder = write_runs(tmp_path / "weak" / "oc20", [10] * 6, ruleset="3.0.0", benchmark="oc20", usage="hpc")
    assert check_one(folder, "3.0", comply=True).official_score_minutes == 310
    replace_in(folder, '"key": "init_start"', '"key": "other"', [5])
    assert check_one(folder, "3.0", comply=True).official_score_minutes == 250
    replace_in(folder, '"key": "init_start"', '"key": "other"', [4])
    assert check_one(folder, "3.0", comply=True).official_score_minutes is None


def test_rules_from_a_checkout_imply_comply(tmp_path):
    rules = copy_of_mlperf_logging(tmp_path / "logging") / "compliance_checker/training_5.1.0/closed_llama31_8b.yaml"
    rules.write_text(rules.read_text().replace("1024", "512"))
    folder = write_runs(tmp_path / "runs", broken=range(9))
    assert answer(folder, "--rules", tmp_path / "logging")[0] == ["result_9.txt"]


def test_a_plain_check_notes_that_the_installed_rcps_differ(tmp_path, monkeypatch):
    folder = write_result(tmp_path / "runs")
    installed = copy_of_mlperf_logging(tmp_path / "site")
    monkeypatch.syspath_prepend(installed.parent)
    assert "installed-rcps" not in codes(check_one(folder))
    newer = slow_down_rcps(installed)
    result = check_one(folder)
    assert (result.status, str(newer) in finding(result, "installed-rcps").message) == ("pass", True)
    assert codes(check_one(folder, rcps=newer)).count("installed-rcps") == 0
    monkeypatch.setattr("rcp_checker.reference.installed.PACKAGE", "not_installed")
    assert check_one(folder).exit_code() == 0


def test_tables_show_a_filed_score_that_differs(tmp_path):
    write_runs(tmp_path / "a")
    write_runs(tmp_path / "b", range(20, 30))
    assert "score filed" not in rcp_check(tmp_path, "--ruleset", "5.1").words
    (tmp_path / "a" / "scaling.json").write_text('{"scaling_factor": 1.2}')
    assert "1.000 14.50 17.40 b" in rcp_check(tmp_path, "--ruleset", "5.1").words
    rows = csv.DictReader(io.StringIO(rcp_check(tmp_path, "--ruleset", "5.1", "--format", "csv").out))
    assert [(row["filed_factor"], row["filed_score_minutes"]) for row in rows] == [("1.2", "17.4"), ("", "")]
