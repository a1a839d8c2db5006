"""Generated submissions that the official package checker accepts."""

import json
import shutil

from rcp_checker.compliance.location import package_folder
from rcp_checker.submission.requirements import read_requirements
from tests.compliance.logs import compliant_lines
from tests.support import START_MS, event, write_lines


def system_fields(**changes):
    """A field that is changed to None is left out."""
    fields = dict.fromkeys(read_requirements("training", "5.1.0").system_fields, "generated")
    fields |= {"submitter": "Org", "division": "closed", "status": "Available on-premise"}
    fields |= {"number_of_nodes": "2", "host_processors_per_node": "2", "accelerators_per_node": "8"}
    return {name: value for name, value in (fields | changes).items() if value is not None}


def write_system(organisation, name="box", **changes):
    return write_lines(organisation / "systems" / f"{name}.json", [json.dumps(system_fields(**changes))])


def node_lines(*watts, efficiency=None, stop_seconds=None):
    """A reading each second. The measurement stops with the last, unless `stop_seconds` says when."""
    lines = [event("conversion_eff", efficiency)] if efficiency else []
    lines += [event("power_measurement_start")]
    lines += [event("power_reading", each, START_MS + 1000 * second) for second, each in enumerate(watts, 1)]
    seconds = len(watts) if stop_seconds is None else stop_seconds
    return [*lines, event("power_measurement_stop", None, START_MS + 1000 * seconds)]


def write_power(folder, watts=lambda number: 1000):
    """Two nodes that each draw `watts`, and a switch of 100 W, for each run."""
    for log in folder.glob("result_*.txt"):
        own, each = folder / "power" / log.stem, watts(int(log.stem.rpartition("_")[2]))
        for node in range(2):
            write_lines(own / f"node_{node}.txt", node_lines(each, each))
        write_lines(own / "sw_0.txt", [event("interconnect_power_est", 100)])
    return folder / "power"


def write_runs(folder, minutes=range(10, 20), broken=(), ruleset="5.1.0", benchmark="llama31_8b", **settings):
    """Logs that comply and pass the RCP test without a factor, but for those whose numbers are in `broken`."""
    for number, each in enumerate(minutes):
        own = {"eval_samples": 512} if number in broken else {}
        lines = compliant_lines(benchmark, ruleset, number=number, minutes=each, **{"evals": 16} | settings | own)
        write_lines(folder / f"result_{number}.txt", lines)
    return folder


def write_code(organisation, name="llama31_8b", files=("README.md", "generated")):
    """The generated logs give "generated" as their config_filename."""
    folder = organisation / "benchmarks" / name / "implementations" / "demo"
    return [write_lines(folder / file, ["Generated."]) for file in files]


def write_package(organisation, system="box", name="llama31_8b", **settings):
    """It returns the result's folder."""
    write_system(organisation, system, division=settings.get("division", "closed"))
    write_code(organisation, name)
    return write_runs(organisation / "results" / system / name, **settings)


def replace_in(folder, old, new, numbers=(0,)):
    for number in numbers:
        path = folder / f"result_{number}.txt"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def copy_of_mlperf_logging(folder):
    """A checkout of mlcommons/logging, made of the installed package."""
    ignored = shutil.ignore_patterns("__pycache__", "*_[1-4].?.0")
    return shutil.copytree(package_folder(), folder / "mlperf_logging", ignore=ignored)


def slow_down_rcps(mlperf_logging, ruleset="5.1.0"):
    """Make the reference of llama31_8b take twice as long, so that the generated results fail."""
    path = mlperf_logging / "rcp_checker" / f"training_{ruleset}" / "rcps_llama31_8b.json"
    records = json.loads(path.read_text())
    for record in records.values():
        record["Epochs to converge"] = [2 * run for run in record["Epochs to converge"]]
    path.write_text(json.dumps(records))
    return path
