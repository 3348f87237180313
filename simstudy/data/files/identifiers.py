"""Columns that name rows. A table sorted by class gives its labels away through them."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

# What pandas, readr and data.table call a column without a name.
_PLACEHOLDER = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|rn|__index_level_\d+__")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|#")
_SPACING = re.compile(r"[\s_.-]")
_ID_WORDS = ("id", "identifier", "uuid", "guid")
_ID = f"({'|'.join(_ID_WORDS)})"
_NUMBER = "(no|nr|num|number|code|codenumber|name|names|#)"
_PERSON = "(patient|subject|participant|person|respondent|customer|user)"
_ROW = "(row|obs|observation|case|record|sample|serial)"
_NAMES_A_UNIT = re.compile(f"{_ID}|mrn|usubjid|subjid|{_PERSON}({_ID}|{_NUMBER})|{_ROW}{_ID}")
_NAMES_A_ROW = re.compile(f"index|idx|no|nr|#|name|{_PERSON}|{_ROW}{_NUMBER}?")
_SOMEBODY = f"({_PERSON}|pt|pat|subj|donor|animal|mouse|rat|student|child)"
_NUMBERS_SOMEBODY = re.compile(
    f"{_SOMEBODY}({_ID}(anon|new|hash)?|{_NUMBER}|nbr|key)|{_ID}({_SOMEBODY}|no|nr|num|number|#)|mrn|u?subjid|nhs{_NUMBER}"
)
# Often a patient or the like, and sometimes a predictor.
_MAY_NAME_PATIENTS = re.compile(
    f"({_SOMEBODY}|family|case|sample|record)({_ID}|{_NUMBER})?|hospital(no|number)|pid|studyid|name"
)
_FEWEST_ROWS = 10
_FEWEST_PEOPLE = 6  # fewer values under "patient" or "subject" may be kinds of them


def is_placeholder(name: str) -> bool:
    """Whether a name stands for no name."""
    return _PLACEHOLDER.fullmatch(name) is not None


def names_a_unit(name: str) -> bool:
    """Whether the name alone says that a column identifies patients or rows, as "Patient ID" does."""
    return _NAMES_A_UNIT.fullmatch(_letters(name)) is not None


def names_patients(name: str) -> bool:
    """Whether rows that share an identifier of this name are surely of one patient, sample or the like."""
    return names_a_unit(name) or re.fullmatch(_PERSON, _letters(name)) is not None


def numbers_somebody(name: str) -> bool:
    """Whether the name speaks of individuals, as "PatID" does, so that even a few values are no kinds."""
    return _NUMBERS_SOMEBODY.fullmatch(_letters(name)) is not None


def may_be_topics(name: str, values: pd.Series) -> bool:
    """Whether "subject" holds words, which may be Maths and History as well as Smith and Jones."""
    return _letters(name) == "subject" and not any(re.search(r"\d", str(value)) for value in values.unique())


def may_name_patients(name: str, values: Any) -> bool:
    """Whether a column that passes for a predictor, such as "animal_id", could also say whose row it is."""
    hinted = _MAY_NAME_PATIENTS.fullmatch(_letters(name)) or numbers_somebody(name)
    if not (hinted or (may_identify(name) and _ends_with_id(name))):
        return False
    return not names_patients(name) and not _is_measured(pd.Series(values).dropna())


@lru_cache(maxsize=1)  # asked several times of each column
def may_identify(name: str) -> bool:
    """Whether the name hints at an identifier, so that the values must decide."""
    return _ends_with_id(name) or names_a_unit(name) or _NAMES_A_ROW.fullmatch(_letters(name)) is not None


def is_identifier(name: str, values: Any, *, row_names: bool, alone: bool = False) -> bool:
    """Whether a column obviously names rows or patients. A measurement with decimals never does.

    One that counts the rows does, whatever its name, unless it is `alone` to predict from.
    """
    if len(values) >= _FEWEST_ROWS and counts_rows(values) and not alone:
        return True
    hinted = row_names or may_identify(name)
    if not hinted and not isinstance(values, pd.Categorical):
        return False
    present = pd.Series(values).dropna()
    if _is_measured(present):
        return row_names and present.dtype.kind in "mM"
    distinct = present.nunique()
    if row_names or (names_a_unit(name) and distinct > 2):
        return True
    if distinct >= _FEWEST_PEOPLE and re.fullmatch(_PERSON, _letters(name)):
        return True
    if present.dtype.kind in "iuf":
        return distinct == len(values) and (len(values) >= _FEWEST_ROWS or counts_rows(values))
    # Text that hardly ever repeats can predict nothing.
    return distinct >= max(0.95 * len(present), len(values) / 2, 3 if hinted else _FEWEST_ROWS)


def counts_rows(values: Any) -> bool:
    """Whether a column runs 1, 2, 3 and so on, from any start."""
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iuf":
        return False
    return bool(values[-1] - values[0] == len(values) - 1 and np.all(np.diff(values) == 1))


def _is_measured(present: pd.Series) -> bool:
    return present.dtype.kind in "bmM" or (present.dtype.kind == "f" and bool((present % 1 != 0).any()))


def _ends_with_id(name: str) -> bool:
    words = _WORDS.findall(name) or [""]
    return words[0].lower() in _ID_WORDS or words[-1].lower() in _ID_WORDS


@lru_cache(maxsize=1)
def _letters(name: str) -> str:
    return _SPACING.sub("", name).lower()
