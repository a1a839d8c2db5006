"""Our answer is the official checker's, on logs that comply and on logs that were damaged at random."""

import contextlib
import csv
import functools
import json
import logging
import random
import re
from unittest import mock

import pytest
import yaml
from mlperf_logging.compliance_checker import mlp_compliance

from rcp_checker.compliance.location import known_rulesets
from rcp_checker.compliance.log_check import LogCheck
from rcp_checker.compliance.rules import load_rules
from rcp_checker.mllog.source import LogSource
from tests.compliance.logs import benchmarks_of, compliance_of, compliant_lines, line
from tests.conftest import PUBLISHED

RULESETS = [("training", name) for name in ("4.0.0", "4.1.0", "5.0.0", "5.1.0", "6.0.0", "6.1.0")] + [("hpc", "3.0.0")]
LOGS_A_BENCHMARK = 40
ODD_VALUES = [None, "", "8", "closed", "open", "common", "sgd", 0, -1, 1, 0.5, 1e300, True, [], [1], {}, float("nan")]
ODD_TEXT = [" done", "\r", "\r ", "\x1b[0m", "\xa0", "\x00", "}", ":::MLLOG", ":::MLLOG ", ":::MLLOG null", "é"]


@functools.cache
def _parsed(path):
    with open(path) as stream:
        return yaml.load(stream, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)


@pytest.fixture
def official(tmp_path):
    """Gives True, False or "crash". It parses each rule file once, which is nearly all of its time."""

    class Queue(list):
        def pop(self, place):
            self.taken = getattr(self, "taken", 0) + 1
            assert self.taken < 50, "the checker would never end"
            return super().pop(place)

    def answer(data, usage, ruleset, werror=False):
        (tmp_path / "log.txt").write_bytes(data)
        checker = mlp_compliance.make_checker(usage, ruleset, quiet=True, werror=werror)
        with mock.patch.object(mlp_compliance, "enqueued_configs", Queue()), contextlib.suppress(Exception):
            return mlp_compliance.main(str(tmp_path / "log.txt"), f"{usage}_{ruleset}/common.yaml", checker)[0]
        return "crash"

    logging.disable()
    with mock.patch.object(mlp_compliance, "yaml", mock.Mock(load=lambda stream, **_: _parsed(stream.name))):
        yield answer
    logging.disable(logging.NOTSET)


def retyped(text, draw):
    try:
        body = json.loads(text.removeprefix(":::MLLOG "))
        holder = draw.choice([body, body, body, body["metadata"]])
        name = draw.choice(["value"] * 6 + list(body)) if holder is body else draw.choice(list(holder))
        old = holder.pop(name)
    except (ValueError, KeyError, TypeError, IndexError, AttributeError):
        return text
    near = [float(old), old * 2, old + 1, old + 1_800_000] if type(old) in (int, float) else []
    if draw.random() > 0.15:
        holder[name] = draw.choice([*ODD_VALUES, str(old), *near * 3])
    return ":::MLLOG " + json.dumps(body)


def damaged(lines, draw):
    lines = list(lines)
    for _ in range(draw.choice([1, 1, 1, 2, 3])):
        at, other = draw.randrange(len(lines)), draw.randrange(len(lines))
        cut = draw.randrange(len(lines[at]) + 1)
        match draw.choice(["drop", "repeat", "move", "retype"] * 3 + ["copy", "cut", "end", "glue", "text", "prefix"]):
            case "drop" if len(lines) > 1:
                del lines[at]
            case "repeat":
                lines.insert(other, lines[at])
            case "move":
                lines.insert(other, lines.pop(at))
            case "retype":
                lines[at] = retyped(lines[at], draw)
            case "copy":
                lines.insert(other, retyped(lines[at], draw))
            case "cut":
                lines[at] = lines[at][:cut]
            case "end":
                lines[at:] = [lines[at][:cut]]
            case "glue":
                lines[at : at + 2] = ["".join(lines[at : at + 2])]
            case "text":
                cut = draw.choice([cut, len(lines[at])])
                lines[at] = lines[at][:cut] + draw.choice(ODD_TEXT) + lines[at][cut:]
            case "prefix":
                lines[at] = draw.choice(["0: ", *ODD_TEXT]) + lines[at]
    ending = draw.choice(["\n"] * 4 + ["\r\n", "\r"])
    return (ending.join(lines) + draw.choice([ending, ""])).encode(draw.choice(["utf-8", "latin-1"]))


def in_pieces(data, usage, ruleset, draw):
    """Asking for the answer on the way must not change it."""
    check, cuts = LogCheck(load_rules(usage, ruleset)), sorted(draw.randrange(len(data) + 1) for _ in range(2))
    for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
        check.feed(data[start:end])
        answer = check.result()
    return answer


def ours(compliance, werror=False):
    if any(breach.crashes for breach in compliance.breaches):
        return "crash"
    return compliance.complies and not (werror and compliance.repeats)


@pytest.mark.parametrize(("usage", "ruleset"), RULESETS)
def test_damaged_logs_get_the_official_answer(official, usage, ruleset):
    answers = []
    for benchmark in benchmarks_of(ruleset, usage):
        draw = random.Random(f"{ruleset} {benchmark}")
        logs = [compliant_lines(benchmark, ruleset, usage=usage, division=each) for each in ("closed", "open")]
        accepted = (ruleset, benchmark) != ("5.1.0", "bert")  # Its file is left over from an earlier round.
        assert official("\n".join(logs[0]).encode(), usage, ruleset) == accepted, compliance_of(logs[0], ruleset, usage)
        for _ in range(LOGS_A_BENCHMARK):
            data, werror = damaged(draw.choice([*logs, logs[0]]), draw), draw.random() < 0.2
            answers.append(official(data, usage, ruleset, werror))
            compliance = in_pieces(data, usage, ruleset, draw)
            assert ours(compliance, werror) == answers[-1], (compliance.breaches, data)
    assert min(answers.count(True), answers.count(False)) > len(answers) / 6


@pytest.mark.parametrize("usage", ["training", "hpc"])
def test_every_installed_ruleset_loads_and_refuses_a_bare_log(official, usage):
    rulesets = known_rulesets(usage)
    assert {"1.0.0", "3.0.0"} <= set(rulesets)
    for ruleset in rulesets:
        for benchmark in benchmarks_of(ruleset, usage):
            data = f"{line('submission_division', 'closed')}\n{line('submission_benchmark', benchmark)}\n".encode()
            assert ours(compliance_of(data, ruleset, usage)) == official(data, usage, ruleset) is False


def test_published_logs_get_the_official_answer(published):
    with (PUBLISHED / "official.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) > 400
    for row in rows:
        usage, version = re.match(r"([a-z]+)_results_v(\d\.\d)", row["path"]).groups()
        refused = set()
        for path in (published / row["path"]).glob("result_*.txt"):
            check = LogCheck(load_rules(usage, f"{version}.0"))
            for chunk in LogSource.of(str(path)).chunks():
                check.feed(chunk)
            refused |= set() if check.result().complies else {path.name}
        assert refused == set(row["not_compliant"].split()), row["path"]
