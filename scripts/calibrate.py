"""Measure the statistics against known distributions, by seeded simulation.

It prints three tables, and the second stands in docs/explanations/statistics.md.

Usage: python scripts/calibrate.py [TRIALS]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from rcp_checker.stats import change, official, risk, speedup
from rcp_checker.stats.fit import Unfittable, fit_runs
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.sampling import failing, olympic_means

RUNS, TRIM, MEAN = 10, 1, 30
TRUE_DRAWS = 20_000


@dataclass(frozen=True)
class Truth:
    """Where runs reach the target, counted in evals."""

    family: str
    stdev: float

    def at(self, mean: float):
        if self.family == "normal":
            return stats.norm(mean, self.stdev)
        if self.family == "log-normal":
            variance = np.log1p((self.stdev / mean) ** 2)
            return stats.lognorm(np.sqrt(variance), scale=mean * np.exp(-variance / 2))
        return stats.expon(mean - self.stdev, self.stdev)


TRUTHS = [Truth("normal", stdev) for stdev in (0.15, 0.3, 0.6, 1.5, 4)] + [
    Truth("log-normal", 4),
    Truth("exponential", 1.5),
]


def fit_trial(truth: Truth, rng: np.random.Generator) -> dict[str, float]:
    """One reference of 2N runs: its fit and its forecast, against the truth."""
    mean = MEAN + rng.random()
    reference = np.ceil(truth.at(mean).rvs(2 * RUNS, rng)).tolist()
    try:
        fit = fit_runs(tuple(reference), 1.0)
    except Unfittable:
        return {"fitted": 0}
    rcp_mean = official.olympic_mean(reference, TRIM)
    limit = official.min_mean(rcp_mean, float(np.std(reference)), 2 * RUNS - 2 * TRIM, RUNS)
    submissions = np.ceil(truth.at(mean).rvs((TRUE_DRAWS, RUNS), rng))
    true_risk = float(failing(olympic_means(submissions, TRIM), limit).mean())
    forecast = risk.risk_of(fit, Grid(1.0), risk.RcpTest(RUNS, TRIM, rcp_mean, limit))
    return {
        "fitted": 1,
        "mean_error": fit.mean - mean,
        "stdev_ratio": fit.stdev / truth.stdev,
        "mean_covered": fit.mean_interval[0] <= mean <= fit.mean_interval[1],
        "true_risk": true_risk,
        "predicted_risk": forecast.fail_probability,
        "averaged_risk": forecast.fail_averaged,
        "risk_error": abs(forecast.fail_probability - true_risk),
        "risk_covered": forecast.fail_interval[0] <= true_risk <= forecast.fail_interval[1],
    }


def comparison_trial(truth: Truth, rng: np.random.Generator) -> dict[str, float]:
    """One submission that equals its reference."""
    runs = np.ceil(truth.at(MEAN + rng.random()).rvs(3 * RUNS, rng)).tolist()
    submitted, reference = runs[:RUNS], runs[RUNS:]
    ratio = official.olympic_mean(reference, TRIM) / official.olympic_mean(submitted, TRIM)
    low, high = speedup.speedup_interval(ratio, submitted, reference, TRIM)
    least, most = change.difference_interval(change.summarise(submitted), change.summarise(reference[:RUNS]))
    return {
        "speedup_covered": low <= 1 <= high,
        "change_covered": least <= 0 <= most,
        "permutation_alarm": speedup.permutation_p(submitted, reference, TRIM) < official.ALPHA,
    }


def calibrate(truth: Truth, trials: int) -> pd.Series:
    """Each figure's mean over the trials."""
    rng = np.random.default_rng(TRUTHS.index(truth))
    return pd.DataFrame(
        [fit_trial(truth, rng) | comparison_trial(truth, rng) for _ in range(trials)], dtype=float
    ).mean()


TABLES = [
    {
        "Fitted": "{fitted:.0%}",
        "Bias of the mean": "{mean_error:+.2f}",
        "Fitted / true stdev": "{stdev_ratio:.2f}",
        "Mean covered": "{mean_covered:.0%}",
    },
    {
        "True": "{true_risk:.1%}",
        "From the fit": "{predicted_risk:.1%}",
        "Its mean absolute error": "{risk_error:.1%}",
        "Averaged": "{averaged_risk:.1%}",
        "Covered": "{risk_covered:.0%}",
    },
    {
        "Speed-up covered": "{speedup_covered:.0%}",
        "Change covered": "{change_covered:.0%}",
        "Permutation p < 0.05": "{permutation_alarm:.1%}",
    },
]


def main(trials: int) -> None:
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(calibrate, TRUTHS, [trials] * len(TRUTHS)))
    for columns in TABLES:
        print("| Truth | Stdev | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 2) + "|")
        for truth, row in zip(TRUTHS, rows, strict=True):
            print(f"| {truth.family} | {truth.stdev} | " + " | ".join(columns.values()).format(**row) + " |")
        print()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
