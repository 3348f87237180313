"""A sheet of an Excel workbook. Columns that hold more than numbers are typed from text, like a CSV file's."""

import datetime
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simstudy.core.errors import InputError
from simstudy.data.files.header import HEAD_ROWS, find_header, names_target, skipped_note
from simstudy.data.files.numbers import EXACT_BELOW, as_integers
from simstudy.data.files.raw import Options, Raw, is_text, listing, matching

_THREE_DECIMALS = re.compile(r"-?\d+\.\d{3}")

_Rows = dict[int, list[Any]]  # those that are not blank, by their number


def read_workbook(path: Path, options: Options) -> Raw:
    """Read the named sheet, or else the only one that names the target."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            rows_of = cache(partial(_rows, book))
            rows = rows_of(title := _choose(titles, rows_of, options))
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({error}). Save it again as .xlsx.") from None
    at = find_header(_head(rows), options.target)
    header, *below = list(rows.values())[at:]
    names, numbers = list(map(_text, header)), list(rows)[at + 1 :]
    spelled = options.spelled_among(names)
    columns = [_column(cells, j in spelled) for j, cells in enumerate(zip(*below, strict=True))]
    has_decimals = any(np.any(column % 1 > 0) for column in columns if not is_text(column))
    return Raw(
        names,
        columns,
        lambda position: f"row {numbers[position]} of sheet {title!r}",
        notes=skipped_note(at),
        sheet=title,
        sheet_rows=numbers,
        mark="." if has_decimals and options.decimal is None else None,
    )


def _choose(titles: list[str], rows_of: Callable[[str], _Rows], options: Options) -> str:
    if options.sheet is not None:
        wanted = str(options.sheet)
        found = matching(wanted, titles) or matching(wanted, [str(i + 1) for i in range(len(titles))])
        if not found:
            raise InputError(f"it has no sheet {options.sheet!r}. Its sheets are {listing(titles)}.")
        return titles[found[0]]
    if not titles:
        raise InputError("it has no sheet with cells.")
    if len(titles) == 1:
        return titles[0]
    heads = {title: _head(rows_of(title)) for title in titles}
    tables = [title for title, head in heads.items() if sum(any(row[1:]) for row in head) > 1]
    naming = [title for title in tables if any(names_target(row, options.target) for row in heads[title])]
    candidates = naming or tables or titles[:1]
    if len(candidates) > 1:
        raise InputError(f"it has tables on sheets {listing(candidates)}. Choose one with sheet= (--sheet).")
    return candidates[0]


def _rows(book: Any, title: str) -> _Rows:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    # Otherwise #DIV/0! would pass for an empty cell.
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return {number: row for number, row in enumerate(rows, 1) if any(map(_text, row))}


def _head(rows: _Rows) -> list[list[str]]:
    return [list(map(_text, row)) for row in islice(rows.values(), HEAD_ROWS)]


def _column(cells: Sequence[Any], spelled: bool) -> Any:
    if not spelled and set(map(type, cells)) == {float}:
        return as_integers(np.array(cells) + 0.0)  # a sheet shows -0 as 0, and so does its text
    return pa.chunked_array([[_text(cell) or None for cell in cells]], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = str(int(value) if value.is_integer() and abs(value) <= EXACT_BELOW else value)
        # A fourth decimal keeps a true number from looking like thousands.
        return text + "0" if _THREE_DECIMALS.fullmatch(text) else text
    if type(value) is datetime.date:
        return f"{value} 00:00:00"  # as the other times of its column are written
    return str(getattr(value, "value", value)).strip()  # an error's value is such as #DIV/0!
