"""Time a refresh of `rcp-tool runs --watch` beside a full read, on 100 generated logs that are still being written.

Usage: python benchmark/watch.py [MEGABYTES_EACH]

The compliance rules are on, and the times are CPU times. By default each log has 50 MB, so it needs 5 GB of disk.
"""

import inspect
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rcp_checker.commands.runs import Monitor, runs

SAMPLE = Path(__file__).parent.parent / "sample_logs" / "llama31_8b" / "result_0.txt"
OUTPUT = "step 1024 | loss 3.4127 | lr 0.0008 | grad norm 0.31 | 412.6 TFLOPS | 0.087 s\n"
JOBS = 100


def job(number: int) -> list[str]:
    """The sample's lines, with a seed and times of their own."""
    text = re.sub(r'(?<="time_ms": )\d+', lambda time: str(int(time[0]) + number), SAMPLE.read_text())
    return re.sub(r'(?<="key": "seed", "value": )\d+', str(number), text).splitlines(keepends=True)


def monitor(path: str) -> Monitor:
    call = inspect.signature(runs).bind(path, ruleset="5.1", running=True, comply=True)
    call.apply_defaults()
    return Monitor(call.arguments)


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def main(megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        logs = {Path(scratch, f"job-{number}.out"): job(number) for number in range(JOBS)}
        for path, lines in logs.items():
            path.write_text("".join(lines[:-8]) + OUTPUT * ((megabytes << 20) // len(OUTPUT)))
        monitor(str(SAMPLE)).refresh()  # Imports are no part of either figure.
        jobs = monitor(scratch)
        full = seconds(jobs.refresh)
        print(f"| Refresh of {JOBS} logs of {megabytes} MB | Time | Share of the first, {full:.2f} s |\n|---|---|---|")
        changes: dict[str, Callable[[list[str], int], str]] = {
            "Nothing is new": lambda lines, turn: "",
            "Each has new output": lambda lines, turn: OUTPUT * 20,
            "Each has a new eval": lambda lines, turn: lines[turn - 8],
        }
        for label, new_text in changes.items():
            times = []
            for turn in range(5):
                for path, lines in logs.items():
                    with path.open("a") as stream:
                        stream.write(new_text(lines, turn))
                times.append(seconds(jobs.refresh))
            print(f"| {label} | {1000 * statistics.median(times):.0f} ms | {statistics.median(times) / full:.2%} |")
    print("\nThe target for each share is about 1%.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
