"""The one embedded R of this process."""

import atexit
import os
import signal
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from simstudy.core.errors import InputError

# R is single-threaded, so everything that touches an R object holds this.
LOCK = threading.RLock()

_GET_R = (
    "Install R from https://cran.r-project.org (Debian and Ubuntu: apt install r-base-dev), "
    "and put it on PATH or set R_HOME."
)


class RError(RuntimeError):
    """An error raised in R, with R's message."""


class RMissingError(InputError):
    """R, rpy2 or an R package is not installed. The message says how to get it."""


@cache
def rinterface() -> Any:
    """rpy2's low level with R started. Unlike the high level it has no conversion rules to set per thread."""
    try:
        from rpy2 import situation
    except ImportError as error:
        raise RMissingError(
            f'Running R needs rpy2: in your clone of simstudy, run pip install ".[r]". It needs R first. {_GET_R}'
        ) from error
    with LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Environment variable|R is not initialized by the main thread")
        if situation.get_r_home() is None:
            raise RMissingError(f"R was not found. {_GET_R}")
        try:
            from rpy2 import rinterface

            if not rinterface.embedded.isinitialized():
                _start(rinterface)
        except Exception as error:
            raise RMissingError(
                f"rpy2 could not start the R in {situation.get_r_home()}: {error}\n{_GET_R} "
                "Then reinstall rpy2; `python -m rpy2.situation` shows what it finds."
            ) from error
    return rinterface


def _start(rinterface: Any) -> None:
    on_interrupt, libraries = signal.getsignal(signal.SIGINT), os.environ.get("LD_LIBRARY_PATH")
    if rinterface.initr():
        atexit.register(rinterface.endr, 0)  # Removes R's temporary folder.
    # R puts the system's libraries first, and a worker started later would load another Python's.
    os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ.update({} if libraries is None else {"LD_LIBRARY_PATH": libraries})
    # rpy2 resets the handler, which a running study relies on to stop cleanly.
    if on_interrupt is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, on_interrupt)


@cache
def runtime(name: str) -> Any:
    """A function of runtime.R."""
    return _runtime()[name]


@cache
def _runtime() -> Any:
    r = rinterface()
    scope = r.baseenv["new.env"](parent=r.baseenv)
    r.evalr(Path(__file__).with_name("runtime.R").read_text(encoding="utf-8"), envir=scope)
    return scope


def missing_package(name: str) -> RMissingError:
    """The error for an R package that is not installed."""
    if name == "DMwR":
        return RMissingError(
            "The R package DMwR is not installed, and CRAN has archived it. In R, run "
            'install.packages("remotes"); remotes::install_version("DMwR", "0.4.1"). '
            "r_compat.smote gives the same rows without it."
        )
    return RMissingError(f"The R package {name} is not installed. In R, run install.packages({name!r}).")
