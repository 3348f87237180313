"""A column of text becomes numbers, truth values or a factor. What could be either is refused."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simstudy.core.errors import InputError
from simstudy.data.columns import MOST_NUMBER_LEVELS, level_order
from simstudy.data.files.numbers import (
    GLANCED_CELLS,
    OTHER_MARK,
    all_fit,
    begins_with_words,
    evident_marks,
    fits,
    plain_numbers,
    written_numbers,
)
from simstudy.data.files.raw import Options, Raw, is_text, listing

# Among numbers these can only mean a missing value; among words they may be a level.
_MISSING_NUMBERS = ("na", "n.a.", "null", "NULL", "Null", "missing", "Missing", "MISSING", "#NV")
_MEASUREMENT = r"^([<>≤≥~]=? ?)?[-+]?\d+([.,]\d+)* ?[-\pL°/*]{0,6}$|^(\D{1,8} )?-?\d+[.,]\d+\D{0,12}$"
_SPREADSHEET_ERROR = r"^#(DIV/0!|VALUE!|REF!|NAME\?|NUM!)$"
_SUSPECT = re.compile(r"\d|#|inf", re.IGNORECASE)  # in every number, measurement and error
_QUOTED = re.compile(r'"(.*)"')
_SAMPLED_CELLS = 20_000
_MOST_TRUTH_SPELLINGS = 2**4 + 2**5 + 1  # and one more


class Typist:
    """Types the columns of one file, and adds to its notes."""

    def __init__(self, raw: Raw, options: Options) -> None:
        if options.decimal not in (None, *OTHER_MARK):
            raise InputError(f"decimal must be '.' or ',', not {options.decimal!r}.")
        self._raw = raw
        self._decimal = options.decimal
        self._missing_notes: dict[str, tuple[int, list[str]]] = {}
        self._missing = options.blanks
        self._missing_numbers = frozenset(_MISSING_NUMBERS if options.missing is None else ())
        self._encoded = lru_cache(maxsize=1)(lambda j: raw.columns[j].dictionary_encode().combine_chunks())

    def typed(self, j: int, *, strict: bool = True) -> Any:
        """Column `j` as an array. Unless `strict`, a mix of numbers and words is a factor."""
        values = self._typed(j, strict)
        if len(self._missing_codes) and values.dtype.kind in "iuf":
            coded = np.isin(np.asarray(values, np.float64), self._missing_codes)
            return np.where(coded, np.nan, np.asarray(values, np.float64)) if coded.any() else values
        return values

    def _typed(self, j: int, strict: bool) -> Any:
        cells = self._raw.columns[j]
        if not is_text(cells):
            return cells
        if not begins_with_words(cells, self._missing | self._missing_numbers):
            numbers = self._plain(cells)
            if numbers is None:
                numbers = self._numbers(j, cells := self._cleaned(cells))
            if numbers is None and strict:
                numbers = self._numbers_beside_missing_words(j, cells)
            if numbers is not None:
                return numbers
        factor = self.factor(j)
        levels = [level.lower() for level in factor.categories[:_MOST_TRUTH_SPELLINGS].tolist()]
        if {"true", "false"}.issuperset(levels):
            truth = pd.arrays.BooleanArray((np.array(levels) == "true")[factor.codes], factor.isna())
            return truth if truth.isna().any() else truth.to_numpy(bool)
        if strict:
            self._refuse_stray_words(j, factor)
        return factor

    def _numbers_beside_missing_words(self, j: int, cells: Any) -> np.ndarray | None:
        worded = _blanked(cells, self._missing_numbers)
        numbers = self._numbers(j, worded) if cells.null_count < worded.null_count < len(cells) else None
        if numbers is not None:
            self._note_missing(j, cells.filter(worded.is_null()).unique().to_pylist())
        return numbers

    def factor(self, j: int) -> pd.Categorical:
        """Column `j` as a factor, whatever it holds."""
        if not is_text(self._raw.columns[j]):
            return pd.Categorical(self._raw.columns[j])
        encoded = self._encoded(j)
        texts = map(str.strip, encoded.dictionary.to_pylist())
        seen: list[Any] = [None if text in self._missing else _level(text) for text in texts]
        levels = sorted(set(seen) - {None}, key=level_order)
        position = {level: code for code, level in enumerate(levels)}
        recode = np.array(
            [*(position.get(level, -1) for level in seen), -1], np.min_scalar_type(-len(levels) - 1)
        )
        codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return pd.Categorical.from_codes(recode.take(codes.to_numpy()), pd.Index(levels), validate=False)

    def note_missing_words(self, j: int) -> None:
        """Say which words of a text column were taken for missing, since NA may be North America."""
        if is_text(self._raw.columns[j]):
            texts = map(str.strip, self._encoded(j).dictionary.to_pylist())
            self._note_missing(j, filter(self._missing.__contains__, texts))

    def _note_missing(self, j: int, blanked: Iterable[str | None]) -> None:
        if words := list(dict.fromkeys(filter(None, blanked))):
            # One note serves all the columns with the same words.
            at, names = self._missing_notes.setdefault(listing(words), (len(self._raw.notes), []))
            names.append(self._raw.names[j])
            where = f"column{'s' * (len(names) > 1)} {listing(names)}"
            self._raw.notes[at : at + 1] = [f"In {where}, {listing(words)} is read as missing."]

    def _cleaned(self, cells: Any) -> Any:
        return _blanked(pc.utf8_trim_whitespace(cells), self._missing)

    @cached_property
    def _missing_codes(self) -> np.ndarray:
        """Those that are numbers, such as -999. They go by value, since a file may hold -999.0."""
        words = [word for word in self._missing if _SUSPECT.search(word) and not word.startswith("#")]
        return (
            pd.to_numeric(pd.Series(words), errors="coerce").dropna().to_numpy(np.float64)
            if words
            else np.empty(0)
        )

    @cached_property
    def _marks(self) -> set[str]:
        return self._proven_marks(_SAMPLED_CELLS)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return self._raw.mark != "." and "." not in self._proven_marks(GLANCED_CELLS) and self._marks == {","}

    def _proven_marks(self, sampled: int) -> set[str]:
        """The decimal marks that the top of the file proves."""
        if self._decimal:
            return {self._decimal}
        columns = list(filter(is_text, self._raw.columns))
        top = pa.table(columns, names=[""] * len(columns)).slice(0, max(sampled // len(columns), 3))
        # One array, since pyarrow compiles a pattern anew for each chunk.
        cells = pa.concat_arrays([chunk for column in top.columns for chunk in column.chunks])
        return evident_marks(pc.utf8_trim_whitespace(cells)) | set(self._raw.mark or "")

    def _plain(self, cells: Any) -> np.ndarray | None:
        if not self._has_decimal_commas:
            return plain_numbers(cells)
        # Beside decimal commas, 1.234 may be thousands.
        pointed = pc.any(pc.match_substring(cells, ".")).as_py()
        return None if pointed else plain_numbers(pc.replace_substring(cells, ",", "."))

    def _numbers(self, j: int, cells: Any) -> np.ndarray | None:
        numbers = self._plain(cells)
        if numbers is not None:
            return numbers
        marks = [mark for mark in self._decimal or OTHER_MARK if all_fit(cells, mark)]
        if len(marks) < 2:
            return written_numbers(cells, marks[0]) if marks else None
        position = pc.index(pc.match_substring_regex(cells, "[.,]"), True).as_py()
        if position < 0:
            return written_numbers(cells, ".")
        cell = cells[position].as_py()
        if len(self._marks) == 1:
            (mark,) = self._marks
        elif "," not in cell or self._raw.separator == ";":
            mark = "," if "," in cell else "."
        else:
            raise InputError(
                f"in column {self._raw.names[j]!r}, the comma of {cell!r} on {self._raw.place(position)} "
                "could mark decimals or thousands. Name the decimal mark with decimal= (--decimal)."
            )
        if mark not in cell:
            self._raw.notes.append(
                f"In column {self._raw.names[j]!r}, {cell!r} is read as thousands, "
                f"since the file's decimal mark is {mark!r}."
            )
        return written_numbers(cells, mark)

    def _refuse_stray_words(self, j: int, factor: pd.Categorical) -> None:
        # pyarrow compiles a pattern at each call, which takes milliseconds for the one of measurements.
        if not any(map(_SUSPECT.search, words := factor.categories.tolist())):
            return
        levels = pa.array(words, pa.string())
        counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(levels))
        by_mark = {mark: fits(levels, mark) for mark in OTHER_MARK}
        number = by_mark["."] | by_mark[","]
        measured = len(levels) > MOST_NUMBER_LEVELS and np.sum(
            number | np.asarray(pc.match_substring_regex(levels, _MEASUREMENT))
        ) > max(MOST_NUMBER_LEVELS, len(levels) / 2)
        stray = np.asarray(pc.match_substring_regex(levels, _SPREADSHEET_ERROR))
        if counts[number].sum() >= counts.sum() / 2 or measured:
            stray = ~by_mark[self._decimal or max(by_mark, key=lambda mark: counts[by_mark[mark]].sum())]
        name = self._raw.names[j]
        if stray.any():
            position = int(np.argmax(np.append(stray, False)[factor.codes]))
            raise InputError(
                f"column {name!r} has {factor[position]!r} on {self._raw.place(position)}, "
                "which is not a plain number. Correct it, list it in missing= (--missing), "
                "or, if the column holds categories, name it in text= (--text)."
            )
        if number.any():
            self._raw.notes.append(f"Column {name!r} mixes numbers and words, and is read as categories.")


def merge_letter_case(
    factor: pd.Categorical, name: str, notes: list[str], *, shortest: int
) -> pd.Categorical:
    """Join levels such as Male, male and MALE. Short codes stay apart, as the genotypes Aa and aa must."""
    spellings = defaultdict(list)
    for level in factor.categories:
        usual = level in (level.lower(), level.upper(), level.capitalize(), level.title())
        spellings[level.casefold() if usual else level].append(level)
    alike = [group for group in spellings.values() if len(group) > 1]
    joined = [group for group in alike if len(group[0]) >= shortest and len(spellings) > 1]
    for groups, fate in (
        (joined, "one value"),
        ([group for group in alike if group not in joined], "different"),
    ):
        if groups:
            shown = "; ".join(map(listing, groups[:3]))
            notes.append(
                f"In column {name!r}, spellings that differ in letter case are read as {fate}: {shown}."
            )
    if not joined:
        return factor
    first = {level: group[0] for group in joined for level in group}
    recode, levels = pd.factorize(pd.Index([first.get(level, level) for level in factor.categories]))
    return pd.Categorical.from_codes(np.append(recode, -1)[factor.codes], levels)


def _blanked(cells: Any, words: Iterable[str]) -> Any:
    return pc.if_else(pc.is_in(cells, pa.array(list(words), pa.string())), None, cells)


def _level(text: str) -> str:
    """One spelling for texts that look the same, whatever their spaces and however accents are stored."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    # Quotes outlive parsing where a space follows the separator.
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted else text
