"""DBSCAN's searches over every pair. Optional reading: the idea is in `trust/textbook.py`."""

import numpy as np

from lecturekit.distances import Ruler
from lecturekit.progress import blocks
from lecturekit.trust.textbook import within


class Scan:
    """Any metric. Time grows with n², memory with n. `KDSearch` answers the same faster."""

    def __init__(self, ruler: Ruler, eps: float) -> None:
        self.ruler, self.eps = ruler, eps

    def connect(self, weight: np.ndarray, m: float) -> np.ndarray:
        """A number for each core point that its whole cluster shares, and −1 for other points."""
        points, n = self.ruler.points, len(weight)
        core = weight > 0
        for block in blocks(n, n, "Finding core points"):
            near = within(self.ruler.measure(points[block]), self.eps)
            np.fill_diagonal(near[:, block], True)
            core[block] &= within(m, near @ weight)
        self.cores = np.flatnonzero(core)
        groups, waiting = np.full(n, -1), self.cores
        while len(waiting):
            frontier, waiting, seed = waiting[:1], waiting[1:], waiting[0]
            while len(frontier):
                groups[frontier] = seed
                reached = self._reached(frontier, waiting)
                frontier, waiting = waiting[reached], waiting[~reached]
        return groups

    def _reached(self, frontier: np.ndarray, waiting: np.ndarray) -> np.ndarray:
        reached = np.zeros(len(waiting), dtype=bool)
        for block in blocks(len(frontier), len(self.ruler.points)):
            distances = self.ruler.measure(self.ruler.points[frontier[block]], waiting[~reached])
            reached[~reached] = within(distances, self.eps).any(axis=0)
        return reached

    def nearest_core(self, rows: np.ndarray) -> np.ndarray:
        """The position of each row's nearest core point within ε (the first, in a tie), or −1."""
        found = np.full(len(rows), -1)
        for block in blocks(len(rows) if len(self.cores) else 0, len(self.cores)):
            distances = self.ruler.measure(rows[block], self.cores)
            least = np.fmin.reduce(distances, axis=1)
            first = within(distances, least[:, None]).argmax(axis=1)
            found[block] = np.where(within(least, self.eps), self.cores[first], -1)
        return found

    def core_radius(self, weight: np.ndarray, m: float) -> np.ndarray:
        """The least ε at which the neighbourhood of each point weighs m; inf if it never does."""
        n, radius = len(weight), np.empty(len(weight))
        for block in blocks(n, n, "k-distances"):
            distances = np.fmin(self.ruler.measure(self.ruler.points[block]), np.inf)  # NaN is far
            np.fill_diagonal(distances[:, block], 0)
            order = distances.argsort(axis=1)
            radius[block] = reach(np.take_along_axis(distances, order, axis=1), weight[order], m)
        return radius


def reach(distances: np.ndarray, weights: np.ndarray, m: float) -> np.ndarray:
    """For rows of neighbours, nearest first: the distance at which their weights add up to m."""
    return np.where(within(m, weights.cumsum(axis=1)), distances, np.inf).min(axis=1)
