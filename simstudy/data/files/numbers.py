"""Text as numbers, exactly, in the ways that people write them: 1234.5, 1.234,5, $1,234.50 or 12 %."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PROBED_CELLS = 16
_AS_FLOATS = pc.CastOptions(pa.float64())
_CURRENCY = "[$€£¥]"
_GAP = "[ \u00a0\u202f]"
_GROUPING = " \u00a0\u202f'\u2019"
_MINUS = "\u2212"
OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{_GROUPING}]\d{{3}})+"
    digits = rf"(({grouped}|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"
    sign = f"[-+{_MINUS}]?"
    amount = (
        f"{sign}({digits}({_GAP}?(%|{_CURRENCY}))?|{_CURRENCY}{_GAP}?{digits})|{_CURRENCY}{_GAP}?-{digits}"
    )
    return rf"(?i)^({amount}|\({_CURRENCY}?{digits}\)|{sign}inf(inity)?)$"


_PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}


def plain_numbers(cells: Any) -> np.ndarray | None:
    """The cells as numbers if all are written as programs write them: integers if all are, else floats."""
    try:
        # pyarrow is slow to fail, as it words an error for every cell.
        probed = _probe(cells)
        list(map(float, probed))
        numbers: np.ndarray = pc.call_function("cast", [cells], _AS_FLOATS).to_numpy()
    except ValueError:
        return None
    if not all(cell.lstrip("+-").isdigit() for cell in probed) or not (numbers == np.floor(numbers)).all():
        return numbers
    if np.abs(numbers).max() < 2**53:
        return numbers.astype(np.int64)
    try:
        # Floats would merge long identifiers.
        return cells.cast(pa.int64()).to_numpy()  # type: ignore[no-any-return]
    except ValueError:
        return numbers


def _probe(cells: Any) -> list[str]:
    return [cell for cell in cells.slice(0, _PROBED_CELLS).to_pylist() if cell is not None]


def all_fit(cells: Any, mark: str) -> bool:
    """Whether every cell that is present is a number. The first few settle it for most columns that are not."""
    if not all(re.match(_PATTERNS[mark], cell) for cell in _probe(cells)):
        return False
    return bool(fits(cells, mark).sum() == len(cells) - cells.null_count)


def fits(cells: Any, mark: str) -> np.ndarray:
    """Which cells are numbers, if `mark` is the decimal mark."""
    return np.asarray(pc.match_substring_regex(cells, _PATTERNS[mark]).fill_null(False))


def evident_marks(cells: Any) -> set[str]:
    """The decimal marks that some cell proves: 1,5 proves the comma, and 1,500 proves nothing."""
    point, comma = fits(cells, "."), fits(cells, ",")
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def written_numbers(cells: Any, mark: str) -> np.ndarray:
    """Cells that all fit `mark`, as numbers. A percentage is its hundredth, as a spreadsheet stores it."""
    divisor = 1
    if pc.any(pc.match_substring_regex(cells, rf"[^-+\deE{mark}]")).as_py():
        divisor = np.where(pc.ends_with(cells, "%").fill_null(False), 100, 1)  # type: ignore[assignment]
        cells = pc.replace_substring_regex(cells, f"[({_MINUS}]", "-")
        cells = pc.replace_substring_regex(cells, f"[{OTHER_MARK[mark]}{_GROUPING}%)]|{_CURRENCY}", "")
    numbers = plain_numbers(pc.replace_substring(cells, mark, "."))
    assert numbers is not None
    return numbers if np.all(divisor == 1) else numbers / divisor
