"""Time `rcp-tool package` beside the official package checker, and compare their answers for each organisation.

Usage: python benchmark/package.py ROUND [--ruleset 5.1.0] [--repeats 5] [--official-runs FILE]

ROUND is an unpacked round, such as training_results_v5.1. The official checker takes one organisation at a time and
writes to it, so it runs once on a copy of each. That takes minutes, so --official-runs keeps its times and answers in a
JSON file for the next call. The official summarizer is not timed, although rcp-tool does its work too.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import RCP_TOOL, Seconds, compile_project, median, met, print_header, print_row, timed

OFFICIAL = [sys.executable, "-m", "mlperf_logging.package_checker"]
ROUND_TARGET, ORGANISATION_TARGET = 60, 8


class Answer(NamedTuple):
    seconds: Seconds
    accepted: bool


def run_official(organisation: Path, ruleset: str) -> Answer:
    """Its exit code is always 0, so its answer is read from its messages."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(organisation, Path(scratch, organisation.name))
        seconds, done = timed([*OFFICIAL, str(copy), "training", ruleset], scratch)
    return Answer(seconds, "FOUND NO ERRORS" in done.stderr)


def official_answer(organisation: Path, ruleset: str, file: Path | None) -> Answer:
    saved = json.loads(file.read_text()) if file and file.exists() else {}
    if (key := f"{ruleset} {organisation.name}") not in saved:
        saved[key] = run_official(organisation, ruleset)
        if file:
            file.write_text(json.dumps(saved))
    seconds, accepted = saved[key]
    return Answer(Seconds(*seconds), accepted)


def run_ours(path: Path, ruleset: str, repeats: int) -> Answer:
    """The time is the median, after one run that fills the file cache."""
    (_, done), *runs = (timed([RCP_TOOL, "package", str(path), "--ruleset", ruleset]) for _ in range(repeats + 1))
    return Answer(median(seconds for seconds, _ in runs), done.returncode == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("round", type=Path)
    parser.add_argument("--ruleset", default="5.1.0")
    parser.add_argument("--repeats", type=int, default=5, help="how often rcp-tool runs on each input")
    parser.add_argument("--official-runs", type=Path, metavar="FILE")
    options = parser.parse_args()
    compile_project()
    print_header("Official package checker", "rcp-tool package")
    pairs: dict[str, tuple[Answer, Answer]] = {}
    for organisation in sorted(path.parent for path in options.round.glob("*/results")):
        theirs = official_answer(organisation, options.ruleset, options.official_runs)
        ours = run_ours(organisation, options.ruleset, options.repeats)
        print_row(organisation.name, theirs.seconds, ours.seconds, ORGANISATION_TARGET)
        pairs[organisation.name] = theirs, ours
    total = Seconds(*map(sum, zip(*(theirs.seconds for theirs, _ in pairs.values()), strict=True)))
    print_row("The round", total, run_ours(options.round, options.ruleset, options.repeats).seconds, ROUND_TARGET)

    ratios = [theirs.seconds.wall / ours.seconds.wall for theirs, ours in pairs.values()]
    typical = statistics.median(ratios)
    print(
        f"\nThe median organisation is {typical:.1f}x faster ({met(typical >= ORGANISATION_TARGET)}), "
        f"in a range of {min(ratios):.1f}x to {max(ratios):.1f}x."
    )
    if differing := [name for name, (theirs, ours) in pairs.items() if theirs.accepted != ours.accepted]:
        sys.exit(f"The answers differ for {', '.join(differing)}.")
    print(f"The answers agree for all {len(pairs)} organisations.")


if __name__ == "__main__":
    main()
