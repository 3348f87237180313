"""How a command ends: plain notes and errors on standard error, and the exit status."""

import atexit
import gc
import os
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from simstudy.cli.output import note
from simstudy.core.errors import InputError, StudyWarning
from simstudy.core.text import inert

_BAD_INPUT = 2
_CRASHED = 70  # Python's own 1 would read as a check that found a fault
# Shells report death by a signal as 128 plus its number.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def run(app: typer.Typer, name: str, args: Sequence[str] | None = None) -> None:
    """Run a Typer app and exit, with no traceback for anything that is the user's to mend."""
    atexit.register(gc.freeze)  # spares the last search for garbage among the libraries' objects
    try:
        with _warnings_as_notes():
            try:
                app(args, prog_name=name)
            except SystemExit as ending:
                # Typer turns a closed pipe into status 1, which here means that a check found a fault.
                if isinstance(ending.__context__, BrokenPipeError):
                    raise ending.__context__ from None
                sys.stdout.flush()
                raise
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # Python flushes once more on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError as error:
        _fail(f"There is not enough memory for this job. Make it smaller, or use fewer workers. {error}")
    except Exception:
        traceback.print_exc()
        sys.exit(_CRASHED)


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Imports make lasting objects. Searching them for garbage would take a sixth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _fail(message: str) -> None:
    print(f"Error: {inert(message)}".rstrip(), file=sys.stderr)
    sys.exit(_BAD_INPUT)


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    show_others = warnings.showwarning
    shown = set()

    def show(message: Warning | str, category: type[Warning], *details: Any, **named: Any) -> None:
        if not issubclass(category, StudyWarning):
            show_others(message, category, *details, **named)
        elif str(message) not in shown:
            shown.add(str(message))
            note(str(message))

    with warnings.catch_warnings(action="always", category=StudyWarning):
        warnings.showwarning = show
        yield
