"""List the ways to divide each group of bins between two children. See `binned_search.py`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

FEW = 10  # with at most this many categories in a node, every division of them is tried


class Candidates(NamedTuple):
    """A batch of candidate splits, each of one group of bins, sorted by group."""

    group: np.ndarray
    left_total: Callable[[np.ndarray], np.ndarray]  # sums the bins' values over each left child
    left_bins: Callable[[np.ndarray], np.ndarray]  # lists the left bins of the chosen splits

    def spreader(self, nodes: int) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function that repeats each node's value for each of that node's candidates."""
        splits = np.bincount(self.group)
        groups = np.flatnonzero(splits)
        owners, splits = groups % nodes, splits[groups]
        return lambda values: values.take(owners, axis=-1).repeat(splits, axis=-1)


def all_candidates(
    group: np.ndarray, sums: np.ndarray, is_set: np.ndarray, is_gap: np.ndarray
) -> Iterator[Candidates]:
    """Yield all the splits worth trying, in the order in which they win ties.

    `is_set` says which groups hold categories. The other arrays have one entry a bin.
    """
    sizes = np.bincount(group)
    # The bin of missing values comes last, so these cuts send it right.
    yield _cuts(group, np.flatnonzero(~is_set.take(group)))
    if is_gap.any():
        bins = np.flatnonzero((~is_set & (sizes > 1) & (np.bincount(group, is_gap) > 0))[group])
        yield _cuts(group, bins[np.lexsort([~is_gap[bins], group[bins]])])
    if not is_set.any():
        return
    for size in np.unique(sizes[is_set & (sizes > 1) & (sizes <= FEW)]):
        yield _all_sets(group, np.flatnonzero((is_set & (sizes == size))[group]).reshape(-1, size))
    # For two classes and for regression, the best set is a cut among the categories in the order
    # of their means (Breiman et al. 1984). For more classes, each class's order is tried.
    if len(bins := np.flatnonzero((is_set & (sizes > FEW))[group])):
        weights, *totals = sums[:, bins]
        for total in totals if len(totals) > 2 else totals[:1]:
            yield _cuts(group, bins[np.lexsort([(total / weights).round(12), group[bins]])])


def _cuts(group: np.ndarray, bins: np.ndarray) -> Candidates:
    """List a cut between each two neighbours in `bins`, which holds one group after another."""
    owner = group.take(bins)
    cuts = np.flatnonzero(owner[:-1] == owner[1:])
    sizes = np.bincount(owner)
    sizes = sizes[sizes > 0]
    starts = sizes.cumsum() - sizes
    is_all = np.array_equal(bins, np.arange(len(group)))

    def left_total(values: np.ndarray) -> np.ndarray:
        values = values if is_all else values.take(bins, axis=-1)
        running = values.cumsum(axis=-1)  # any overflow cancels
        before = running.take(starts, axis=-1) - values.take(starts, axis=-1)
        totals = running.take(cuts, axis=-1, mode="clip")  # quicker than checking the bounds
        totals -= before.repeat(sizes - 1, axis=-1)
        return totals

    def left_bins(chosen: np.ndarray) -> np.ndarray:
        last = np.full(group[-1] + 1, -1)
        last[owner[cuts[chosen]]] = cuts[chosen]
        return bins[np.arange(len(bins)) <= last[owner]]

    return Candidates(owner.take(cuts), left_total, left_bins)


def _all_sets(group: np.ndarray, bins: np.ndarray) -> Candidates:
    """List every way to divide each row of `bins`. Its last bin stays right, to avoid repeats."""
    size = bins.shape[1]
    sets = np.arange(1, 2 ** (size - 1))[:, None] >> np.arange(size) & 1

    def left_total(values: np.ndarray) -> np.ndarray:
        return (values[..., bins] @ sets.T).reshape(*values.shape[:-1], -1)

    def left_bins(chosen: np.ndarray) -> np.ndarray:
        return bins[chosen // len(sets)][sets[chosen % len(sets)] == 1]

    return Candidates(group[bins[:, 0]].repeat(len(sets)), left_total, left_bins)
