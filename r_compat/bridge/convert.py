"""Values to R and back. Text crosses as data and is never parsed."""

import pickle
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from r_compat.bridge.session import LOCK, rinterface
from simstudy.core.errors import InputError

_NA_INTEGER = -(2**31)
_NA_REAL = np.array(0x7FF80000000007A2).view(np.float64)
_NUMBERS = {"integer", "integer-na", "floating", "mixed-integer-float", "decimal"}


class RObject:
    """An R value with no Python equivalent, such as a fitted model. It pickles, and goes back to R as it was."""

    def __init__(self, sexp: Any) -> None:
        self.sexp = sexp

    def __repr__(self) -> str:
        with LOCK:
            return f"<R object of class {', '.join(self.sexp.rclass)}>"

    def __getstate__(self) -> bytes:
        with LOCK:
            return pickle.dumps(self.sexp)

    def __setstate__(self, state: bytes) -> None:
        with LOCK:
            rinterface()  # rpy2 can unpickle only once R runs, which in a fresh worker it does not.
            self.sexp = pickle.loads(state)


def to_r(value: Any) -> Any:
    """The R value for a Python one. A lone integer becomes a double, as it is when typed in R."""
    r = rinterface()
    if isinstance(value, RObject):
        return value.sexp
    if value is None:
        return r.NULL
    if isinstance(value, str):
        return _strings([value])
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        return _doubles(np.array([value]))
    if isinstance(value, pd.DataFrame):
        frame = r_list((_vector(column) for _, column in value.items()), value.columns)
        frame.do_slot_assign(
            "row.names", _from_buffer(r.IntSexpVector, np.array([_NA_INTEGER, -len(value)], np.int32))
        )
        frame.rclass = _strings(["data.frame"])
        return frame
    if isinstance(value, Mapping):
        return r_list(value.values(), value)
    if isinstance(value, list | tuple):
        scalars = np.fromiter(value, object)
        if infer_dtype(scalars) not in {*_NUMBERS, "boolean", "string"}:
            return r_list(value)
        value = scalars
    if isinstance(value, np.ndarray) and value.ndim > 1:
        array = _vector(value.ravel("F"))
        array.do_slot_assign("dim", _vector(np.array(value.shape)))
        return array
    if isinstance(value, np.ndarray | np.generic | bool | range | pd.api.typing.NAType):
        return _vector(np.atleast_1d(value))  # type: ignore[arg-type]
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _vector(value)
    if isinstance(value, r.Sexp):
        return value
    raise InputError(
        f"A {type(value).__name__} cannot go to R. Pass numbers, text, arrays, tables, lists or dicts."
    )


def r_list(values: Iterable[Any], names: Iterable[Any] | None = None) -> Any:
    """An R list. A name may repeat or be empty."""
    result = rinterface().ListSexpVector([to_r(value) for value in values])
    if names is not None:
        result.do_slot_assign("names", _strings([str(name) for name in names]))
    return result


def _vector(values: Any) -> Any:
    r = rinterface()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _factor(pd.Categorical(values))
    if values.dtype.kind == "f":
        return _doubles(values)
    kind, missing = infer_dtype(values), np.asarray(pd.isna(values))
    if kind == "string":
        return _strings(np.where(missing, None, np.asarray(values, object)).tolist())  # type: ignore[call-overload]
    if kind not in {*_NUMBERS, "boolean"} and not missing.all():
        raise InputError(f"R cannot take {kind} values in one vector. Make them all numbers or all text.")
    numbers = np.full(len(values), np.nan)
    numbers[~missing] = values[~missing]
    whole = kind.startswith("integer")
    if whole and (abs(numbers) >= 2**53).any():
        raise InputError("R would round integers as large as 2^53. Pass them as text.")
    if kind in _NUMBERS and (not whole or (abs(numbers) >= 2**31).any()):
        return _doubles(numbers)
    numbers[missing] = _NA_INTEGER
    return _from_buffer(r.IntSexpVector if kind in _NUMBERS else r.BoolSexpVector, numbers.astype(np.int32))


def _factor(values: pd.Categorical) -> Any:
    codes = np.where(values.codes < 0, _NA_INTEGER, values.codes.astype(np.int32) + 1)
    factor = _from_buffer(rinterface().IntSexpVector, codes)
    factor.do_slot_assign("levels", _strings(level_names(values.categories)))
    factor.rclass = _strings(["ordered", "factor"] if values.ordered else ["factor"])
    return factor


def level_names(levels: Iterable[Any]) -> list[str]:
    """Levels as the text that R needs."""
    names = [str(level) for level in levels]
    if len(set(names)) < len(names):
        raise InputError(f"R's levels are text, and some of these read alike: {list(levels)}. Rename them.")
    return names


def _doubles(values: Any) -> Any:
    numbers = np.asarray(values, np.float64)
    return _from_buffer(rinterface().FloatSexpVector, np.where(np.isnan(numbers), _NA_REAL, numbers))


def _strings(texts: list[Any]) -> Any:
    if any("\0" in text for text in texts if text):
        raise InputError("R's text cannot hold the character NUL. Remove it first.")
    r = rinterface()
    return r.StrSexpVector([r.NA_Character if text is None else text for text in texts])


def _from_buffer(kind: Any, values: Any) -> Any:
    return kind.from_memoryview(memoryview(values))


def from_r(sexp: Any, scalars: bool = True) -> Any:
    """The Python value for an R one. With `scalars`, a vector of one element becomes that element."""
    r = rinterface()
    if sexp.typeof == r.RTYPES.NILSXP:
        return None
    if not isinstance(
        sexp, (r.FloatSexpVector, r.IntSexpVector, r.BoolSexpVector, r.StrSexpVector, r.ListSexpVector)
    ):
        return RObject(sexp)
    attributes = set(sexp.list_attrs())
    classes = set(sexp.do_slot("class")) - {"AsIs", "table"} if "class" in attributes else set()
    if classes and not classes & {"data.frame", "factor"}:
        return RObject(sexp)
    names = _texts(sexp.do_slot("names")) if "names" in attributes else None
    if "data.frame" in classes:
        return _frame(sexp, names or [])
    if isinstance(sexp, r.ListSexpVector):
        items = [from_r(item) for item in sexp]
        return dict(zip(names, items, strict=True)) if names and len(set(names)) == len(names) else items
    if "factor" in classes:
        levels = _texts(sexp.do_slot("levels"))
        labels = np.array([None, *levels], object)[np.maximum(_numbers(sexp), 0)]
        values: Any = pd.Categorical(labels, pd.Index(levels).dropna(), ordered="ordered" in classes)
    elif isinstance(sexp, r.StrSexpVector):
        values = np.array(_texts(sexp), object)
    elif isinstance(sexp, r.FloatSexpVector):
        values = _numbers(sexp)
        values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, on which NumPy would warn.
    else:
        values = _integers(_numbers(sexp), isinstance(sexp, r.BoolSexpVector))
    if "dim" in attributes and len(shape := tuple(sexp.do_slot("dim"))) > 1:
        return np.asarray(values).reshape(shape, order="F")
    if scalars and len(values) == 1:
        value = values.tolist()[0]
        return np.nan if value is pd.NA else value
    return pd.Series(values, names) if names and scalars else values


def _frame(sexp: Any, names: list[str | None]) -> pd.DataFrame:
    columns = dict(enumerate(from_r(column, scalars=False) for column in sexp))
    for j, column in columns.items():
        if isinstance(column, RObject) or np.ndim(column) != 1:
            raise InputError(f"Column {names[j]!r} from R must hold numbers, logicals, text or a factor.")
    return pd.DataFrame(columns).set_axis(pd.Index(names), axis="columns")


def _numbers(sexp: Any) -> Any:
    return np.asarray(sexp).flatten("F")


def _integers(values: Any, logical: bool) -> Any:
    missing = values == _NA_INTEGER
    values = values.astype(bool if logical else np.int64)
    if not missing.any():
        return values
    return (pd.arrays.BooleanArray if logical else pd.arrays.IntegerArray)(values, missing)


def _texts(sexp: Any) -> list[str | None]:
    return [text if isinstance(text, str) else None for text in sexp]
