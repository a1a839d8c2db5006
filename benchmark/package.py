"""Time `rcp-tool package` beside the official package checker, as whole processes, with a warm file cache.

Usage: python benchmark/package.py ROUND [--ruleset 5.1.0] [--repeats 5] [--official-times FILE]

ROUND is an unpacked round, such as training_results_v5.1. The official checker takes one organisation at a time and
writes to it, so it runs once on a copy of each. That takes minutes: --official-times keeps its times in a JSON file,
and reads them from there if the file exists. Its summarizer, whose work rcp-tool does as well, is not timed.
"""

import argparse
import compileall
import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import rcp_checker

OFFICIAL = [sys.executable, "-m", "mlperf_logging.package_checker"]
OURS = [str(Path(sys.executable).with_name("rcp-tool")), "package"]


class Seconds(NamedTuple):
    wall: float
    cpu: float
    """Of the process and of all its workers."""

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} s CPU)"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], folder: str | None = None) -> Seconds:
    wall, cpu = time.perf_counter(), children_cpu()
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Seconds(time.perf_counter() - wall, children_cpu() - cpu)


def time_official(organisation: Path, ruleset: str) -> Seconds:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(organisation, Path(scratch, organisation.name))
        return timed([*OFFICIAL, str(copy), "training", ruleset], scratch)


def official_times(organisations: list[Path], ruleset: str, saved: Path | None) -> dict[str, Seconds]:
    if saved and saved.exists():
        stored = json.loads(saved.read_text())
        return {each.name: Seconds(**stored[each.name]) for each in organisations}
    times = {each.name: time_official(each, ruleset) for each in organisations}
    if saved:
        saved.write_text(json.dumps({name: each._asdict() for name, each in times.items()}, indent=1))
    return times


def time_ours(path: Path, ruleset: str, repeats: int) -> Seconds:
    """The median, after one run that fills the file cache."""
    _, *times = (timed([*OURS, str(path), "--ruleset", ruleset]) for _ in range(repeats + 1))
    return Seconds(*map(statistics.median, zip(*times, strict=True)))


def print_row(label: str, theirs: Seconds, ours: Seconds) -> float:
    ratio = theirs.wall / ours.wall
    print(f"| {label} | {theirs} | {ours} | {ratio:.1f}x ({theirs.cpu / ours.cpu:.1f}x CPU) |", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("round", type=Path)
    parser.add_argument("--ruleset", default="5.1.0")
    parser.add_argument("--repeats", type=int, default=5, help="how often rcp-tool runs on each input")
    parser.add_argument("--official-times", type=Path, metavar="FILE")
    options = parser.parse_args()
    # pip compiles what it installs, but not an editable project.
    compileall.compile_dir(Path(rcp_checker.__file__).parent, quiet=1)
    organisations = sorted(path.parent for path in options.round.glob("*/results"))
    theirs = official_times(organisations, options.ruleset, options.official_times)
    print("| Input | Official package checker | rcp-tool package | Speed-up |\n|---|---|---|---|")
    total = Seconds(*map(sum, zip(*theirs.values(), strict=True)))
    print_row("The round", total, time_ours(options.round, options.ruleset, options.repeats))
    ratios = [
        print_row(each.name, theirs[each.name], time_ours(each, options.ruleset, options.repeats))
        for each in organisations
    ]
    print(
        f"\nOne organisation: {statistics.median(ratios):.1f}x in the median, {min(ratios):.1f}x to {max(ratios):.1f}x"
    )


if __name__ == "__main__":
    main()
