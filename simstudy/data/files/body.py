"""The rows below the header of a delimited file. pyarrow parses them, a block at a time."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from simstudy.core.errors import InputError
from simstudy.data.files.numbers import EXACT_BELOW, PlainColumns, as_integers
from simstudy.data.null import check_size

_BLOCK_BYTES = 1 << 20
_BLOCK_BYTES_PER_COLUMN = 10_000


class Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    separator: str
    header: Record
    width: int

    def body(self) -> Iterator[Record]:
        """The rows below the header, read again slowly so that a message can name a line."""
        with open_text(self.path, self.encoding) as lines:
            found = records(lines, self.separator)
            yield from (record for record in found if record.first_line > self.header.last_line)

    def place(self, position: int) -> str:
        """The line of a row."""
        return f"line {next(islice(self.body(), position, None)).first_line}"


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.input_stream(path), encoding, newline="")


def records(lines: Any, separator: str) -> Iterator[Record]:
    """The rows that are not blank."""
    reader = csv.reader(lines, delimiter=separator)
    first_line = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield Record(first_line, reader.line_num, cells)
        first_line = reader.line_num + 1


def read_body(layout: Layout, plain: PlainColumns) -> list[Any]:
    """The columns: the `plain` ones as numbers, unless a row further down needs its text, and the rest as text."""
    if plain.whole:
        with suppress(pa.ArrowInvalid):
            columns = _columns(layout, plain)
            # NA and an empty cell are both NaN by now, and floats would merge long identifiers.
            if not _blank_rows(columns).any() and not any(
                _is_long(columns[j]) for j in plain.whole if plain.whole[j]
            ):
                return columns
    try:
        columns = _columns(layout, PlainColumns({}))
    except pa.ArrowInvalid as error:
        raise _explained(error, layout) from None
    blank = _blank_rows(columns)
    return [column.filter(pa.array(~blank)) for column in columns] if blank.any() else columns


def _columns(layout: Layout, plain: PlainColumns) -> list[Any]:
    batches, rows = [], 0
    with _reader(layout, plain) as reader:
        for batch in reader:
            batches.append(batch)
            check_size(rows := rows + len(batch), layout.width)
        texts = [j for j in range(layout.width) if j not in plain.whole]
        table = pa.Table.from_batches(
            [batch.select(texts) for batch in batches], pa.schema(map(reader.schema.field, texts))
        )
    columns = dict(zip(texts, table.columns, strict=True))
    if plain.whole:
        columns |= zip(plain.whole, _drained(batches, list(plain.whole)), strict=True)
    for j in filter(plain.whole.get, plain.whole):
        columns[j] = as_integers(columns[j])
    return [columns[j] for j in range(layout.width)]


def _reader(layout: Layout, plain: PlainColumns) -> Any:
    number, text = pa.float64(), pa.string()
    types = {str(j): number if j in plain.whole else text for j in range(layout.width)}
    reading = pyarrow.csv.ReadOptions(
        use_threads=False,
        column_names=list(types),
        skip_rows=layout.header.last_line,
        encoding="utf8" if layout.encoding == "utf-8-sig" else layout.encoding,
        block_size=min(max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * layout.width), 1 << 30),
    )
    no_marks = str.maketrans("", "", f'"{layout.separator}')
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator,
        newlines_in_values=True,
        invalid_row_handler=lambda row: "error" if row.text.translate(no_marks).strip() else "skip",
    )
    # Text keeps its words for missing, as notes quote them. Where no mark is proven, 1.234 must not parse.
    converting = pyarrow.csv.ConvertOptions(
        column_types=types,
        null_values=list(plain.missing),
        strings_can_be_null=not plain.whole,
        decimal_point=plain.mark or "\x01",
    )
    return pyarrow.csv.open_csv(layout.path, reading, parsing, converting)


def _drained(batches: list[Any], positions: Sequence[int]) -> np.ndarray:
    """Columns of floats as the lines of a matrix. Each batch is freed once copied, so they are held only once."""
    end = sum(map(len, batches))
    matrix = np.empty((len(positions), end))
    while batches:
        batch = batches.pop()
        if len(batch):
            tensor = batch.select(positions).to_tensor(null_to_nan=True, row_major=False)
            matrix[:, end - len(batch) : end] = tensor.to_numpy().T
        end -= len(batch)
        if len(batches) % 16 == 15:
            pa.default_memory_pool().release_unused()
    return matrix


def _is_long(numbers: np.ndarray) -> bool:
    return numbers.dtype.kind == "f" and bool(np.abs(numbers).max(initial=0) >= EXACT_BELOW)


def _blank_rows(columns: list[Any]) -> np.ndarray:
    blank = np.ones(len(columns[0]), bool)
    for column in sorted(columns, key=lambda column: not isinstance(column, np.ndarray)):
        if isinstance(column, np.ndarray):
            blank &= np.isnan(column)
        else:
            blank &= pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True).to_numpy()
        if not blank.any():
            break
    return blank


def _explained(error: Exception, layout: Layout) -> InputError:
    with closing(layout.body()) as body:  # type: ignore[type-var]
        uneven = next((record for record in body if len(record.cells) != layout.width), None)
    if uneven is None:
        return InputError(f"it cannot be read as a table ({error}).")
    cure = (
        "Mend that line, or delete it if it is not data."
        if len(uneven.cells) < layout.width
        else f"Put quotes around any value that holds {layout.separator!r}."
    )
    return InputError(
        f"the header has {layout.width} fields, but line {uneven.first_line} has {len(uneven.cells)}. {cure}"
    )
