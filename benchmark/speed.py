"""Time rcp-check beside the official tool, as whole processes, with a warm and a cold file cache.

Usage: python benchmark/speed.py ROUND [--ruleset 5.1.0] [--folder RESULT] [--repeats 5]

ROUND is an unpacked round, such as training_results_v5.1. Both tools run on a copy, as the official one writes to it.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rcp_checker

OFFICIAL = [sys.executable, str(Path(__file__).with_name("official.py").resolve())]
OURS = [str(Path(sys.executable).with_name("rcp-check"))]


def evict(tree: Path) -> None:
    """Drop the logs from the file cache. The programs themselves stay in it."""
    os.sync()
    for path in tree.rglob("*"):
        if path.is_file():
            with path.open("rb") as stream:
                os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds(command: list[str], tree: Path, cold: bool) -> float:
    if cold:
        evict(tree)
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, cwd=tree, check=False)
    elapsed = time.perf_counter() - start
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return elapsed


def summary(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})"


def compare(label: str, tree: Path, ruleset: str, repeats: int) -> None:
    commands = [*OFFICIAL, str(tree), ruleset], [*OURS, str(tree), "--ruleset", ruleset]
    seconds(commands[1], tree, cold=False)
    for cache in ("warm", "cold"):
        # In turns, so that a busy spell of the machine falls on both.
        turns = [[seconds(command, tree, cache == "cold") for command in commands] for _ in range(repeats)]
        theirs, ours = map(list, zip(*turns, strict=True))
        ratio = statistics.median(theirs) / statistics.median(ours)
        print(f"| {label} | {cache} | {summary(theirs)} | {summary(ours)} | {ratio:.1f}x |", flush=True)


def median_folder(tree: Path) -> Path:
    folders = {path.parent for path in tree.rglob("result_*.txt")}
    by_size = sorted(folders, key=lambda each: (sum(log.stat().st_size for log in each.glob("result_*.txt")), each))
    return by_size[len(by_size) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("round", type=Path)
    parser.add_argument("--ruleset", default="5.1.0")
    parser.add_argument("--folder", help="the single result, relative to ROUND; default: the one of median size")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    # pip compiles what it installs, but not an editable project.
    compileall.compile_dir(Path(rcp_checker.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(options.round, Path(scratch) / "round"))
        folder = tree / options.folder if options.folder else median_folder(tree)
        print(f"One folder: {folder.relative_to(tree)}\n")
        print("| Input | File cache | Official | rcp-check | Speed-up |\n|---|---|---|---|---|")
        compare("One folder", folder, options.ruleset, 3 * options.repeats)
        compare("The round", tree, options.ruleset, options.repeats)


if __name__ == "__main__":
    main()
