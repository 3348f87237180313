"""CSV, TSV and their kin. The first rows decide the layout, and which columns hold plain numbers."""

import codecs
import csv
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pyarrow.compute as pc

from simstudy.core.errors import InputError
from simstudy.data.files.body import Layout, open_text, read_body, records
from simstudy.data.files.header import HEAD_ROWS, filled, find_header, names_target, skipped_note
from simstudy.data.files.numbers import plain_columns
from simstudy.data.files.raw import Options, Raw, is_text

# On a tie the earlier wins: a file with semicolons and decimal commas also splits evenly at its commas.
_SEPARATORS = "\t;|, "
_HEAD_CHARACTERS = 200_000
_FEWEST_HEAD_LINES = 8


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
    top = list(records(head, separator))
    at = find_header([record.cells for record in top], options.target)
    header, below = top[at], [record.cells for record in top[at + 1 :]]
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
    layout = Layout(path, encoding, separator, header, width)
    plain = plain_columns(names, below, options)
    columns = read_body(layout, plain)
    _refuse_swallowed_rows(columns, layout)
    return Raw(names, columns, layout.place, separator, notes=skipped_note(at), mark=plain.mark)


def _head(path: Path, encoding: str) -> list[str]:
    head: list[str] = []
    rows = characters = 0
    with open_text(path, encoding) as lines:
        for line in lines:
            head.append(line)
            rows += bool(line.strip(_SEPARATORS + "\r\n"))
            characters += len(line)
            if rows >= (_FEWEST_HEAD_LINES if characters > _HEAD_CHARACTERS else HEAD_ROWS):
                break
    if "\0" in "".join(head):
        raise UnicodeError
    return head


def _separator(head: list[str], options: Options) -> str:
    """The separator that shows the target's name, and then the one that splits the most rows evenly."""
    if options.separator is not None:
        separator = {"tab": "\t", "\\t": "\t"}.get(options.separator, options.separator)
        if len(separator.encode()) != 1 or separator in '"\r\n':
            raise InputError(f"separator must be one character, such as ';' or 'tab', not {separator!r}.")
        return separator

    def merit(separator: str) -> tuple[bool, bool, bool, int]:
        try:
            rows = [record.cells for record in records(head, separator)]
        except csv.Error:
            rows = []
        width = mode([len(row) for row in reversed(rows)] or [1])
        named = any(len(row) > 1 and names_target(row, options.target) for row in rows)
        even = sum(len(row) >= max(width - 1, 2) and filled(row[width:]) == 0 for row in rows)
        return named, width > 1, width > 1 and separator != " ", even if width > 1 else separator == ","

    text = "".join(head)
    return max((mark for mark in _SEPARATORS if mark in text or mark == ","), key=merit)


def _refuse_swallowed_rows(columns: list[Any], layout: Layout) -> None:
    """A quote that is not closed makes one cell of the rows below it, and the table still looks even."""
    for column in filter(is_text, columns):
        texts = (chunk.buffers()[2] for chunk in column.chunks)
        if not any(text is not None and b"\n" in text.to_pybytes() for text in texts):
            continue
        for position in np.flatnonzero(pc.match_substring(column, "\n").fill_null(False).to_numpy()).tolist():
            if column[position].as_py().count(layout.separator) >= max(layout.width - 1, 2):
                raise InputError(
                    f"a quote on {layout.place(position)} is not closed there, and takes in the rows below. "
                    "Close it or remove it."
                )
