"""Grow a tree a whole level at a time. Optional reading: `textbook.py` grows the same tree.

A node's best split does not depend on any other node, so all the nodes at one depth can be
searched together. Python then loops once a level, not once a node, and each feature is sorted
once, not once a node.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from lecturekit.trees.fast.criteria import Criterion
from lecturekit.trees.fast.level import WHOLE, Level
from lecturekit.trees.search import TIE, midpoints
from lecturekit.trees.structure import LEAF, Tree


class Limits(NamedTuple):
    """The hyperparameters that stop growth, as absolute numbers of rows and weight."""

    max_depth: float
    max_features: int
    min_samples_split: int
    min_samples_leaf: int
    min_leaf_weight: float
    min_weighted_gain: float


class Splits(NamedTuple):
    """For each node: whether it splits, on which feature, and the last place that goes left."""

    made: np.ndarray
    feature: np.ndarray
    cut: np.ndarray


def grow(
    columns: np.ndarray,
    weights: np.ndarray | None,
    criterion: Callable[[Level], Criterion],
    limits: Limits,
    rng: np.random.Generator | None,
) -> Tree:
    """The tree for a table whose feature j is `columns[j]`. `rng` draws each node's features."""
    level = Level(columns.argsort(axis=1), np.array([columns.shape[1]]), weights)
    records = []
    for depth in count():
        nodes = criterion(level)
        may_split = nodes.mixed & (level.sizes >= limits.min_samples_split)
        if depth < limits.max_depth and may_split.any():
            splits = _best_splits(columns, level, nodes, may_split, limits, rng)
        else:
            splits = Splits(np.zeros_like(may_split), np.zeros_like(level.sizes), level.starts)
        records.append(_record(level, nodes, splits))
        if not splits.made.any():
            break
        level = level.below(*splits)
    return _assemble(columns, records)


def _best_splits(
    columns: np.ndarray,
    level: Level,
    nodes: Criterion,
    may_split: np.ndarray,
    limits: Limits,
    rng: np.random.Generator | None,
) -> Splits:
    """Each node's largest gain. A tie goes to the lowest feature, then the lowest threshold."""
    drawn = None if rng is None else _draw_features(columns, level, limits.max_features, rng)
    gains = _all_gains(columns, level, nodes, drawn, limits)
    by_line = level.largest(gains)
    best = by_line.max(axis=0)
    good_enough = best - nodes.margin
    line = (by_line >= good_enough).argmax(axis=0)
    tied = np.flatnonzero(gains[level.spread(line), level.places] >= level.spread(good_enough))
    cut = tied[tied.searchsorted(level.starts)]

    made = may_split & (best > -np.inf)
    if limits.min_weighted_gain:
        gain = np.where(made, best + nodes.margin, 0) * nodes.unit
        made &= level.node_weights * gain >= limits.min_weighted_gain
    return Splits(made, line if drawn is None else drawn[line, np.arange(len(line))], cut)


def _all_gains(
    columns: np.ndarray, level: Level, nodes: Criterion, drawn: np.ndarray | None, limits: Limits
) -> np.ndarray:
    """The gain of a cut after each place of each line, or −∞ where no cut is allowed."""
    too_few_rows = _too_few_rows(level, limits.min_samples_leaf)
    gains = np.empty((limits.max_features, len(level.places)))
    for block in level.blocks(len(gains)):
        features, rows = _lines(level, drawn, block)
        gains[block] = nodes.gains(rows)
        barred = too_few_rows | _equal_to_next(columns, features, rows)
        if limits.min_leaf_weight:
            _, left, right = level.weigh(rows)
            least = (1 - TIE) * WHOLE * (limits.min_leaf_weight / level.node_weights)
            barred |= np.minimum(left, right) < level.spread(least)
        np.putmask(gains[block], barred, -np.inf)
    return gains


def _lines(level: Level, drawn: np.ndarray | None, block: slice) -> tuple[np.ndarray, np.ndarray]:
    """The feature and the row at each place of some lines. Drawn features differ by node."""
    if drawn is None:
        return np.arange(len(level.order))[block, None], level.order[block]
    features = level.spread(drawn[block])
    return features, level.order.take(features * len(level.places) + level.places)


def _too_few_rows(level: Level, least: int) -> np.ndarray:
    """The cuts that would leave a child with fewer than `least` rows."""
    on_left = level.places + 1 - level.spread(level.starts)
    return np.minimum(on_left, level.spread(level.sizes) - on_left) < least


def _equal_to_next(columns: np.ndarray, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The cuts between equal values, which no threshold can make."""
    values = columns.take(features * columns.shape[1] + rows)
    equal = np.ones(rows.shape, dtype=bool)
    equal[:, :-1] = values[:, :-1] == values[:, 1:]
    return equal


def _draw_features(
    columns: np.ndarray, level: Level, how_many: int, rng: np.random.Generator
) -> np.ndarray:
    """A column of random features for each node. Those that are constant in it come last."""
    features = np.arange(len(columns))[:, None]
    lowest = columns[features, level.order[:, level.starts]]
    highest = columns[features, level.order[:, level.ends - 1]]
    lots = rng.random(lowest.shape) + (lowest == highest)
    return np.sort(lots.argsort(axis=0)[:how_many], axis=0)


def _record(level: Level, nodes: Criterion, splits: Splits) -> tuple[np.ndarray, ...]:
    """What the tree keeps of a level, with the two rows on either side of each cut."""
    before = level.order[splits.feature, splits.cut]
    after = level.order[splits.feature, splits.cut + splits.made]
    facts = nodes.impurity, level.sizes, level.node_weights, nodes.value[:, None], nodes.counts
    return splits.made, splits.feature, before, after, *facts


def _assemble(columns: np.ndarray, records: list[tuple[np.ndarray, ...]]) -> Tree:
    """Join the levels into one tree. Each level holds left children first, then right ones."""
    made, feature, before, after, *facts = map(np.concatenate, zip(*records, strict=True))
    widths = np.array([len(record[0]) for record in records[1:]], dtype=np.intp)
    is_left = np.tile([True, False], len(widths)).repeat((widths // 2).repeat(2))
    left, right = np.full((2, len(made)), LEAF)
    left[made], right[made] = 1 + np.flatnonzero(is_left), 1 + np.flatnonzero(~is_left)

    low, high = columns[feature, before][made], columns[feature, after][made]
    threshold, clearance = np.zeros((2, len(made)))
    threshold[made] = middle = midpoints(low, high)
    clearance[made] = np.minimum(middle - low, high - middle)
    return Tree(left, right, feature, threshold, clearance, *facts).cut(~made)
