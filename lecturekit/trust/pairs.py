"""Check whether a row's values occur together in the data, two features at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from lecturekit.progress import progress

WINDOW = 0.15  # numbers are alike if their ranks differ by at most this share of the rows
RARE = 0.5  # a pair's lift must be below this to be named
BY_MEAN, BY_LEAST = 0.04, 0.01  # the shares of ordinary rows that each test may flag
REFERENCE_ROWS = 500  # the most rows whose lifts are used to judge what is ordinary


class Pair(NamedTuple):
    """Two features, and how many rows resemble ours in both: in fact, and by chance."""

    first: str
    second: str
    found: int
    expected: float


def alike(rows: np.ndarray, z: ArrayLike, ranks: np.ndarray | None = None) -> np.ndarray:
    """Mark the values of `rows` whose rank in their column is close to the rank of z's value.

    >>> alike(np.c_[0:200:10], [95]).sum().item()  # from 70 to 120
    6
    """
    ranks = rankdata(rows, axis=0, nan_policy="omit") if ranks is None else ranks
    own = np.sum(rows < z, axis=0) + (np.sum(rows == z, axis=0) + 1) / 2
    return (np.abs(ranks - own) <= WINDOW * np.sum(~np.isnan(rows), axis=0)) & ~np.isnan(z)


def lift(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return found / expected, smoothed by adding 1 to each so that small counts stay near 1.

    >>> lift(0, expected=30 * 45 / 150)
    0.1
    """
    return (found + 1) / (expected + 1)


class Pairs:
    """Compares a row's lifts with those of the encoded `rows`, which come in a random order."""

    def __init__(self, rows: np.ndarray, categorical: np.ndarray, names: list[str]) -> None:
        self.rows, self.categorical, self.names = rows, categorical, names
        self.known = (~np.isnan(rows)).astype(np.float32)
        self.complete = self.known.T @ self.known
        self.ranks = rankdata(rows, axis=0, nan_policy="omit")
        self._ordinary: dict[bytes, np.ndarray] = {}

    def rare(self, z: np.ndarray) -> list[Pair]:
        """Return the row's pairs of features whose lift is low, lowest first."""
        j, k = _pairs_in(z)
        found, expected = (counts[j, k] for counts in self._counts(self._alike(z)))
        lifts = lift(found, expected)
        return [
            Pair(self.names[j[p]], self.names[k[p]], int(found[p]), float(expected[p]))
            for p in np.argsort(lifts, kind="stable")[: np.sum(lifts < RARE)]
        ]

    def unusual(self, z: np.ndarray) -> bool:
        """Return whether few rows have lifts as low as this row's, on average or at the lowest.

        The other rows are scored only on the features that this row has, so that its missing values
        do not affect the comparison.
        """
        gaps = np.isnan(z)
        if gaps.tobytes() not in self._ordinary:
            reference = progress(range(min(len(self.rows), REFERENCE_ROWS)), "Ordinary rows")
            scores = [self._score(np.where(gaps, np.nan, self.rows[i]), i) for i in reference]
            self._ordinary[gaps.tobytes()] = np.array(scores)
        ordinary, own = self._ordinary[gaps.tobytes()], self._score(z)
        ordinary = ordinary[~np.isnan(ordinary[:, 0])]
        as_low = (1 + np.sum(ordinary <= own + 1e-9, axis=0)) / (1 + len(ordinary))
        return bool(np.any((as_low <= [BY_MEAN, BY_LEAST]) & ~np.isnan(own)))

    def _score(self, z: np.ndarray, leave_out: int | None = None) -> np.ndarray:
        """Return the mean and the least log lift. `leave_out` stops a row from counting itself."""
        likes = self._alike(z)
        if leave_out is not None:
            likes[leave_out] = 0
        logs = np.log(lift(*self._counts(likes)))[_pairs_in(z)]
        return np.array([logs.mean(), logs.min()]) if len(logs) else np.full(2, np.nan)

    def _alike(self, z: np.ndarray) -> np.ndarray:
        """Return 1 where a row has z's category or a number of similar rank, and 0 elsewhere."""
        close = alike(self.rows, z, self.ranks)
        return np.where(self.categorical, self.rows == z, close).astype(np.float32)

    def _counts(self, likes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's found and expected count, among the rows that have both features."""
        each = (likes.T @ self.known).astype(float)
        return (likes.T @ likes).astype(float), each * each.T / np.maximum(self.complete, 1)


def _pairs_in(z: np.ndarray) -> tuple[np.ndarray, ...]:
    known = ~np.isnan(z)
    return np.nonzero(np.triu(np.outer(known, known), 1))
