"""The observed leak: minority test rows with a replica, parent, child or sibling in training.

All four relations come to one rule: the two rows have an original row in common, being it or made from it.
"""

import numpy as np

from simstudy.core.arrays import Integers, Labels, Rows
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts


def count_leaks(train: Parts, test: Parts, minority: Labels, parents: Integers) -> tuple[Integers, Integers]:
    """For each fold, how many minority test rows leak and how many there are. The last rows have `parents`."""
    leaking, tested = np.zeros((2, len(test)), np.int64)
    last_fold = np.full(len(minority) - len(parents), -1)
    _count(train.rows, train.starts, test.rows, test.starts, minority, parents, last_fold, leaking, tested)
    return leaking, tested


@kernel
def _count(
    train: Rows,
    train_starts: Integers,
    test: Rows,
    test_starts: Integers,
    minority: Labels,
    parents: Integers,
    last_fold: Integers,
    leaking: Integers,
    tested: Integers,
) -> None:
    originals = len(last_fold)
    for fold in range(len(tested)):
        for row in train[train_starts[fold] : train_starts[fold + 1]]:
            if row < originals:
                last_fold[row] = fold
            elif parents[row - originals, 0] >= 0:
                last_fold[parents[row - originals, 0]] = last_fold[parents[row - originals, 1]] = fold
        for row in test[test_starts[fold] : test_starts[fold + 1]]:
            tested[fold] += minority[row]
            if row < originals:
                leaking[fold] += minority[row] * (last_fold[row] == fold)
            elif parents[row - originals, 0] >= 0:
                a, b = parents[row - originals, 0], parents[row - originals, 1]
                leaking[fold] += minority[row] * (last_fold[a] == fold or last_fold[b] == fold)
