"""The pages in a second browser. Playwright drives no stock Firefox, so a script in the page reports on stdout."""

import json
import shutil
import subprocess

import pytest

from tests.report.pages import ILLEGIBLE, PHONE, SCROLLS
from tests.support import SAMPLES, rcp_check, rcp_tool

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {"browser.dom.window.dump.enabled": True, "ui.systemUsesDarkTheme": 1}
LOOK = f"""
    const look = () => ({{
        width: innerWidth,
        dark: matchMedia("(prefers-color-scheme: dark)").matches,
        plots: [...document.querySelectorAll("svg.plot")].filter(plot => plot.checkVisibility()).length,
        illegible: ({ILLEGIBLE})(12),
        scrolls: ({SCROLLS})(),
    }});
    const click = (selector) => document.querySelector(selector).dispatchEvent(
        new MouseEvent("click", {{bubbles: true, cancelable: true}}));
"""

pytestmark = pytest.mark.skipif(not FIREFOX, reason="firefox is not on the PATH")


def seen(file, expression):
    """The value of the expression, on a phone in dark mode."""
    profile = file.with_name("profile")
    profile.mkdir()
    settings = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(settings))
    script = f'<script type="module">{LOOK} dump("seen " + JSON.stringify({expression}) + "\\n");</script>'
    file.write_text(file.read_text() + script)
    options = ["--profile", profile, f"--window-size={PHONE},800", "--screenshot", file.with_suffix(".png")]
    done = subprocess.run([FIREFOX, "--headless", *options, file.as_uri()], capture_output=True, text=True, timeout=180)
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("seen "))
    return json.loads(line.removeprefix("seen "))


def legible(plots):
    return {"width": PHONE, "dark": True, "plots": plots, "illegible": [], "scrolls": False}


def test_a_round_and_one_of_its_results(tmp_path):
    rcp_check(SAMPLES, "--output", tmp_path / "round.html")
    steps = "[look(), (click('[data-status=fail] li a'), look()), (click('.open .up'), document.activeElement.text)]"
    assert seen(tmp_path / "round.html", steps) == [legible(2), legible(4), "too_fast"]


def test_the_page_of_runs(tmp_path):
    rcp_tool("runs", SAMPLES / "scratch", "--running", "--output", tmp_path / "runs.html")
    assert seen(tmp_path / "runs.html", "look()") == legible(4)
