"""What a study of `simulate` found, in a sentence or two."""

from statistics import NormalDist
from typing import Any

import pandas as pd

from simstudy.report.summaries import Summary, read_summary
from simstudy.report.wording import describe, varying, with_mcse


def on_estimates(measures: object, level: float) -> str:
    """The largest bias and the worst coverage among the results of `stats.performance`."""
    source = read_summary(measures)
    bias = source.only("bias").dropna(subset="est")
    sentences = [f"The {'largest ' * (len(bias) > 1)}bias is {_figure(source, bias['est'].abs().idxmax())}."]
    # The largest of many figures lies several SEs from zero by chance alone.
    if (bias["est"].abs() < NormalDist().inv_cdf(1 - 0.025 / len(bias)) * bias["mcse"]).all():
        sentences.append("No bias stands out from the Monte Carlo error.")
    cover = source.frame.loc[source.frame["stat"] == "cover", "est"].dropna()
    if len(cover):
        figure = _figure(source, (cover - level).abs().idxmax())
        sentences.append(
            f"The coverage {'furthest from' if len(cover) > 1 else 'against'} the nominal {level:g} is {figure}."
        )
    return " ".join(sentences)


def on_means(summary: pd.DataFrame) -> str:
    """The range of the first two outputs in `Results.summary()`."""
    source, sentences = read_summary(summary), []
    for name in summary.dropna(subset="mean")["output"].unique()[:2]:
        means = source.only(name)["mean"].dropna()
        least, most = _figure(source, means.idxmin()), _figure(source, means.idxmax())
        if len(means) == 1:
            sentences.append(f"The mean of {name} is {least}.")
        elif least == most:
            sentences.append(f"The mean of {name} is {means.iloc[0]:g} throughout.")
        else:
            sentences.append(f"The mean of {name} ranges from {least} to {most}.")
    return " ".join(sentences)


def _figure(source: Summary, row: Any) -> str:
    """Such as "0.12 (Monte Carlo SE 0.01) at n = 10, method = mean"."""
    found = source.frame.loc[row].to_dict()
    where = describe({name: found[name] for name in varying(source.frame, source.keys)})
    figure = with_mcse(found[source.value], found["mcse"]).replace("(", "(Monte Carlo SE ")
    return f"{figure} at {where}" if where else figure
