"""Which of a file's first rows is the header, when a title or notes may stand above it."""

import re
from collections.abc import Sequence

from simstudy.core.errors import InputError
from simstudy.data.files.raw import Raw, folded, is_text

HEAD_ROWS = 60
_TOTALS = ("total", "totals", "grand total", "sum", "mean")
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")

Row = Sequence[str]


def filled(row: Row) -> int:
    """The number of cells that are not blank."""
    return sum(map(bool, map(str.strip, row)))


def names_target(row: Row, target: str | None) -> bool:
    """Whether a cell of the row is the target's name."""
    if target is None:
        return False
    name = folded(target)
    # One search of the whole row rules out nearly all rows.
    return target in row or (name in folded(" ".join(row)) and name in map(folded, row))


def find_header(rows: Sequence[Row], target: str | None) -> int:
    """The position of the header among the first rows that are not blank."""
    if not rows:
        raise InputError("there is nothing in it.")
    counts = [filled(row) for row in rows]
    usual = sorted(counts)[len(counts) // 2]
    header = next(i for i, count in enumerate(counts) if count > usual / 2)
    # A line such as "Exported, Monday" can be nearly as wide as a narrow table. In a table that is all text,
    # a wider row below says nothing.
    while any(map(_has_number, rows[header + 2 :])) and _is_better_header(rows[header + 1], rows[header]):
        header += 1
    if names_target(rows[header], target):
        return header
    naming = [i for i, row in enumerate(rows) if counts[i] > 1 and names_target(row, target)]
    # A name that several rows hold is a label, not a column.
    if len(naming) == 1 and not _has_number(rows[naming[0]]):
        return naming[0]
    if all(_NUMBER.fullmatch(cell) for cell in rows[header] if cell.strip()):
        raise InputError("it starts with a row of numbers. Add a header row that names the columns.")
    return header


def skipped_note(rows_above: int) -> list[str]:
    """The note that a title was passed over, if there was one."""
    what = "1 row above the header was" if rows_above == 1 else f"{rows_above} rows above the header were"
    return [f"{what} skipped."] if rows_above else []


def _has_number(row: Row) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def _is_better_header(row: Row, above: Row) -> bool:
    # R and pandas leave the first name blank.
    return not _has_number(row) and filled(row[1:]) > filled(above[1:])


def refuse_totals(raw: Raw) -> None:
    """A last row of totals. Its word may stand among identifiers, where any text would pass."""
    first = raw.columns[0]
    if not is_text(first) or not len(first) or folded(first[-1].as_py() or "").rstrip(":") not in _TOTALS:
        return
    if first.index(first[-1]).as_py() == len(first) - 1:
        raise InputError(f"{raw.place(len(first) - 1)} begins with {first[-1].as_py()!r}. Delete that row.")
