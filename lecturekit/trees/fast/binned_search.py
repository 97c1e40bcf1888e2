"""Find the best splits in a table with missing values, categories or few distinct values.

The rows of a node that share a feature's value always go to the same child, so they are first added
up into one bin. Missing values have a bin of their own. `candidates.py` lists the ways to divide
the bins between the two children.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lecturekit.trees.fast.assemble import GAPS_LEFT, GAPS_RIGHT, NO_GAPS, Splits
from lecturekit.trees.fast.candidates import Candidates, all_candidates
from lecturekit.trees.fast.criteria import Criterion
from lecturekit.trees.fast.level import Level, Limits
from lecturekit.trees.fast.sorted_search import Settle
from lecturekit.trees.search import TIE


class BinnedSearch:
    """Encodes each value as its rank in its column, and a missing value as the highest code."""

    def __init__(self, columns: np.ndarray, categorical: np.ndarray) -> None:
        self.shape, self.categorical = columns.shape, categorical
        ordered = np.sort(columns, axis=1)  # missing values sort last
        is_new = ~np.isnan(ordered)
        is_new[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
        self.gap = int(is_new.sum(axis=1).max())
        self.values = np.full((len(columns), self.gap + 1), np.nan)
        self.codes = np.empty(columns.shape, dtype=np.min_scalar_type(self.gap))
        for j, column in enumerate(columns):
            values = ordered[j, is_new[j]]
            self.values[j, : len(values)], self.codes[j] = values, values.searchsorted(column)
        self.codes[np.isnan(columns)] = self.gap
        padded = np.pad(self.codes.T, [(0, 0), (0, -len(columns) % 8)])
        # Several codes are packed into each word, so that they are compared together.
        self._words = np.ascontiguousarray(padded).view(np.uint64)

    def first_order(self) -> np.ndarray:
        return np.arange(self.shape[1])[None]  # this search needs only one line, in any order

    def constant(self, level: Level) -> np.ndarray:
        """Return, for each feature and node, whether all the node's rows have the same value."""
        words = self._words.take(level.rows % self.shape[1], axis=0)
        some, every = (
            bits.reduceat(words, level.starts) for bits in (np.bitwise_or, np.bitwise_and)
        )
        return (some ^ every).view(self.codes.dtype).T[: self.shape[0]] == 0

    def gains_by_feature(
        self, level: Level, nodes: Criterion, drawn: np.ndarray | None, limits: Limits
    ) -> tuple[np.ndarray, Settle]:
        """Return the largest gain for each feature and node, and a function to make the splits."""
        (D, n), count = self.shape, len(level.sizes)
        rows = level.rows % n * level.spread(nodes.mixed)  # a pure node needs only one bin
        features = np.arange(D)[:, None].repeat(count, axis=1) if drawn is None else drawn
        best = np.full(features.shape, -np.inf)

        def codes_of(features: np.ndarray) -> np.ndarray:
            return self.codes.take(level.spread(features * n) + rows)

        for block in level.blocks(len(features)):
            codes = self.codes[block].take(rows, 1) if drawn is None else codes_of(drawn[block])
            for candidates, gains in _Tally(self, level, nodes, features[block], codes).scored(
                limits
            ):
                np.maximum.at(best[block].ravel(), candidates.group, gains)

        def settle(line: np.ndarray, enough: np.ndarray) -> tuple[Splits, np.ndarray]:
            feature = features[line, np.arange(count)]
            tally = _Tally(self, level, nodes, feature[None], codes_of(feature[None]))
            left = tally.first_to_reach(enough, limits)
            return self._questions(feature, tally, left), level.by_row(~left.take(tally.bin[0]))

        return best, settle

    def _questions(self, feature: np.ndarray, tally: "_Tally", left: np.ndarray) -> Splits:
        """Convert the bins that go `left` into thresholds and sets of categories."""
        node, is_gap, is_set = tally.group, tally.code == self.gap, self.categorical[feature]
        values = self.values[feature[node], tally.code]
        low = np.fmax.reduceat(np.where(left & ~is_set[node], values, np.nan), tally.starts)
        high = np.fmin.reduceat(np.where(left, np.nan, values), tally.starts)
        gaps = np.full(len(feature), NO_GAPS)
        gaps[node[is_gap]] = np.where(left[is_gap], GAPS_LEFT, GAPS_RIGHT)
        listed = left & is_set[node] & ~is_gap
        members, sets = values[listed].astype(int).tolist(), np.empty(len(feature), object)
        asking = np.flatnonzero(is_set)
        bounds = [*node[listed].searchsorted(asking).tolist(), len(members)]
        for i, (start, end) in zip(asking, pairwise(bounds), strict=True):
            sets[i] = tuple(members[start:end])
        return Splits(feature, low, high, gaps, sets)


class _Tally:
    """The bins of some features. A group is one node's bins for one feature, in order of code."""

    def __init__(
        self,
        table: BinnedSearch,
        level: Level,
        nodes: Criterion,
        features: np.ndarray,
        codes: np.ndarray,
    ) -> None:
        self.level, self.nodes, self.gap, width = level, nodes, table.gap, table.gap + 1
        cells = level.spread(np.arange(features.size).reshape(features.shape) * width)
        cells += codes
        filled, self.bin = _number(cells, features.size * width)
        self.group = filled // width
        self.code = filled - self.group * width
        self.starts = self.group.searchsorted(np.arange(features.size))
        self.is_set = table.categorical[features.ravel()]
        self.sums = nodes.tally(self.bin, len(filled))

    def scored(self, limits: Limits) -> Iterator[tuple[Candidates, np.ndarray]]:
        """Yield each batch of candidates with its gains, which are −∞ if a child is too small."""
        level, totals = self.level, self.level.node_units
        rows = np.bincount(self.bin.ravel()) if limits.min_samples_leaf.max() > 1 else None
        for candidates in all_candidates(self.group, self.sums, self.is_set, self.code == self.gap):
            sums, spread = candidates.left_total(self.sums), candidates.spreader(len(totals))
            left, right = sums[0].astype(float), (spread(totals) - sums[0]).astype(float)
            gains = self.nodes.gains(sums[1:], left, right, spread)
            if limits.min_leaf_weight[0]:
                gains[np.minimum(left, right) < spread(level.least_units(limits))] = -np.inf
            if rows is not None:
                on_left = candidates.left_total(rows)
                smaller = np.minimum(on_left, spread(level.sizes) - on_left)
                gains[smaller < spread(limits.min_samples_leaf)] = -np.inf
            yield candidates, gains

    def first_to_reach(self, enough: np.ndarray, limits: Limits) -> np.ndarray:
        """Mark the bins that go left in each node's first split that gains `enough`."""
        left, is_open = np.zeros(len(self.group), dtype=bool), np.ones(len(enough), dtype=bool)
        for candidates, gains in self.scored(limits):
            good = np.flatnonzero(is_open[candidates.group] & (gains >= enough[candidates.group]))
            settled, first = np.unique(candidates.group[good], return_index=True)
            left[candidates.left_bins(good[first])], is_open[settled] = True, False
        weights = self.sums[0] * np.array([left, ~left])
        on_left, on_right = np.add.reduceat(weights, self.starts, axis=1)
        swap = self.is_set & (on_left > on_right * (1 + TIE))  # a set names the lighter child
        return left ^ swap[self.group]


def _number(cells: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct values of `cells`, all below `size`, and each cell's index among them."""
    if size > 32 * cells.size:  # with so many empty cells, sorting is faster than counting
        filled, places = np.unique(cells.ravel(), return_inverse=True)
        return filled, places.reshape(cells.shape)
    seen, places = np.zeros(size, dtype=bool), np.empty(size, dtype=np.intp)
    seen[cells] = True
    filled = np.flatnonzero(seen)
    places[filled] = np.arange(len(filled))
    return filled, places.take(cells, mode="clip")
