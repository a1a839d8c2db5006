"""Tell the writer which files on a command line are to be read, and which to be written."""

from collections.abc import Iterator
from typing import Any

from rcp_checker.cli.help import GroupedHelpCommand
from rcp_checker.submission.writer import Output, guarded

_NO_PATHS = ("BENCHMARK", "CODE", "HASH", "KEY", "NAME", "R", "TEXT")
"""The values of parameters with these metavars are words, even if a file happens to have such a name."""


class TargetPath(str):
    """The value of an option that names a file for a report or a plot."""


class RcpTargetPath(TargetPath):
    """The value of an option that names an RCP file. The library writes that, and guards it."""


class GuardedCommand(GroupedHelpCommand):
    """The class of every command."""

    def invoke(self, ctx: Any) -> Any:
        given = [(each, value) for each in self.params for value in _texts(ctx.params.get(each.name or ""))]
        outputs = [Output(each.opts[0], value) for each, value in given if type(value) is TargetPath]
        inputs = [value for each, value in given if not isinstance(value, TargetPath) and each.metavar not in _NO_PATHS]
        with guarded(outputs, inputs, writes_scaling=bool(ctx.params.get("write_scaling"))):
            return super().invoke(ctx)


def _texts(value: object) -> Iterator[str]:
    return (each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, str))
