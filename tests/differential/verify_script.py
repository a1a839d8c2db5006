"""MLCommons' verify script, run in this process on a copy: the parameters, and then its three programs."""

import contextlib
import functools
import io
import os
import re
import shutil
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import yaml
from mlperf_logging.compliance_checker import mlp_compliance
from mlperf_logging.package_checker import package_checker, power_checker, seed_checker
from mlperf_logging.rcp_checker import rcp_checker
from mlperf_logging.repo_checker import repo_checker
from mlperf_logging.result_summarizer import result_summarizer
from mlperf_logging.system_desc_checker import system_desc_checker

TALKERS = (mlp_compliance, package_checker, power_checker, seed_checker, rcp_checker, repo_checker, system_desc_checker)
_bisect = rcp_checker.RCP_Checker._find_min_acceptable_mean
_read_epochs = rcp_checker.get_submission_epochs
_limits = {}


@dataclass
class Answer:
    accepted: bool
    reason: str = ""
    figures: dict = field(default_factory=dict)
    """The minutes and the joules of each result that has a score, by its path within the organisation."""


class RefusedError(Exception):
    pass


class Messages:
    """It takes the place of the module `logging`."""

    def __init__(self):
        self.infos, self.errors = [], []

    def info(self, text, *_):
        self.infos.append(text)

    warning = info

    def error(self, text, *values):
        self.errors.append(text % values)

    def require(self, words):
        if not any(words in text for text in self.infos):
            raise RefusedError(self.errors[0])


@functools.cache
def _rule_file(path):
    return yaml.load(Path(path).read_text(), Loader=yaml.BaseLoader)


def _remembered_limit(checker, *figures):
    key = (checker.submission_runs, *figures)
    if key not in _limits:
        _limits[key] = _bisect(checker, *figures)
    return _limits[key]


def _epochs_in_the_worse_order(files, *arguments, **keywords):
    """The RCP step overlooks a log without a batch size if the file system happens to list it first.

    Nobody knows the order on the committee's machine, so such a package does not count as accepted.
    """
    answers = [_read_epochs(sorted(files, reverse=back), *arguments, **keywords) for back in (False, True)]
    return min(answers, key=lambda answer: answer[2] is not None)


@contextlib.contextmanager
def quick_and_quiet():
    """Rule files and limits are remembered, since they take nearly all the time and depend on no package."""
    messages = Messages()
    mlp_compliance.enqueued_configs.clear()  # A crash leaves some behind, which a new process would not have.
    with contextlib.ExitStack() as stack:
        loader = SimpleNamespace(load=lambda stream, Loader: _rule_file(stream.name), BaseLoader=None)
        for context in (
            *(mock.patch.object(module, "logging", messages) for module in TALKERS),
            mock.patch.object(mlp_compliance, "yaml", loader),
            mock.patch.object(rcp_checker.RCP_Checker, "_find_min_acceptable_mean", _remembered_limit),
            mock.patch.object(rcp_checker, "get_submission_epochs", _epochs_in_the_worse_order),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            stack.enter_context(context)
        yield messages


def _flags(folder):
    """As the shell makes them: a line counts if a newline ends it, and blanks part words."""
    path = Path(folder, "package_checker_params")
    lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
    return [os.fsdecode(word) for line in lines for word in re.findall(rb"[^ \t]+", b"--" + line.replace(b"\0", b""))]


def _check_package(words, messages):
    given = package_checker.get_parser().parse_args(words)
    package_checker.check_training_package(**vars(given))
    messages.require("FOUND NO ERRORS")


def _summarize(words):
    figures = {}
    strong, weak = result_summarizer._compute_strong_score_standalone, result_summarizer._compute_weak_score_standalone

    def note_strong(*arguments):
        found = strong(*arguments)
        figures[arguments[3]] = found[:2]
        return found

    def note_weak(*arguments):
        found = weak(*arguments)
        figures[arguments[3]] = [each.get(f"{arguments[0]}:time_to_train_all") for each in found]
        return found

    with (
        mock.patch.object(result_summarizer, "_compute_strong_score_standalone", note_strong),
        mock.patch.object(result_summarizer, "_compute_weak_score_standalone", note_weak),
        mock.patch.object(sys, "argv", ["summarizer", *words]),
    ):
        result_summarizer.main()
    return {os.path.relpath(path, words[0]): list(pair) for path, pair in figures.items() if pair[0] is not None}


def _check_repository(folder, messages):
    """A relative link is followed from its own folder. The repo checker is at fault in using the current one."""
    readlink = os.readlink
    with mock.patch("os.readlink", lambda path: os.path.join(os.path.dirname(path), readlink(path))):
        repo_checker.run_checks(folder)
    messages.require("ALL CHECKS PASSED")


def verify(organisation, usage, ruleset):
    """The folder above `organisation` is copied too, since links may lead there."""
    words, whole = [organisation.name, usage, ruleset], ruleset >= "2"
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(organisation.parent, Path(scratch, "copy"), symlinks=True)
        with contextlib.chdir(copy), quick_and_quiet() as messages:
            step = "package checker"
            try:
                _check_package(words + (_flags(words[0]) if whole else []), messages)
                step = "summarizer"
                figures = _summarize(words)
                step = "repo checker"
                if whole:
                    _check_repository(words[0], messages)
            except (Exception, SystemExit) as stop:
                return Answer(False, " ".join(f"{step}: {type(stop).__name__}: {stop}".split()))
    return Answer(True, figures=figures)
