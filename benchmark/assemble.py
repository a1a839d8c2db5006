"""Time and peak memory of `rcp-tool assemble` on 500 and 2,000 generated logs. It needs Linux.

Usage: python benchmark/assemble.py

Each job leaves ten logs, and an output that holds them all again. The jobs are of one machine, or each of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import RCP_TOOL, compile_project

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.compliance.logs import compliant_lines
from tests.judging.verify.packages import system_fields


def write_jobs(folder: Path, count: int, one_machine: bool) -> None:
    folder.mkdir()
    for job in range(count // 10):
        described = json.dumps(system_fields(accelerator_model_name=f"Chip {0 if one_machine else job}"))
        logs = (compliant_lines(number=10 * job + run, minutes=10 + run / 10, evals=16) for run in range(10))
        texts = ["\n".join([f":::SYSJSON {described}", *lines, ""]) for lines in logs]
        for run, text in enumerate(texts, 1):
            (folder / f"{job}_{run:02}.log").write_text(text)
        (folder / f"slurm-{job}.out").write_text("".join(texts))


def measure(count: int, one_machine: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_jobs(Path(folder, "logs"), count, one_machine)
        command, began = [RCP_TOOL, "assemble", "logs", "--into", "Org", "--ruleset", "5.1"], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall, results = time.perf_counter() - began, len(list(Path(folder).glob("Org/results/*/*")))
    if status or results != (1 if one_machine else count // 10):
        sys.exit(f"assemble wrote {results} results, and exited with {os.waitstatus_to_exitcode(status)}.")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 10**6
    return f"| {count:,} | {results} | {wall:.1f} s ({cpu:.1f} s CPU) | {megabytes:.0f} MB |"


if __name__ == "__main__":
    compile_project()
    print("| Logs | Results | Time | Peak memory |\n|---|---|---|---|")
    for alone in (False, True):
        for logs in (500, 2000):
            print(measure(logs, alone), flush=True)
