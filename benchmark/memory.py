"""Time and peak memory of rcp-check on a result with one huge generated log. It needs Linux, and 2 GB of disk.

Usage: python benchmark/memory.py [--official | --loss]

With --official, the official RCP checker is measured too. It needs several GB and some minutes for each large log.
With --loss, it measures only the two commands that read the training loss as well as the rules.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import OFFICIAL_RCP_CHECKER, RCP_CHECK, RCP_TOOL, compile_project, met

SAMPLE = Path(__file__).parent.parent / "sample_logs" / "llama31_8b"
MB = 10**6
PLAIN_TARGET_MB, COMPLY_TARGET_MB = 100, 150
FACTOR, MEAN = "1.00383", "178,176"
"""A tool that has read the logs correctly prints this scaling factor. `rcp-tool runs` prints the mean instead."""
EVENT = {"namespace": "", "time_ms": 1, "event_type": "POINT_IN_TIME", "key": "train_loss", "value": 4.2}
LOSS = EVENT | {"metadata": {"samples_count": 32}}
TRAINING = f"0: step 1, loss 4.2, 46 samples/s\n0: :::MLLOG {json.dumps(LOSS)}\n".encode()
PROGRESS_BAR = " 42%|████▏     | 420/1000 [00:42<00:58, 10.00it/s]".encode()
BLOCK = EVENT | {"key": "block_stop", "value": None, "metadata": {"file": "train.py", "lineno": 1, "samples_count": 32}}
CHECKED = f":::MLLOG {json.dumps(BLOCK)}\n".encode()
CASES = [
    ("A log of 2 GB", TRAINING, 2000 * MB),
    ("A log of 2 GB in which the rules check every line", CHECKED, 2000 * MB),
    ("A line of 100 MB", PROGRESS_BAR, 100 * MB),
]


@contextlib.contextmanager
def inflated_result(filler: bytes, size: int) -> Iterator[Path]:
    """The filler goes before the converging eval, so a tool must read through it for the right answer."""
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(shutil.copytree(SAMPLE, Path(scratch) / "result"), "result_0.txt")
        lines, block = log.read_bytes().splitlines(keepends=True), filler * (MB // len(filler))
        with log.open("wb") as stream:
            stream.writelines(lines[:-2])
            stream.writelines(block for _ in range(size // MB))
            stream.writelines(lines[-2:])
        yield log.parent


def measure(command: list[str], folder: Path, target_mb: int | None = None, answer: str = FACTOR) -> str:
    """The CPU time, and the peak memory of the largest process."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=folder) as process:
        output = process.stdout.read()
        *_, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss * 1024 / MB
    cell = f"{usage.ru_utime + usage.ru_stime:.1f} s CPU, {megabytes:,.0f} MB"
    if answer not in output:
        return f"{cell}, WRONG OR NO ANSWER"
    return f"{cell}, {met(megabytes < target_mb)}" if target_mb else cell


def print_with_loss() -> None:
    commands = {
        "rcp-check --comply --explain": ([RCP_CHECK, ".", "--comply", "--explain"], FACTOR),
        "rcp-tool runs": ([RCP_TOOL, "runs", "."], MEAN),
    }
    print(f"| A log of 2 GB | With the rules and the loss, under {COMPLY_TARGET_MB} MB |\n|---|---|", flush=True)
    with inflated_result(TRAINING, 2000 * MB) as folder:
        for label, (command, answer) in commands.items():
            cell = measure([*command, "--ruleset", "5.1.0"], folder, COMPLY_TARGET_MB, answer)
            print(f"| {label} | {cell} |", flush=True)


def print_checks() -> None:
    ours, official = [RCP_CHECK, ".", "--ruleset", "5.1.0"], [*OFFICIAL_RCP_CHECKER, ".", "5.1.0"]
    print(f"| Input | Official | rcp-check, under {PLAIN_TARGET_MB} MB | With --comply, under {COMPLY_TARGET_MB} MB |")
    print("|---|---|---|---|")
    for label, filler, size in CASES:
        with inflated_result(filler, size) as folder:
            plain = measure(ours, folder, PLAIN_TARGET_MB)
            complying = measure([*ours, "--comply"], folder, COMPLY_TARGET_MB)
            theirs = measure(official, folder) if "--official" in sys.argv else "-"
            print(f"| {label} | {theirs} | {plain} | {complying} |", flush=True)


if __name__ == "__main__":
    compile_project()
    if "--loss" in sys.argv:
        print_with_loss()
    else:
        print_checks()
