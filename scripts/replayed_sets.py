"""Turn published results into sets that are unfinished or too fast, for `replay.py`."""

from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker import Result
from rcp_checker.analysis.forecast.groups import judged_group
from rcp_checker.analysis.forecast.live_status import Group, live_status
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.base.structs import replace
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import result_of
from rcp_checker.mllog.loss import LossCurve
from rcp_checker.mllog.run import Converged, Live, Run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import Peers

JUDGE = Judge(Catalog())


class Replay(NamedTuple):
    """An accepted result, with the peers of all other organisations in its round."""

    result: Result
    peers: Peers

    @property
    def name(self) -> str:
        return f"{self.result.benchmark}, v{str(self.result.ruleset).removesuffix('.0')}"

    def runs(self, scale: float = 1) -> list[Run]:
        """The runs in order of their start, with each position multiplied by `scale`.

        They have no training loss, which would be read from the whole log and give its end away.
        """
        runs = sorted(self.result.assessment.runs, key=lambda run: run.start_order)
        return [_scaled(replace(run, loss=LossCurve()), scale) for run in runs]

    def verdict(self, runs: Sequence[Run]) -> Result:
        return result_of(JUDGE(replace(self.result.experiment, runs=tuple(runs))))

    def status(self, runs: Sequence[Run]) -> Group:
        """What `rcp-tool runs` says of these runs."""
        return live_status(judged_group(replace(self.result.experiment, runs=tuple(runs)), JUDGE), self.peers)


def replays(results: Sequence[Result]) -> list[Replay]:
    """`results` are those of one round."""
    passing = [result for result in results if result.status == "pass"]
    everyone = list(peers_of(result.assessment for result in passing))
    others = {
        name: Peers("others", tuple(peer for peer in everyone if peer.organisation != name))
        for name in {result.organisation for result in passing}
    }
    return sorted((Replay(result, others[result.organisation]) for result in passing), key=lambda each: each.name)


def _scaled(run: Run, scale: float) -> Run:
    if scale == 1 or not run.converged:
        return run
    evals = tuple(each._replace(position=each.position * scale) for each in run.evals)
    met = run.final_eval and run.final_eval._replace(position=run.final_eval.position * scale)
    return replace(run, evals=evals, outcome=Converged(run.value * scale, met))


def ends_at(run: Run) -> float:
    """The minute at which it is known to have converged. A run_stop may be dated back to before its eval."""
    return max(run.minutes or 0, (run.final_eval and run.final_eval.minutes) or 0)


def at_minute(run: Run, minute: float) -> Run:
    """The run as it stood so long after its start. One that never converged is left as it ended."""
    if not run.converged or ends_at(run) <= minute:
        return run
    evals = tuple(each for each in run.evals if (each.minutes or 0) <= minute and each.position < run.value)
    timeline = replace(run.timeline, stop=None, position=run.value * minute / ends_at(run))
    return replace(run, evals=evals, outcome=Live("running"), timeline=timeline)
