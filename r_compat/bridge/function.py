"""R functions, held as source text so that they pickle and a store can tell when they change."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from r_compat.bridge.convert import RObject, from_r, r_list, to_r
from r_compat.bridge.session import LOCK, RError, missing_package, rinterface, runtime
from simstudy.core.errors import InputError, StudyWarning

# Mersenne-Twister, Inversion and Rejection, with a block of words due.
_STATE_HEADER = (10403, 624)


def run(
    function: Any, args: Sequence[Any], kwargs: Mapping[str, Any] | None = None, seed: Any = None
) -> RObject:
    """Call an R function, with its errors and warnings raised in Python. `seed` may be a whole state."""
    kwargs = kwargs or {}
    with LOCK:
        r = rinterface()
        arguments = r_list([*args, *kwargs.values()], [""] * len(args) + list(kwargs))
        if isinstance(seed, np.ndarray):  # Not through `to_r`: a word may have the bits of NA.
            seed = r.IntSexpVector.from_memoryview(memoryview(seed))  # type: ignore[arg-type]
        value, warned, *failure = runtime("run")(function, arguments, to_r(seed))
        for message in warned:
            warnings.warn(f"R: {message}", StudyWarning, stacklevel=3)
        if failure:
            message, package = map(from_r, failure)
            raise missing_package(package) if package else RError(message)
        return RObject(value)


def value_of(result: RObject) -> Any:
    """The Python value of what `run` gave."""
    with LOCK:
        return from_r(result.sexp)


def defined(code: str) -> Any:
    """The function that R code ends in. The code runs once in each process, in a scope of its own."""
    if not isinstance(code, str):
        raise InputError(
            f"Give an R function as source text, such as 'function(x) mean(x)', not as a {type(code).__name__}. "
            "For a file, pass Path('file.R').read_text()."
        )
    return _defined(code)


@lru_cache(maxsize=256)
def _defined(code: str) -> Any:
    with LOCK:
        function = run(runtime("define"), [code]).sexp
        if "function" not in function.rclass:
            raise InputError(f"The R code must end in a function, but it ends in a {function.rclass[0]}.")
        return function


@dataclass(frozen=True)
class RFunction:
    """An R function to call from Python. `code` ends in the function; helpers and `library()` may come first.

    Arrays, DataFrames, categoricals, dicts and missing values are converted both ways.
    """

    code: str

    def __post_init__(self) -> None:
        defined(self.code)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return value_of(run(defined(self.code), args, kwargs))


@dataclass(frozen=True)
class RTrial:
    """An R function as the trial of `simstudy.simulate`. R's generator starts from the replication's stream.

    It gets the condition's columns by name, and returns a named list or vector, a list of those, or a data frame.
    """

    code: str

    def __post_init__(self) -> None:
        defined(self.code)

    def __call__(self, rng: np.random.Generator, /, **condition: Any) -> Any:
        # A whole state, because among 2^32 seeds a long study would meet the same one twice.
        state = rng.bit_generator.random_raw(313).view(np.int32)
        state[:2] = _STATE_HEADER
        with LOCK:
            result = run(defined(self.code), (), condition, state)
            rows = value_of(run(runtime("as_rows"), [result]))
        return rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
