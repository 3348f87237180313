"""A sheet of an Excel workbook as columns of text, which are then typed like those of a CSV file."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from simstudy.core.errors import InputError
from simstudy.data.files.header import HEAD_ROWS, find_header, names_target, skipped_note
from simstudy.data.files.raw import Options, Raw, listing, matching

_THREE_DECIMALS = re.compile(r"-?\d+\.\d{3}")


def read_workbook(path: Path, options: Options) -> Raw:
    """Read the named sheet, or else the only one that names the target."""
    import openpyxl

    # openpyxl warns of styles and extensions that it drops, and no value depends on them.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheet = _choose(book.worksheets, options)
                numbered = list(_rows(sheet))
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"it is not a readable workbook ({error}). Save it again as .xlsx.") from None
    rows = [cells for _, cells in numbered]
    at = find_header(rows[:HEAD_ROWS], options.target)
    columns = list(zip_longest(*rows[at:], fillvalue=""))
    return Raw(
        [column[0] for column in columns],
        [pa.chunked_array([[cell or None for cell in column[1:]]], pa.string()) for column in columns],
        lambda position: f"row {numbered[at + 1 + position][0]} of sheet {sheet.title!r}",
        notes=skipped_note(at),
        sheet=sheet.title,
        sheet_rows=[number for number, _ in numbered[at + 1 :]],
    )


def _choose(sheets: list[Any], options: Options) -> Any:
    titles = [sheet.title for sheet in sheets]
    if options.sheet is not None:
        wanted = str(options.sheet)
        found = matching(wanted, titles) or matching(wanted, [str(i + 1) for i in range(len(sheets))])
        if not found:
            raise InputError(f"it has no sheet {options.sheet!r}. Its sheets are {listing(titles)}.")
        return sheets[found[0]]
    if len(sheets) == 1:
        return sheets[0]
    heads = {sheet: [cells for _, cells in islice(_rows(sheet), HEAD_ROWS)] for sheet in sheets}
    tables = [sheet for sheet, head in heads.items() if sum(len(row) > 1 for row in head) > 1]
    naming = [sheet for sheet in tables if any(names_target(row, options.target) for row in heads[sheet])]
    candidates = naming or tables or sheets[:1]
    if len(candidates) > 1:
        raise InputError(
            f"it has tables on sheets {listing(sheet.title for sheet in candidates)}. "
            "Choose one with sheet= (--sheet)."
        )
    return candidates[0]


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, with their numbers."""
    # Some programs record a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_text(value) for value in values]
        if any(cells):
            yield number, cells


def _text(value: object) -> str:
    if value is None:
        return ""
    text = str(value).strip()
    # A fourth decimal keeps a true number from looking like thousands.
    return text + "0" if isinstance(value, float) and _THREE_DECIMALS.fullmatch(text) else text
