"""Detect unusual rows by making some up, and training a classifier to tell them from real ones."""

from typing import Any, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state

from lecturekit.trust.detector import Detector, check_positive

MARGIN = 0.25  # of a feature's range, on either side
MADE_UP = 2000  # rows at least, so that the space round a small table is filled too


class OODClassifier(Detector):
    """Scores a row by P(real | x), as a classifier of real against made-up rows estimates it.

    The two origins weigh the same, so the ideal score is p(x) / (p(x) + q(x)), with p the density
    of the data and q that of the `sampler`: "uniform", "gaussian" or "shuffle". A row that scores
    below `threshold` is out of distribution. `classifier` is a random forest unless given.

    A classifier cannot judge what it was never shown. So a row scores 0 if it has a new category,
    or a number that is outside the feature's range by more than a quarter of that range.

    >>> from lecturekit.datasets import iris_petals
    >>> OODClassifier().fit(iris_petals()[0]).predict([[4.5, 1.4], [3, 2], [100, 100]]).tolist()
    [1, -1, -1]
    """

    def __init__(
        self,
        sampler: str = "uniform",
        classifier: Any = None,
        threshold: float = 0.5,
        random_state: int | RandomState | None = 0,
    ) -> None:
        self.sampler = sampler
        self.classifier = classifier
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None, *, made_up: ArrayLike | None = None) -> Self:
        """Learn the real rows X against the sampler's rows, or against the table `made_up`."""
        self._check_parameters()
        rng = check_random_state(self.random_state)
        real = self._learn_columns(X)
        fake = self._make_up(real, rng) if made_up is None else self._standardize(made_up)
        if not len(fake):
            raise ValueError("made_up has no rows.")
        n = max(len(real), len(fake))  # repeat the shorter table, so that both weigh the same
        rows = np.vstack([real[np.arange(n) % len(real)], fake[np.arange(n) % len(fake)]])
        self.classifier_ = self._new_classifier(rng, copies=n // len(real))
        self.classifier_.fit(rows, np.repeat([1, 0], n))
        low, high = box(real)
        self._low, self._high = np.where(self._numeric, low, 0), np.where(self._numeric, high, n)
        self.offset_ = self.threshold
        return self

    def _make_up(self, real: np.ndarray, rng: RandomState) -> np.ndarray:
        """Generate the made-up rows. Categories are shuffled, and missing values are copied."""
        rows = np.tile(real, (-(-MADE_UP // len(real)), 1))
        fake = np.where(self._numeric, SAMPLERS[self.sampler](rows, rng), shuffle(rows, rng))
        fake = np.where(np.isnan(fake), rows, fake)
        return np.where(np.isnan(rows), np.nan, fake)

    def _new_classifier(self, rng: RandomState, copies: int) -> Any:
        if self.classifier is not None:
            return clone(self.classifier)
        # A leaf must hold more than the copies of one row, or the forest memorises the rows.
        leaf = 2 * copies + 3
        return RandomForestClassifier(50, min_samples_leaf=leaf, random_state=rng.randint(10**9))

    def _score(self, Z: np.ndarray) -> np.ndarray:
        outside = ((self._low > Z) | (self._high < Z)).any(axis=1)
        return np.where(outside, 0, self.classifier_.predict_proba(Z)[:, 1])

    def _check_parameters(self) -> None:
        check_positive("threshold", self.threshold, below=1)
        if not (isinstance(self.sampler, str) and self.sampler in SAMPLERS):
            raise ValueError(f"sampler must be one of {', '.join(SAMPLERS)}, not {self.sampler!r}.")
        if self.classifier is not None and not hasattr(self.classifier, "predict_proba"):
            raise ValueError(f"classifier needs predict_proba, which {self.classifier!r} lacks.")


def uniform(X: np.ndarray, rng: RandomState) -> np.ndarray:
    """Draw rows from anywhere in a box around the data."""
    low, high = box(X)
    return low + (high - low) * rng.random(X.shape)


def gaussian(X: np.ndarray, rng: RandomState) -> np.ndarray:
    """Add noise of one standard deviation to each real row, as LIME does."""
    spread = np.ma.masked_invalid(X).std(axis=0).filled(0)  # the standard deviation without NaN
    return X + spread * rng.standard_normal(X.shape)


def shuffle(X: np.ndarray, rng: RandomState) -> np.ndarray:
    """Combine real values in new ways, as Shapley values and ICE curves do."""
    return np.column_stack([rng.permutation(column) for column in X.T])


SAMPLERS = {"uniform": uniform, "gaussian": gaussian, "shuffle": shuffle}


def box(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's least and greatest value, moved apart by the margin.

    >>> box(np.array([[0.0], [8.0]]))
    (array([-2.]), array([10.]))
    """
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)  # min and max without NaN
    return low - MARGIN * (high - low), high + MARGIN * (high - low)
