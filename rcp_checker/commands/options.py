"""How an option is declared, the options that commands share, and the checks of their values.

A command's signature is the only list of its options. The command line offers each parameter that is annotated with an
`Option`, with the parameter's default.
"""

import contextlib
import math
from collections.abc import Callable, Collection, Iterable
from typing import Annotated, Any, Literal, NamedTuple, get_args

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import quoted, unknown
from rcp_checker.stats.official import Method

DATA = "Rules and reference data"
READING = "How logs are read"
ACCEPTANCE = "What counts as acceptable"
OUTPUT = "Output"


class Option(NamedTuple):
    name: str
    """`--flag VALUE`, `--flag` for a switch, or `VALUE` for an argument. A switch reverses its parameter's default."""
    help: str = ""
    """An option without help is hidden."""
    group: str = "Main options"
    """Its heading in `--help`."""
    parse: Callable[[str], Any] = str
    choices: Collection[str] = ()
    repeats: bool = False
    optional: bool = False
    """Whether an argument without a default may be left out."""
    writes: Literal["report", "rcps"] | None = None
    """What the named file will hold, if the command writes it."""

    def __repr__(self) -> str:
        """Python's `help` shows this in the signature."""
        return repr(f"{self.name}: {self.help}")


Names = str | Iterable[str]

Ruleset = Annotated[
    str | None,
    Option(
        "--ruleset R",
        "Apply the rules of this round, such as 5.1. By default the round is taken from the path, or is the newest.",
        DATA,
    ),
]
MethodName = Annotated[
    Method,
    Option(
        "--method NAME",
        "Follow the official tool, or the written rules where they differ.",
        DATA,
        choices=get_args(Method),
    ),
]
Rcps = Annotated[
    PathLike | None, Option("--rcps PATH", "Use the RCPs in this file, folder or checkout of mlcommons/logging.", DATA)
]
Rules = Annotated[
    PathLike | None,
    Option(
        "--rules PATH",
        "Use the compliance rules in this checkout of mlcommons/logging, and not the installed ones. "
        "The rules hold code, which is run.",
        DATA,
    ),
]
Benchmarks = Annotated[
    PathLike | None, Option("--benchmarks FILE", "Add the benchmarks that this TOML file describes.", DATA)
]
Prune = Annotated[bool, Option("--no-prune", "Use every RCP, including those that the official tool prunes.", DATA)]
PeersPath = Annotated[
    PathLike | None,
    Option("--peers PATH", "Compare with the results or runs in this folder, and not with the shipped peers.", DATA),
]
Running = Annotated[
    bool | None,
    Option(
        "--running/--no-running",
        "Say whether the logs without a run_stop belong to jobs that are still running. "
        "By default the age of each log's last event decides.",
        READING,
    ),
]
TrainSamples = Annotated[
    bool, Option("--bert-train-samples", "Read where a bert run converged from its last train_samples event.", READING)
]
Bypass = Annotated[
    bool, Option("--bypass", "Exit with 0 even if a result fails the RCP test or has no RCP.", ACCEPTANCE)
]
SeedBypass = Annotated[
    bool, Option("--seed-checker-bypass", "Waive the seed check, as the official flag does.", ACCEPTANCE)
]
Strict = Annotated[bool, Option("--strict", "Exit with 1 on a warning too.", ACCEPTANCE)]
AsFiled = Annotated[
    bool, Option("--as-filed", "Take each factor in the results table from scaling.json, as a published table does.")
]
WriteScaling = Annotated[
    bool,
    Option("--write-scaling", "Write scaling.json for each passing result whose scaling factor is above 1.", OUTPUT),
]
Force = Annotated[bool, Option("--force", "Let --write-scaling change or remove a scaling.json that differs.", OUTPUT)]
EvalInterval = Annotated[
    float | None,
    Option(
        "--eval-interval N",
        "Forecast for evals that are N apart, in the benchmark's unit, such as samples.",
        parse=float,
    ),
]
LogsBenchmark = Annotated[
    str | None, Option("--benchmark NAME", "Say which benchmark the logs are of, if they call it by another name.")
]


def percentage(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (number := float(text.removesuffix("%"))) < math.inf:
            return number
    raise UsageError(f"{quoted(text)} is not a percentage of 0 or more.")


def as_names(given: Names | None, kind: str = "", valid: Collection[str] | None = None) -> list[str]:
    """A repeatable option takes one name, or several."""
    names = [given] if isinstance(given, str) else list(given or ())
    for name in names:
        if valid is not None and name not in valid:
            raise UsageError(unknown(kind, name, valid))
    return names


def as_batch_sizes(given: int | Iterable[int] | None) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [] if given is None else [given]
    for size in sizes:
        if isinstance(size, str) or not 1 <= size <= 10**12 or size != int(size):
            raise UsageError(f"The batch size is {size!r}, but must be a positive whole number.")
    return list(map(int, sizes))


def require_interval(eval_interval: float | None) -> None:
    if eval_interval is not None and not (math.isfinite(eval_interval) and eval_interval >= 0.001):
        raise UsageError(f"The eval interval is {eval_interval:g}, but must be a number, 0.001 or more.")


def require_write_scaling(write_scaling: bool, force: bool) -> None:
    if force and not write_scaling:
        raise UsageError("--force goes with --write-scaling.")


def prunes(rcp_pass: str) -> bool:
    """The official tool's option. The last name is its function's default, though that tool crashes on it."""
    names = {"pruned_rcps": True, "full_rcps": False, "full_rcp": False}
    if rcp_pass not in names:
        raise UsageError(unknown("rcp_pass", rcp_pass, names))
    return names[rcp_pass]
