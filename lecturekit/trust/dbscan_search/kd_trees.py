"""DBSCAN's searches on k-d trees. Optional reading: the idea is in `trust/textbook.py`.

A point is core if its m-th nearest point lies within ε, so one nearest-neighbour query finds the
core points, however large ε is. Linking each to a few of those neighbours already joins nearly
all of a cluster. The groups that remain are merged by asking for one's nearest point in another.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from lecturekit.distances import Ruler
from lecturekit.progress import blocks
from lecturekit.trust.dbscan_search.all_pairs import reach
from lecturekit.trust.textbook import ROUNDING, within

LINKS = 6  # the nearest points kept for each point, itself included


class KDSearch:
    """For Euclidean or Manhattan distance. It merges equal rows, which a k-d tree cannot split."""

    def __init__(self, ruler: Ruler, eps: float) -> None:
        self.p = 1 if ruler.metric == "manhattan" else 2
        # Distances get squared, so bring ε near 1. Dividing by a power of two loses no digit.
        self.unit = 2.0 ** np.frexp(eps)[1]
        self.rows, self.eps = ruler.points, eps / self.unit

    def connect(self, weight: np.ndarray, m: float) -> np.ndarray:
        """Label each core point with a number that its cluster shares, and other points with −1."""
        first, place, mass = _distinct(self.rows, weight)
        points = self.rows[first] / self.unit
        radius, links = self._neighbors(_tree(points), mass, points, m, self.eps)
        core = np.append(within(radius, self.eps), False)  # the last stands for "no point"
        start, slot = np.nonzero(core[:-1, None] & core[links])
        groups = _components(len(points), start, links[start, slot])
        crowded = core[:-1] & (links[:, -1] < len(points))  # may have neighbours beyond its links
        groups = self._merge(points, groups, np.flatnonzero(crowded))
        self.cores, self.tree = first[core[:-1]], _tree(points[core[:-1]])
        return np.concatenate([np.where(core[:-1], groups, -1), [-1]])[place]

    def _neighbors(
        self, tree: KDTree, mass: np.ndarray, rows: np.ndarray, m: float, limit: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the radius, up to `limit`, at which each row's neighbours weigh m, and a few."""
        radius, links = np.full(len(rows), np.inf), np.empty((len(rows), LINKS), dtype=np.int32)
        mass, k = np.append(mass, 0), max(LINKS, int(min(m, tree.n) / max(mass.mean(), 1)))
        # Query nearby rows one after another, which is faster.
        todo = tree.indices if len(rows) == tree.n else np.arange(len(rows))
        while len(todo):
            more = np.zeros(len(todo), dtype=bool)
            for block in blocks(len(todo), k):
                distances, nearest = self._query(tree, rows[todo[block]], k, limit)
                radius[todo[block]] = found = reach(distances, mass[nearest], m)
                links[todo[block]] = nearest[:, :LINKS]
                # These need more neighbours to reach the weight m.
                more[block] = np.isinf(found) & (nearest[:, -1] < tree.n)
            todo, k = todo[more], 2 * k
        return radius, links

    def _merge(self, points: np.ndarray, groups: np.ndarray, crowded: np.ndarray) -> np.ndarray:
        """Join groups that come within ε of each other, until none do."""
        while True:
            sizes = np.bincount(groups[crowded])[groups[crowded]]
            crowded = crowded[np.lexsort((groups[crowded], -sizes))]
            bridges = self._bridges(points[crowded], groups[crowded])
            if not bridges:
                return groups
            groups = _components(len(points), *np.hstack(bridges))[groups]

    def _bridges(self, points: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
        """Return some pairs of groups that come within ε of each other, if there are any.

        The points are sorted by group. Split the groups into two halves, search within each half,
        and then search between the halves.
        """
        cuts = np.flatnonzero(np.diff(groups)) + 1
        if not len(cuts):
            return []
        cut = cuts[np.abs(cuts - len(points) / 2).argmin()]
        small, large = sorted([slice(cut), slice(cut, None)], key=lambda half: len(points[half]))
        bridges = self._bridges(points[small], groups[small])
        bridges += self._bridges(points[large], groups[large])
        tree, asking = _tree(points[large]), np.arange(len(points))[small]
        scouts = [asking[::64]] if len(asking) > 4096 else []  # at a large ε, a few are enough
        for asked in [*scouts, asking]:
            nearest = self._query(tree, points[asked], 1, self.eps)[1][:, 0]
            if (hit := nearest < tree.n).any():
                return [*bridges, np.array([groups[asked[hit]], groups[large][nearest[hit]]])]
        return bridges

    def nearest_core(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's nearest core point within ε (the first, in a tie), or −1."""
        cores, none = np.append(self.cores, len(self.rows)), len(self.rows)
        found, todo, k = np.empty(len(rows), dtype=int), np.arange(len(rows)), 2
        while len(todo):
            more = np.zeros(len(todo), dtype=bool)
            for block in blocks(len(todo), k):
                asked = rows[todo[block]] / self.unit
                distances, nearest = self._query(self.tree, asked, k, self.eps)
                tied = within(distances, distances[:, :1]) & (nearest < self.tree.n)
                found[todo[block]] = np.where(tied, cores[nearest], none).min(axis=1)
                more[block] = tied[:, -1]
            todo, k = todo[more], 2 * k
        return np.where(found == none, -1, found)

    def core_radius(self, weight: np.ndarray, m: float) -> np.ndarray:
        """Return the least ε at which each point's neighbourhood weighs m, or inf if none does."""
        first, _, mass = _distinct(self.rows, weight)
        tree = _tree(self.rows[first] / self.unit)
        return self._neighbors(tree, mass, self.rows / self.unit, m, np.inf)[0] * self.unit

    def _query(
        self, tree: KDTree, rows: np.ndarray, k: int, limit: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the k nearest points within `limit`. An empty place gets inf and index tree.n."""
        bound = limit * (1 + ROUNDING)
        distances, nearest = tree.query(rows, k, p=self.p, distance_upper_bound=bound)
        return distances.reshape(-1, k), nearest.reshape(-1, k)


def _tree(points: np.ndarray) -> KDTree:
    return KDTree(points, leafsize=64, balanced_tree=False)


def _distinct(rows: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge equal rows. Return the first copies, each row's index among them, and their weights."""
    order = np.flatnonzero(weight)
    order = order[rows[order, 0].argsort()]
    if not np.diff(rows[order, 0]).all():  # only then can rows be equal
        order = order[np.lexsort((order, *rows[order].T))]
    new = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    place = np.full(len(rows), -1)
    place[order] = new.cumsum() - 1
    return order[new], place, np.bincount(place[order], weight[order])


def _components(n: int, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    graph = coo_array((np.ones(len(start), dtype=bool), (start, end)), shape=(n, n))
    return connected_components(graph, directed=False)[1]
