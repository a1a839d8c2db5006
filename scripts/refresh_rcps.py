"""Rewrite the RCP files under rcps/ from the installed mlperf-logging package.

Usage: python scripts/refresh_rcps.py [FOLDER]
"""

import json
import sys
from importlib import metadata, resources
from pathlib import Path

from rcp_checker.reference.records import dump_records

PACKAGE = "mlperf-logging"


def refresh(target: Path) -> int:
    """Write every RCP file with its licence and source, and return the number of points."""
    points = 0
    for source in sorted(Path(str(resources.files("mlperf_logging.rcp_checker"))).glob("*_*/rcps_*.json")):
        records = json.loads(source.read_bytes())
        folder = target / source.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / source.name).write_text(dump_records(records), encoding="utf-8")
        points += len(records)
    distribution = metadata.distribution(PACKAGE)
    (target / "LICENSE").write_text(distribution.read_text("licenses/LICENSE.md") or "", encoding="utf-8")
    (target / "SOURCE").write_text(f"{PACKAGE} {distribution.version}\n", encoding="utf-8")
    return points


if __name__ == "__main__":
    destination = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "rcps"
    print(f"Wrote {refresh(destination)} points to {destination}")
