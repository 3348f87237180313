"""Compilation options, the cache of compiled kernels, and the notice on a first run."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGES = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from ((?:simstudy|r_compat)[\w.]*) import", re.MULTILINE)
# Without Numba's runtime there is no reference counting in inner loops, and compiling takes half the time.
# No fast-math: parity with R rests on IEEE arithmetic in the written order.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It cannot allocate, so its caller passes every array."""
    if numba.config.DISABLE_JIT:  # compiled code does not warn of an overflow or a NaN either
        return np.errstate(all="ignore")(function)
    folder = _cache_root()
    if folder is None:
        return cast(Function, numba.njit(**_OPTIONS)(function))
    # Numba does not notice an edit to a callee in another file, so the folder is named by all the sources.
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder / _source_hash(function.__module__))
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous
    compiled._cache.save_overload = partial(_save_alone, compiled._cache.save_overload, folder)
    return cast(Function, compiled)


def _save_alone(save: Callable[..., None], folder: Path, *arguments: Any) -> None:
    """Two processes that save different signatures at once could file one's code under the other's."""
    from filelock import FileLock

    with FileLock(folder / "saving.lock"):
        save(*arguments)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A helper that is too small, or too hot, to be worth a call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def pasted(function: Function) -> Function:
    """A helper with one caller and large callees, which Numba would optimise again at each level of calls."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, inline="always", **_OPTIONS)(function))


@inline
def variable(number: int) -> int:
    """A constant as an argument would give the callee one more compilation, just for that value."""
    return number + 0


@cache
def _cache_root() -> Path | None:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("simstudy"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _source(module: str) -> str:
    path = _PACKAGES.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _source_hash(module: str) -> str:
    modules = [module]
    for name in modules:
        modules.extend(found for found in _OWN_IMPORT.findall(_source(name)) if found not in modules)
    return hashlib.blake2b("".join(map(_source, modules)).encode(), digest_size=8).hexdigest()


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when one of our kernels is not in the cache."""

    shown = False

    def on_start(self, started: Any) -> None:
        if self.shown or not str(started.data["dispatcher"].py_func.__module__).startswith("simstudy."):
            return
        self.shown = True
        kept = (
            "Later runs reuse it."
            if _cache_root()
            else "Set NUMBA_CACHE_DIR to a writable folder to keep it."
        )
        print(
            f"simstudy is compiling its fast code, which takes about half a minute. {kept}", file=sys.stderr
        )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
