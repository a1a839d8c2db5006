"""Generated files are current, and a built wheel is whole."""

import os
import subprocess
import sys

import pytest
from scipy import stats

from rcp_checker.stats.official import ALPHA, t_quantile
from tests.support import ROOT, SAMPLES


def contents(folder, pattern):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern)}


@pytest.mark.parametrize(("script", "folder"), [("make_sample_logs.py", "sample_logs"), ("refresh_rcps.py", "rcps")])
def test_generated_files_are_current(tmp_path, script, folder):
    subprocess.run([sys.executable, ROOT / "scripts" / script, tmp_path], check=True)
    assert contents(tmp_path, "*/*") == contents(ROOT / folder, "*/*") != {}


@pytest.mark.parametrize("folder", ["benchmark", "scripts"])
def test_the_scripts_still_find_what_they_import(folder):
    modules = ", ".join(sorted(path.stem for path in (ROOT / folder).glob("*.py")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / folder, ROOT]))}
    subprocess.run([sys.executable, "-c", f"import {modules}"], cwd=ROOT, env=environment, check=True)


def test_t_quantiles_are_scipys_inside_the_table_and_beyond():
    degrees = range(1, 300)
    assert list(map(t_quantile, degrees)) == pytest.approx(stats.t.ppf(ALPHA, degrees), rel=1e-10)


def test_a_wheel_works_from_any_directory(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "zipfile", "-e", *tmp_path.glob("*.whl"), tmp_path / "site"], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from rcp_checker.reference.catalog import SHIPPED; print(SHIPPED)").startswith(str(tmp_path))
    assert ">pass</span>" in python("-m", "rcp_checker", SAMPLES / "llama31_8b", "--format", "html")
