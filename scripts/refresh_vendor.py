"""Rewrite the JavaScript libraries that the HTML report embeds, unmodified and each with its licence. Needs npm.

Usage: python scripts/refresh_vendor.py [FOLDER]
"""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

VENDOR = Path(__file__).parent.parent / "rcp_checker" / "report" / "templates" / "vendor"
LIBRARIES = {
    "d3": ("d3@7.9.2", "dist/d3.min.js"),
    "plot": ("@observablehq/plot@0.6.19", "dist/plot.umd.min.js"),
}


def fetch(package: str, *members: str) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return [archive.extractfile(f"package/{member}").read() for member in members]


def refresh(target: Path) -> None:
    """SOURCE gives each file's checksum, by which a test knows that nobody has edited it."""
    target.mkdir(parents=True, exist_ok=True)
    sources = []
    for name, (package, member) in LIBRARIES.items():
        script, licence = fetch(package, member, "LICENSE")
        (target / f"{name}.min.js").write_bytes(script)
        (target / f"{name}.LICENSE").write_bytes(licence)
        sources.append(f"{name}.min.js {package} {member} {hashlib.sha256(script).hexdigest()}\n")
    (target / "SOURCE").write_text("".join(sources), encoding="utf-8")


if __name__ == "__main__":
    destination = Path(sys.argv[1]) if sys.argv[1:] else VENDOR
    refresh(destination)
    print(f"Wrote {len(LIBRARIES)} libraries to {destination}")
