"""The submitter's guide, followed with stand-ins for Slurm and for the training."""

import json
import os
import re
import subprocess
import sys

import pytest

from rcp_checker import package
from tests.compliance.logs import compliant_lines
from tests.judging.verify.packages import system_fields
from tests.support import ROOT, write_lines

JOB, LAUNCH, ASSEMBLE, PACKAGE = re.findall(
    r"^```bash\n(.*?)^```$", (ROOT / "docs/guides/submitting.md").read_text(), re.M | re.S
)
STAND_INS = {
    "bin/sbatch": 'output=${3/\\%j/$$}; shift 3; bash "$@" > "$output" 2>&1',
    "bin/srun": 'exec "$@"',
    "bin/rcp-tool": f'exec "{sys.executable}" -c "from rcp_checker.cli.main import rcp_tool; rcp_tool()" "$@"',
    "run_and_time.sh": "next=$(ls waiting/* | head -1); cat $next; rm $next",
}


@pytest.fixture
def shell(tmp_path):
    for name, text in STAND_INS.items():
        write_lines(tmp_path / name, ["#!/bin/bash", text]).chmod(0o755)
    (tmp_path / "job.sh").write_text(JOB)
    variables = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    return lambda text: subprocess.run(
        ["bash", "-c", text], cwd=tmp_path, env=variables, capture_output=True, text=True
    )


def prepare_runs(folder, crashing=None, **settings):
    described = json.dumps(system_fields(system_name="UNKNOWN_MLPERF_SYSTEM_NAME", cooling=""))
    for number in range(12):
        lines = compliant_lines(number=number, minutes=10 + number, evals=16, **settings)
        write_lines(
            folder / "waiting" / f"{number:02}",
            [f":::SYSJSON {described}", *lines[: -9 if number == crashing else None]],
        )


def test_from_one_job_to_an_accepted_package(shell, tmp_path):
    prepare_runs(tmp_path, crashing=3)
    assert shell(LAUNCH).returncode == 0 and len(list((tmp_path / "waiting").iterdir())) == 2
    assembled = shell(ASSEMBLE)
    assert assembled.returncode == 0 and "cooling" in assembled.stdout
    (description,) = tmp_path.glob("MyOrg/systems/*.json")
    description.write_text(json.dumps(json.loads(description.read_text()) | {"cooling": "air"}))
    write_lines(tmp_path / "MyOrg/benchmarks/llama31_8b/implementations/mine/README.md", ["sbatch job.sh"])
    assert shell(PACKAGE).returncode == 0
    checked = package(tmp_path / "MyOrg", ruleset="5.1")
    assert [run.converged for run in checked.results[0].runs] == [number != 3 for number in range(10)]
    assert not checked.findings


def test_the_job_stops_at_a_broken_rule(shell, tmp_path):
    prepare_runs(tmp_path, eval_samples=512)
    assert shell(LAUNCH).returncode == 1 and len(list((tmp_path / "waiting").iterdir())) == 11
