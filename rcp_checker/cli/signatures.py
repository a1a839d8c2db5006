"""Make a command of the command line from the signatures of two functions.

One is the library's. The other adds what only a terminal has: its docstring is the command's help, its first parameter
is the library's function with the user's options bound, and it returns the exit code.
"""

import inspect
import os
from collections.abc import Callable
from functools import partial
from inspect import Parameter
from typing import Annotated, Any, get_args

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.base.version import __version__
from rcp_checker.base.words import unknown
from rcp_checker.cli.guard import GuardedCommand, RcpTargetPath, TargetPath
from rcp_checker.cli.help import ABOUT
from rcp_checker.commands.options import Option
from rcp_checker.reference.catalog import shipped_name

JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Call = partial[Any]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rcp-check {__version__}, with the RCPs of {shipped_name()}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option(
        "--version", help="Show the version and exit.", callback=_print_version, is_eager=True, rich_help_panel=ABOUT
    ),
]


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        **settings,
    )


def app_of(library: Callable[..., Any], terminal: Callable[..., int], **settings: Any) -> typer.Typer:
    accepted = inspect.signature(library).parameters
    offered = [each for each in accepted.values() if _option(each)]
    _, *own = inspect.signature(terminal).parameters.values()

    def command(**typed: Any) -> None:
        arguments = [_value(each, typed) for each in offered if each.kind is not each.KEYWORD_ONLY]
        keywords = {each.name: _value(each, typed) for each in offered if each.kind is each.KEYWORD_ONLY}
        call = partial(library, *arguments, **keywords, **({"jobs": JOBS} if "jobs" in accepted else {}))
        raise typer.Exit(terminal(call, **{each.name: _value(each, typed) for each in own}))

    parameters = [_for_typer(each) for each in (*offered, *own)]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    app = new_app()
    app.command(library.__name__, cls=GuardedCommand, help=terminal.__doc__, **settings)(command)
    return app


def _option(parameter: Parameter) -> Option | None:
    return next((each for each in get_args(parameter.annotation) if isinstance(each, Option)), None)


def _value(parameter: Parameter, typed: dict[str, Any]) -> Any:
    value = typed[parameter.name]
    if parameter.kind is parameter.VAR_POSITIONAL:
        return value or ()
    return not value if parameter.default is True else value


def _for_typer(parameter: Parameter) -> Parameter:
    if (option := _option(parameter)) is None:
        return parameter.replace(kind=parameter.KEYWORD_ONLY)
    default = None if option.optional else False if parameter.default is True else parameter.default
    kind, declaration = _declared(option)
    annotation = Annotated[list[kind] if option.repeats else kind, declaration]  # type: ignore[valid-type]
    return Parameter(parameter.name, parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _declared(option: Option) -> tuple[type, Any]:
    """The type of one value, and typer's form of the option."""
    flag, _, metavar = option.name.partition(" ")
    if not flag.startswith("--"):
        return str, typer.Argument(metavar=flag, help=option.help)
    help = option.help + " You may repeat it." * option.repeats
    help += f" The choices are: {', '.join(option.choices)}." if option.choices else ""
    declare = partial(typer.Option, flag, help=help, hidden=not option.help, rich_help_panel=option.group)
    if not metavar:
        return bool, declare()
    if option.parse in (int, float):
        return option.parse, declare(metavar=metavar)
    return str, declare(metavar=metavar, parser=lambda text: _parsed(option, str(text)))


def _parsed(option: Option, text: str) -> Any:
    if option.choices and (text := text.lower()) not in option.choices:
        raise typer.BadParameter(unknown("name", text, option.choices))
    if option.writes and (os.path.isdir(text) or not os.path.isdir(os.path.dirname(text) or ".")):
        raise typer.BadParameter(f"{text}: name a file in a folder that exists.")
    try:
        value = option.parse(text)
    except UsageError as error:
        raise typer.BadParameter(str(error)) from None
    return {"report": TargetPath, "rcps": RcpTargetPath}[option.writes](value) if option.writes else value
