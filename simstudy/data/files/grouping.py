"""Which column says that rows belong together. One patient on both sides of a split is a leak."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from simstudy.core.errors import InputError
from simstudy.data.files.cells import Typist, merge_letter_case
from simstudy.data.files.identifiers import (
    counts_rows,
    is_identifier,
    may_be_topics,
    names_patients,
    numbers_somebody,
)
from simstudy.data.files.raw import Raw, listing, matching

_NO_GROUPS = "group=False (--no-group)"
_FEWEST_GROUPS = 10


def possible_groups(
    raw: Raw, typist: Typist, suspects: Mapping[int, Any], ignored: set[int]
) -> dict[str, pd.Series]:
    """The suspects by name, and any ignored identifier: leaving it out does not make the rows independent."""
    named = {j: typist.factor(j) for j in sorted(ignored) if names_patients(raw.names[j])}
    named = {j: values for j, values in named.items() if is_identifier(raw.names[j], values, row_names=False)}
    columns = {
        raw.names[j]: pd.Series(values, name=raw.names[j]) for j, values in {**suspects, **named}.items()
    }
    return {
        name: in_one_case(column, raw) if names_patients(name) else column for name, column in columns.items()
    }


def in_one_case(groups: pd.Series, raw: Raw) -> pd.Series:
    """P07 and p07 are one patient."""
    values = groups.array
    if not isinstance(values, pd.Categorical) or infer_dtype(values.categories) != "string":
        return groups
    if values.categories.str.lower().is_unique:
        return groups
    return pd.Series(merge_letter_case(values, str(groups.name), raw.notes, shortest=1), name=groups.name)


def joined(
    first: Mapping[str, pd.Series], second: Mapping[str, pd.Series], spelling: Callable[[Any], str]
) -> dict[str, pd.Series]:
    """The possible groups that two files share, end to end and in one spelling."""
    both, others = {}, list(second)
    for name in first:
        if not (found := matching(name, others)):
            continue
        pair = first[name], second[others[found[0]]]
        if not (all(counts_rows(part.to_numpy()) for part in pair) and pair[0][0] == pair[1][0]):
            rows = pd.concat([part.astype(object) for part in pair], ignore_index=True)
            both[name] = rows.map(spelling, na_action="ignore")
        elif names_patients(name):
            raise InputError(
                f"column {name!r} counts from {pair[0][0]} in both. If the same number is the same patient, name it "
                f"as group= (--group). If it only numbers each file's rows, say {_NO_GROUPS}."
            )
    return both


def find_group(suspects: Mapping[str, pd.Series]) -> str | None:
    """Of columns that may identify patients, the one whose rows must stay together; None if none repeats.

    Its name must say what it is, and no other such column may cross it. Anything less clear is refused.
    """
    present = {name: values.dropna() for name, values in suspects.items()}
    distinct = {name: values.nunique() for name, values in present.items()}
    repeating = [name for name in suspects if distinct[name] < len(present[name])]
    named = [name for name in repeating if names_patients(name) and not may_be_topics(name, present[name])]
    # Codes of kinds, such as site_id, have few values with many rows each.
    unclear = [
        name
        for name in repeating
        if name not in named
        and (
            names_patients(name)
            or (numbers_somebody(name) and distinct[name] > 2)
            or distinct[name] >= max(_FEWEST_GROUPS, len(present[name]) ** 0.5)
        )
    ]
    if not named:
        for name in unclear:
            raise InputError(
                f"column {name!r} may identify patients, and has {distinct[name]:,} values in "
                f"{len(present[name]):,} rows. If rows with the same value belong together, name it as group= "
                "(--group), so that no split parts them. If it is a predictor, name it in keep= (--keep). "
                f"If the rows are independent, say {_NO_GROUPS}."
            )
        _refuse_gaps({name: values for name, values in suspects.items() if names_patients(name)})
        return None
    widest = min(named, key=distinct.__getitem__)
    if absent := len(suspects[widest]) - len(present[widest]):
        raise InputError(
            f"column {widest!r} shows that some rows belong together, but is missing in {absent:,} of "
            f"{len(suspects[widest]):,} rows. Fill those in or, if the rows are independent, say {_NO_GROUPS}."
        )
    for name in [*named, *filter(numbers_somebody, unclear)]:
        pairs = pd.DataFrame({"inner": present[name], "outer": present[widest]}).dropna().drop_duplicates()
        if len(pairs) > distinct[name]:
            raise InputError(
                f"columns {listing([widest, name])} both look like identifiers, and join different rows. Name the "
                f"one whose rows belong together as group= (--group) or, if the rows are independent, say {_NO_GROUPS}."
            )
    return widest


def _refuse_gaps(identifiers: Mapping[str, pd.Series]) -> None:
    """A patient who is named once, as in merged cells, has several rows although no value repeats."""
    gaps = {name: int(values.isna().sum()) for name, values in identifiers.items()}
    if any(numbers_somebody(name) and not absent for name, absent in gaps.items()):
        return
    for name in filter(gaps.get, gaps):
        raise InputError(
            f"column {name!r} is missing in {gaps[name]:,} of {len(identifiers[name]):,} rows. If those belong to "
            f"the row above, as under merged cells, fill them in. If the rows are independent, say {_NO_GROUPS}."
        )


def note(name: str) -> str:
    return f"Values of {name!r} repeat, so rows that share one are a group. For no groups, say {_NO_GROUPS}."
