"""Record what the commands print, and later show what a change to the source has altered.

    python scripts/golden.py record FOLDER [ROUND...]
    python scripts/golden.py compare FOLDER [--only WORD] [--lines N]

FOLDER lies outside the repository. Each ROUND is an unpacked published round, such as training_results_v5.1, or one
organisation of it. The commands run on those and on the sample logs.
"""

import argparse
import contextlib
import difflib
import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

from tests.judging.verify.packages import write_system
from tests.support import ROOT, lay_out_samples, rcp_check, rcp_tool

ON_SAMPLES = (
    "rcp-check sample_logs --ruleset 5.1",
    "rcp-check sample_logs --ruleset 5.1 --comply",
    "rcp-check sample_logs/too_fast --ruleset 5.1 --explain",
    "rcp-tool package Org --ruleset 5.1",
    "rcp-tool runs sample_logs/scratch --ruleset 5.1 --no-running",
    "rcp-tool runs sample_logs/too_fast --ruleset 5.1 --no-running --gate",
    "rcp-tool runs sample_logs/llama31_8b --ruleset 5.1 --no-running --gate",
    "rcp-tool select sample_logs/extra_runs --ruleset 5.1",
    "rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast --ruleset 5.1",
    "rcp-tool plan llama31_8b --ruleset 5.1 --throughput 32=46 --throughput 64=88 --accelerators 8",
    "rcp-tool plan llama31_8b --ruleset 5.1 --from sample_logs/llama31_8b",
    "rcp-tool show",
    "rcp-tool show llama31_8b --ruleset 5.1 --batch-size 32",
    "rcp-tool diff rcps.json --ruleset 5.1 --results sample_logs",
)


def commands(rounds):
    yield from ON_SAMPLES
    for folder in rounds:
        path = shlex.quote(folder)
        yield from (f"rcp-check {path}", f"rcp-check {path} --comply", f"rcp-tool package {path}")
        result = shlex.quote(str(min(Path(folder).rglob("result_*.txt")).parent))
        yield from (f"rcp-tool runs {result} --no-running --gate", f"rcp-tool select {result}")


def output_of(command, form):
    program, *words = shlex.split(command)
    outcome = (rcp_check if program == "rcp-check" else rcp_tool)(*words, "--format", form)
    return f"exit code {outcome.code}\n{outcome.out}{outcome.err}"


def outputs(rounds, only=""):
    """The name of a file for each command and format, and what belongs in it."""
    os.environ["COLUMNS"] = "120"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(lay_out_samples(Path(scratch))):
        write_system(Path("Org"))
        Path("rcps.json").write_bytes((ROOT / "tests" / "releases" / "09537d3" / "rcps.json").read_bytes())
        for command in (each for each in commands(rounds) if only in each):
            for form in ("text", "json"):
                name = re.sub(r"[^\w.]+", "-", command)[-200:]
                yield f"{name}.{form}", output_of(command, form).replace(scratch, "SCRATCH")


def record(folder, rounds):
    folder.mkdir(parents=True)
    (folder / "rounds.json").write_text(json.dumps(rounds))
    for name, text in outputs(rounds):
        (folder / name).write_text(text)
    return 0


def compare(folder, only, lines):
    same = []
    for name, text in outputs(json.loads((folder / "rounds.json").read_text()), only):
        old = (folder / name).read_text()
        same.append(old == text)
        changes = difflib.unified_diff(old.splitlines(), text.splitlines(), name, "now", n=0, lineterm="")
        for line in [each for each in changes if not each.startswith("@@")][:lines]:
            print(line)
    print(f"{sum(same)} of {len(same)} outputs are unchanged.")
    return int(not all(same))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("record", "compare"))
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("rounds", nargs="*", type=os.path.abspath)
    parser.add_argument("--only", default="", help="compare only the commands that hold this text")
    parser.add_argument("--lines", type=int, default=20, help="how many lines of each difference to print")
    given = parser.parse_args()
    if given.action == "record":
        return record(given.folder, given.rounds)
    return compare(given.folder, given.only, given.lines)


if __name__ == "__main__":
    sys.exit(main())
