"""DBSCAN and ω̂ as lectures 09 and 11 give them, on plain arrays of distances.

This is the version to read. A full table of distances takes n² numbers of memory, so `DBSCAN` finds
the same clusters without one. It and `omega_hat` are tested against these functions.
"""

from collections.abc import Callable, Iterator

import numpy as np

ROUNDING = 1e-10


def within(d: np.ndarray | float, eps: np.ndarray | float) -> np.ndarray:
    """Test d ≤ ε, allowing for rounding: in floating point, 0.4 − 0.3 is a little more than 0.1.

    >>> within(np.array([0.4 - 0.3, 0.1001, np.nan]), 0.1).tolist()
    [True, False, False]
    """
    return np.less_equal(d, eps * (1 + ROUNDING))


def textbook_dbscan(distances: np.ndarray, eps: float, m: int) -> np.ndarray:
    """Return each point's cluster, or −1 for noise.

    >>> x = np.array([0, 1, 2, 3, 7])
    >>> textbook_dbscan(abs(x[:, None] - x), eps=1, m=3).tolist()
    [0, 0, 0, 0, -1]
    """
    near = within(distances, eps)  # row i marks the neighbourhood of point i
    core = near.sum(axis=1) >= m
    labels = np.full(len(near), -1)
    for point, cluster in grow_clusters(near, core):
        labels[point] = cluster
    for border in np.flatnonzero(~core & near[:, core].any(axis=1)):
        nearest = within(distances[border], np.nanmin(distances[border, core]))
        labels[border] = labels[core & nearest][0]  # a tie goes to the first row
    return labels


def grow_clusters(near: np.ndarray, core: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield each core point with its cluster, in the order in which they are visited."""
    waiting = core.copy()  # True for each core point that is in no cluster yet
    cluster = 0
    while waiting.any():
        first = waiting.argmax()  # the position of the first True
        waiting[first] = False
        queue = [first]
        while queue:
            point = queue.pop(0)
            yield int(point), cluster  # report that this point is in this cluster
            for neighbor in np.flatnonzero(near[point] & waiting):  # the waiting points within ε
                waiting[neighbor] = False
                queue.append(neighbor)
        cluster += 1


def textbook_omega(
    g: Callable, x: np.ndarray, X: np.ndarray, distances: np.ndarray, eps: float
) -> float:
    """Return ω̂(x), the largest ‖g(x) − g(x')‖ / d(x, x') over rows x' with 0 < d(x, x') ≤ ε.

    >>> g = {"x": np.array([1, 2]), "A": np.array([1.6, 2.8]), "B": np.array([1.3, 2.4])}
    >>> round(textbook_omega(g.get, "x", ["x", "A", "B"], [0, 0.5, 0.1], eps=1), 6)
    5.0
    """
    ratios = []
    for neighbor, d in zip(X, distances, strict=True):  # each row with its distance from x
        if d > 0 and within(d, eps):
            change = np.linalg.norm(g(x) - g(neighbor))
            ratios.append(change / d)
    return float(max(ratios, default=np.nan))  # NaN if there is no neighbour
