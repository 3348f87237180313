"""One stratified split into training and test rows, repeated as often as wanted."""

from numbers import Real

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels, Rows
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import InputError, whole_number
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts
from simstudy.splitters.base import Labelled, Splitter
from simstudy.splitters.stratified import group_shares


class Holdout(Splitter):
    """Holds out `test_share` of each class, rounded, and leaves at least one row of it on either side.

    With `groups`, each group stays whole, and the share is one of groups.

    Parameters
    ----------
    test_share : 0.25 gives a 75:25 split.
    n_repeats : how often to split afresh. The test parts of different repeats overlap.
    random_state : as in scikit-learn, or a NumPy Generator.
    """

    n_splits = 1

    def __init__(
        self, test_share: float = 0.25, *, n_repeats: int = 1, random_state: RandomState = None
    ) -> None:
        if not isinstance(test_share, Real) or not 0 < float(test_share) < 1:
            raise InputError(f"test_share must be above 0 and below 1, such as 0.25, not {test_share!r}.")
        self.test_share: float = float(test_share)
        self.n_repeats = whole_number("n_repeats", n_repeats, 1)
        self.random_state = random_state

    def deal(self, rows: Labelled, sets: Parts, draws: Draws) -> Rows:
        if rows.groups is None:
            return self._hold_out(rows.y[sets.rows], sets.starts, *draws.uniforms(sets.sizes))
        dealt = []
        for part, rng in zip(sets, draws.generators(), strict=True):
            groups = np.unique(rows.groups[part], return_inverse=True)[1]
            leading = group_shares(rows.y[part], groups)[1].astype(np.uint8)
            dealt.append(
                self._hold_out(leading, np.array([0, len(leading)]), rng.random(len(leading)))[groups]
            )
        return np.concatenate(dealt)

    def _hold_out(self, y: Labels, starts: Integers, uniforms: Floats) -> Rows:
        folds = np.empty(len(y), np.uint32)
        _select(y, starts, uniforms, self.test_share, folds, np.zeros((2, 256), np.int64))
        return folds

    def _scheme(self) -> str:
        return f"{100 * (1 - self.test_share):g}:{100 * self.test_share:g} holdout"


@kernel
def _select(
    y: Labels, starts: Integers, uniforms: Floats, share: float, folds: Rows, space: Integers
) -> None:
    """Fold 0 is tested. A row joins it with the chance of places left over rows left, in its class."""
    left, places = space[0], space[1]
    for part in range(len(starts) - 1):
        classes = 0
        for i in range(starts[part], starts[part + 1]):
            left[y[i]] += 1
            classes = max(classes, y[i] + 1)
        for label in range(classes):
            places[label] = min(max(int(left[label] * share + 0.5), 1), left[label] - 1)
        for i in range(starts[part], starts[part + 1]):
            tested = uniforms[i] * left[y[i]] < places[y[i]]
            folds[i] = 0 if tested else 1
            places[y[i]] -= tested
            left[y[i]] -= 1
