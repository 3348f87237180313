"""The plain Gini tree that studies written in Python mean by CART."""

from simstudy.core.errors import whole_number
from simstudy.models.cart import CART
from simstudy.models.tree.records import Control


class GiniTree(CART):
    """Splits until the leaves are pure or `max_depth` (at most 30) is reached, and never prunes.

    `CART(cp=0)` differs: like rpart, it drops a split that changes no predicted class, which coarsens the scores
    of a shallow tree. This is scikit-learn's `DecisionTreeClassifier`, up to the choice among equally good splits.
    """

    def __init__(self, max_depth: int = 30) -> None:
        self.max_depth = max_depth

    def check_parameters(self) -> Control:
        plain = CART(maxdepth=whole_number("max_depth", self.max_depth, 1, 30)).check_parameters()
        # As in rpart, a negative cp keeps every split.
        return plain._replace(cp=-1.0)
