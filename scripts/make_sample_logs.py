"""Rewrite sample_logs/ through MLCommons' mllog logger. Every figure in them is made up, from a fixed seed.

All but the reference logs, which are as untidy as owners' logs are, comply with the rules of each round from 5.1 on
that has their benchmark. Stable Diffusion's comply with those of 5.0.

Usage: python scripts/make_sample_logs.py [FOLDER]
"""

import logging
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlperf_logging.mllog.mllog import MLLogger

NOTICE = "Generated sample log: no model was trained. Written by scripts/make_sample_logs.py.\n"
FIRST_START_MS = 1_760_000_000_000

ADAMW = {"opt_name": "adamw", "opt_adamw_beta_1": 0.9}
REQUIRED_SETTINGS = {
    "llama31_8b": {
        **ADAMW,
        "opt_adamw_beta_2": 0.95,
        "opt_adamw_epsilon": 1e-05,
        "opt_adamw_weight_decay": 0.1,
        "opt_gradient_clip_norm": 1.0,
        "opt_end_learning_rate": 8e-05,
        "opt_learning_rate_warmup_steps": 128,
        "opt_learning_rate_decay_steps": 1_199_872,
        "opt_learning_rate_decay_schedule": "cosine with linear warmup",
        "max_steps": 1_200_000,
        "max_sequence_length": 8192,
        "train_samples": 1_574_207_408,
        "eval_samples": 1024,
        **{f"lowest_numerical_precision_in_{part}": "bfloat16" for part in ("linear", "attn", "comm")},
        **{f"{kind}_parallelism": 1 for kind in ("tensor", "pipeline", "context", "expert")},
        "micro_batch_size": 2,
        "config_filename": "generated.sh",
    },
    "stable_diffusion": {
        **ADAMW,
        "opt_adamw_beta_2": 0.999,
        "opt_adamw_epsilon": 1e-08,
        "opt_adamw_weight_decay": 0.01,
        "opt_learning_rate_warmup_steps": 4,
        "train_samples": 6_513_144,
        "eval_samples": 30_000,
    },
}

Qualities = Callable[[float], Iterator[tuple[float, dict[str, str]]]]


def perplexity(progress: float) -> Iterator[tuple[float, dict[str, str]]]:
    """At this share of the samples that the run needs."""
    yield 3.3 + 0.44 * (progress**-0.68 - 1), {}


def fid_and_clip(progress: float) -> Iterator[tuple[float, dict[str, str]]]:
    yield 90 * progress**-0.55, {"metric": "FID"}
    yield 0.158 * progress**0.5, {"metric": "CLIP"}


@dataclass(frozen=True)
class Experiment:
    benchmark: str
    batch_size: int
    eval_interval: int
    samples_per_second: float
    qualities: Qualities
    last_evals: list[int]
    """For each run, the number of the eval at which it converges."""
    file_name: str = "result_{}.txt"
    shuffled: bool = False
    learning_rate: float = 0.0008


def llama(batch_size: int, speed: float, last_evals: list[int], **rest: str | float) -> Experiment:
    return Experiment("llama31_8b", batch_size, 12_288, speed, perplexity, last_evals, **rest)


EXPERIMENTS = {
    "stable_diffusion": Experiment(
        "stable_diffusion", 1024, 512_000, 6900, fid_and_clip, [6, 5, 6, 5, 5, 6, 6, 5, 6, 5]
    ),
    "llama31_8b": llama(32, 46, [15, 14, 15, 15, 14, 14, 15, 14, 15, 14]),
    "too_fast": llama(48, 61, [14, 15, 14, 14, 15, 15, 14, 16, 15, 15], learning_rate=0.0016),
    "partial": llama(32, 46, [14, 15, 14, 14, 15, 14, 14]),
    "extra_runs": llama(64, 88, [19, 18, 20, 19, 19, 18, 19, 20, 19, 18, 19, 19, 20, 19], shuffled=True),
    "reference": llama(
        48,
        24,
        [15, 14, 15, 15, 16, 14, 15, 15, 14, 15, 15, 14, 16, 15, 15, 14, 15, 15, 14, 15],
        file_name="run_{:02}.log",
    ),
}


def open_log(path: Path) -> tuple[MLLogger, logging.Handler]:
    path.write_text(NOTICE, encoding="utf-8")
    logger, handler = logging.Logger("sample"), logging.FileHandler(path, encoding="utf-8")
    logger.addHandler(handler)
    return MLLogger(logger, root_dir=str(Path(__file__).resolve().parent)), handler


def write_run(path: Path, experiment: Experiment, last_eval: int, start_ms: int, rng: random.Random) -> int:
    """Returns the time at which the run stopped."""
    log, handler = open_log(path)
    settings = {
        "cache_clear": True,
        "submission_benchmark": experiment.benchmark,
        "submission_division": "closed",
        "submission_org": "generated sample",
        "submission_platform": "generated machine",
        "seed": rng.randrange(2**31),
        "global_batch_size": experiment.batch_size,
        "opt_base_learning_rate": experiment.learning_rate,
        "opt_learning_rate_warmup_samples": 4096,
        "gradient_accumulation_steps": 1,
        **REQUIRED_SETTINGS[experiment.benchmark],
    }
    log.start("init_start", time_ms=start_ms)
    for key, value in settings.items():
        log.event(key, value, time_ms=start_ms)
    now = start_ms + 90_000
    log.end("init_stop", time_ms=now)
    log.start("run_start", time_ms=now)
    needed, speed = last_eval - rng.uniform(0.05, 0.95), experiment.samples_per_second * rng.gauss(1, 0.004)
    for number in range(1, last_eval + 1):
        position = {"samples_count": number * experiment.eval_interval}
        log.start("block_start", metadata={"samples_count": (number - 1) * experiment.eval_interval}, time_ms=now)
        now += round(1000 * experiment.eval_interval / speed)
        log.end("block_stop", metadata=position, time_ms=now)
        for quality, metadata in experiment.qualities(number / needed):
            log.event("eval_accuracy", round(quality, 5), position | metadata, time_ms=now)
    log.end("run_stop", metadata={"status": "success"}, time_ms=now)
    handler.close()
    return now


def make_scratch(folder: Path) -> None:
    """Two experiments whose jobs are under way, and a launch that logged nothing."""
    jobs = [
        (llama(32, 46, [15, 14, 15, 15, 14, 15]), [None, None, None, 11, 8, 1]),
        (llama(48, 61, [12, 13], learning_rate=0.0016), [8, 6]),
    ]
    rng, number = random.Random("scratch"), 4410
    folder.mkdir(parents=True, exist_ok=True)
    for experiment, evals_so_far in jobs:
        for last_eval, seen in zip(experiment.last_evals, evals_so_far, strict=True):
            number += 1
            path = folder / f"job-{number}.out"
            write_run(path, experiment, last_eval, FIRST_START_MS + (number - 4410) * 600_000, rng)
            if seen:
                lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
                evals = [place for place, line in enumerate(lines) if "eval_accuracy" in line]
                path.write_text("".join(lines[: evals[seen - 1] + 1]), encoding="utf-8")
    (folder / "job-4410.out").write_text(
        NOTICE + "The job was cancelled before it logged an event.\n", encoding="utf-8"
    )


def write_reference_run(path: Path, experiment: Experiment, last_eval: int, start_ms: int, rng: random.Random) -> int:
    """As owners log: under another spelling, and on to a stricter target. Some lack times, or a successful run_stop."""
    log, handler = open_log(path)
    number, size = int(path.stem[-2:]), experiment.batch_size
    settings = {
        "seed": rng.randrange(2**15),
        "global_batch_size": size,
        "gradient_accumulation_steps": 1,
        "opt_name": "adamw",
        "opt_base_learning_rate": 0.0008,
        "opt_learning_rate_warmup_steps": 96,
        "submission_benchmark": experiment.benchmark.replace("_", "-").upper(),
        "submission_org": "generated sample",
    }
    timed = number % 4 != 3
    now = start_ms if timed else 0
    for _rank in range(2):
        log.start("init_start", time_ms=now)
    for key, value in settings.items():
        log.event(key, value, time_ms=now)
    log.start("run_start", time_ms=now)
    needed, evals, quality = last_eval - rng.uniform(0.05, 0.95), 0, float("inf")
    while quality > 3.22:
        evals += 1
        now += timed * round(1000 * experiment.eval_interval / experiment.samples_per_second)
        ((quality, _),) = experiment.qualities(evals / needed)
        log.event("eval_accuracy", round(quality, 5), {"samples_count": evals * experiment.eval_interval}, time_ms=now)
    if number % 5 != 2:
        log.end("run_stop", metadata={"status": "aborted" if number == 9 else "success"}, time_ms=now)
    handler.close()
    path.write_text(path.read_text(encoding="utf-8").replace('"time_ms": 0, ', ""), encoding="utf-8")
    return max(now, start_ms)


def make(target: Path) -> None:
    make_scratch(target / "scratch")
    for name, experiment in EXPERIMENTS.items():
        rng, now = random.Random(name), FIRST_START_MS
        numbers = list(range(len(experiment.last_evals)))
        if experiment.shuffled:
            rng.shuffle(numbers)
        (target / name).mkdir(parents=True, exist_ok=True)
        write = write_reference_run if name == "reference" else write_run
        for number, last_eval in zip(numbers, experiment.last_evals, strict=True):
            now = write(target / name / experiment.file_name.format(number), experiment, last_eval, now, rng) + 600_000


if __name__ == "__main__":
    make(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "sample_logs")
