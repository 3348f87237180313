"""CSV, TSV and their kin as columns of text. The first rows decide the layout, and pyarrow reads the rest."""

import codecs
import csv
import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from simstudy.core.errors import InputError
from simstudy.data.files.header import HEAD_ROWS, filled, find_header, names_target, skipped_note
from simstudy.data.files.raw import Options, Raw

# On a tie the earlier wins: a file with semicolons and decimal commas also splits evenly at its commas.
_SEPARATORS = "\t;|, "
_HEAD_CHARACTERS = 200_000
_FEWEST_HEAD_LINES = 8
_BLOCK_BYTES = 1 << 22
_BLOCK_BYTES_PER_COLUMN = 10_000


class _Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    separator: str
    header: _Record
    width: int

    def body(self) -> Iterator[_Record]:
        """The rows below the header, read again slowly so that a message can name a line."""
        with _open(self.path, self.encoding) as lines:
            records = _records(lines, self.separator)
            yield from (record for record in records if record.first_line > self.header.last_line)

    def place(self, position: int) -> str:
        """The line of a row."""
        return f"line {next(islice(self.body(), position, None)).first_line}"


def read_delimited(path: Path, options: Options) -> Raw:
    """Read a text table, which may be compressed."""
    try:
        codec = codecs.lookup(options.encoding).name
    except LookupError:
        raise InputError(f"{options.encoding!r} is no known encoding. Try cp1252 or utf-16.") from None
    try:
        return _read(path, "utf-8-sig" if codec == "utf-8" else codec, options)
    except UnicodeError:
        raise InputError(
            f"it is not {codec.upper()} text. Save it as CSV UTF-8, or name its encoding with encoding= "
            "(--encoding), such as cp1252 or utf-16."
        ) from None
    except csv.Error as error:
        raise InputError(
            f"it cannot be read as a table ({error}). Look for a quote that is not closed."
        ) from None


def _read(path: Path, encoding: str, options: Options) -> Raw:
    head = _head(path, encoding)
    separator = _separator(head, options)
    records = list(_records(head, separator))
    at = find_header([record.cells for record in records], options.target)
    header, below = records[at], [record.cells for record in records[at + 1 :]]
    if not below:
        raise InputError("there are no rows below its header.")
    names = [name.strip() for name in header.cells]
    width = mode(map(len, below))
    # R's write.table gives the row names no name; other programs end each row with a separator.
    if width == len(names) + 1 and any(row[-1].strip() for row in below if len(row) == width):
        if all(len(row) == width for row in below[:-1]) and len({row[0] for row in below}) == len(below):
            names.insert(0, "")
        else:
            width = len(names)
    elif any(filled(row[len(names) :]) for row in below) or filled(names[width:]):
        width = len(names)
    names = (names + [""] * width)[:width]
    layout = _Layout(path, encoding, separator, header, width)
    columns = _without_blank_rows(_columns(layout))
    _refuse_swallowed_rows(columns, layout)
    return Raw(names, columns, layout.place, separator, notes=skipped_note(at))


def _open(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.input_stream(path), encoding, newline="")


def _head(path: Path, encoding: str) -> list[str]:
    head: list[str] = []
    rows = characters = 0
    with _open(path, encoding) as lines:
        for line in lines:
            head.append(line)
            rows += bool(line.strip(_SEPARATORS + "\r\n"))
            characters += len(line)
            if rows >= (_FEWEST_HEAD_LINES if characters > _HEAD_CHARACTERS else HEAD_ROWS):
                break
    if "\0" in "".join(head):
        raise UnicodeError
    return head


def _records(lines: Any, separator: str) -> Iterator[_Record]:
    """The rows that are not blank."""
    reader = csv.reader(lines, delimiter=separator)
    first_line = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield _Record(first_line, reader.line_num, cells)
        first_line = reader.line_num + 1


def _separator(head: list[str], options: Options) -> str:
    """The separator that shows the target's name, and then the one that splits the most rows evenly."""
    if options.separator is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(options.separator, options.separator)
        if len(separator.encode()) != 1 or separator in '"\r\n':
            raise InputError(f"separator must be one character, such as ';' or 'tab', not {separator!r}.")
        return separator

    def merit(separator: str) -> tuple[bool, bool, bool, int]:
        try:
            rows = [record.cells for record in _records(head, separator)]
        except csv.Error:
            rows = []
        width = mode([len(row) for row in reversed(rows)] or [1])
        named = any(len(row) > 1 and names_target(row, options.target) for row in rows)
        even = sum(len(row) >= max(width - 1, 2) and filled(row[width:]) == 0 for row in rows)
        return named, width > 1, width > 1 and separator != " ", even if width > 1 else separator == ","

    text = "".join(head)
    return max((mark for mark in _SEPARATORS if mark in text or mark == ","), key=merit)


def _columns(layout: _Layout) -> list[Any]:
    keys = [str(j) for j in range(layout.width)]
    reading = pyarrow.csv.ReadOptions(
        column_names=keys,
        skip_rows=layout.header.last_line,
        encoding="utf8" if layout.encoding == "utf-8-sig" else layout.encoding,
        block_size=min(max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * layout.width), 1 << 30),
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator,
        newlines_in_values=True,
        invalid_row_handler=lambda row: "error" if any(_records([row.text], layout.separator)) else "skip",
    )
    converting = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
    )
    try:
        return list(pyarrow.csv.read_csv(layout.path, reading, parsing, converting).columns)
    except pa.ArrowInvalid as error:
        with closing(layout.body()) as body:  # type: ignore[type-var]
            uneven = next((record for record in body if len(record.cells) != layout.width), None)
        if uneven is None:
            raise InputError(f"it cannot be read as a table ({error}).") from None
        cure = (
            "Mend that line, or delete it if it is not data."
            if len(uneven.cells) < layout.width
            else f"Put quotes around any value that holds {layout.separator!r}."
        )
        raise InputError(
            f"the header has {layout.width} fields, but line {uneven.first_line} has {len(uneven.cells)}. "
            + cure
        ) from None


def _without_blank_rows(columns: list[Any]) -> list[Any]:
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        blank &= pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True).to_numpy()
        if not blank.any():
            return columns
    kept = pa.array(~blank)
    return [column.filter(kept) for column in columns]


def _refuse_swallowed_rows(columns: list[Any], layout: _Layout) -> None:
    """A quote that is not closed makes one cell of the rows below it, and the table still looks even."""
    for column in columns:
        texts = (chunk.buffers()[2] for chunk in column.chunks)
        if not any(text is not None and b"\n" in text.to_pybytes() for text in texts):
            continue
        for position in np.flatnonzero(pc.match_substring(column, "\n").fill_null(False).to_numpy()).tolist():
            if column[position].as_py().count(layout.separator) >= max(layout.width - 1, 2):
                raise InputError(
                    f"a quote on {layout.place(position)} is not closed there, and takes in the rows below. "
                    "Close it or remove it."
                )
