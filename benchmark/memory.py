"""Time and peak memory of both tools on a result with one huge generated log. Needs Linux, and 2 GB of scratch space.

Usage: python benchmark/memory.py [--no-official]

The official tool is its RCP checker alone. It needs several GB for the largest logs, and --no-official leaves it out.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import OFFICIAL, OURS

SAMPLE = Path(__file__).parent.parent / "sample_logs" / "llama31_8b"
MB = 10**6
EVENT = {"namespace": "", "time_ms": 1, "event_type": "POINT_IN_TIME", "key": "train_loss", "value": 4.2}
TRAINING = f"0: step 1, loss 4.2, 46 samples/s\n0: :::MLLOG {json.dumps(EVENT | {'metadata': {}})}\n".encode()
PROGRESS_BAR = " 42%|████▏     | 420/1000 [00:42<00:58, 10.00it/s]".encode()
BLOCK = EVENT | {"key": "block_stop", "value": None, "metadata": {"file": "train.py", "lineno": 1, "samples_count": 32}}
CHECKED = f":::MLLOG {json.dumps(BLOCK)}\n".encode()
CASES = [
    ("A log of 0.5 GB", TRAINING, 500 * MB),
    ("A log of 2 GB", TRAINING, 2000 * MB),
    ("A log of 2 GB in which the rules check every line", CHECKED, 2000 * MB),
    ("A line of 25 MB", PROGRESS_BAR, 25 * MB),
    ("A line of 100 MB", PROGRESS_BAR, 100 * MB),
]


def inflate(log: Path, filler: bytes, size: int) -> None:
    """The filler goes before the converging eval, so a tool must read through it for the right answer."""
    lines, block = log.read_bytes().splitlines(keepends=True), filler * (MB // len(filler))
    with log.open("wb") as stream:
        stream.writelines(lines[:-2])
        stream.writelines(block for _ in range(size // MB))
        stream.writelines(lines[-2:])


def measure(command: list[str], folder: Path, answer: str) -> str:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=folder) as process:
        output = process.stdout.read()
        *_, usage = os.wait4(process.pid, 0)
    cell = f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss * 1024 / MB:,.0f} MB"
    return cell if answer in output else f"{cell}, wrong or no answer"


def main() -> None:
    print("| Input | Official | rcp-check | rcp-check --comply |\n|---|---|---|---|")
    for label, filler, size in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(SAMPLE, Path(scratch) / "result"))
            inflate(folder / "result_0.txt", filler, size)
            ours = measure([*OURS, ".", "--ruleset", "5.1.0"], folder, "factor 1.00383")
            complied = measure([*OURS, ".", "--ruleset", "5.1.0", "--comply"], folder, "factor 1.00383")
            theirs = "-" if "--no-official" in sys.argv else measure([*OFFICIAL, ".", "5.1.0"], folder, "1.00383")
            print(f"| {label} | {theirs} | {ours} | {complied} |", flush=True)


if __name__ == "__main__":
    main()
