"""What is compared, with which R packages, and how closely."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from r_compat.bridge.estimators import Rpart
from r_compat.bridge.function import RFunction
from r_compat.check import cases, sides
from r_compat.check.cases import Case, Generated, Subsets
from r_compat.check.sides import Values
from simstudy.data import Dataset

# Measures are sums, which R adds in extended precision.
MEASURE_TOLERANCE = 1e-12


def in_r(side: str, case: Case) -> Values:
    """Run a function of sides.R."""
    return RFunction(Path(__file__).with_name("sides.R").read_text(encoding="utf-8"))(side, case)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Comparison:
    """A row of the check's table. `cost` is how many ordinary cases one of its own counts for."""

    part: str
    title: str
    draw: Callable[[np.random.Generator], Case]
    ours: Callable[..., Values]
    packages: tuple[str, ...] = ()
    tolerance: float = 0
    cost: int = 1

    def theirs(self, case: Case) -> Values:
        if self.ours is sides.study:
            return sides.study(**case, model=Rpart())
        return in_r(self.ours.__name__, case)

    def difference(self, ours: Values, theirs: Values) -> str:
        """Where the two sides first part, or "" if they do not."""
        for side, values in (("simstudy", ours), ("R", theirs)):
            if "error" in values:
                return f"only {side} failed ({values['error']})"
        if ours.keys() != theirs.keys():
            return f"only one side gives {', '.join(sorted(ours.keys() ^ theirs.keys()))}"
        for name in ours:
            a, b = np.ravel(ours[name]), np.ravel(theirs[name])
            if len(a) != len(b):
                return f"{name} has {len(a)} values here and {len(b)} in R"
            same = a == b if a.dtype == object else np.isclose(a, b, 0, self.tolerance, equal_nan=True)
            if not same.all():
                i = int(np.argmin(same))
                return f"{name}, value {i + 1}, is {a.tolist()[i]!r} here and {b.tolist()[i]!r} in R"
        return ""

    def known_cause(self, case: Case, ours: Values) -> str:
        if self.ours is sides.smote and not self.difference(ours, in_r("smote", case | {"blas": False})):
            return (
                "This R's BLAS adds distances in another order than the reference BLAS, which decides between "
                "tied neighbours. When DMwR adds left to right, the rows match."
            )
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return (
                f"Possibly fused multiply-add: R on {platform.machine()} may round otherwise than on x86-64."
            )
        return ""


def comparisons(dataset: Dataset | None = None) -> list[Comparison]:
    """The rows of the table, on generated tables or on a user's."""

    def source(**kinds: float) -> cases.Source:
        return Generated(**kinds) if dataset is None else Subsets(dataset)  # type: ignore[arg-type]

    def trees(title: str, **kinds: float) -> Comparison:
        return Comparison("trees", title, partial(cases.tree, source(**kinds)), sides.tree, ("rpart",))

    def null_study(title: str, samplers: list[str], *packages: str) -> Comparison:
        draw = partial(cases.replication, samplers)
        return Comparison(
            "replications", title, draw, sides.replication, packages, MEASURE_TOLERANCE, cost=10
        )

    smote = partial(cases.smote, source(unordered=0.05, missing=0.0005))
    study = partial(cases.study, source(unordered=0.1, ordered=0.05, missing=0.01, fewest_rows=80))
    on_any_table = [
        Comparison("smote", "SMOTE", smote, sides.smote, ("DMwR",)),
        Comparison(
            "measures",
            "measures",
            partial(cases.measures, source()),
            sides.measures,
            ("pROC",),
            MEASURE_TOLERANCE,
        ),
        Comparison(
            "replications",
            "cv_bias with each tree",
            study,
            sides.study,
            ("rpart",),
            MEASURE_TOLERANCE,
            cost=10,
        ),
    ]
    generator = Comparison("generator", "generator", cases.generator, sides.generator)
    if dataset is not None:
        return [generator, trees("trees"), *on_any_table]
    return [
        generator,
        trees("trees, numeric"),
        trees("trees, factors", unordered=0.5, ordered=0.2),
        trees("trees, missing values", unordered=0.2, ordered=0.1, missing=0.15),
        *on_any_table,
        null_study("null study: none, under, over", ["none", "under", "over"], "rpart"),
        null_study("null study: SMOTE", ["smote100", "smote200", "smote500"], "rpart", "DMwR"),
    ]
