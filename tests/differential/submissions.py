"""Small generated submissions of every ruleset, which MLCommons' verify script accepts."""

import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path

from mlperf_logging.benchmark_meta import get_result_file_counts
from mlperf_logging.compliance_checker import mlp_compliance
from mlperf_logging.rcp_checker.rcp_checker import RCP_Checker

from tests.compliance.logs import HOUR_MS, START_MS, compliant_lines, line
from tests.differential.verify_script import quick_and_quiet
from tests.judging.verify.packages import write_system
from tests.support import write_lines

TOKEN = ":::MLLOG "
# The benchmarks with the fewest runs and the shortest logs, since the official tools are slow.
ROUNDS = {
    ("training", "1.0.0"): ("resnet", "ssd"),
    ("training", "1.1.0"): ("ssd",),
    ("training", "2.0.0"): ("ssd",),
    ("training", "2.1.0"): ("ssd",),
    ("training", "3.0.0"): ("gpt3", "resnet", "ssd"),
    ("training", "3.1.0"): ("gpt3", "resnet", "ssd"),
    ("training", "4.0.0"): ("gpt3", "resnet", "ssd"),
    ("training", "4.1.0"): ("gpt3", "ssd", "bert"),
    ("training", "5.0.0"): ("llama31_405b", "retinanet"),
    ("training", "5.1.0"): ("llama31_405b", "retinanet", "llama31_8b"),
    ("training", "6.0.0"): ("llama31_405b", "deepseekv3_671b"),
    ("training", "6.1.0"): ("deepseekv3_671b", "llama31_8b"),
    ("hpc", "1.0.0"): ("deepcam", "oc20"),
    ("hpc", "2.0.0"): ("deepcam", "oc20"),
    ("hpc", "3.0.0"): ("deepcam", "oc20"),
}
IN_SAMPLES = ("llama31_405b", "llama31_8b", "deepseekv3_671b")


@dataclass
class Filed:
    """One result. Its `pace` is "slow", "factor" if a scaling factor is due, or "fast" if it fails the RCP test."""

    root: Path
    usage: str
    ruleset: str
    benchmark: str
    system: str = "box"
    division: str = "closed"
    pace: str = "slow"
    weak: bool = False
    power: bool = False
    first_run: int = 0

    @property
    def system_folder(self):
        return self.root / "results" / self.system

    @property
    def folder(self):
        scaling = "" if self.usage == "training" else "weak" if self.weak else "strong"
        return self.system_folder / scaling / self.benchmark

    @property
    def description(self):
        return self.root / "systems" / f"{self.system}.json"

    @property
    def count(self):
        return get_result_file_counts(self.usage)[self.benchmark]

    def log(self, number):
        return self.folder / f"result_{number % self.count}.txt"


def text_of(event):
    return event if isinstance(event, str) else TOKEN + json.dumps(event)


def event_of(text):
    return json.loads(text.removeprefix(TOKEN))


def new_event(key, value=None, time_ms=START_MS, **metadata):
    return event_of(line(key, value, time_ms, **metadata))


@functools.cache
def _point(usage, ruleset, benchmark):
    """The first RCP that leaves room for a scaling factor."""
    with quick_and_quiet():
        points = list(RCP_Checker(usage, ruleset, benchmark, False).pruned_rcp_data.values())
    return next((each for each in points if each["RCP Stdev"]), points[0])


@functools.cache
def _tensors(usage, ruleset, benchmark):
    rules = Path(mlp_compliance.__file__).with_name(f"{usage}_{ruleset}") / f"closed_{benchmark}.yaml"
    listed = re.search(r"sorted\(\[(.*?)\]\)", rules.read_text(), re.DOTALL)
    return re.findall(r"[\"']([^\"']+)[\"']", listed[1]) if listed else []


@functools.cache
def _template(usage, ruleset, benchmark, division):
    batch_size = _point(usage, ruleset, benchmark)["BS"]
    lines = compliant_lines(benchmark, ruleset, usage=usage, division=division, batch_size=batch_size, evals=2)
    tensors = _tensors(usage, ruleset, benchmark)
    return [lines[0], *(line("weights_initialization", None, START_MS - 2500, tensor=t) for t in tensors), *lines[1:]]


def _position(filed, number):
    point = _point(filed.usage, filed.ruleset, filed.benchmark)
    mean, limit = point["RCP Mean"], point["Min Epochs"]
    middle = {"slow": 1.06 * mean, "factor": (mean + limit) / 2, "fast": 0.96 * limit}[filed.pace]
    if filed.pace == "fast" and filed.benchmark == "llama31_405b":
        middle -= 46080  # This benchmark is allowed one eval more.
    value = float(middle * (1 + 0.001 * (number % 3 - 1)))
    return round(value) if value > 1000 else round(value, 3)


def run_events(filed, number):
    """No two runs take the same time, so the summarizer's choice among them does not depend on their order."""
    events = [event_of(each) for each in _template(filed.usage, filed.ruleset, filed.benchmark, filed.division)]
    serial, stretch = filed.first_run + number, 1 + number * 7 % 11 / 20 + number / 1000 + filed.first_run / 500
    unit = "samples_count" if filed.benchmark in IN_SAMPLES else "epoch_num"
    last = max(each["metadata"].get(unit, 0) for each in events)
    for each in events:
        since, metadata = each["time_ms"] - START_MS, each["metadata"]
        each["time_ms"] = START_MS + serial * HOUR_MS + round(since * stretch if since > 0 else since)
        if metadata.get(unit) == last:
            metadata[unit] = _position(filed, number)
        if each["key"].startswith("block_") and filed.ruleset < "4":
            metadata |= {"first_epoch_num": 1, "epoch_count": 1}
        each["value"] = {"seed": 100 + serial, "submission_platform": filed.system}.get(each["key"], each["value"])
    return events


def write_events(path, events):
    return write_lines(path, map(text_of, events))


def _write_power(filed, number, events):
    start, stop = (next(each["time_ms"] for each in events if each["key"] == key) for key in ("run_start", "run_stop"))
    folder = filed.folder / "power" / filed.log(number).stem
    for node in range(2):
        times = [start + (stop - start) * part // 4 for part in range(1, 5)]
        readings = [new_event("power_reading", 900 + 10 * number + node + time % 7, time) for time in times]
        opening = [new_event("conversion_eff", 0.94, start), new_event("power_measurement_start", None, start)]
        write_events(folder / f"node_{node}.txt", [*opening, *readings, new_event("power_measurement_stop", 0, stop)])
    write_events(folder / "sw_0.txt", [new_event("interconnect_power_est", 100, start)])


def write_result(filed):
    write_system(filed.root, filed.system, division=filed.division, system_name=filed.system)
    write_lines(filed.root / "benchmarks" / filed.benchmark / "implementations" / "demo" / "README.md", ["Generated."])
    for number in range(filed.count):
        events = run_events(filed, number)
        write_events(filed.log(number), events)
        if filed.power:
            _write_power(filed, number, events)
    return filed


def write_submission(root, random, *, usage=None, rulesets=None, benchmark=None, **wishes):
    """It returns the first result, which has the `wishes`. Now and then there is another benchmark, or system."""
    rounds = [
        (each, ruleset)
        for (each, ruleset), names in ROUNDS.items()
        if usage in (None, each) and (not rulesets or ruleset >= rulesets) and benchmark in (None, *names)
    ]
    usage, ruleset = random.choice(rounds)
    names = ROUNDS[usage, ruleset]

    def chosen(**given):
        drawn = {
            "benchmark": random.choice([names[0], *names]),
            "division": random.choice(["closed"] * 5 + ["open"]),
            "pace": random.choice(["slow", "factor"]),
            "weak": usage == "hpc" and random.random() < 0.4,
            "power": random.random() < 0.2,
        }
        return Filed(root, usage, ruleset, **drawn | given)

    first = write_result(chosen(**wishes, **({"benchmark": benchmark} if benchmark else {})))
    others = [name for name in names if name != first.benchmark]
    if others and random.random() < 0.15:
        write_result(chosen(benchmark=others[0], division=first.division, first_run=20))
    if random.random() < 0.15:
        write_result(chosen(system="rack", benchmark=names[0], first_run=40))
    return first
