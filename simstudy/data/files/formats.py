"""Which reader a file needs, and the limits that hold for all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from simstudy.core.errors import InputError
from simstudy.data.files.delimited import read_delimited
from simstudy.data.files.raw import Options, Raw, listing, matching
from simstudy.data.files.rfiles import load_r_file
from simstudy.data.files.workbook import read_workbook
from simstudy.data.null import check_size

MAX_FILE_BYTES = 10_000_000_000
_FOREIGN = {".xls", ".xlsb", ".ods", ".numbers", ".sav", ".dta", ".sas7bdat", ".json", ".zip", ".xz", ".pdf"}


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror or error}).") from None


def read_raw(path: Path, options: Options) -> Raw:
    """Read a file by its extension; an unknown one is taken for delimited text."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError("it is not a file." if path.exists() else "there is no such file.")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"it has {size / 1e9:.0f} GB, and the limit is {MAX_FILE_BYTES / 1e9:.0f} GB.")
    if suffix in _FOREIGN:
        raise InputError(f"{suffix} files are not read. Save the table as CSV, xlsx, Parquet or .rds.")
    if suffix in {".xlsx", ".xlsm"}:
        raw = read_workbook(path, options)
    elif suffix in {".parquet", ".pq"}:
        raw = _read_parquet(path)
    elif suffix in {".rds", ".rdata", ".rda"}:
        raw = _from_frame(choose_frame(load_r_file(path), options))
    else:
        raw = read_delimited(path, options)
    if not raw.columns or not len(raw.columns[0]):
        raise InputError("there are no rows below its header.")
    check_size(len(raw.columns[0]), len(raw.columns))
    return raw


def _read_parquet(path: Path) -> Raw:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            return _from_frame(file.read().to_pandas(split_blocks=True))
    except pa.ArrowException as error:
        raise InputError(f"it is not a readable Parquet file ({error}).") from None


def choose_frame(content: Any, options: Options) -> pd.DataFrame:
    objects = content if isinstance(content, dict) else {"": content}
    frames = {str(name): value for name, value in objects.items() if isinstance(value, pd.DataFrame)}
    names = list(frames)
    if not frames:
        raise InputError(
            "there is no data frame in it. In R, save as.data.frame() of the table with saveRDS."
        )
    if options.sheet is not None:
        chosen = [names[i] for i in matching(str(options.sheet), names)]
    else:
        chosen = [
            name for name in names if matching(options.target or "", list(frames[name].columns))
        ] or names
    if len(chosen) != 1:
        raise InputError(f"it holds the data frames {listing(names)}. Choose one with sheet= (--sheet).")
    return frames[chosen[0]]


def _from_frame(frame: pd.DataFrame) -> Raw:
    """An index that has a name becomes the first columns, so that it can serve as target or group."""
    index = [frame.index.get_level_values(i) for i, name in enumerate(frame.index.names) if name is not None]
    named = [*((level.name, level.to_series()) for level in index), *frame.items()]
    names = [str(name).strip() for name, _ in named]
    return Raw(names, [_values(column) for _, column in named], row_names=len(index))


def _values(column: pd.Series) -> Any:
    if column.dtype.kind == "O" and infer_dtype(column) == "string":
        return pa.table({"text": column})["text"].cast(pa.string())
    return column.array if isinstance(column.dtype, pd.api.extensions.ExtensionDtype) else column.to_numpy()
