"""Logs and runs made of a few events, without a file. Times are in minutes from START_MS."""

from rcp_checker.mllog.eval_spec import EvalSpec, Target
from rcp_checker.mllog.liveness import Clock
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import LogRequest, Reader
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.mllog.source import LogSource
from rcp_checker.mllog.to_run import to_run
from rcp_checker.mllog.value_policy import ValuePolicy
from tests.support import START_MS, event

SPEC = EvalSpec("samples_count", (Target("loss", "at_most", 3),))
MET, MISSED = 2.5, 4.5


def ms(minutes):
    return START_MS + round(minutes * 60_000)


def at(minutes, key, value=None, **metadata):
    """An event, which has no time if `minutes` is None."""
    return event(key, value, None if minutes is None else ms(minutes), **metadata)


def evaluated(minutes, position, quality=MISSED, **metadata):
    return at(minutes, "eval_accuracy", quality, samples_count=position, **metadata)


def stopped(minutes, status="success", **metadata):
    return at(minutes, "run_stop", status=status, **metadata)


def damaged(line):
    """The event keeps its key and its time, and loses the rest."""
    return line[: line.index('"value"')]


START = at(0, "run_start")


def request(path, name="log"):
    return LogRequest(LogSource.of(str(path)), name)


def log_of(*lines, name="log", counters=(), ending="\n", size=1 << 20):
    """The scanner gets the text in pieces of `size` bytes."""
    reader = Reader(Log(LogSource.of(name), name), counters)
    scanner = Scanner([reader])
    data = "".join(line + ending for line in (*lines, "The end.")).encode()
    for start in range(0, len(data), size):
        scanner.feed(data[start : start + size])
    scanner.finish()
    return reader.finish(scanner)


def run_of(*lines, spec=SPEC, name="log"):
    log = log_of(*lines, name=name, counters=[spec.samples_event])
    return to_run(log, "generated", ValuePolicy(spec, from_samples_event=True), Clock())
