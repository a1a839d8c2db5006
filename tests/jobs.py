"""Generated jobs that comply with the rules of 5.1, for the tests of `runs` and `select`."""

import json

from tests import support
from tests.compliance.logs import required_settings
from tests.support import event, write_lines

_CHOSEN = {"opt_base_learning_rate": 0.0008, "opt_end_learning_rate": 0.00008, "opt_learning_rate_warmup_steps": 128}
_SUBMISSION = {"submission_org": "Org", "submission_platform": "box", "submission_division": "closed"}


def job_lines(number, needed=14.6, seen=None, **keys):
    """It takes the arguments of `support.job_lines`, and adds all else that the rules ask for."""
    required = required_settings(**_CHOSEN, train_samples=1_574_207_408)
    del required["global_batch_size"]
    lines = []
    for line in support.job_lines(number, needed, seen, **_SUBMISSION | required | keys):
        key, time_ms = key_of(line), time_of(line)
        lines += [event("init_stop", None, time_ms)] if key == "run_start" else []
        lines += [event("block_stop", None, time_ms, samples_count=0)] if key == "run_stop" else []
        lines += [line, *([event("block_start", None, time_ms, samples_count=0)] if key == "run_start" else [])]
    return lines


def write_jobs(folder, *jobs, name="job-{}.out", **shared):
    """Each job is a dict of the arguments of `job_lines`."""
    for number, job in enumerate(jobs):
        write_lines(folder / name.format(number), job_lines(number, **shared | job))
    return folder


def in_turn(*jobs):
    """The jobs start an hour apart, in this order, and the last has only just logged."""
    return [{"age_minutes": 1 + 60 * (len(jobs) - place)} | job for place, job in enumerate(jobs, 1)]


def key_of(line):
    return json.loads(line.partition(" ")[2])["key"]


def time_of(line):
    return json.loads(line.partition(" ")[2])["time_ms"]
