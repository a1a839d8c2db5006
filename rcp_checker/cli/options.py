"""The options that commands share, so that their names and help agree."""

import contextlib
import math
import os
from collections.abc import Callable, Collection
from typing import Annotated, Any, get_args

import typer

from rcp_checker.base.version import __version__
from rcp_checker.base.words import quoted, unknown
from rcp_checker.cli.guard import RcpTargetPath, TargetPath
from rcp_checker.reference.catalog import shipped_name
from rcp_checker.report.formats import TOOL_FORMATS
from rcp_checker.stats.official import Method

JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        **settings,
    )


def choice(flag: str, names: Collection[str], help: str, **settings: Any) -> Any:
    """An option with fixed values. A mistyped one gets the nearest."""

    def parse(text: str) -> str:
        if text.lower() not in names:
            raise typer.BadParameter(unknown("name", text, names))
        return text.lower()

    return typer.Option(flag, parser=parse, metavar="NAME", help=f"{help} One of: {', '.join(names)}.", **settings)


def target(flag: str, help: str, suffixes: Collection[str] = (), is_rcp_file: bool = False, **settings: Any) -> Any:
    """An option that names a file to write. `guard` refuses a file that would be lost."""

    def parse(path: str) -> str:
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise typer.BadParameter(f"{path}: name a file in a folder that exists.")
        if suffixes and os.path.splitext(path)[1].lower() not in suffixes:
            raise typer.BadParameter(f"{path}: the name must end in {' or '.join(suffixes)}.")
        return RcpTargetPath(path) if is_rcp_file else TargetPath(path)

    return typer.Option(flag, parser=parse, metavar="FILE", help=help, **settings)


def percentage(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (number := float(text.removesuffix("%"))) < math.inf:
            return number
    raise typer.BadParameter(f"{quoted(text)} is no percentage, 0 or more.")


def flag(name: str, help: str, callback: Callable[[bool], None] | None = None, **settings: Any) -> Any:
    return typer.Option(name, help=help, callback=callback, **settings)


def text(name: str, metavar: str, help: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, **settings)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rcp-check {__version__}, with the RCPs of {shipped_name()}")
        raise typer.Exit


Ruleset = Annotated[str | None, text("--ruleset", "R", "Such as 5.1. Default: from the path, else the newest.")]
MethodName = Annotated[str, choice("--method", get_args(Method), "Follow the official tool or the written rules.")]
Rcps = Annotated[
    str | None, text("--rcps", "PATH", "Newer RCPs: a file, a folder, or a checkout of mlcommons/logging.")
]
Rules = Annotated[
    str | None, text("--rules", "PATH", "A checkout of mlcommons/logging, in place of the installed rule files.")
]
Benchmarks = Annotated[str | None, text("--benchmarks", "FILE", "A table (TOML) of your own benchmarks.")]
NoPrune = Annotated[bool, flag("--no-prune", "Keep every RCP.")]
Bypass = Annotated[bool, flag("--bypass", "Let fail and missing-rcp exit with 0.")]
TrainSamples = Annotated[bool, flag("--bert-train-samples", "Take bert's value from its last train_samples event.")]
SeedBypass = Annotated[bool, flag("--seed-checker-bypass", "Waive the seed check, as the official flag does.")]
Running = Annotated[
    bool | None,
    flag("--running/--no-running", "Whether logs without a run_stop are of live jobs. Default: by their times."),
]
PeersPath = Annotated[
    str | None, text("--peers", "PATH", "A results tree, or earlier runs, in place of the shipped peers.")
]
Strict = Annotated[bool, flag("--strict", "Exit with 1 on a warning too.")]
EvalInterval = Annotated[
    float | None, text("--eval-interval", "N", "The distance between your evals, in the benchmark's unit.")
]
Format = Annotated[str | None, choice("--format", TOOL_FORMATS, "Default: as --output's name suggests, else text.")]
Output = Annotated[str | None, target("--output", "Write the report here, and not to stdout.")]
Plot = Annotated[str | None, target("--plot", "Also draw a plot, as FILE.svg or FILE.png.", (".svg", ".png"))]
WriteScaling = Annotated[bool, flag("--write-scaling", "Write scaling.json for passing results with a factor above 1.")]
Force = Annotated[bool, flag("--force", "With --write-scaling: change or remove a file that differs.")]
Version = Annotated[bool, flag("--version", "Show the version and exit.", _print_version, is_eager=True)]


def method_of(name: str) -> Method:
    return "rules" if name == "rules" else "official"
