import csv
import fcntl
import os
import tarfile
import tempfile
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


def pytest_configure(config):
    """The main process makes one folder for unpacked archives, and its workers inherit the name."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="rcp-check-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ["RCP_UNPACKED"] = folder.name


def unpacked(name, archives):
    """The first worker that needs the archives unpacks them for all."""
    folder = Path(os.environ["RCP_UNPACKED"], name)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            for archive in archives:
                with tarfile.open(archive) as tar:
                    tar.extractall(folder.with_suffix(".part"), filter="data")
            folder.with_suffix(".part").rename(folder)
    return folder


def unpacked_cases(name):
    if not (archive := PUBLISHED.parent / "cases" / f"{name}.tar.xz").exists():
        pytest.skip(f"the cases are absent; put cases/{archive.name} beside the folder RCP_PUBLISHED")
    return unpacked(name, [archive]) / name


@pytest.fixture(scope="session")
def published():
    """The published rounds, unpacked. Tests must not change them."""
    if not (PUBLISHED / "expected.csv").exists():
        pytest.skip("the published results are absent; set RCP_PUBLISHED to their folder")
    return unpacked("published", PUBLISHED.glob("*.tar.xz"))


@pytest.fixture(scope="session")
def reference_logs():
    """The reference owners' logs behind some shipped 6.1 points, as BENCHMARK/BATCH_SIZE."""
    archives = [PUBLISHED.parent / f"{name}.tar.xz" for name in ("reference_logs", "reference_logs_dlrmv4")]
    if not all(archive.exists() for archive in archives):
        pytest.skip("the owners' logs are absent; put both reference_logs*.tar.xz beside the folder RCP_PUBLISHED")
    return unpacked("owners", archives) / "reference_logs"


@pytest.fixture(scope="session")
def cases():
    """Small generated inputs that an earlier release got wrong, a folder for each. Tests must not change them."""
    return unpacked_cases("cases")


@pytest.fixture(scope="session")
def submissions():
    """More such inputs, most of which are whole submissions. Tests must not change them."""
    return unpacked_cases("submissions")


@pytest.fixture(scope="session")
def expected(published):
    with (PUBLISHED / "expected.csv").open(newline="") as stream:
        return {row["path"]: row for row in csv.DictReader(stream)}


@pytest.fixture(scope="session")
def published_results(published):
    return {os.path.relpath(result.path, published): result for result in check(published, jobs=2)}
