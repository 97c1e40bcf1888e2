"""How far apart two rows are: Euclidean, Manhattan and Gower distance."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from lecturekit.progress import blocks
from lecturekit.tables.columns import Columns, dense

__all__ = ["gower_distances"]

METRICS = ("euclidean", "manhattan", "gower", "precomputed")
MOST_DISTANCES = 10**9  # in one table: 8 GB


def gower_distances(X: ArrayLike, Y: ArrayLike | None = None) -> np.ndarray:
    """Return the Gower distance from each row of X to each row of Y, which is X by default.

    d(x, x') is the mean of d_j over the features j that both rows have, and NaN if there is none.
    For a number, d_j = |x_j − x'_j| / (range of feature j in X), which a row of Y can take past 1.
    For a category, or a number that is constant in X, d_j is 0 if the two agree and 1 if not.

    >>> gower_distances([[1, "red"], [2, "red"], [5, "blue"]])[0].tolist()
    [0.0, 0.125, 1.0]
    """
    return Ruler(X, "gower")(X if Y is None else Y).T


def gower(A: np.ndarray, B: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Return the Gower distances between encoded rows. A categorical feature has the range 0."""
    total, count = np.zeros((2, len(A), len(B)))
    for j, span in enumerate(ranges):
        difference = np.abs(A[:, j, None] - B[:, j])  # NaN where either value is missing
        known = ~np.isnan(difference)
        total += np.where(known, difference / span if span > 0 else difference > 0, 0)
        count += known
    return total / np.where(count > 0, count, np.nan)


class Ruler:
    """Measures distances from any rows to the rows of X. Call it on one row or on a table.

    With the metric "precomputed", a row is given as its distances to the rows of X.

    >>> Ruler([[0, 0], [3, 4]], "manhattan")([3, 0]).tolist()
    [[3.0, 4.0]]
    """

    def __init__(self, X: ArrayLike, metric: str = "euclidean") -> None:
        if metric not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}.")
        self.metric = metric
        self.encoder = None if metric == "precomputed" else Columns(X)
        if self.encoder and metric != "gower":
            self.encoder.require_numbers(f'{metric} distance needs numbers; try metric="gower"')
        self.points = self._checked(self.encoder.data if self.encoder else X)

    def __call__(self, rows: ArrayLike) -> np.ndarray:
        """Return the distances, with a row for each of `rows` and a column for each row of X."""
        encoded = self.encode(rows)
        if (count := len(encoded) * len(self.points)) > MOST_DISTANCES:
            raise ValueError(
                f"{len(self.points):,} × {len(encoded):,} distances would take "
                f"{8 * count / 1e9:,.1f} GB, and the limit is {8 * MOST_DISTANCES / 1e9:g} GB. "
                'Measure to fewer rows at a time. DBSCAN(metric="gower") needs no such table.'
            )
        distances = np.empty((len(encoded), len(self.points)))
        for block in blocks(len(encoded), len(self.points)):
            distances[block] = self.measure(encoded[block])
        return distances

    def encode(self, rows: ArrayLike) -> np.ndarray:
        """Check `rows`, and convert them to the array of floats that `measure` takes."""
        return self._checked(self.encoder.encode(rows) if self.encoder else rows)

    def _checked(self, rows: Any) -> np.ndarray:
        if self.encoder is None:
            rows = np.atleast_2d(np.asarray(dense(rows), dtype=float))
            n = len(getattr(self, "points", rows))
            if rows.shape[1:] != (n,):
                raise ValueError(f"Precomputed distances need {n} columns, not {rows.shape[1]}.")
            if not (rows.size and rows.min() >= 0):
                raise ValueError("Precomputed distances cannot be empty, negative or NaN.")
        elif self.metric != "gower":
            fault = 'has missing values (NaN): fill or drop them, or try metric="gower"'
            self.encoder.refuse(np.isnan(rows).any(axis=0), fault)
        return rows

    def measure(self, encoded: np.ndarray, among: Any = slice(None)) -> np.ndarray:
        """Return the distances from encoded rows to the rows of X at the positions `among`."""
        if self.encoder is None:
            return encoded[:, among]
        if self.metric == "gower":
            return gower(encoded, self.points[among], self.encoder.ranges)
        name = "cityblock" if self.metric == "manhattan" else "euclidean"
        return cdist(encoded, self.points[among], name)
