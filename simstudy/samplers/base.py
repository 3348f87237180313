"""The scikit-learn face of every sampler: one set of the batch that a study would ask for."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from simstudy.core.arrays import Integers
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import StudyWarning
from simstudy.core.parts import Parts
from simstudy.data.table import Table, as_table
from simstudy.samplers.recipes import UNKNOWN, Sample, Samples, Sets


def whole_tables(table: Table, parts: Parts) -> Sets:
    """Sets as samplers see them: they balance the rarer class even if the other is called positive."""
    labels = table.classes.negative, table.classes.positive
    if 2 * parts.count(table.y)[0] > len(parts[0]):
        return Sets(table.X, 1 - table.y, table.columns, parts, labels[::-1])
    return Sets(table.X, table.y, table.columns, parts, labels)


@dataclass(eq=False, repr=False, kw_only=True)
class Sampler(BaseEstimator, ABC):  # type: ignore[misc]
    """Rebalances two classes.

    Parameters
    ----------
    random_state : as in scikit-learn, or a NumPy Generator.
    positive : the class to set against the rest; needed only for equal counts or more than two classes.

    Attributes
    ----------
    lineage_ : for each output row, its `kind` ("original", "replica" or "synthetic") and the positions of the
        input rows that it comes from, `parent_a` and `parent_b`.
    sample_indices_ : each output row's position in the input, if no row is synthetic.
    """

    random_state: RandomState = None
    positive: Any = None

    fewest_minority: ClassVar[int] = 1  # that a set must have

    @abstractmethod
    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        """Sample each of the sets."""

    def check(self, sets: Sets) -> None:
        """Refuse parameters or columns that cannot work, without sampling."""

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the sampled rows and their labels, as DataFrame and Series if they came so.

        Each row keeps the index label of the row that it copies or starts from. The input is not changed.
        """
        table = as_table(X, y, positive=self.positive)
        sets = whole_tables(table, Parts.runs([len(table.y)]))
        samples = self.sample_parts(sets, Draws.single(self.random_state))
        for _, note in samples.notes:
            warnings.warn(note, StudyWarning, stacklevel=2)
        rows = self._rows = samples.parts.rows.astype(np.int64)
        self._parents, self._n_given = samples.parents, len(table.y)
        self.n_features_in_ = table.X.shape[1]
        if not len(samples.new_y):
            return _pick(X, rows), _pick(y, rows)
        # A new row is labelled, and named, after its base or else after the first row of its class.
        bases = samples.parents[:, 0]
        if (orphans := bases == UNKNOWN).any():
            bases = np.where(orphans, np.array([sets.y.argmin(), sets.y.argmax()])[samples.new_y], bases)
        sources = np.concatenate([np.arange(len(table.y)), bases])[rows]
        values = samples.extend(table.X)
        if len(rows) != len(values) or (rows[1:] <= rows[:-1]).any():
            values = values.take(rows, axis=0)
        sampled = table.columns.decode(values)
        if isinstance(X, pd.DataFrame):
            sampled = (
                _restore_text(pd.DataFrame(sampled), X).set_axis(X.index[sources]).set_axis(X.columns, axis=1)
            )
        return sampled, _pick(y, sources)

    def fit(self, X: Any, y: Any) -> Self:
        """Sample, and keep only the lineage; this lets a sampler end a pipeline."""
        self.fit_resample(X, y)
        return self

    @property
    def lineage_(self) -> pd.DataFrame:
        own = np.column_stack([np.arange(self._n_given), np.full(self._n_given, UNKNOWN)])
        parents = pd.DataFrame(
            np.concatenate([own, self._parents])[self._rows], columns=["parent_a", "parent_b"]
        )
        kind = np.where(pd.Index(self._rows).duplicated(), "replica", "original")
        lineage = parents.astype("Int64").where(parents != UNKNOWN)
        lineage.insert(0, "kind", np.where(self._rows >= self._n_given, "synthetic", kind))
        return lineage

    @property
    def sample_indices_(self) -> Integers:
        if len(self._parents):
            raise AttributeError("Some rows are synthetic, so there is no sample_indices_. See lineage_.")
        return self._rows

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_rows")


class OneByOneSampler(Sampler):
    """A sampler written for one set at a time."""

    @abstractmethod
    def sample_one(self, one: Sets, rng: np.random.Generator) -> Sample:
        """Sample all the rows of `one.X`."""

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        samples = [
            self.sample_one(
                Sets(
                    sets.X.take(rows, axis=0),
                    sets.y.take(rows),
                    sets.columns,
                    Parts.runs([len(rows)]),
                    sets.labels,
                ),
                rng,
            )
            for rows, rng in zip(sets.parts, draws.generators(), strict=True)
        ]
        return Samples.joined(sets, samples)


def _pick(data: Any, rows: Integers) -> Any:
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.take(rows)
    array = np.asanyarray(data)
    # NumPy would turn the numbers in a list of rows into text if a word stands beside them.
    mixed = array.dtype.kind == "U" and array.ndim == 2 and array is not data
    return (np.array(data, object) if mixed else array).take(rows, axis=0)


def _restore_text(sampled: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    for j, (now, before) in enumerate(zip(sampled.dtypes, given.dtypes, strict=True)):
        if isinstance(now, pd.CategoricalDtype):
            sampled.isetitem(j, sampled.iloc[:, j].astype(before).array)
    return sampled
