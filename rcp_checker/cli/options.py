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
    """An option with fixed values. If the value is mistyped, the error suggests the nearest one."""

    def parse(text: str) -> str:
        if text.lower() not in names:
            raise typer.BadParameter(unknown("name", text, names))
        return text.lower()

    return typer.Option(
        flag, parser=parse, metavar="NAME", help=f"{help} The choices are: {', '.join(names)}.", **settings
    )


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
    raise typer.BadParameter(f"{quoted(text)} is not a percentage of 0 or more.")


def flag(name: str, help: str, callback: Callable[[bool], None] | None = None, **settings: Any) -> Any:
    return typer.Option(name, help=help, callback=callback, **settings)


def text(name: str, metavar: str, help: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, **settings)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rcp-check {__version__}, with the RCPs of {shipped_name()}")
        raise typer.Exit


Ruleset = Annotated[
    str | None,
    text(
        "--ruleset",
        "R",
        "Apply the rules of this round, such as 5.1. By default the round is taken from the path, or is the newest.",
    ),
]
MethodName = Annotated[
    str, choice("--method", get_args(Method), "Follow the official tool, or the written rules where they differ.")
]
Rcps = Annotated[
    str | None,
    text("--rcps", "PATH", "Use the RCPs in this file, folder or checkout of mlcommons/logging."),
]
Rules = Annotated[
    str | None,
    text(
        "--rules",
        "PATH",
        "Use the compliance rules in this checkout of mlcommons/logging, and not the installed ones. "
        "The rules hold code, which is run.",
    ),
]
Benchmarks = Annotated[str | None, text("--benchmarks", "FILE", "Add the benchmarks that this TOML file describes.")]
NoPrune = Annotated[bool, flag("--no-prune", "Use every RCP, including those that the official tool prunes.")]
Bypass = Annotated[bool, flag("--bypass", "Exit with 0 even if a result fails the RCP test or has no RCP.")]
TrainSamples = Annotated[
    bool, flag("--bert-train-samples", "Read where a bert run converged from its last train_samples event.")
]
SeedBypass = Annotated[bool, flag("--seed-checker-bypass", "Waive the seed check, as the official flag does.")]
Running = Annotated[
    bool | None,
    flag(
        "--running/--no-running",
        "Say whether the logs without a run_stop belong to jobs that are still running. "
        "By default the age of each log's last event decides.",
    ),
]
PeersPath = Annotated[
    str | None,
    text("--peers", "PATH", "Compare with the results or runs in this folder, and not with the shipped peers."),
]
Strict = Annotated[bool, flag("--strict", "Exit with 1 on a warning too.")]
EvalInterval = Annotated[
    float | None,
    text("--eval-interval", "N", "Forecast for evals that are N apart, in the benchmark's unit, such as samples."),
]
FORMAT_HELP = "Write the report in this format. By default it follows from the name given to --output, or is text."
Format = Annotated[str | None, choice("--format", TOOL_FORMATS, FORMAT_HELP)]
Output = Annotated[str | None, target("--output", "Write the report to this file, and not to stdout.")]
Plot = Annotated[str | None, target("--plot", "Also draw a plot into this .svg or .png file.", (".svg", ".png"))]
WriteScaling = Annotated[
    bool, flag("--write-scaling", "Write scaling.json for each passing result whose scaling factor is above 1.")
]
Force = Annotated[bool, flag("--force", "Let --write-scaling change or remove a scaling.json that differs.")]
Version = Annotated[bool, flag("--version", "Show the version and exit.", _print_version, is_eager=True)]


def method_of(name: str) -> Method:
    return "rules" if name == "rules" else "official"
