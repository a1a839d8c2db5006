"""`rcp-tool runs --watch`: a live table on a terminal, changes to a pipe, or a file that is kept current."""

import contextlib
import json
import os
import select
import sys
import time
from collections.abc import Callable, Iterator

from rcp_checker.base.structs import replace
from rcp_checker.base.words import printable
from rcp_checker.cli.output import emit, painted
from rcp_checker.commands.runs import Monitor, Runs
from rcp_checker.commands.watch import REFRESH_SECONDS, refreshes
from rcp_checker.report.document import Para
from rcp_checker.report.fitting import fitted
from rcp_checker.report.formats import FORMATS, Report
from rcp_checker.report.views.runs import runs_blocks
from rcp_checker.report.views.runs_answer import runs_totals
from rcp_checker.report.views.watch import state_lines

STOPPED = "The watch was stopped at {}. This report shows the runs as they were then, and is no longer kept current."

Show = Callable[[Runs, bool], None]
"""It is called with each outcome, and with whether that is the last."""


def follow(monitor: Monitor, format: str, output: str | None, verbose: bool, gate: bool) -> Runs:
    """With `gate` nothing goes to stdout, as the gate's one line is to follow."""
    with _display(format, output, verbose, quiet=gate) as show, _reader_probe() as reader_is_gone:
        for outcome, last in refreshes(monitor, until_gate=gate):
            show(_without(outcome, output), last)
            if reader_is_gone():
                break
    return outcome


@contextlib.contextmanager
def _reader_probe() -> Iterator[Callable[[], bool]]:
    """Tell whether stdout has lost its reader, as after `| head -1`. A write would tell too, but none may be due."""
    try:
        poll, descriptor = select.poll(), os.dup(sys.stdout.fileno())  # `emit` replaces a stdout that is broken.
    except (AttributeError, OSError):  # Windows has no poll, and a stdout in memory has no descriptor.
        yield lambda: False
        return
    poll.register(descriptor, 0)
    try:
        yield lambda: any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))
    finally:
        os.close(descriptor)


def _without(outcome: Runs, output: str | None) -> Runs:
    """The report that the watch itself writes does not count as a change in the folder."""
    own = os.path.relpath(output, outcome.path) if output else None
    return replace(outcome, ignored=tuple(each for each in outcome.ignored if each.file != own))


@contextlib.contextmanager
def _display(format: str, output: str | None, verbose: bool, quiet: bool) -> Iterator[Show]:
    if quiet or output or format != "text" or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        with contextlib.closing(_ChangePrinter(format, output, verbose, quiet)) as changes:
            yield changes.show
        return
    from rich.live import Live
    from rich.text import Text

    def show(outcome: Runs, last: bool) -> None:
        blocks, (width, height) = runs_blocks(outcome, verbose), live.console.size
        shown = blocks if last else fitted(blocks, width, height - 1)  # The last report may scroll, and stays whole.
        live.update(Text.from_ansi(painted(shown).rstrip()), refresh=not last)

    with Live(auto_refresh=False) as live:
        yield show


class _ChangePrinter:
    """Text begins with the whole report, and goes on with a line for each change. JSON has a line for each report."""

    def __init__(self, format: str, output: str | None, verbose: bool, quiet: bool) -> None:
        self._format, self._output, self._verbose, self._quiet = format, output, verbose, quiet
        self._lines: dict[str, str] | None = None
        self._written: str | bytes = ""
        self._unfinished: Runs | None = None

    def show(self, outcome: Runs, last: bool) -> None:
        self._unfinished = outcome
        reload_seconds = REFRESH_SECONDS if self._output and not last else None
        report = Report.of(outcome, self._format, verbose=self._verbose)._replace(reload_seconds=reload_seconds)
        if self._output and (text := FORMATS[self._format](report)) != self._written:
            emit(text, self._output)
            self._written = text
        self._unfinished = None if last else outcome
        before, self._lines = self._lines, state_lines(outcome)
        if before == self._lines or self._quiet:
            return
        if self._format == "json" and not self._output:
            emit(json.dumps(outcome.to_dict(), allow_nan=False) + "\n")
        elif before is None:
            emit(FORMATS["text" if self._output else self._format](report), utf8=False)
        else:
            changes = [*_changes(before, self._lines), *([runs_totals(outcome)] if last else [])]
            emit("".join(f"{time.strftime('%H:%M:%S')} {printable(line)}\n" for line in changes), utf8=False)

    def close(self) -> None:
        """If the watch ends while runs are live, the file says so, and a page stops reloading."""
        if self._output and (outcome := self._unfinished):
            notice = Para(STOPPED.format(time.strftime("%Y-%m-%d %H:%M:%S %Z")), "warn")
            document = Report.of(outcome, self._format, verbose=self._verbose).document
            report = Report(outcome, lambda: [notice, *document()])
            emit(FORMATS[self._format](report), self._output)


def _changes(before: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    yield from (f"{subject}: gone" for subject, line in before.items() if line and subject not in now)
    yield from (
        f"{subject}: {line}" if line else subject for subject, line in now.items() if before.get(subject) != line
    )
