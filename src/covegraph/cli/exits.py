"""How a command ends. Python, click and rich all exit with 1 on a crash, which is ours to give."""

import errno
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from covegraph.errors import CoveError
from covegraph.text.terminal import printable, printable_line

# 1 is kept for "the text does not hold", so that CI can tell it from a failure.
REFUTED, FAILED, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130


@contextmanager
def reporting_failures() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()  # a full disk may show only now
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        _stop("Interrupted.", INTERRUPTED)
    except SystemExit as stop:
        cause = stop.__context__  # rich exits on a broken pipe
        if stop.code == REFUTED and isinstance(cause, OSError):
            _fail(cause)
        if isinstance(stop.code, str):
            _fail(stop)
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        _fail(error)


def _fail(error: BaseException) -> NoReturn:
    trace = "".join(traceback.format_exception(error)) if os.environ.get("COVE_TRACEBACK") else ""
    _stop(f"{trace}Error: {_explained(error)}", FAILED)


def _explained(error: BaseException) -> str:
    match error:
        case CoveError():
            return str(error)
        case MemoryError():
            return "Out of memory. Allow more, or split the input."
        case OSError(filename=name) if name is not None:
            return f"Cannot use {name}: {error.strerror}. Check the path."
        case OSError() if isinstance(error, BrokenPipeError) or error.errno == errno.ENOSPC:
            return f"Cannot write the output: {error.strerror}. Send it somewhere else."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return printable_line(
        f"{frame.filename}:{frame.lineno}: unexpected {type(error).__name__}: {error}. "
        "Set COVE_TRACEBACK=1 to see how it came about."
    )


def _stop(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(printable(message), err=True)  # it may quote a server or a file
    for stream in filter(None, [sys.stdout, sys.stderr]):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
