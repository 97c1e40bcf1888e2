"""DBSCAN's searches by matrix products. Optional reading: the idea is in `trust/textbook.py`.

|a − b|² = |a|² − 2 a·b + |b|², so one product measures a whole block of pairs. That subtraction
loses digits, so each pair that it cannot decide is measured again in the plain way.
"""

from typing import Any

import numpy as np

from lecturekit.distances import Ruler
from lecturekit.progress import blocks
from lecturekit.trust.dbscan_search.all_pairs import AllPairs
from lecturekit.trust.textbook import within

MANY = 12  # matrix products are used only with more features than this
WIDEST = 8  # and only if no feature's range is more than this many times ε
SHORT = np.float32  # twice as fast as float64


def beats_a_tree(points: np.ndarray, eps: float) -> bool:
    """Return whether matrix products beat a k-d tree, as with many features and a large ε."""
    return points.shape[1] > MANY and eps > np.ptp(points, axis=0).max() / WIDEST


class MatrixProducts(AllPairs):
    """For Euclidean distance. Time grows with n², and memory with n."""

    def __init__(self, ruler: Ruler, eps: float) -> None:
        super().__init__(ruler, eps)
        self.centre = ruler.points.mean(axis=0)
        points = (ruler.points - self.centre) / eps
        lengths = (points**2).sum(axis=1)
        self.terms = np.column_stack([-2 * points, np.ones(len(points)), lengths]).astype(SHORT)
        self.longest = lengths.max()

    def near(self, rows: np.ndarray, among: Any = slice(None)) -> np.ndarray:
        squares, slack = self._squares(rows, among)
        near = squares < 1 + slack
        pairs = np.flatnonzero(near)
        doubtful = pairs[squares.ravel()[pairs] > 1 - slack]
        near.flat[doubtful] = within(self._exactly(rows, among, doubtful), self.eps)
        return near

    def _nearest(self, rows: np.ndarray) -> np.ndarray:
        squares, slack = self._squares(rows, self.cores)
        candidates = np.flatnonzero(squares < np.fmin(squares.min(axis=1), 1)[:, None] + 2 * slack)
        distances = self._exactly(rows, self.cores, candidates)
        (row, column), least = np.divmod(candidates, len(self.cores)), np.full(len(rows), np.inf)
        np.minimum.at(least, row, distances)
        tied, first = within(distances, least[row]), np.full(len(rows), len(self.cores) - 1)
        np.minimum.at(first, row[tied], column[tied])
        return np.where(within(least, self.eps), self.cores[first], -1)

    def _squares(self, rows: np.ndarray, among: Any) -> tuple[np.ndarray, float]:
        """Return the squared distances in units of ε, and a bound on their rounding error."""
        # Clipping prevents overflow, and a clipped row is still far from every point.
        rows = np.clip((rows - self.centre) / self.eps, -WIDEST - 2, WIDEST + 2)
        lengths = (rows**2).sum(axis=1)
        terms = np.column_stack([rows, lengths, np.ones(len(rows))]).astype(SHORT)
        error = float(2 * np.finfo(SHORT).eps) * (terms.shape[1] + 2)
        return terms @ self.terms[among].T, error * float(1 + lengths.max() + self.longest)

    def _exactly(self, rows: np.ndarray, among: Any, pairs: np.ndarray) -> np.ndarray:
        """Compute the exact distances of `pairs`, which index the flattened `rows` × `among`."""
        positions, distances = np.arange(len(self.terms))[among], np.empty(len(pairs))
        for block in blocks(len(pairs), len(self.centre)):
            row, column = np.divmod(pairs[block], len(positions))
            differences = (rows[row] - self.ruler.points[positions[column]]) / self.eps
            distances[block] = np.linalg.norm(differences, axis=1) * self.eps
        return distances
