"""Time rcp-check beside the official RCP checker, as whole processes, on a round and on one of its results.

Usage: python benchmark/speed.py ROUND [--ruleset 5.1.0] [--folder RESULT] [--repeats 3] [--cold]

ROUND is an unpacked round, such as training_results_v5.1. Both tools run on a copy, as the official one writes to it.
The last line holds `rcp-check --explain` against a plain check of the round.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from timing import (
    OFFICIAL_RCP_CHECKER,
    RCP_CHECK,
    Seconds,
    compile_project,
    median,
    met,
    print_header,
    print_row,
    timed,
)

FOLDER_TARGET, ROUND_TARGET = 7, 60
EXPLAIN_TARGET = 4
"""The most that --explain may take on the round, in plain checks."""


def evict(tree: Path) -> None:
    """Drop the logs from the file cache. The programs themselves stay in it."""
    os.sync()
    for path in tree.rglob("*"):
        if path.is_file():
            with path.open("rb") as stream:
                os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds(command: list[str], tree: Path, cold: bool) -> Seconds:
    if cold:
        evict(tree)
    return timed(command, tree)[0]


def compare(tree: Path, ruleset: str, repeats: int, cold: bool) -> tuple[Seconds, Seconds]:
    """The tools take turns, so that a busy spell of the machine falls on both.

    One short run is much noisier than one long run, so in each turn ours runs several times.
    """
    official, own = [*OFFICIAL_RCP_CHECKER, str(tree), ruleset], [RCP_CHECK, str(tree), "--ruleset", ruleset]
    timed(own, tree)
    theirs, ours = [], []
    for _ in range(repeats):
        theirs.append(seconds(official, tree, cold))
        ours += [seconds(own, tree, cold) for _ in range(5)]
    return median(theirs), median(ours)


def print_explain(tree: Path, ruleset: str) -> None:
    check = [RCP_CHECK, str(tree), "--ruleset", ruleset]
    turns = [(timed(check)[0], timed([*check, "--explain"])[0]) for _ in range(3)]
    plain, explained = map(median, zip(*turns, strict=True))
    ratio = explained.wall / plain.wall
    print(
        f"\nWith --explain the round takes {explained}, which is {ratio:.1f} plain checks "
        f"({EXPLAIN_TARGET}, {met(ratio <= EXPLAIN_TARGET)})."
    )


def median_folder(tree: Path) -> Path:
    folders = {path.parent for path in tree.rglob("result_*.txt")}
    by_size = sorted(folders, key=lambda each: (sum(log.stat().st_size for log in each.glob("result_*.txt")), each))
    return by_size[len(by_size) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("round", type=Path)
    parser.add_argument("--ruleset", default="5.1.0")
    parser.add_argument("--folder", help="the single result, relative to ROUND; default: the one of median size")
    parser.add_argument("--repeats", type=int, default=3, help="runs on the round; the result gets five times as many")
    parser.add_argument("--cold", action="store_true", help="drop the logs from the file cache before each run")
    options = parser.parse_args()
    compile_project()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(options.round, Path(scratch) / "round"))
        folder = tree / options.folder if options.folder else median_folder(tree)
        print(f"The single result is {folder.relative_to(tree)}.\n")
        print_header("Official RCP checker", "rcp-check")
        print_row("One result", *compare(folder, options.ruleset, 5 * options.repeats, options.cold), FOLDER_TARGET)
        print_row("The round", *compare(tree, options.ruleset, options.repeats, options.cold), ROUND_TARGET)
        print_explain(tree, options.ruleset)


if __name__ == "__main__":
    main()
