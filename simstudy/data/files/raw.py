"""What every reader takes and gives: the user's options, and named columns that may still be text."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

# As R, Excel, SPSS, SAS, Stata, pandas, databases and the UCI repository write it.
MISSING = ("NA", "N/A", "n/a", "#N/A", "#NULL!", "NaN", "nan", "<NA>", "\\N", ".", "?")
_SHOWN_NAMES = 12


@dataclass(frozen=True)
class Options:
    """How to read a file. `target` helps to find the header, the sheet or the object."""

    target: str | None = None
    sheet: str | int | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    missing: Sequence[str] | None = None
    # The columns whose cells must come as they are written; by default all. Others may come as numbers.
    spelled: Sequence[str] | None = None

    def spelled_among(self, names: Sequence[str]) -> set[int]:
        """The positions of the `spelled` columns."""
        if self.spelled is None:
            return set(range(len(names)))
        return {j for name in self.spelled for j in matching(name, names)}

    @property
    def blanks(self) -> frozenset[str]:
        """The cells that are missing in any column."""
        return frozenset(["", *(MISSING if self.missing is None else self.missing)])


@dataclass
class Raw:
    """Each column is a pyarrow array of text, or a NumPy or pandas array that has its type already."""

    names: list[str]
    columns: list[Any]
    # Where the row at a position is, in the words of the format, such as "line 12".
    place: Callable[[int], str] = lambda position: f"row {position + 1}"
    separator: str | None = None
    row_names: int = 0
    notes: list[str] = field(default_factory=list)
    # In a workbook: the sheet's title, and each row's number on it.
    sheet: str | None = None
    sheet_rows: Sequence[int] = ()
    mark: str | None = None  # a decimal mark that is proven, perhaps by cells that are text no more


def is_text(values: Any) -> bool:
    """Whether a raw column still needs a type."""
    return isinstance(values, pa.ChunkedArray)


def folded(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()


def matching(wanted: str, names: Sequence[str]) -> list[int]:
    """The positions of a name: those that are exact, or else those that differ in letter case or spaces."""
    exact = [j for j, name in enumerate(names) if name == wanted]
    return exact or [j for j, name in enumerate(names) if folded(name) == folded(wanted)]


def listing(names: Iterable[object]) -> str:
    """Names for a message, cut short if there are many."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - _SHOWN_NAMES:,} more" if len(quoted) > _SHOWN_NAMES else ""
    return ", ".join(quoted[:_SHOWN_NAMES]) + more
