"""Write reports to stdout or a file, plots to a file, and progress to a terminal, with the options for that."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rcp_checker.base.endings import format_for
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import printable
from rcp_checker.commands.options import OUTPUT, Option
from rcp_checker.mllog.parallel import Progress
from rcp_checker.report.document import Block, Tone
from rcp_checker.report.formats import FORMATS, TOOL_FORMATS, Report
from rcp_checker.report.formats.text import to_text
from rcp_checker.submission.writer import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LONG_WORK = 100
_STYLES: dict[Tone, str] = {"good": "green", "bad": "bold red", "warn": "yellow", "dim": "dim", "strong": "bold"}
_FORMAT_HELP = "Write the report in this format. By default it follows from the name given to --output, or is text."


def verbosity(help: str) -> Option:
    return Option("--verbose", help, OUTPUT)


def format_option(names: Collection[str], help: str = _FORMAT_HELP) -> Option:
    return Option("--format NAME", help, OUTPUT, choices=names)


def _picture_name(path: str) -> str:
    if os.path.splitext(path)[1].lower() not in (".svg", ".png"):
        raise UsageError(f"{path}: the name must end in .svg or .png.")
    return path


Format = Annotated[str | None, format_option(TOOL_FORMATS)]
OutputFile = Annotated[
    str | None, Option("--output FILE", "Write the report to this file, and not to stdout.", OUTPUT, writes="report")
]
Plot = Annotated[
    str | None,
    Option("--plot FILE", "Also draw a plot into this .svg or .png file.", OUTPUT, _picture_name, writes="report"),
]


def emit(text: str | bytes, output: str | None = None, utf8: bool = True) -> None:
    """Text for a person is encoded for the locale. Every other format is written as UTF-8."""
    if output:
        write_file(output, text if isinstance(text, str) else [text])
        return
    assert isinstance(text, str), "Destination lets a workbook go only to a file."
    try:
        if utf8 and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        # `| head` has seen enough. The exit code is still the verdict's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_text(blocks: Sequence[Block], output: str | None = None) -> None:
    emit(to_text(blocks) if output else painted(blocks), output, utf8=False)


def painted(blocks: Sequence[Block]) -> str:
    """Render the report as text, in colour if stdout supports that."""
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return to_text(blocks, _paint if coloured else None)


def _paint(text: str, tone: Tone) -> str:
    from rich.style import Style

    return Style.parse(_STYLES[tone]).render(text)


class Destination:
    """Where a report goes. Make it before the work starts, so that a wrong choice of format is refused at once."""

    def __init__(
        self, format: str | None, output: str | None, plot: str | None = None, offered: Collection[str] = TOOL_FORMATS
    ) -> None:
        self.format, self._output, self._plot = format_for(output, format, offered), output, plot
        if self.format == "xlsx" and (not output or (output != os.devnull and Path(output).is_char_device())):
            raise UsageError("A workbook cannot be shown in a terminal. Name a file, as in --output results.xlsx.")

    def show(self, outcome: Any, **details: Any) -> Any:
        """Write the outcome's report and plot, and hand the outcome back. `details` go to its view."""
        report = Report.of(outcome, self.format, **details)
        self.write(report)
        if self._plot and (figure := report.figure):
            save_plot(self._plot, figure)
        return outcome

    def write(self, report: Report) -> None:
        if self.format == "text":
            emit_text(report.document(), self._output)
        else:
            emit(FORMATS[self.format](report), self._output)
        if self._output:
            print(printable(f"Wrote {self._output}. {report.view.summary(report.outcome)}".strip()), file=sys.stderr)


def save_plot(path: str, draw: Callable[[], "Figure"]) -> None:
    from rcp_checker.report.plot.canvas import render

    write_file(path, [render(draw, os.path.splitext(path)[1][1:].lower())])


@contextlib.contextmanager
def progress_bar(label: str, least: int = LONG_WORK) -> Iterator[Progress | None]:
    """A progress bar, shown on a terminal for work of at least `least` steps.

    It uses no thread, because a thread would not survive the forking of the workers.
    """
    if not sys.stderr.isatty():
        yield None
        return
    with contextlib.ExitStack() as stack:
        advance: list[Progress] = []

        def update(done: int, total: int) -> None:
            if not advance and total >= least:
                advance.append(stack.enter_context(_bar(label)))
            if advance and (done % max(1, total // 50) == 0):
                advance[0](done, total)

        yield update


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Progress]:
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
