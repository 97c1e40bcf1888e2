"""DBSCAN (Ester et al. 1996) on any table. Optional reading: the idea is in `textbook.py`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lecturekit.distances import Ruler
from lecturekit.progress import blocks
from lecturekit.trees.checks import check_weights
from lecturekit.trust.dbscan_search.all_pairs import AllPairs
from lecturekit.trust.dbscan_search.kd_trees import KDSearch
from lecturekit.trust.dbscan_search.matrix_products import MatrixProducts, beats_a_tree
from lecturekit.trust.detector import check_count, check_positive, check_rows


class DBSCAN(ClusterMixin, BaseEstimator):
    """Clusters points by density, in memory that is linear in the number of rows at any ε.

    The neighbourhood N_ε(x) holds the rows at distance d ≤ `eps` from x, x included. A point is
    core if that makes `min_samples` rows or more. Core points in each other's neighbourhoods
    share a cluster. Any other point joins its nearest core point within ε as a border point, or
    is noise (−1). `metric` is "euclidean", "manhattan", "gower" or "precomputed".

    After `fit`: `labels_`, `kinds_` ("core", "border" or "noise") and `core_sample_indices_`.

    >>> model = DBSCAN(eps=1, min_samples=3).fit([[0], [1], [2], [7]])
    >>> model.kinds_.tolist()
    ['border', 'core', 'border', 'noise']
    >>> model.predict([[0.5], [2], [2.5]]).tolist()
    [0, 0, -1]
    """

    def __init__(self, eps: float = 0.5, min_samples: int = 5, metric: str = "euclidean") -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row of weight 2 counts twice, and one of weight 0 not at all."""
        check_positive("eps", self.eps)
        check_count("min_samples", self.min_samples)
        ruler = Ruler(X, self.metric)
        if self.metric == "precomputed":
            _check_symmetric(ruler.points)
            ruler.points = ruler.points.copy()  # the other metrics already hold a copy
        weight = check_weights(1 if sample_weight is None else sample_weight, len(ruler.points))
        search = _search_for(ruler, self.eps)

        labels = search.connect(weight, self.min_samples)
        core = labels >= 0
        labels[core] = pd.factorize(labels[core])[0]  # numbered by their first core point
        others = np.flatnonzero(~core)
        for block in blocks(len(others), ruler.points.shape[1]):
            nearest = search.nearest_core(ruler.points[others[block]])
            labels[others[block]] = np.where(nearest >= 0, labels[nearest], -1)

        self._ruler, self._search, self._weight = ruler, search, weight
        validate_data(self, X, skip_check_array=True)  # notes the features' number and names
        self.labels_, self.core_sample_indices_ = labels, np.flatnonzero(core)
        self.kinds_ = np.array(["noise", "border", "core"])[(labels >= 0).astype(int) + core]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the cluster of each row's nearest core point within ε, or −1 if there is none."""
        check_rows(self, X)
        nearest = self._search.nearest_core(self._ruler.encode(X))
        return np.where(nearest >= 0, self.labels_[nearest], -1)

    def k_distances(self) -> np.ndarray:
        """Return each row's distance to its (m − 1)th nearest other row, sorted.

        That is the least ε that makes the row a core point, so the curve is the same for any `eps`.

        >>> DBSCAN(min_samples=3).fit([[0], [1], [2], [7]]).k_distances().tolist()
        [1.0, 2.0, 2.0, 6.0]
        """
        check_is_fitted(self)
        return np.sort(self._search.core_radius(self._weight, self.min_samples)[self._weight > 0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = tags.input_tags.string = self.metric == "gower"
        return tags


def _search_for(ruler: Ruler, eps: float) -> AllPairs | KDSearch:
    if ruler.metric == "euclidean" and beats_a_tree(ruler.points, eps):
        return MatrixProducts(ruler, eps)
    return (KDSearch if ruler.metric in ("euclidean", "manhattan") else AllPairs)(ruler, eps)


def _check_symmetric(distances: np.ndarray) -> None:
    for block in blocks(len(distances), len(distances)):
        if not np.allclose(distances[block], distances[:, block].T, atol=0):
            raise ValueError("Precomputed distances must be symmetric: d(a, b) = d(b, a).")
