"""What the benchmarks share: timing a whole process, and a row that holds a speed-up against its target."""

import compileall
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import rcp_checker

RCP_CHECK = str(Path(sys.executable).with_name("rcp-check"))
RCP_TOOL = str(Path(sys.executable).with_name("rcp-tool"))
OFFICIAL_RCP_CHECKER = [sys.executable, str(Path(__file__).with_name("official.py").resolve())]


class Seconds(NamedTuple):
    wall: float
    cpu: float
    """This includes all worker processes. On a busy machine it changes less than the wall time does."""

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} s CPU)"


def compile_project() -> None:
    """pip compiles what it installs, such as the official tool, but not an editable project."""
    compileall.compile_dir(Path(rcp_checker.__file__).parent, quiet=1)


def measured(command: list[str], folder: str | Path | None = None) -> tuple[Seconds, subprocess.CompletedProcess[str]]:
    wall, cpu = time.perf_counter(), _children_cpu()
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    return Seconds(time.perf_counter() - wall, _children_cpu() - cpu), done


def timed(command: list[str], folder: str | Path | None = None) -> tuple[Seconds, subprocess.CompletedProcess[str]]:
    """Run a command. The benchmark ends if it crashes or cannot check its input, as that time would mean nothing."""
    seconds, done = measured(command, folder)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return seconds, done


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median(times: Iterable[Seconds]) -> Seconds:
    return Seconds(*map(statistics.median, zip(*times, strict=True)))


def total(times: Iterable[Seconds]) -> Seconds:
    return Seconds(*map(sum, zip(*times, strict=True)))


def print_header(theirs: str, ours: str) -> None:
    print(f"| Input | {theirs} | {ours} | Speed-up | Target |\n|---|---|---|---|---|", flush=True)


def print_row(label: str, theirs: Seconds, ours: Seconds, target: int) -> None:
    """The target is for the wall time."""
    ratio = theirs.wall / ours.wall
    speed_up = f"{ratio:.1f}x ({theirs.cpu / ours.cpu:.1f}x CPU)"
    print(f"| {label} | {theirs} | {ours} | {speed_up} | {target}x, {met(ratio >= target)} |", flush=True)


def met(holds: bool) -> str:
    return "met" if holds else "MISSED"
