"""What a study's figures mean, in plain words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from simstudy.core.text import in_words
from simstudy.measures.registry import ALWAYS_POOLED

_CLEAR = 3  # Monte Carlo SEs beyond which a gap is called real
_FOLLOW_CLASS_SHARES = ("f1", "pa", "precision", "pr_auc", "brier", "calibration_intercept")

_TRUTH = (
    "The truth is the mean over the correct order's fold models, on fresh rows at the source's class shares."
)
_POOLED = "Each measure is computed on the pooled predictions of all folds, which tends to bias auc low."
_AVERAGED = "Each measure is the mean over the folds, which biases gm low when folds have few minority rows."
_LEAK = (
    "leak is the share of minority test rows with a replica, parent, child or sibling in training. "
    "It is missing where a sampler gives no lineage."
)
_BALANCED = (
    "DB-SCV and DOB-SCV put near neighbours of each test row into training. That raises scores even on pure "
    "noise, so a higher score under them is no sign of a better estimate."
)
_FIXED = (
    "On a fixed table the Monte Carlo SE is the noise of resplitting that table, "
    "not the uncertainty about its population."
)
_GROUPS_UNKNOWN = (
    "This store does not say whether rows were kept together by group. Repeating the call adds that."
)

Details = Mapping[int, Mapping[str, Any]]


def finding(summary: pd.DataFrame, conditions: list[str], settings: Mapping[str, Any]) -> str:
    auc = summary[summary["measure"] == "auc"]
    gaps = auc[(auc["quantity"] == "gap") & auc["mcse"].notna()]
    if gaps.empty:
        return (
            "There is no gap in AUC to report: that takes a sampler in both orders, auc and two replications."
        )
    clear = gaps[gaps["mean"] > _CLEAR * gaps["mcse"]]
    worst = (gaps if clear.empty else clear).sort_values("mean", kind="stable").iloc[-1]
    keys = [*conditions, "model", "cv", "sampler"]
    size, arm = f"{worst['mean']:z.3f} (Monte Carlo SE {worst['mcse']:.3f})", _arm(worst, summary, keys[:-1])
    doing = "fitting a step" if settings["samplers"][worst["sampler"]].get("role") == "step" else "sampling"
    before = f"{doing.capitalize()} before the split"
    if clear.empty:
        return f"{before} did not clearly raise AUC: the largest gap, with {arm}, is {size}."
    same_arm = (auc[keys].astype(str).fillna("") == worst[keys].astype(str).fillna("")).all(axis=1)
    means = auc[same_arm].set_index("quantity")["mean"]
    truth = f", and the truth is {means['truth']:.3f}" if "truth" in means else ""
    return (
        f"{before} overstates AUC by {'up to ' * (len(gaps) > 1)}{size}: with {arm} it reports "
        f"{means['incorrect']:.3f} where {doing} inside the folds gives {means['correct']:.3f}{truth}."
    )


def grouping(conditions: pd.DataFrame, details: Details) -> str:
    """A sentence on the tables whose rows were kept together; empty if there are none."""
    tables = [
        f"{known['groups']:,} groups"
        + (f" by {known['group_column']!r}" if known["group_column"] else "")
        + (f" in {conditions['source'].iloc[i]}" if len(conditions) > 1 else "")
        for i, known in details.items()
        if known["groups"]
    ]
    return f"The rows of a group were kept in one fold ({in_words(tables)})." if tables else ""


def caveats(
    summary: pd.DataFrame, conditions: pd.DataFrame, settings: Mapping[str, Any], details: Details
) -> list[str]:
    measures = settings["measures"]
    notes = [_TRUTH] if (summary["quantity"] == "truth").any() else []
    if mixed := [name for name in measures if name in _FOLLOW_CLASS_SHARES]:
        notes.append(
            f"Only auc isolates the leak. The gap in {in_words(mixed)} "
            "includes the change of class shares in the test rows."
        )
    notes += [_POOLED] if settings["pooled"] else [_AVERAGED] * ("gm" in measures)
    if not settings["pooled"] and (
        pooled := [item.__name__ for item in ALWAYS_POOLED if item.__name__ in measures]
    ):
        notes.append(
            f"The folds are pooled for {in_words(pooled)}, which a single fold often leaves undefined."
        )
    notes += [_BALANCED] * any(cv["class"] in ("DBSCV", "DOBSCV") for cv in settings["cv"].values())
    notes += [_LEAK] * ("leak" in measures)
    if "positive" in conditions:
        notes += [_FIXED] if details else [_FIXED, _GROUPS_UNKNOWN]
        for row in conditions.dropna(subset="positive").to_dict("records"):
            notes.append(
                f"The positive class of {row['source']} is {row['positive']!r}; pa_min is its accuracy."
            )
    return notes


def _arm(row: pd.Series, summary: pd.DataFrame, keys: list[str]) -> str:
    """The sampler, and whatever else tells this arm from the others."""
    if pd.notna(row.get("positive")):  # a table's name says it all
        keys = ["source", "model", "cv"]
    varying = [name for name in keys if summary[name].nunique() > 1 and pd.notna(row[name])]
    details = ", ".join(f"{name} = {row[name]}" for name in varying)
    return f"{row['sampler']!r} ({details})" if details else repr(row["sampler"])
