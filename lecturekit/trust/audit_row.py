"""The audit's check of whether a row is in distribution: by its values, distance and pairs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lecturekit.distances import Ruler
from lecturekit.tables.columns import Columns, Row, Table
from lecturekit.trust.dbscan import DBSCAN
from lecturekit.trust.omega import neighbors
from lecturekit.trust.ood_classifier import box
from lecturekit.trust.pairs import Pair, Pairs


@dataclass(frozen=True, repr=False, eq=False)
class RowCheck:
    """Whether a row is in distribution, and if not, why.

    `unseen` names the features whose value is unlike any in the data, and `gaps` those that the row
    lacks. If the row fails because some of its values rarely occur together, `odd_pairs` lists
    them.
    """

    in_distribution: bool
    unseen: list[str]
    gaps: list[str]
    too_many_gaps: bool
    odd_pairs: list[Pair]
    eps: float
    min_samples: int


class RowChecker:
    """Compares rows with those of `X` at the positions `sample`. A date is a number here."""

    def __init__(self, X: Table, sample: np.ndarray, categorical: Iterable[Hashable]) -> None:
        self.columns = columns = Columns(X, categorical)
        data = columns.data
        self.low, self.high = np.where(columns.categorical, [[0.0], [np.inf]], box(data))
        self.never_missing, self.never_known = ~np.isnan(data).any(0), np.isnan(data).all(0)
        full = full_enough(data[sample])
        gaps = np.isnan(data[sample]).sum(axis=1)
        self.most_gaps = max(gaps[full].max(), np.quantile(gaps, 0.95))
        self.positions = np.sort(sample[full])
        reference = self._table(data[self.positions])
        self.ruler, self.detector = Ruler(reference, "gower"), fit_detector(reference)
        self.pairs = Pairs(data[sample[full]], columns.categorical, columns.names)

    def check(self, x: Row) -> RowCheck:
        z, names = self.columns.encode_row(x), np.array(self.columns.names)
        unseen, gaps = names[self._unseen(z)].tolist(), names[np.isnan(z)].tolist()
        too_many_gaps = bool(len(gaps) > self.most_gaps)
        near = bool(self.near(x)[0])
        rare = [] if unseen else self.pairs.rare(z)
        odd_pairs = rare if rare and (not near or self.pairs.unusual(z)) else []
        inside = near and not too_many_gaps and not odd_pairs
        eps, m = self.detector.eps, self.detector.min_samples
        return RowCheck(inside, unseen, gaps, too_many_gaps, odd_pairs, eps, m)

    def near(self, rows: Table | Row) -> np.ndarray:
        """Mark the rows that have no unseen value and lie within ε of a core point."""
        Z = self.columns.encode(rows)
        return (self.detector.predict(self._table(Z)) != -1) & ~self._unseen(Z).any(axis=1)

    def nearest(self, x: Row, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions in X and the distances of the nearest distinct rows within ε."""
        d = self.ruler(self._table(self.columns.encode(x)))[0]
        near = neighbors(d, self.detector.eps)
        near = near[np.argsort(d[near].round(12), kind="stable")]
        different = list({self.ruler.points[i].tobytes(): i for i in near}.values())[:count]
        return self.positions[different], d[different]

    def _unseen(self, Z: np.ndarray) -> np.ndarray:
        """Mark the values far outside the data, since a mean distance can hide one such value."""
        new = np.where(np.isnan(Z), self.never_missing, self.never_known)
        return (self.low > Z) | (self.high < Z) | new

    def _table(self, Z: np.ndarray) -> pd.DataFrame:
        """Wrap encoded rows in a DataFrame whose types tell Gower distance which are categories."""
        codes = np.flatnonzero(self.columns.categorical).tolist()
        return pd.DataFrame(Z).astype(dict.fromkeys(codes, "category"))


def full_enough(X: Table) -> np.ndarray:
    """Mark the rows that have at most D / 3 more missing values than the median row.

    Gower distance skips missing values, so a nearly empty row looks close to every other row.
    """
    gaps = np.asarray(pd.isna(X)).sum(axis=1)
    return gaps <= np.median(gaps) + X.shape[1] / 3


def fit_detector(X: Table) -> DBSCAN:
    """Fit DBSCAN with m = 2D, kept within 4 to 20, and the least ε that makes 95% of rows core."""
    n, D = X.shape
    m = max(4, min(2 * D, 20, n // 10))
    weight = full_enough(X)  # a nearly empty row weighs 0, so it is no other row's neighbour
    radii = DBSCAN(min_samples=m, metric="gower").fit(X, sample_weight=weight).k_distances()
    radii = radii[np.isfinite(radii)]
    eps = np.quantile(radii, 0.95, method="higher") if len(radii) else 0
    return DBSCAN(max(float(eps), 1e-9), m, "gower").fit(X, sample_weight=weight)  # ε > 0
