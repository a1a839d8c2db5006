"""Power folders and energy, beside the official checker and summarizer."""

import shutil

import pytest
from mlperf_logging.package_checker.power_checker import PowerChecker
from mlperf_logging.result_summarizer import result_summarizer

from rcp_checker.judging.verify.power import power_objections, run_joules
from rcp_checker.submission.power_logs import read_power
from tests.judging.verify.packages import node_lines, write_power
from tests.support import START_MS, event, write_lines

LOGS = [f"result_{number}.txt" for number in range(4)]


@pytest.fixture
def power(tmp_path):
    for name in LOGS:
        (tmp_path / name).touch()
    return write_power(tmp_path)


def joules(power):
    return run_joules(read_power(str(power.parent), LOGS), {"result_0.txt": 1})


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        (lambda run: None, False),
        (lambda run: (run / "notes.txt").touch(), False),
        (shutil.rmtree, True),
        (lambda run: (run / "node_1.txt").unlink(), True),
        (lambda run: (run / "sw_0.txt").unlink(), True),
        (lambda run: (run / "node_0.txt").rename(run / "node_2.txt"), True),
        (lambda run: shutil.copy(run / "node_0.txt", run / "node_2.txt"), True),
    ],
)
def test_the_same_runs_are_refused(power, change, refused):
    change(power / "result_2")
    ours = {each.log.removesuffix(".txt") for each in power_objections(read_power(str(power.parent), LOGS))}
    assert ours == PowerChecker("5.1.0").check_power(str(power), LOGS)[1] == ({"result_2"} if refused else set())


def test_a_name_without_a_number_stops_the_official_checker(power):
    (power / "result_2" / "node_1.txt").rename(power / "result_2" / "node_one.txt")
    (objection,) = power_objections(read_power(str(power.parent), LOGS))
    assert objection.finding.severity == "error"
    with pytest.raises(ValueError, match="one"):
        PowerChecker("5.1.0").check_power(str(power), LOGS)


@pytest.mark.parametrize(
    ("lines", "watts"),
    [
        (node_lines(100, 300), 200),
        (node_lines(100, 300, efficiency=0.9), 180),
        (node_lines(100, 300, stop_seconds=4), 100),
        (node_lines(100, 300, 900, stop_seconds=2), 200),
        (node_lines(100, 300)[:-1], 200),
        ([event("power_reading", 900, START_MS - 5), *node_lines(100, 300, stop_seconds=4)[::-1]], 100),
        ([*node_lines(100, 300), ':::MLLOG {"cut'], 200),
    ],
)
def test_the_energy_is_the_official_one(power, lines, watts):
    write_lines(power / "result_0" / "node_0.txt", lines)
    official = result_summarizer._compute_total_power(str(power.parent), "result_0.txt", 60_000, "5.1.0")
    assert joules(power)["result_0.txt"] == pytest.approx(official) == 60 * (watts + 1000 + 100)


def test_a_switch_takes_the_efficiency_logged_before_its_estimate(power):
    lines = [event("conversion_eff", 0.5), event("interconnect_power_est", 80), event("conversion_eff", 0.1)]
    write_lines(power / "result_0" / "sw_0.txt", lines)
    assert joules(power) == {"result_0.txt": 60 * 2040}


@pytest.mark.parametrize(
    ("lines", "cause", "line"),
    [
        (node_lines(100, stop_seconds=0), "has no length", 3),
        (node_lines(100)[1:], "no power_measurement_start", None),
        (node_lines("100 W"), "must be a number", 2),
    ],
)
def test_where_the_summarizer_crashes_the_cause_is_named(power, lines, cause, line):
    write_lines(power / "result_0" / "node_1.txt", lines)
    found = joules(power)
    assert (found.file, found.line, cause in found.message) == ("power/result_0/node_1.txt", line, True)
    with pytest.raises((ZeroDivisionError, ValueError, TypeError)):
        result_summarizer._compute_total_power(str(power.parent), "result_0.txt", 60_000, "5.1.0")
