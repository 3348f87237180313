"""R's .rds and .RData files, read and written without R."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from simstudy.core.errors import InputError
from simstudy.core.files import replacing

# R's smallest integer is its NA.
_LARGEST_INTEGER = 2**31 - 1
_R_NA = np.array(0x7FF00000000007A2, np.uint64).view(np.float64)


def read_rds(path: str | os.PathLike[str]) -> Any:
    """Read what R's `saveRDS` wrote; an .RData file gives a dict of its objects.

    A data frame becomes a DataFrame, a factor a categorical, a named list a dict and a vector an array.
    NA stays missing: NaN in floats, `pd.NA` in other columns, and a mask in other arrays.
    """
    try:
        return load_r_file(Path(path).expanduser())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_rds(path: str | os.PathLike[str], value: Any) -> None:
    """Write a DataFrame, array, number, text, list or dict for R's `readRDS`. NaN becomes NA.

    An existing file is replaced only once the new one is whole.
    """
    import rdata

    path = Path(path).expanduser()
    writers = {
        **rdata.conversion.to_r.DEFAULT_CLASS_MAP,
        pd.Categorical: _write_factor,
        pd.DataFrame: _write_frame,
    }
    with replacing(path) as draft:
        try:
            rdata.write_rds(draft, _for_r(value), constructor_dict=writers)
        except (NotImplementedError, ValueError) as error:
            raise InputError(f"{path} cannot be written for R: {error}") from None


def load_r_file(path: Path) -> Any:
    """The content of either kind of file. Errors do not name the path."""
    import rdata

    readers = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _read_frame,
        "factor": _read_factor,
        "ordered": _read_factor,
        "Date": lambda days, _: pd.to_datetime(_doubles(days), unit="D").array,
        "POSIXct": lambda seconds, _: pd.to_datetime(_doubles(seconds), unit="s", utc=True).array,
        "integer64": _read_integer64,
        "haven_labelled_spss": _read_spss,
    }
    content = path.read_bytes()
    # rdata warns of each class that it passes over, such as a tibble's, and of the unknown extension.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            return rdata.conversion.convert(
                rdata.parser.parse_data(content), readers, default_encoding="utf-8"
            )
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(
                f"it cannot be read as R data ({error or type(error).__name__}). "
                "In R, save the data frame alone with saveRDS."
            ) from None


def _doubles(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, np.float64), np.nan)


def _read_factor(codes: Any, attributes: Mapping[str, Any]) -> Any:
    # addNA() makes NA a level, which pandas does not allow.
    levels = pd.Series(attributes["levels"], dtype=object)
    recode = np.array([-1, *np.where(levels.isna(), -1, levels.notna().cumsum() - 1)])
    names = pd.Index([str(level) for level in levels.dropna()])
    return pd.Categorical.from_codes(recode[np.ma.filled(codes, 0)], names, "ordered" in attributes["class"])


def _read_integer64(bits: Any, _: Mapping[str, Any]) -> Any:
    values = np.asarray(bits).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


def _read_spss(values: Any, attributes: Mapping[str, Any]) -> Any:
    """The codes that SPSS declares as missing are missing."""
    column = pd.Series(values)
    missing = column.isin(np.asarray(attributes.get("na_values", [])))
    if "na_range" in attributes:
        missing |= column.between(*np.asarray(attributes["na_range"]))
    return column.mask(missing).array


def _read_frame(columns: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    import rdata

    if len(columns) != len(attributes.get("names", ())):
        raise InputError("a data frame in it has two columns of one name. Rename them in R with make.unique.")
    flat = {}
    for name, column in dict(columns).items():
        if getattr(column, "ndim", 1) == 2:
            # A matrix column, as scale() leaves, is named as R prints it.
            parts = list(np.asanyarray(column).T)
            flat.update({str(name) + (f".{j + 1}" if len(parts) > 1 else ""): x for j, x in enumerate(parts)})
        else:
            flat[str(name)] = column
    frame: pd.DataFrame = rdata.conversion.dataframe_constructor(flat, attributes)
    counted = frame.index.equals(pd.RangeIndex(1, len(frame) + 1))
    return frame.reset_index(drop=True) if counted else frame


def _for_r(value: Any) -> Any:
    """The value in the few types that rdata writes faithfully."""
    if isinstance(value, dict):
        return {str(key): _for_r(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_r(item) for item in value]
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _vector(pd.Series(value))
    if isinstance(value, np.ndarray | np.generic | int | float):
        array: Any = np.ma.asarray(value)
        return _numbers(array) if array.dtype.kind in "biuf" else value
    return value


def _numbers(array: Any) -> Any:
    mask, values = np.ma.getmaskarray(array), np.ma.filled(array, 0)
    if array.dtype.kind in "iu":
        largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
        if largest > 2**53:
            raise InputError(f"R's numbers cannot hold {largest} exactly. Convert such values to text.")
        values = values.astype(np.int32 if largest <= _LARGEST_INTEGER else np.float64)
    if values.dtype.kind == "f":
        return np.where(mask | np.isnan(values), _R_NA, values.astype(np.float64))
    return np.ma.array(values, mask=mask) if mask.any() else values


def _vector(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind in "biuf":
        dtype: Any = getattr(column.dtype, "numpy_dtype", column.dtype)
        return _numbers(np.ma.array(column.to_numpy(dtype, na_value=0), mask=column.isna().to_numpy()))
    if column.notna().any() and infer_dtype(column) != "string":
        raise InputError(
            f"column {column.name!r} holds {infer_dtype(column)} values. Make it numbers or text."
        )
    return column.to_numpy(object)


def _classed(converter: Any, content: Any, attributes: dict[str, Any]) -> Any:
    import rdata

    # Content first: rdata numbers the symbols in the order in which the file holds them.
    plain = converter.convert_to_r_object(content)
    return rdata.conversion.to_r.build_r_object(
        plain.info.type,
        value=plain.value,
        is_object=True,
        attributes=converter.convert_to_r_attributes(attributes),
    )


def _write_factor(factor: Any, converter: Any) -> Any:
    codes = np.ma.masked_equal(factor.codes.astype(np.int32) + 1, 0)
    levels = np.array([str(level) for level in factor.categories], object)
    classes = np.array(["ordered", "factor"] if factor.ordered else ["factor"])
    return _classed(converter, _numbers(codes), {"levels": levels, "class": classes})


def _write_frame(frame: pd.DataFrame, converter: Any) -> Any:
    if any(name is not None for name in frame.index.names) or frame.index.nlevels > 1:
        frame = frame.reset_index()
    if infer_dtype(frame.index) == "string" and frame.index.is_unique:
        row_names = frame.index.to_numpy(object)
    else:
        row_names = np.ma.array([0, -len(frame)], np.int32, mask=[True, False])
    names = np.array([str(name) for name in frame.columns], object)
    columns = [_vector(column) for _, column in frame.items()]
    return _classed(converter, columns, {"names": names, "class": "data.frame", "row.names": row_names})
