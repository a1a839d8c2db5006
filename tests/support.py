"""Generated logs and RCP files for tests, and the two commands run as a user runs them."""

import contextlib
import io
import json
import math
import shutil
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from rcp_checker import check
from rcp_checker.cli import main

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_logs"
START_MS = 1_700_000_000_000
HOUR_MS = 3_600_000

# llama31_8b at batch size 32 under 5.1.0: the reference's mean is 178,859 samples, and the limit 173,650.
STEP = 12_288
PASSING = [15 * STEP] * 5 + [14 * STEP] * 5
FAILING = [13 * STEP] * 10


def event(key, value=None, time_ms=START_MS, **metadata):
    metadata = {"file": "generated.py", "lineno": 1} | metadata if key == "seed" else metadata
    body = {"namespace": "", "time_ms": time_ms, "event_type": "POINT_IN_TIME", "key": key, "value": value}
    return ":::MLLOG " + json.dumps(body | {"metadata": metadata})


def run_lines(
    value,
    number=0,
    *,
    benchmark="llama31_8b",
    batch_size=32,
    position="samples_count",
    step=STEP,
    qualities=(3.5, 3.2),
    status="success",
    minutes=10,
    division="closed",
    extra=(),
):
    """The log of run `number`, with an eval at each step. `qualities` are those of the last two.

    All evals but the last are one item of the list, so that tests can index it whatever the value.
    """
    start = START_MS + number * HOUR_MS
    stop = start + round(minutes * 60_000)
    count = int(value / step) if step and 0 < value / step < 100 else 0

    def time_at(place):
        return start + round((stop - start) * min(max(place / value, 0.001), 0.999))

    places = [value - back * step for back in range(count - 1, 1, -1)]
    poor = qualities[0] + 0.1 if benchmark == "llama31_8b" else qualities[0]
    earlier = [event("eval_accuracy", poor, time_at(place), **{position: place}) for place in places]
    return [
        event("cache_clear", True, start - 3000),
        event("init_start", None, start - 2000),
        event("submission_benchmark", benchmark, start - 1000),
        event("submission_division", division, start - 1000),
        event("global_batch_size", batch_size, start - 1000),
        event("seed", 100 + number, start - 1000),
        *extra,
        event("run_start", None, start),
        "\n".join([*earlier, event("eval_accuracy", qualities[0], time_at(value - step), **{position: value - step})]),
        event("eval_accuracy", qualities[1], stop - 1, **{position: value}),
        event("run_stop", None, stop, status=status),
    ]


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines))
    return path


def write_result(folder, values=PASSING, **settings):
    """A value of None is a run that did not converge."""
    for number, value in enumerate(values):
        failed = {"status": "aborted"} if value is None else {}
        write_lines(folder / f"result_{number}.txt", run_lines(value or 20 * STEP, number, **settings | failed))
    return folder


def write_submission(root, values=PASSING, *, system="box", declared="closed", **settings):
    """A result inside the submission layout. `root` is the organisation's folder."""
    write_lines(root / "systems" / f"{system}.json", [json.dumps({"division": declared})])
    return write_result(root / "results" / system / settings.get("benchmark", "llama31_8b"), values, **settings)


def edit(path, change):
    """Replace a log's lines by what `change` makes of them."""
    write_lines(path, change(path.read_text().splitlines()))


def record(batch_size, runs, benchmark="llama31_8b", **fields):
    credits = {"Creator": "generated", "Platform": "none", "Precision": "BF16"}
    usual = {"Benchmark": benchmark, **credits, "BS": batch_size, "Hyperparams": {}, "Epochs to converge": runs}
    return {f"{benchmark}_ref_{batch_size}": usual | fields}


def write_rcps(path, *records):
    return write_lines(path, [json.dumps({name: keys for each in records for name, keys in each.items()}, indent=1)])


def check_one(path, ruleset="5.1", **options):
    (result,) = check(path, ruleset=ruleset, **options)
    return result


def codes(result):
    return [finding.code for finding in result.findings]


def finding(result, code):
    (found,) = (each for each in result.findings if each.code == code)
    return found


def lay_out_samples(folder):
    """The sample logs, and one of their results as the package Org."""
    shutil.copytree(SAMPLES, folder / "sample_logs")
    shutil.copytree(SAMPLES / "llama31_8b", folder / "Org" / "results" / "box" / "llama31_8b")
    (folder / "Org" / "systems").mkdir()
    return folder


def key_paths(value, prefix=""):
    """The keys of a JSON report, as dotted paths. The names of settings are the user's data, and no keys."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict) or prefix.endswith(("hyperparameters.", "settings.", "machine.")):
        return set()
    return {path for key, item in value.items() for path in (prefix + key, *key_paths(item, f"{prefix}{key}."))}


def snapshot(folder):
    return {path: zlib.crc32(path.read_bytes()) if path.is_file() else None for path in folder.rglob("*")}


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self.out, parse_constant=refuse)

    @property
    def words(self):
        """All output, whatever its line breaks."""
        return " ".join((self.out + self.err).split())


def _run(program, arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["program", *map(str, arguments)]),
        mock.patch.object(main, "gc"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            program()
        except SystemExit as stop:
            code = stop.code
    assert "fault of the tool" not in err.getvalue()
    return Outcome(code, out.getvalue(), err.getvalue())


def rcp_check(*arguments):
    return _run(main.rcp_check, arguments)


def rcp_tool(*arguments):
    return _run(main.rcp_tool, arguments)


def job_lines(
    number, needed=14.6, seen=None, *, age_minutes=1, batch_size=32, step=STEP, minutes_an_eval=2, **settings
):
    """A llama31_8b job with a curve like its peers', which reaches the target after `needed` evals of STEP.

    With `seen` it has logged that many evals, or not even run_start if that is -1. Its last event is `age_minutes` old.
    """
    count = math.ceil(needed * STEP / step) if seen is None else seen
    gap = minutes_an_eval * 60_000
    start = round(1000 * time.time() - age_minutes * 60_000 - max(count, 0) * gap) - 1000 * number
    keys = {"cache_clear": True, "submission_benchmark": "llama31_8b", "global_batch_size": batch_size}
    keys |= {"seed": 100 + number, "opt_base_learning_rate": 0.0008} | settings
    lines = [event("init_start", None, start - 2000)]
    lines += [event(key, value, start - 1000) for key, value in keys.items() if value is not None]
    lines += [event("run_start", None, start)] if count >= 0 else []
    for index in range(1, count + 1):
        quality = 3.3 + 0.44 * ((index * step / STEP / needed) ** -0.68 - 1)
        lines.append(event("eval_accuracy", quality, start + index * gap, samples_count=index * step))
    return lines if seen is not None else [*lines, event("run_stop", None, start + count * gap, status="success")]


def write_jobs(folder, *jobs, name="job-{}.out", **shared):
    """Each job is a dict of `job_lines`' arguments."""
    for number, job in enumerate(jobs):
        write_lines(folder / name.format(number), job_lines(number, **shared | job))
    return folder
