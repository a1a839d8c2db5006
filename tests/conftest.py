import csv
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rcp_checker import check
from tests.support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],  # That check goes by the clock, and fails on a busy machine.
)
settings.load_profile("seeded")

PUBLISHED = Path(os.environ.get("RCP_PUBLISHED", ROOT.parent / "shared" / "published"))


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The published rounds, unpacked. Tests must not change them."""
    if not (PUBLISHED / "expected.csv").exists():
        pytest.skip("the published results are absent; set RCP_PUBLISHED to their folder")
    folder = tmp_path_factory.mktemp("published")
    for archive in PUBLISHED.glob("*.tar.xz"):
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def reference_logs(tmp_path_factory):
    """The reference owners' logs behind some shipped 6.1 points, as BENCHMARK/BATCH_SIZE."""
    archives = [PUBLISHED.parent / f"{name}.tar.xz" for name in ("reference_logs", "reference_logs_dlrmv4")]
    if not all(archive.exists() for archive in archives):
        pytest.skip("the owners' logs are absent; put both reference_logs*.tar.xz beside the folder RCP_PUBLISHED")
    folder = tmp_path_factory.mktemp("owners")
    for archive in archives:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    yield folder / "reference_logs"
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    """Small generated inputs that an earlier release got wrong, a folder for each. Tests must not change them."""
    if not (archive := PUBLISHED.parent / "cases" / "cases.tar.xz").exists():
        pytest.skip("the cases are absent; put cases/cases.tar.xz beside the folder RCP_PUBLISHED")
    folder = tmp_path_factory.mktemp("cases")
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / "cases"


@pytest.fixture(scope="session")
def expected(published):
    with (PUBLISHED / "expected.csv").open(newline="") as stream:
        return {row["path"]: row for row in csv.DictReader(stream)}


@pytest.fixture(scope="session")
def published_results(published):
    return {os.path.relpath(result.path, published): result for result in check(published, jobs=2)}
