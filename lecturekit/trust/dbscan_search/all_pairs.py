"""DBSCAN's neighbour search over all pairs. Optional reading: see `trust/textbook.py`."""

from typing import Any

import numpy as np

from lecturekit.distances import Ruler
from lecturekit.progress import blocks
from lecturekit.trust.textbook import within

FEW = 4096  # with at most this many points, all pairs' results are cached as bits: 2 MB


class AllPairs:
    """Works with any metric. Time grows with n², and memory with n."""

    def __init__(self, ruler: Ruler, eps: float) -> None:
        self.ruler, self.eps = ruler, eps

    def near(self, rows: np.ndarray, among: Any = slice(None)) -> np.ndarray:
        """Mark whether each row lies within ε of each point at the positions `among`."""
        return within(self.ruler.measure(rows, among), self.eps)

    def connect(self, weight: np.ndarray, m: float) -> np.ndarray:
        """Label each core point with a number that its cluster shares, and other points with −1."""
        points, n = self.ruler.points, len(weight)
        core, bits, weighted = weight > 0, [], np.any(weight != 1)
        for block in blocks(n, n, "Finding core points"):
            near = self.near(points[block])
            np.fill_diagonal(near[:, block], True)
            packed = np.packbits(near, axis=1)
            mass = np.einsum("ij,j", near, weight) if weighted else np.bitwise_count(packed).sum(1)
            core[block] &= within(m, mass)
            if n <= FEW:
                bits.append(packed)
        self.cores, known = np.flatnonzero(core), np.concatenate(bits) if bits else None
        groups, waiting = np.full(n, -1), self.cores
        while len(waiting):
            frontier, waiting, seed = waiting[:1], waiting[1:], waiting[0]
            while len(frontier):
                groups[frontier] = seed
                reached = self._reached(frontier, waiting, known)
                frontier, waiting = waiting[reached], waiting[~reached]
        return groups

    def _reached(
        self, frontier: np.ndarray, waiting: np.ndarray, known: np.ndarray | None
    ) -> np.ndarray:
        if known is not None:
            return np.unpackbits(np.bitwise_or.reduce(known[frontier])).view(bool)[waiting]
        reached = np.zeros(len(waiting), dtype=bool)
        for block in blocks(len(frontier), len(self.ruler.points)):
            near = self.near(self.ruler.points[frontier[block]], waiting[~reached])
            reached[~reached] = near.any(axis=0)
        return reached

    def nearest_core(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's nearest core point within ε (the first, in a tie), or −1."""
        found = np.full(len(rows), -1)
        for block in blocks(len(rows) if len(self.cores) else 0, len(self.cores)):
            found[block] = self._nearest(rows[block])
        return found

    def _nearest(self, rows: np.ndarray) -> np.ndarray:
        distances = self.ruler.measure(rows, self.cores)
        least = np.fmin.reduce(distances, axis=1)
        first = within(distances, least[:, None]).argmax(axis=1)
        return np.where(within(least, self.eps), self.cores[first], -1)

    def core_radius(self, weight: np.ndarray, m: float) -> np.ndarray:
        """Return the least ε at which each point's neighbourhood weighs m, or inf if none does."""
        n, radius = len(weight), np.empty(len(weight))
        for block in blocks(n, n, "k-distances"):
            # NaN becomes inf.
            distances = np.fmin(self.ruler.measure(self.ruler.points[block]), np.inf)
            np.fill_diagonal(distances[:, block], 0)
            order = distances.argsort(axis=1)
            radius[block] = reach(np.take_along_axis(distances, order, axis=1), weight[order], m)
        return radius


def reach(distances: np.ndarray, weights: np.ndarray, m: float) -> np.ndarray:
    """Return the distance at which each row's neighbours, sorted by distance, weigh m in all."""
    return np.where(within(m, weights.cumsum(axis=1)), distances, np.inf).min(axis=1)
