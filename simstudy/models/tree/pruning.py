"""rpart's complexity rule: when a node is worth growing, and whether its split stays."""

from simstudy.core.jit import inline
from simstudy.models.tree.records import Control, Record

_MARGIN = 1e-6  # rows; keeps rounding out of the shortcut


@inline
def may_split(visit: Record, size: int, alpha: float, control: Control) -> bool:
    small = size < control.minsplit or min(visit["risk"], visit["bound"]) <= alpha
    return not (small or visit["depth"] == control.maxdepth)


@inline
def hopeless(visit: Record, alpha: float) -> bool:
    """Whether an ancestor is pruned even if one split of this node leaves no error.

    rpart grows such a node and throws it away. Skipping it gives the same tree.
    """
    return bool(visit["risk"] - alpha < visit["need"] - _MARGIN)


@inline
def _shortfall(parent: Record, left: Record, right: Record, alpha: float) -> float:
    return float(max(parent["need"], 0.0) + alpha - (parent["risk"] - left["risk"] - right["risk"]))


@inline
def limit_children(parent: Record, left: Record, right: Record, alpha: float) -> None:
    """Set the left child's limits, and the loosest that the right child can get."""
    left["bound"] = right["bound"] = min(parent["risk"], parent["bound"]) - alpha
    left["need"] = _shortfall(parent, left, right, alpha) - max(right["risk"] - alpha, 0.0)
    right["need"] = _shortfall(parent, left, right, alpha) - max(left["risk"] - alpha, 0.0)


@inline
def limit_right(parent: Record, left: Record, right: Record, alpha: float) -> None:
    """Tighten the right child's limits, now that the left child is grown."""
    risk = parent["risk"]
    by_left = max((risk - left["subtree_risk"]) / (left["splits"] + 1), risk - left["risk"])
    right["bound"] = min(parent["bound"], by_left) - alpha
    gained = left["risk"] - left["subtree_risk"] - alpha * left["splits"]
    right["need"] = _shortfall(parent, left, right, alpha) - max(gained, 0.0)


@inline
def report_leaf(visit: Record, alpha: float) -> None:
    visit["subtree_risk"], visit["splits"], visit["complexity"] = visit["risk"], 0, alpha


@inline
def _complexity(parent: Record, left: Record, right: Record) -> float:
    parent["subtree_risk"] = left["subtree_risk"] + right["subtree_risk"]
    parent["splits"] = left["splits"] + right["splits"] + 1
    return float((parent["risk"] - parent["subtree_risk"]) / parent["splits"])


@inline
def report_split(parent: Record, left: Record, right: Record, alpha: float) -> bool:
    """Settle a node whose children are grown, and return whether its split stays."""
    weaker, stronger = (left, right) if left["complexity"] < right["complexity"] else (right, left)
    # A child that would be pruned before its parent counts as a leaf here, but keeps its subtree.
    if _complexity(parent, left, right) > weaker["complexity"]:
        report_leaf(weaker, alpha)
        if _complexity(parent, left, right) > stronger["complexity"]:
            report_leaf(stronger, alpha)
    parent["complexity"] = _complexity(parent, left, right)
    if parent["complexity"] > alpha:
        return True
    report_leaf(parent, alpha)
    return False
