"""The base class of the detectors that give scores: `OODClassifier` and `VAEDetector`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import validate_data

from lecturekit.tables.columns import Columns
from lecturekit.trust.checks import check_rows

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
