"""How long a silent job is still taken to be alive, going by the jobs beside it and by published runs.

All of this is a guess from other runs. So it can only add to the patience that a log's own events call for.
"""

from collections.abc import Sequence

from rcp_checker.mllog.liveness import GAPS, HOUR_MS, Clock, has_ended, wait_for_first_eval_ms
from rcp_checker.mllog.log import Log
from rcp_checker.reference.benchmark import Benchmark

FIRST_EVAL_MS = 3 * HOUR_MS
"""Published runs were silent for up to 116 minutes in their first epoch, and this allows half as much again."""
CHECKPOINT_EVALS_MS = 24 * HOUR_MS
"""Checkpoints are often evaluated by a second job, which has to wait its turn in the queue."""
PEER_MARGIN = 1.5


def patient(clock: Clock, logs: Sequence[Log], benchmark: Benchmark | None) -> Clock:
    """The clock for these logs, which are all of one benchmark."""
    if clock.running is not None or all(map(has_ended, logs)):
        return clock
    if benchmark and benchmark.eval_spec.evaluates_later:
        return clock._replace(before_evals_ms=CHECKPOINT_EVALS_MS, after_evals_ms=CHECKPOINT_EVALS_MS)
    if waits := [wait for log in logs if (wait := wait_for_first_eval_ms(log))]:
        return clock._replace(before_evals_ms=GAPS * max(waits))
    return clock._replace(before_evals_ms=max(FIRST_EVAL_MS, PEER_MARGIN * _slowest_peer_ms(benchmark)))


def _slowest_peer_ms(benchmark: Benchmark | None) -> float:
    """How long the slowest published result took to reach its first eval."""
    from rcp_checker.reference.peers import shipped_peers  # A check of finished runs never needs them.

    peers = shipped_peers().of(benchmark) if benchmark else []
    waits = (each.positions[0] / each.throughput for each in peers if each.throughput and each.positions)
    return 1000 * max(waits, default=0)
