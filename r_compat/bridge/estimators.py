"""R's models and samplers with the interfaces of scikit-learn and imbalanced-learn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from r_compat.bridge.convert import RObject, level_names
from r_compat.bridge.function import defined, run, value_of
from r_compat.bridge.session import RError, runtime
from r_compat.defects import usable_k
from r_compat.labelled import Labelled
from simstudy.core.arrays import Floats
from simstudy.core.draws import RandomState
from simstudy.core.errors import whole_number
from simstudy.data.columns import Columns

_PREDICT = 'function(model, data) predict(model, data, type = "prob")'
_RPART = """function(formula, data, ...)
  rpart::rpart(formula, data, method = "class", control = rpart::rpart.control(..., xval = 0))"""


class RModel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Any R classifier as a scikit-learn classifier.

    Parameters
    ----------
    fit_code : R code for a function of `(formula, data, ...)`, such as "randomForest::randomForest". The
        formula is `y ~ .`, and the response is a factor with sorted levels.
    predict_code : R code for a function of `(model, data)`. It returns a matrix with a column of
        probabilities for each class, or the probability of the second of two.
    arguments : further arguments of the fit, by name.
    random_state : an integer acts as `set.seed` just before the fit.
    """

    def __init__(
        self,
        fit_code: str,
        predict_code: str = _PREDICT,
        *,
        arguments: Mapping[str, Any] | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.fit_code = fit_code
        self.predict_code = predict_code
        self.arguments = arguments
        self.random_state = random_state

    def check_ready(self) -> None:
        """Raise an error if R is missing or the code gives no function. `cv_bias` asks before its first fit."""
        defined(self.fit_code)
        defined(self.predict_code)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit in R. `model_` is then R's object, which an `RFunction` accepts."""
        defined(self.predict_code)
        data = Labelled.of(X, y, sort=True)  # scikit-learn's scorers rely on it
        self._columns, self.classes_, self.n_features_in_ = data.columns, data.classes, data.X.shape[1]
        self._seed = _seed(self.random_state)
        self.model_ = _call_with_formula(
            self.fit_code, _r_frame(data, self._names()), self.arguments, self._seed
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, for each row."""
        answer = self._ask(self.predict_code, X)
        checked = run(runtime("probabilities"), [answer, level_names(self.classes_), len(X)])
        return value_of(checked)  # type: ignore[no-any-return]

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row; the first of `classes_` on a tie."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]  # type: ignore[no-any-return]

    def _ask(self, code: str, X: Any) -> RObject:
        check_is_fitted(self, "model_")
        data = _decoded(self._columns.encode(X), self._columns, self._names())
        return run(defined(code), [self.model_, data], seed=self._seed // 2 + 1)

    def _names(self) -> list[str]:
        return _own_names(self._columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class Rpart(RModel):
    """R's own `rpart(method = "class")` with `xval = 0`. Its parameters and defaults are those of `CART`."""

    fit_code, predict_code, random_state = _RPART, _PREDICT, 0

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

    @property
    def arguments(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: value for name, value in self.get_params().items() if value is not None}

    def check_ready(self) -> None:
        defined("rpart::rpart")

    def predict(self, X: Any) -> np.ndarray:
        """rpart's own class, since a tied leaf's probabilities can differ by rounding."""
        codes = value_of(
            self._ask('function(model, data) as.integer(predict(model, data, type = "class"))', X)
        )
        return self.classes_[np.atleast_1d(codes) - 1]  # type: ignore[no-any-return]

    def _names(self) -> list[str]:
        return _plain_names(self._columns)


class RSampler(BaseEstimator):  # type: ignore[misc]
    """Any R function of `(formula, data, ...)` as a sampler. The response is the last column, a factor.

    It returns a data frame with the same columns, or row numbers. Only row numbers tell `cv_bias` which rows
    are replicas, through `sample_indices_`. An integer `random_state` acts as `set.seed` just before the call.
    """

    def __init__(
        self, code: str, *, arguments: Mapping[str, Any] | None = None, random_state: RandomState = None
    ) -> None:
        self.code = code
        self.arguments = arguments
        self.random_state = random_state

    def check_ready(self) -> None:
        """Raise an error if R is missing or the code gives no function. `cv_bias` asks before its first fit."""
        defined(self.code)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The sampled rows and labels, as arrays or in pandas, like the input."""
        data = Labelled.of(X, y)
        return self._resample(data, self.code, self.arguments, _own_names(data.columns))

    def _resample(
        self, data: Labelled, code: str, arguments: Mapping[str, Any] | None, names: list[str]
    ) -> tuple[Any, Any]:
        self.__dict__.pop("sample_indices_", None)
        frame = _r_frame(data, names)
        sampled = _call_with_formula(code, frame, arguments, _seed(self.random_state))
        values = value_of(run(runtime("encode"), [sampled, frame]))
        if values.dtype.kind == "i":
            self.sample_indices_ = rows = values[:, 0] - 1
            return data.restore(data.X[rows], data.y[rows])
        if np.isnan(values[:, -1]).any():
            raise RError("the sampler returned rows with no class")
        return data.restore(np.ascontiguousarray(values[:, :-1]), values[:, -1].astype(np.int64))


class RSmote(RSampler):
    """R's own `DMwR::SMOTE`, with DMwR's defaults. It warns when one of DMwR's defects changes the rows.

    With at most `k` minority rows DMwR makes empty rows, so `k` is lowered, with a warning.
    """

    code = "DMwR::SMOTE"

    def __init__(
        self, perc_over: float = 200, perc_under: float = 200, k: int = 5, *, random_state: RandomState = None
    ) -> None:
        self.perc_over = perc_over
        self.perc_under = perc_under
        self.k = k
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The sampled majority, the minority, then the new rows."""
        data = Labelled.of(X, y)
        k = usable_k(data, self.perc_over, self.perc_under, self.k)
        arguments = {"perc.over": self.perc_over, "perc.under": self.perc_under, "k": k}
        return self._resample(data, self.code, arguments, _plain_names(data.columns))


def _r_frame(data: Labelled, names: list[str]) -> RObject:
    """The data frame in R, with the response last, under a name that no predictor has."""
    response = "y"
    while response in names:
        response = f".{response}"
    levels = (*data.columns.levels, tuple(data.classes))
    columns = replace(data.columns, levels=levels, ordered=(*data.columns.ordered, False))
    return _decoded(np.column_stack([data.X, data.y]), columns, [*names, response])


def _call_with_formula(code: str, frame: RObject, arguments: Mapping[str, Any] | None, seed: int) -> RObject:
    return run(defined(code), [run(runtime("response_formula"), [frame]), frame], arguments, seed)


def _plain_names(columns: Columns) -> list[str]:
    """For functions whose results do not depend on names, and which stumble over odd ones."""
    return [f"x{j}" for j in range(len(columns.levels))]


def _own_names(columns: Columns) -> list[str]:
    return [columns.name(j) for j in range(len(columns.levels))]


def _decoded(matrix: Floats, columns: Columns, names: list[str]) -> RObject:
    factors = np.flatnonzero(columns.n_levels)
    levels = [np.array(level_names(columns.levels[j] or ()), object) for j in factors]
    return run(runtime("decode"), [matrix, names, factors + 1, levels, np.array(columns.ordered)[factors]])


def _seed(random_state: RandomState) -> int:
    """A seed that R accepts. R reads a negative one modulo 2^32, and has no -2^31."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, int | np.integer):
        seed = whole_number("random_state", random_state, 0, 2**32 - 1)
        return seed if seed < 2**31 else max(seed - 2**32, 1 - 2**31)
    return int(check_random_state(random_state).randint(2**31 - 1))
