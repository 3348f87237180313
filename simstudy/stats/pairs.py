"""Compare methods two at a time: paired differences, rank tests and their tally of wins."""

from itertools import combinations

import numpy as np
import pandas as pd

from simstudy.core.arrays import Flags, Floats
from simstudy.core.errors import InputError
from simstudy.stats.columns import Names, as_list, probability, require
from simstudy.stats.groups import group_by
from simstudy.stats.layout import Labels, Layout
from simstudy.stats.ranks import mann_whitney, wilcoxon

ADJUSTMENTS = {"holm": "holm", "bonferroni": "bonferroni", "bh": "fdr_bh", "by": "fdr_by", "none": None}
RANK_TESTS = {"wilcoxon": wilcoxon, "mann-whitney": mann_whitney}


def contrasts(
    table: pd.DataFrame,
    value: str = "estimate",
    *,
    by: Names | None = None,
    ref: object = None,
    method: str = "method",
    rep: str = "rep",
    relative: bool = False,
    level: float = 0.95,
    adjust: str = "holm",
    failures: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The mean difference in `value` between methods, taken within each replication.

    Every method is set against `ref`, or against every earlier one if `ref` is left out. With `relative`,
    each difference is a percentage of the second method's value, and a zero there counts as a failure.

    Returns the scenario columns, the method, `versus`, the `difference` (method minus versus), its paired
    `mcse`, the t interval `lower` to `upper`, `p`, `p_adjusted` over all rows, and the counts of complete
    pairs (`reps`) and of the others (`failures`).
    """
    from scipy.special import stdtr, stdtrit

    layout = Layout(table, by=by, method=method, rep=rep, outputs=[value], failures=failures)
    values = layout.wide("value", value)
    pairs, lines, keep = _pairs(layout, ref)
    parts = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for first, second in pairs:
            difference = values[first] - values[second]
            if relative:
                difference *= 100 / np.where(values[second] == 0, np.nan, np.abs(values[second]))
            moments = layout.moments(difference)
            parts.append((moments.n, moments.mean, moments.mcse))
        n, mean, mcse = (np.stack(part) for part in zip(*parts, strict=True))
        p = 2 * stdtr(n - 1, -np.where(mean == 0, 0, np.abs(mean) / mcse))
    margin = mcse * stdtrit(n - 1, 0.5 + probability("level", level) / 2)
    reps = n.astype(np.int64)
    columns = {"difference": mean, "mcse": mcse, "lower": mean - margin, "upper": mean + margin}
    columns |= {"p": p, "p_adjusted": _adjusted(p, adjust), "reps": reps, "failures": layout.attempts - reps}
    return layout.frame(lines, keep, columns)


def rank_tests(
    table: pd.DataFrame,
    value: str = "estimate",
    *,
    test: str = "wilcoxon",
    by: Names | None = None,
    ref: object = None,
    method: str = "method",
    rep: str = "rep",
    higher_is_better: bool = True,
    alpha: float = 0.05,
    adjust: str = "holm",
    failures: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Test each pair of methods in each scenario, two-sided, with tie and continuity corrections.

    `test` is "wilcoxon" (signed ranks, paired by `rep`) or "mann-whitney" (unpaired). `adjust` is "holm",
    "bonferroni", "bh", "by" or "none", and covers all the tests of the call.

    Returns the scenario columns, the method, `versus`, `statistic` (V or U, for the method), `p`,
    `p_adjusted`, the method's `outcome` ("win", "loss", "tie", or "untested" for want of values), and the
    counts of replications in which both have a value (`reps`) and of the others (`failures`).
    """
    if test not in RANK_TESTS:
        raise InputError(f"test must be one of {', '.join(RANK_TESTS)}, not {test!r}.")
    layout = Layout(table, by=by, method=method, rep=rep, outputs=[value], failures=failures)
    values = layout.wide("value", value)
    pairs, lines, keep = _pairs(layout, ref)
    statistic, excess, p = np.empty((3, *keep.shape))
    reps = np.empty(keep.shape, dtype=np.int64)
    for scenarios, slots in layout.stacks():
        stack = values.take(slots, axis=1)
        for line, (first, second) in enumerate(pairs):
            at = line, scenarios
            statistic[at], excess[at], p[at] = RANK_TESTS[test](stack[first], stack[second])
            reps[at] = np.count_nonzero(~np.isnan(stack[first] + stack[second]), axis=1)
    adjusted = _adjusted(p, adjust)
    decided = np.where((excess > 0) == higher_is_better, "win", "loss")
    outcome = np.select([np.isnan(p), adjusted < probability("alpha", alpha)], ["untested", decided], "tie")
    columns = {"statistic": statistic, "p": p, "p_adjusted": adjusted, "outcome": outcome}
    return layout.frame(lines, keep, columns | {"reps": reps, "failures": layout.attempts - reps})


def win_counts(tests: pd.DataFrame, *, by: Names | None = None, method: str = "method") -> pd.DataFrame:
    """Tally the result of `rank_tests`: each method's `wins`, `losses`, `ties` and `untested` comparisons.

    Scenarios are added up, except over the columns in `by`. Within those, the most wins come first.
    """
    require(tests, "tests to the result of rank_tests, which has it, or tests", ["versus", "outcome"])
    require(tests, "method", method)
    require(tests, "by", by)
    keys = as_list(by)
    mirrored = tests.assign(
        **{method: tests["versus"], "outcome": tests["outcome"].replace({"win": "loss", "loss": "win"})}
    )
    both = pd.concat([tests, mirrored], ignore_index=True)
    names = {"wins": "win", "losses": "loss", "ties": "tie", "untested": "untested"}
    marks = both[[*keys, method]].assign(**{name: both["outcome"] == word for name, word in names.items()})
    counts = marks.groupby([*keys, method], observed=True, dropna=False).sum().reset_index()
    order = np.lexsort((counts["losses"], -counts["wins"], group_by(counts, keys).codes))
    return counts.iloc[order].reset_index(drop=True)


def _pairs(layout: Layout, ref: object) -> tuple[list[tuple[int, int]], Labels, Flags]:
    """The pairs of lines to compare, their names, and the scenarios in which both were run."""
    count, name = len(layout.ran), layout.method[0]
    if count < 2:
        raise InputError(f"A comparison needs two methods, and column {name!r} has one. Check method.")
    if ref is None:
        if count > 1000:
            raise InputError(
                f"Column {name!r} has {count:,} methods; all pairs of over 1,000 are too many. Set ref."
            )
        pairs = [(later, earlier) for earlier, later in combinations(range(count), 2)]
    else:
        reference = layout.line_of(ref)
        pairs = [(line, reference) for line in range(count) if line != reference]
    first, second = np.array(pairs).T
    names = layout.method_labels[name]
    return (
        pairs,
        {name: names.take(first), "versus": names.take(second)},
        layout.ran[first] & layout.ran[second],
    )


def _adjusted(p: Floats, adjust: str) -> Floats:
    if adjust not in ADJUSTMENTS:
        raise InputError(f"adjust must be one of {', '.join(ADJUSTMENTS)}, not {adjust!r}.")
    adjusted, tested = p.copy(), ~np.isnan(p)
    if adjust == "holm":
        # statsmodels' version collects garbage on each call, which takes longer than most whole comparisons.
        order = np.argsort(p, axis=None)[: np.count_nonzero(tested)]
        steps = np.maximum.accumulate(p.flat[order] * np.arange(len(order), 0, -1))
        adjusted.flat[order] = np.minimum(steps, 1)
    elif adjust != "none" and tested.any():
        from statsmodels.stats.multitest import multipletests

        adjusted[tested] = multipletests(p[tested], method=ADJUSTMENTS[adjust])[1]
    return adjusted
