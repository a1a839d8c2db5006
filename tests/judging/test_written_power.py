"""`power-rule`."""

import pytest

from rcp_checker import package
from tests.compliance.logs import HOUR_MS, START_MS
from tests.judging.verify.packages import write_package
from tests.support import event, write_lines

SECONDS = 200


def node_lines(start, seconds=range(SECONDS + 1), watts=1000, efficiency=0.94, stop=None):
    stop = seconds[-1] if stop is None else stop
    return [
        event("power_measurement_start", None, start + 1000 * (seconds[0] - 1)),
        event("conversion_eff", efficiency, start),
        *(event("power_reading", watts, start + 1000 * second) for second in seconds),
        event("power_measurement_stop", None, start + 1000 * stop),
    ]


def found_with(org, nodes=2, switch=100, **odd):
    """The system has two nodes. Only the last one that is measured in the last run is `odd`."""
    folder = write_package(org, minutes=[SECONDS / 60] * 10)
    for run in range(10):
        own = folder / "power" / f"result_{run}"
        write_lines(own / "sw_0.txt", [event("interconnect_power_est", switch)])
        for node in range(nodes):
            changes = odd if (run, node) == (9, nodes - 1) else {}
            write_lines(own / f"node_{node}.txt", node_lines(START_MS + run * HOUR_MS, **changes))
    outcome = package(org, ruleset="5.1")
    assert outcome.verified
    return [each for each in outcome.results[0].findings if each.code == "power-rule"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"efficiency": 1}, []),
        ({"seconds": range(-100, 400)}, []),
        ({"seconds": [*range(2, 50), *range(62, 195)]}, []),
        ({"efficiency": 94}, [("warning", "efficiency")]),
        ({"efficiency": 0}, [("warning", "efficiency")]),
        ({"watts": float("nan")}, [("warning", "reading")]),
        ({"watts": -1}, [("warning", "reading")]),
        ({"watts": 0}, [("warning", "reading")]),
        ({"stop": -50}, [("warning", "order")]),
        ({"seconds": range(-900, -700)}, [("warning", "coverage")]),
        ({"seconds": range(30, 201)}, [("warning", "coverage")]),
        ({"seconds": range(100), "stop": 200}, [("warning", "coverage")]),
        ({"seconds": [*range(50), *range(150, 201)]}, [("warning", "coverage")]),
        ({"seconds": range(0, 201, 2)}, [("note", "rate")]),
        ({"seconds": range(0, 201, 40)}, [("note", "rate")]),
        ({"seconds": range(50)}, [("warning", "coverage"), ("note", "rate")]),
    ],
)
def test_one_node_of_one_run(tmp_path, changes, expected):
    found = found_with(tmp_path / "Org", **changes)
    assert [(each.severity, each.subject) for each in found] == expected
    assert all((each.file, each.logs) == ("power/result_9/node_1.txt", ("result_9.txt",)) for each in found)


@pytest.mark.parametrize(("changes", "subject"), [({"nodes": 1}, "nodes"), ({"switch": float("inf")}, "reading")])
def test_a_fault_of_every_run_is_one_finding(tmp_path, changes, subject):
    assert [(each.subject, len(each.logs)) for each in found_with(tmp_path / "Org", **changes)] == [(subject, 10)]
