"""Ctrl-C, SIGTERM and a closed terminal all end a program in the same way: it tidies up, and then leaves at once."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import NoReturn


@contextlib.contextmanager
def tidy_on_signals() -> Iterator[None]:
    """The first signal raises KeyboardInterrupt. A further Ctrl-C ends the process without waiting for the tidying.

    One handler stays in place from the first signal to the end. If Python's own came back in between, a second Ctrl-C
    at that moment would print a traceback.
    """
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        if not received:
            received.append(number)
            raise KeyboardInterrupt
        if number == signal.SIGINT:  # A repeated SIGTERM is no sign of impatience: `timeout` always sends two.
            _leave(number)

    usual = {number: signal.signal(number, handle) for number in _ending_signals()}
    try:
        yield
    finally:
        if received:
            with contextlib.suppress(OSError):
                sys.stdout.flush()
            _leave(received[0])
        for number, handler in usual.items():
            signal.signal(number, handler)


def _ending_signals() -> list[signal.Signals]:
    """A signal that `nohup` or the like has switched off stays so."""
    others = (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP"))
    return [signal.SIGINT, *(each for each in others if signal.getsignal(each) is signal.SIG_DFL)]


def _leave(number: int) -> NoReturn:
    """A usual exit would wait for the workers' logs. They end by themselves when their parent is gone."""
    if number != signal.SIGINT:  # Whoever sent the signal sees that it ended the process.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
