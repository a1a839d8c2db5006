"""Time `rcp-tool package` beside MLCommons' verify script, and compare their answers for each organisation.

Usage: python benchmark/package.py ROUND [--ruleset 5.1.0] [--repeats 5] [--at-once 1] [--official-runs FILE]

ROUND is an unpacked round from 2.0 on, such as training_results_v5.1. The verify script runs the package checker, the
summarizer and the repo checker, each as a process. It takes one organisation at a time and writes to it, so it runs
once on a copy of each, and its time for the round is the sum of those times. That takes minutes, so --official-runs
keeps its times and answers in a JSON file for the next call. rcp-tool is timed afterwards, when nothing else runs.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from timing import RCP_TOOL, Seconds, compile_project, measured, median, met, print_header, print_row, timed, total

STEPS = {"package_checker": "FOUND NO ERRORS", "result_summarizer": "", "repo_checker": "ALL CHECKS PASSED"}
"""Each program, and what it prints if it accepts. Its exit code tells only whether it crashed."""
ROUND_TARGET, MEDIAN_TARGET, ORGANISATION_TARGET = 150, 35, 15


class Answer(NamedTuple):
    seconds: Seconds
    accepted: bool


def flags_of(organisation: Path) -> list[str]:
    """The script makes a flag of each line that ends in a newline."""
    path = organisation / "package_checker_params"
    lines = path.read_text().split("\n")[:-1] if path.is_file() else []
    return [word for line in lines for word in f"--{line}".split()]


def run_official(organisation: Path, ruleset: str) -> Answer:
    """As the script does, it goes on after a refusal and stops at a crash."""
    times, accepted = [], True
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(organisation, Path(scratch, organisation.name))
        for step, accepting in STEPS.items():
            command = [sys.executable, "-m", f"mlperf_logging.{step}", str(copy), "training", ruleset]
            seconds, done = measured(command + (flags_of(copy) if step == "package_checker" else []), scratch)
            times.append(seconds)
            if done.returncode:
                print(f"The {step} crashes on {organisation.name}: {done.stderr[-200:].strip()}", flush=True)
                return Answer(total(times), False)
            accepted = accepted and accepting in done.stdout + done.stderr
    return Answer(total(times), accepted)


def official_answers(organisations: list[Path], ruleset: str, at_once: int, file: Path | None) -> list[Answer]:
    """The largest go first, so that the scripts that run at once end at about the same time."""
    saved = json.loads(file.read_text()) if file and file.exists() else {}
    keys = {each: f"verify {ruleset} {each.name}" for each in organisations}
    missing = sorted((each for each in organisations if keys[each] not in saved), key=size_of, reverse=True)
    with ProcessPoolExecutor(at_once) as pool:
        running = {pool.submit(run_official, each, ruleset): each for each in missing}
        for future in as_completed(running):
            saved[keys[running[future]]] = answer = future.result()
            print(f"The verify script takes {answer.seconds} on {running[future].name}.", flush=True)
            if file:
                file.write_text(json.dumps(saved))
    return [Answer(Seconds(*seconds), accepted) for seconds, accepted in map(saved.get, keys.values())]


def size_of(organisation: Path) -> int:
    return sum(log.stat().st_size for log in organisation.rglob("result_*.txt"))


def run_ours(path: Path, ruleset: str, repeats: int) -> Answer:
    """The time is the median, after one run that fills the file cache."""
    (_, done), *runs = (timed([RCP_TOOL, "package", str(path), "--ruleset", ruleset]) for _ in range(repeats + 1))
    return Answer(median(seconds for seconds, _ in runs), done.returncode == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("round", type=Path)
    parser.add_argument("--ruleset", default="5.1.0")
    parser.add_argument("--repeats", type=int, default=5, help="how often rcp-tool runs on each input")
    parser.add_argument("--at-once", type=int, default=1, help="how many verify scripts run at a time; one a core")
    parser.add_argument("--official-runs", type=Path, metavar="FILE")
    options = parser.parse_args()
    compile_project()
    organisations = sorted(path.parent for path in options.round.glob("*/results"))
    official = official_answers(organisations, options.ruleset, options.at_once, options.official_runs)
    print_header("MLCommons' verify script", "rcp-tool package")
    pairs: dict[str, tuple[Answer, Answer]] = {}
    for organisation, theirs in zip(organisations, official, strict=True):
        ours = run_ours(organisation, options.ruleset, options.repeats)
        print_row(organisation.name, theirs.seconds, ours.seconds, ORGANISATION_TARGET)
        pairs[organisation.name] = theirs, ours
    whole = run_ours(options.round, options.ruleset, options.repeats)
    print_row("The round", total(each.seconds for each in official), whole.seconds, ROUND_TARGET)

    ratios = [theirs.seconds.wall / ours.seconds.wall for theirs, ours in pairs.values()]
    typical, worst = statistics.median(ratios), min(ratios)
    print(f"\nThe median organisation is {typical:.1f}x faster ({MEDIAN_TARGET}x, {met(typical >= MEDIAN_TARGET)}).")
    print(f"The worst is {worst:.1f}x faster ({ORGANISATION_TARGET}x, {met(worst >= ORGANISATION_TARGET)}).")
    if differing := [name for name, (theirs, ours) in pairs.items() if theirs.accepted != ours.accepted]:
        sys.exit(f"The answers differ for {', '.join(differing)}.")
    print(f"The answers agree for all {len(pairs)} organisations.")


if __name__ == "__main__":
    main()
