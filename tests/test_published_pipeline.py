"""The published results, against what the official compliance checker, seed checker and summarizer say of them."""

import csv
import os
import shutil
import tarfile

import pytest

from rcp_checker import check
from tests.conftest import PUBLISHED

POWER_LOGS = PUBLISHED.parent / "power_logs.tar.xz"


@pytest.fixture(scope="module")
def results(published, tmp_path_factory):
    """The power logs are unpacked over a copy, which is made of links to save time and space."""
    if not (POWER_LOGS.exists() and (PUBLISHED / "official.csv").exists()):
        pytest.skip("official.csv is absent from the folder RCP_PUBLISHED, or power_logs.tar.xz from beside it")
    copy = shutil.copytree(published, tmp_path_factory.mktemp("powered") / "rounds", copy_function=os.link)
    with tarfile.open(POWER_LOGS) as tar:
        tar.extractall(copy, filter="data")
    yield {os.path.relpath(result.path, copy): result for result in check(copy, comply=True, jobs=2)}
    shutil.rmtree(copy)


def official_values(row):
    """An empty cell is not compared, except that it means no refused log, and no score outside weak scaling."""
    values = {"not_compliant": tuple(row["not_compliant"].split())}
    if row["seeds_accepted"]:
        values["seeds_accepted"] = row["seeds_accepted"] == "true"
    if "/weak/" not in row["path"]:
        values["official_score_minutes"] = None
    figures = (key for key in ("official_score_minutes", "energy_joules") if row[key])
    return values | {key: pytest.approx(float(row[key]), rel=1e-9) for key in figures}


def test_every_official_answer(results):
    with (PUBLISHED / "official.csv").open(newline="") as stream:
        rows = {row["path"]: official_values(row) for row in csv.DictReader(stream)}
    assert len(rows) == 459
    assert {path: {key: getattr(results[path], key) for key in values} for path, values in rows.items()} == rows


def test_where_the_summarizer_crashes_on_power_logs_the_cause_is_named(results):
    crashing = [each for each in results.values() if each.experiment.package.power and each.energy_joules is None]
    assert len(crashing) == 7
    for result in crashing:
        assert result.official_score_minutes
        assert any("the measurement has no length" in finding.message for finding in result.findings)
