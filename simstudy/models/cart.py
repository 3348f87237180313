"""rpart's classification tree as a scikit-learn classifier."""

from numbers import Real

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError, whole_number
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns
from simstudy.models.binary import BinaryClassifier
from simstudy.models.tree import describe
from simstudy.models.tree.forest import Forest
from simstudy.models.tree.records import Control


class CART(BinaryClassifier):
    """A Gini tree for two classes, equal bit for bit to R's `rpart(method = "class")`.

    It takes numeric columns, factors (pandas categoricals and text) and missing values. The defaults are
    those of Blagus & Lusa (2015); rpart's own is `minsplit=20`.

    Parameters
    ----------
    minsplit : the fewest rows that a node needs to be split.
    minbucket : the fewest rows on either side of a split; None is a third of `minsplit`, rounded.
    cp : a split must correct this share of the root's errors, on average over its subtree.
    maxdepth : at most 30; the root has depth 0.
    maxsurrogate : how many other columns may stand in for a missing value at a node.
    usesurrogate : 0 leaves a row with a missing value at the node, 1 tries the surrogates first, and 2
        then sends it with the majority.
    """

    _fits: Forest

    def __init__(
        self,
        minsplit: int = 2,
        minbucket: int | None = None,
        cp: float = 0.01,
        maxdepth: int = 30,
        maxsurrogate: int = 5,
        usesurrogate: int = 2,
    ) -> None:
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.cp = cp
        self.maxdepth = maxdepth
        self.maxsurrogate = maxsurrogate
        self.usesurrogate = usesurrogate

    def check_parameters(self) -> Control:
        minsplit = whole_number("minsplit", self.minsplit, 1, 2**31)
        minbucket = round(minsplit / 3) if self.minbucket is None else self.minbucket
        if not isinstance(self.cp, Real) or not 0 <= float(self.cp) < np.inf:
            raise InputError(f"cp must be a number of at least 0, not {self.cp!r}.")
        return Control(
            minsplit,
            max(whole_number("minbucket", minbucket, 0, 2**31), 1),
            float(self.cp),
            whole_number("maxdepth", self.maxdepth, 1, 30),
            whole_number("maxsurrogate", self.maxsurrogate, 0),
            whole_number("usesurrogate", self.usesurrogate, 0, 2),
        )

    def fit_parts(self, X: Floats, y: Labels, columns: Columns, samples: Parts, families: Integers) -> Forest:
        control = self.check_parameters()
        control = control._replace(maxsurrogate=min(control.maxsurrogate, X.shape[1]))
        return Forest(X, y, columns, samples, families, control)

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return (len(self._fits.trees.nodes) + 1) // 2

    def get_depth(self) -> int:
        """The depth of the deepest leaf; the root has depth 0."""
        return int(self.nodes()["depth"].max())

    def nodes(self) -> pd.DataFrame:
        """One row for each node, depth first and left first. Node k has the children 2k and 2k + 1.

        The columns are `node`, `depth`, `n`, `loss`, `label`, `probability` (of the second class) and `leaf`,
        and for inner nodes `column`, `improve` and the split: `cut` with `below` ("left" or "right"), or for a
        factor `left_levels` and `right_levels`.
        """
        check_is_fitted(self)
        return describe.node_table(self._fits, self.classes_)

    def surrogates(self) -> pd.DataFrame:
        """Each node's surrogate splits, best first: `node`, `column`, `agreement` (in rows) and the split."""
        check_is_fitted(self)
        return describe.surrogate_table(self._fits.with_surrogates())

    def __str__(self) -> str:
        """A fitted tree prints as rpart prints it."""
        return describe.as_text(self._fits, self.classes_) if self.__sklearn_is_fitted__() else repr(self)
