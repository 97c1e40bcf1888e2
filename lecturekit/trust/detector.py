"""What the detectors share: a base class for those that give scores, and checks of input."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lecturekit.tables.columns import Columns, dense

FAR = 1e6  # standard deviations; rows beyond are treated alike, so that nothing overflows


class Detector(OutlierMixin, BaseEstimator):
    """Scores rows, higher for more like the data, and flags those that score below `offset_`.

    A detector sees standardised rows, so no answer depends on a feature's unit or offset.
    """

    offset_: float

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return 1 for each row that is in distribution, and −1 for each that is not."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the score minus the threshold, which is negative out of distribution."""
        return self.score_samples(X) - self.offset_

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Score each row. The higher the score, the more the row resembles the data."""
        check_rows(self, X)
        Z = self._standardize(X)
        return self._score(Z) if len(Z) else np.empty(0)

    def _score(self, Z: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _learn_columns(self, X: ArrayLike) -> np.ndarray:
        """Note each feature's kind, mean and spread, and return X standardised."""
        self._columns = columns = Columns(X)
        validate_data(self, X, skip_check_array=True)
        if len(columns.data) < 2:
            raise ValueError("A detector needs 2 rows or more, but X has only 1 sample.")
        self._numeric = columns.ranges > 0
        least = np.nan_to_num(np.fmin.reduce(columns.data))
        self._center = np.where(self._numeric, columns.mean, least)
        self._spread = np.where(self._numeric, columns.spread, 1)
        del columns.data  # a saved detector should not carry the rows
        return self._standardize(X)

    def _standardize(self, X: ArrayLike) -> np.ndarray:
        """Standardise the numbers. A category keeps its code, and a changed constant becomes −1."""
        Z = (self._columns.encode(X) - self._center) / self._spread
        constant = ~self._numeric & ~self._columns.categorical
        Z[:, constant] = -np.sign(np.abs(Z[:, constant]))
        return Z.clip(-FAR, FAR)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def check_positive(name: str, value: Any, below: float = np.inf) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < below):
        raise ValueError(f"{name} must be a number above 0 and below {below}, not {value!r}.")


def check_count(name: str, value: Any) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise ValueError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def check_rows(detector: Any, X: Any) -> None:
    """Check that the detector is fitted, and X is a named row or a table of the right width."""
    check_is_fitted(detector)
    if isinstance(X, pd.Series | dict):
        return
    if len(size := dense(X).shape) != 2:
        raise ValueError("Reshape your data into a table: one row is written [[3.0, 2.0]].")
    if size[1] != detector.n_features_in_:
        expected = f"{type(detector).__name__} is expecting {detector.n_features_in_} features"
        raise ValueError(f"X has {size[1]} features, but {expected} as input.")
