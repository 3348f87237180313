"""A fitted tree as tables, and as the text that rpart prints."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simstudy.models.tree.forest import Forest
from simstudy.models.tree.records import LEFT, NO_SIDE, RIGHT, Record

_SPLIT_COLUMNS = ["cut", "below", "left_levels", "right_levels"]
_DIGITS = 7


def node_table(forest: Forest, classes: np.ndarray) -> pd.DataFrame:
    rows = []
    for number, index in _walk(forest):
        node, split = forest.trees.nodes[index], forest.trees.splits[index]
        n0, n1, leaf = int(node["n0"]), int(node["n1"]), not node["left"]
        row = {"node": number, "depth": number.bit_length() - 1, "n": n0 + n1, "loss": min(n0, n1)}
        row |= {"label": classes[int(n1 > n0)], "probability": node["probability"], "leaf": leaf}
        rows.append(row if leaf else row | _describe_split(forest, split) | {"improve": split["merit"]})
    columns = ["node", "depth", "n", "loss", "label", "probability", "leaf", "column", "improve"]
    return pd.DataFrame(rows, columns=columns + _SPLIT_COLUMNS)


def surrogate_table(forest: Forest) -> pd.DataFrame:
    assert forest.mixed is not None
    rows = []
    for number, index in _walk(forest):
        node = forest.trees.nodes[index]
        for split in forest.mixed.surrogates[node["first_surrogate"] :][: node["surrogates"]]:
            rows.append({"node": number, "agreement": int(split["merit"])} | _describe_split(forest, split))
    return pd.DataFrame(rows, columns=["node", "column", "agreement", *_SPLIT_COLUMNS])


def as_text(forest: Forest, classes: np.ndarray) -> str:
    nodes = node_table(forest, classes)
    conditions = {1: "root"}
    for split in nodes[~nodes["leaf"]].to_dict("records"):
        conditions[2 * split["node"]], conditions[2 * split["node"] + 1] = _conditions(split)
    shares = _common_decimals([*(1 - nodes["probability"]), *nodes["probability"]])
    width, loss_width = (len(str(nodes[name].max())) for name in ("node", "loss"))
    dropped = forest.rows_given - (n := int(nodes["n"][0]))
    lines = [
        f"n={n} ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"
        if dropped
        else f"n= {n} ",
        "",
        "node), split, n, loss, yval, (yprob)",
        "      * denotes terminal node",
        "",
    ]
    for i, node in enumerate(nodes.to_dict("records")):
        lines.append(
            f"{'  ' * node['depth']}{node['node']:>{width}}) {conditions[node['node']]} {node['n']} "
            f"{node['loss']:>{loss_width}} {node['label']} "
            f"({shares[i]} {shares[len(nodes) + i]}) {'*' if node['leaf'] else ' '}"
        )
    return "\n".join(lines)


def _walk(forest: Forest) -> Iterator[tuple[int, int]]:
    """Each node's number and index, depth first."""
    pending = [(1, 0)]
    while pending:
        number, index = pending.pop()
        yield number, index
        if left := int(forest.trees.nodes[index]["left"]):
            pending += [(2 * number + 1, left + 1), (2 * number, left)]


def _describe_split(forest: Forest, split: Record) -> dict[str, Any]:
    column, columns = int(split["column"]), forest.columns
    name = columns.name(column) if columns.names is None else columns.names[column]
    levels = columns.levels[column]
    if levels is None:
        return {"column": name, "cut": split["cut"], "below": "left" if split["below"] == LEFT else "right"}
    if split["below"] == NO_SIDE:
        assert forest.mixed is not None
        sides = forest.mixed.sides[split["first_side"] :][: len(levels)]
    else:
        sides = np.where(np.arange(len(levels)) < split["cut"], split["below"], -split["below"])
    left, right = (tuple(levels[i] for i in np.flatnonzero(sides == side)) for side in (LEFT, RIGHT))
    return {"column": name, "left_levels": left, "right_levels": right}


def _conditions(split: dict[Any, Any]) -> list[str]:
    """The text for the left and for the right child."""
    if isinstance(split["left_levels"], tuple):
        return [
            f"{split['column']}={','.join(map(str, split[side]))}" for side in ("left_levels", "right_levels")
        ]
    signs = ("< ", ">=") if split["below"] == "left" else (">=", "< ")
    return [f"{split['column']}{sign}{split['cut']:.{_DIGITS}g}" for sign in signs]


def _common_decimals(values: Sequence[float]) -> list[str]:
    """As R formats a vector: as many decimals as any value needs to show its significant digits."""
    shown = [np.format_float_positional(value, _DIGITS, fractional=False, trim="-") for value in values]
    decimals = max(_DIGITS, *(len(text.partition(".")[2]) for text in shown))
    return [f"{value:.{decimals}f}" for value in values]
