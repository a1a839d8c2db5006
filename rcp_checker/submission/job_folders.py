from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import RESULTS_OR_JOBS, Loader


def results_or_logs(loader: Loader, root: str) -> list[Experiment]:
    return list(loader.load([root], RESULTS_OR_JOBS))
