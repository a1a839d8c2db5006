"""The programs as processes: their streams, their signals and their workers."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from rcp_checker.report.document import Heading, Row, Table
from rcp_checker.report.formats.markdown import to_markdown
from tests.support import FAILING, SAMPLES, rcp_check, write_lines, write_result, write_submission

COMMAND = [sys.executable, "-m", "rcp_checker"]


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "ci.log"])
def test_output_to_our_own_stream_is_appended(tmp_path, name):
    log = write_lines(tmp_path / "ci.log", ["earlier step"])
    with log.open("a") as stream:
        subprocess.run([*COMMAND, SAMPLES / "llama31_8b", "--output", name], stdout=stream, cwd=tmp_path, check=True)
    assert log.read_text().startswith("earlier step\nPASS")


@pytest.mark.parametrize("format", ["json", "csv", "junit", "html"])
def test_formats_for_programs_are_utf8_in_any_locale(tmp_path, format):
    command = [*COMMAND, write_result(tmp_path / "größe"), "--format", format]
    text = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"}).decode()
    read = {"json": lambda: str(json.loads(text)), "junit": lambda: str(ElementTree.fromstring(text)[0][0].attrib)}
    assert "größe" in read.get(format, lambda: text)()


def test_junit_holds_only_what_the_jenkins_schemas_allow(tmp_path):
    write_result(tmp_path / "fails", FAILING)
    write_submission(tmp_path / "Org", declared="open")
    write_lines(tmp_path / "unread" / "result_0.txt", ["?"])
    root = ElementTree.fromstring(rcp_check(tmp_path, "--format", "junit").out)
    counts, cause = {"name", "tests", "failures", "errors"}, {"type", "message"}
    assert {element.tag: set(element.keys()) for element in root.iter()} == {
        "testsuites": counts,
        "testsuite": counts | {"skipped"},
        "testcase": {"name", "classname"},
        "failure": cause,
        "error": cause,
        "skipped": set(),
        "system-out": set(),
    }


def test_markdown_fits_a_github_comment_and_says_what_is_left_out():
    text = to_markdown([Heading("First"), Table(["name"], "<", [Row([f"{'ä' * 40} {n}"]) for n in range(2000)])])
    shown = text.count("ä" * 40)
    assert 60_000 < len(text.encode()) <= 65_536 and f"last {2000 - shown:,} lines are left out" in text


SLOW_WORKERS = """
import sys, time
from rcp_checker.cli import main, signatures
from rcp_checker.mllog import parallel, scanner
signatures.JOBS, parallel.BYTES_PER_WORKER = 2, 1
scanner.Scanner.feed = lambda *_: (print(flush=True), time.sleep(60))
main.rcp_check()
"""


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="needs forked workers")
@pytest.mark.parametrize("how", ["Ctrl-C", "Ctrl-C twice", "kill"])
def test_no_worker_outlives_its_parent(how):
    command = [sys.executable, "-c", SLOW_WORKERS, SAMPLES]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as parent:
        assert parent.stdout.readline() and parent.stdout.readline()
        if how == "kill":
            parent.kill()
        for _ in range({"kill": 0, "Ctrl-C": 1, "Ctrl-C twice": 2}[how]):
            os.killpg(parent.pid, signal.SIGINT)
        _, complaints = parent.communicate(timeout=20)  # It returns once the workers have closed the pipes too.
    assert b"Traceback" not in complaints and parent.returncode in (130, -signal.SIGINT, -signal.SIGKILL)


SECOND_CTRL_C = """
import signal, sys
from rcp_checker.cli import main, check
def first(*_, **__):
    setattr(*moment, second)
    signal.raise_signal(signal.SIGINT)
def second(*_):
    signal.raise_signal(signal.SIGINT)
    sys.exit("The second Ctrl-C did not end the process.")
check.progress_bar = first
moment = {"tidying": (main.gc, "freeze"), "flushing": (sys.stdout, "flush")}[sys.argv.pop()]
main.rcp_check()
"""


@pytest.mark.parametrize("moment", ["tidying", "flushing"])
def test_a_second_ctrl_c_prints_no_traceback_however_late_it_comes(moment):
    ended = subprocess.run([sys.executable, "-c", SECOND_CTRL_C, SAMPLES, moment], capture_output=True)
    assert (ended.returncode, ended.stderr) == (130, b"")


CTRL_C_AT_THE_FORK = """
import os, signal
from rcp_checker.cli import main, signatures
from rcp_checker.mllog import parallel
signatures.JOBS, parallel.BYTES_PER_WORKER = 2, 1
os.register_at_fork(after_in_child=lambda: os.killpg(0, signal.SIGINT) if not forked else None)
os.register_at_fork(after_in_parent=lambda: forked.append(True))
forked = []
main.rcp_check()
"""


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="needs forked workers")
def test_ctrl_c_while_the_workers_start_prints_no_traceback():
    command = [sys.executable, "-c", CTRL_C_AT_THE_FORK, SAMPLES]
    ended = subprocess.run(command, capture_output=True, start_new_session=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (130, b"")
