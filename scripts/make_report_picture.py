"""Write docs/report.png, which shows the top of the page of a generated result that fails. It needs chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
WIDTH = 1100


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        arguments = ["sample_logs/too_fast", "--ruleset", "5.1", "--output", str(report)]
        subprocess.run([sys.executable, "-m", "rcp_checker", *arguments], cwd=ROOT, check=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1000}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        height = page.evaluate("document.querySelector('figure').getBoundingClientRect().bottom + 16")
        page.screenshot(path=ROOT / "docs" / "report.png", clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


if __name__ == "__main__":
    main()
