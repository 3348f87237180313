"""Text as numbers, exactly, in the ways that people write them: 1234.5, 1.234,5, $1,234.50 or 12 %."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simstudy.data.files.raw import Options

EXACT_BELOW = 2**53
GLANCED_CELLS = 200
_PROBED_CELLS = 16
_AS_FLOATS = pc.CastOptions(pa.float64())
_CURRENCY = "[$€£¥]"
_GAP = "[ \u00a0\u202f]"
_GROUPING = " \u00a0\u202f'\u2019"
_MINUS = "\u2212"
_NUMBER_LIKE = re.compile(r"^\W*(\d|inf|nan)", re.IGNORECASE)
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


class PlainColumns(NamedTuple):
    """The columns that begin with numbers as programs write them."""

    whole: dict[int, bool]  # for each one's position, whether it begins with integers
    mark: str | None = None
    missing: Collection[str] = ("",)


def plain_columns(names: Sequence[str], head: Sequence[Sequence[str]], options: Options) -> PlainColumns:
    """Judge by a file's first rows which columns can be parsed as numbers at once, sparing their text."""
    if options.spelled is None or options.decimal not in (None, *OTHER_MARK):
        return PlainColumns({})
    mark, blanks = options.decimal or _first_proven_mark(head), options.blanks
    digits = rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?" if mark else r"[-+]?\d+"
    all_plain = re.compile(rf"(?a)( *{digits} *\n)++").fullmatch
    spelled = options.spelled_among(names)
    whole = {}
    for j, cells in enumerate(zip(*(row for row in head if len(row) == len(names)), strict=True)):
        present = cells if blanks.isdisjoint(cells) else [cell for cell in cells if cell not in blanks]
        if j not in spelled and all_plain("\n".join(present) + "\n"):
            integers = _are_integers(present[:_PROBED_CELLS])
            if not integers or max(map(len, present)) < len(str(EXACT_BELOW)):
                whole[j] = integers
    return PlainColumns(whole, mark, blanks) if whole else PlainColumns({})


def _first_proven_mark(head: Sequence[Sequence[str]]) -> str | None:
    point, comma = (re.compile(_PATTERNS[mark], re.ASCII).match for mark in ".,")
    found = None
    for cell in map(str.strip, islice(chain.from_iterable(head), GLANCED_CELLS)):
        if not cell.isdigit() and (pointed := bool(point(cell))) != bool(comma(cell)):
            if pointed:
                return "."
            found = ","
    return found


def plain_numbers(cells: Any) -> np.ndarray | None:
    """The cells as numbers if all are written as programs write them: integers if all are, else floats."""
    try:
        # pyarrow is slow to fail, as it words an error for every cell.
        probed = _probe(cells)
        list(map(float, probed))
        numbers: np.ndarray = pc.call_function("cast", [cells], _AS_FLOATS).to_numpy()
    except ValueError:
        return None
    if not _are_integers(probed):
        return numbers
    if np.abs(numbers).max() >= EXACT_BELOW:
        # Floats would merge long identifiers.
        with suppress(ValueError):
            return cells.cast(pa.int64()).to_numpy()  # type: ignore[no-any-return]
    return as_integers(np.require(numbers, requirements="W"))


def _are_integers(cells: Sequence[str]) -> bool:
    """Of cells that are numbers."""
    return not "".join(cells).strip("0123456789+- \t")


def as_integers(numbers: np.ndarray) -> np.ndarray:
    """Floats as integers, in their own memory, if all are whole and exact. Otherwise they stay."""
    if not -EXACT_BELOW < numbers.min(initial=0) <= numbers.max(initial=0) < EXACT_BELOW:
        return numbers
    whole = numbers.astype(np.int64)
    if not (whole == numbers).all():
        return numbers
    numbers.view(np.int64)[:] = whole
    return numbers.view(np.int64)


def _probe(cells: Any) -> list[str]:
    return [cell for cell in cells.slice(0, _PROBED_CELLS).to_pylist() if cell is not None]


def begins_with_words(cells: Any, blanks: Collection[str]) -> bool:
    """Whether one of the first cells is neither missing nor like any number. That settles most factors."""
    return any(cell not in blanks and not _NUMBER_LIKE.search(cell) for cell in map(str.strip, _probe(cells)))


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
