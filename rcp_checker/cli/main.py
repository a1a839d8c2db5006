"""The two programs' entry points. Whatever goes wrong ends in a message and exit code 2."""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Iterator

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import printable
from rcp_checker.cli.signals import tidy_on_signals

DEBUG_VARIABLE = "RCP_CHECK_DEBUG"


def rcp_check() -> None:
    with _program("rcp-check"):
        from rcp_checker.cli.check import app

        app(prog_name="rcp-check")


def rcp_tool() -> None:
    with _program("rcp-tool"):
        from rcp_checker.cli.tool import app

        app(prog_name="rcp-tool")


@contextlib.contextmanager
def _program(name: str) -> Iterator[None]:
    # Start-up is most of a small check. No matrix is multiplied here, and imports make no garbage worth a search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with tidy_on_signals():
        try:
            yield
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            print(f"{name}: " + "\n".join(map(printable, _message(error).split("\n"))), file=sys.stderr)
            sys.exit(2)
        finally:
            gc.freeze()  # This spares the interpreter a last garbage collection as it exits.


def _message(error: Exception) -> str:
    if isinstance(error, UsageError):
        return str(error)
    if isinstance(error, OSError):
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return f"This is a fault of the tool: {error!r}. Please report it; {DEBUG_VARIABLE}=1 shows where it arose."
