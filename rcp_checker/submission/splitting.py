"""Split a file that holds several runs, as the output of a job does that loops over them."""

import itertools
from collections.abc import Callable, Sequence

from rcp_checker.base.structs import replace
from rcp_checker.mllog.attempts import continues, is_another_ranks_file
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.launch_offsets import Launch
from rcp_checker.mllog.log import BENCHMARK, Log, succeeded
from rcp_checker.mllog.source import LogSource


def split(
    whole: Log, launches: Sequence[Launch], read: Callable[[LogSource, str], Log], spec: EvalSpec | None
) -> tuple[list[Log], list[Log]]:
    """The launches as logs named FILE#1, FILE#2 and so on, and those of them that were requeued.

    One launch that just ends and then one more may be a job that was requeued without a word. Unless the launcher
    counts them as two, such a file stays whole, and its last attempt counts.
    """
    if not launches[1:]:
        return [whole], []
    logs: list[Log] = []
    ends = [*(each.offset for each in launches[1:]), None]
    for launch, end in zip(launches, ends, strict=True):
        log = read(whole.source.between(launch.offset, end), f"{whole.name}#{len(logs) + 1}")
        if logs and _is_one_run(logs[-1], log, spec):
            first = logs.pop()
            log = read(whole.source.between(first.source.start, end), first.name)
        # A job may describe its machine only once.
        logs.append(replace(log, description=logs[-1].description) if logs and not log.description else log)
    cut_off = {end for launch, end in zip(launches, ends, strict=True) if launch.requeued}
    requeued = [log for log, after in itertools.pairwise(logs) if _is_requeued(log, after, cut_off)]
    is_loop = launches[0].trial != launches[-1].trial or logs[0].attempt.stop or logs[0].attempt.damaged_stop
    if len(logs) == 1 or (len(logs) == 2 and not (is_loop or requeued)):
        return [whole], []
    return logs, requeued


def _is_one_run(first: Log, then: Log, spec: EvalSpec | None) -> bool:
    """The two may be a slow rank's start, the files of two ranks, training and its evals, or the legs of one run."""
    if not first.began_training:
        return not (BENCHMARK in first.declared and BENCHMARK in then.declared)
    if (then.began_training and not then.has_start) or _are_ranks(first, then):
        return True
    if spec is None or (succeeded(first.attempt) and not spec.evaluates_later):
        return False
    earlier, later = (evals_of(log.attempt.evals, log.attempt.start, spec) for log in (first, then))
    return continues([each.position for each in earlier], [each.position for each in later])


def _are_ranks(first: Log, then: Log) -> bool:
    """Runs that were made side by side overlap in time too, but reach other qualities."""
    qualities = ({repr(event.value) for event in log.attempt.evals} for log in (first, then))
    fewer, more = sorted(qualities, key=len)
    return fewer <= more and is_another_ranks_file(then.attempt, first.attempt)


def _is_requeued(log: Log, after: Log, cut_off: set[int | None]) -> bool:
    """Without the scheduler's word, or the same seed again, a launch that just ends is a run that failed."""
    if not log.began_training or log.attempt.stop or log.attempt.damaged_stop:
        return False
    return log.source.end in cut_off or (bool(log.identity.seeds) and log.identity.seeds == after.identity.seeds)
