"""Find the best splits along sorted rows, in a table of numbers with no missing values."""

from collections.abc import Callable

import numpy as np

from lecturekit.trees.fast.assemble import Splits
from lecturekit.trees.fast.criteria import Criterion
from lecturekit.trees.fast.level import Level, Limits

# Takes each node's chosen line and gain. Returns the splits, and whether each row goes right.
Settle = Callable[[np.ndarray, np.ndarray], tuple[Splits, np.ndarray]]


class SortedSearch:
    """Sorts each feature once. `columns[j]` is feature j, and up to `trees` trees share a level."""

    def __init__(self, columns: np.ndarray, trees: int = 1) -> None:
        self.shape = columns.shape
        self.columns = np.tile(columns, trees) if trees > 1 else np.ascontiguousarray(columns)
        ordered = np.sort(self.columns[:, : self.shape[1]], axis=1)
        self.repeats = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)

    def first_order(self) -> np.ndarray:
        return self.columns[:, : self.shape[1]].argsort(axis=1)

    def constant(self, level: Level) -> np.ndarray:
        """Return, for each feature and node, whether all the node's rows have the same value."""
        first = np.arange(0, self.columns.size, self.columns.shape[1])[:, None]
        lowest = self.columns.take(first + level.order.take(level.starts, axis=1))
        return lowest == self.columns.take(first + level.order.take(level.ends - 1, axis=1))

    def gains_by_feature(
        self, level: Level, nodes: Criterion, drawn: np.ndarray | None, limits: Limits
    ) -> tuple[np.ndarray, Settle]:
        """Return the largest gain for each feature and node, and a function to make the splits."""
        gains = self._gains(level, nodes, drawn, limits)

        def settle(line: np.ndarray, enough: np.ndarray) -> tuple[Splits, np.ndarray]:
            width, count = len(level.places), len(line)
            chosen = gains.take(level.spread(line * width) + level.places)
            tied = (chosen >= level.spread(enough)).nonzero()[0]
            cut = tied[tied.searchsorted(level.starts)]  # the lowest threshold wins a tie
            feature = line if drawn is None else drawn[line, np.arange(count)]
            rows = level.order.take(level.spread(feature * width) + level.places)
            low = self.columns[feature, rows[cut]]
            high = self.columns[feature, rows.take(cut + 1, mode="clip")]
            no_gaps, no_sets = np.zeros(count, np.int8), np.empty(count, object)
            asked = Splits(feature, low, high, no_gaps, no_sets)
            return asked, level.by_row(level.places > level.spread(cut), rows)

        return level.largest(gains), settle

    def _gains(
        self, level: Level, nodes: Criterion, drawn: np.ndarray | None, limits: Limits
    ) -> np.ndarray:
        """Return the gain of a cut after each place of each line, or −∞ if it is not allowed."""
        gains = np.empty((len(level.order if drawn is None else drawn), len(level.places)))
        for block in level.blocks(len(gains)):
            features, rows = _lines(level, drawn, block)
            weights, left, right = level.weigh(rows)
            gains[block] = nodes.gains(nodes.running_sums(rows, weights), left, right, level.spread)
            if np.count_nonzero(self.repeats[block if drawn is None else drawn[block]]):
                np.putmask(gains[block], self._equal_to_next(features, rows), -np.inf)
            if limits.min_leaf_weight[0]:
                too_light = np.minimum(left, right) < level.spread(level.least_units(limits))
                np.copyto(gains[block], -np.inf, where=too_light)
        gains[:, _too_few_rows(level, limits.min_samples_leaf)] = -np.inf
        return gains

    def _equal_to_next(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Mark the cuts between equal values, which no threshold can make."""
        values = self.columns.take(features * self.columns.shape[1] + rows)
        equal = np.empty(rows.shape, dtype=bool)
        equal[:, :-1], equal[:, -1] = values[:, :-1] == values[:, 1:], True
        return equal


def _lines(level: Level, drawn: np.ndarray | None, block: slice) -> tuple[np.ndarray, np.ndarray]:
    """Return the feature and the row at each place of some lines. Drawn features differ by node."""
    if drawn is None:
        return np.arange(len(level.order))[block, None], level.order[block]
    features = level.spread(drawn[block])
    return features, level.order.take(features * len(level.places) + level.places)


def _too_few_rows(level: Level, least: np.ndarray) -> np.ndarray:
    """Select the cuts that would leave a child with fewer than `least` rows."""
    if not np.count_nonzero(least > 1):
        return level.ends - 1
    first, last = level.starts + (least - 1), level.ends - (least + 1)
    return (level.places < level.spread(first)) | (level.places > level.spread(last))
