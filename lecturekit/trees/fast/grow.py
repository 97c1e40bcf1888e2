"""Grow trees a whole level at a time. Optional reading: `textbook.py` grows the same tree.

A node's best split does not depend on any other node, so all the nodes at one depth can be
searched together, even those of different trees. Python then loops once a level, not once a node,
and each feature is sorted once, not once a node.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from lecturekit.trees.encoding import categorical
from lecturekit.trees.fast.assemble import NodeArrays, Splits, assemble
from lecturekit.trees.fast.binned_search import BinnedSearch
from lecturekit.trees.fast.criteria import Criterion
from lecturekit.trees.fast.level import Level, Limits
from lecturekit.trees.fast.sorted_search import SortedSearch
from lecturekit.trees.structure import Tree

Search = SortedSearch | BinnedSearch


class Root(NamedTuple):
    """The inputs of one tree. A row of weight 0 is absent, and `weights=None` means all 1."""

    weights: np.ndarray | None
    limits: Limits
    features: np.ndarray  # all of them, in the order in which they win ties
    rng: Any  # draws each node's features, if `limits` leave some out


def prepare(columns: np.ndarray, model: Any, trees: int = 1) -> Search:
    """Choose the search for a table: over sorted rows, unless it needs bins or bins are faster."""
    is_set, classes = categorical(model), len(getattr(model, "classes_", []))
    if is_set.any() or np.isnan(columns).any() or (classes > 4 and _few_values(columns)):
        return BinnedSearch(columns, is_set)
    return SortedSearch(columns, trees)


def _few_values(columns: np.ndarray) -> bool:
    """Return whether the features have at most 20 values on average, judged from a sample."""
    some = np.sort(columns[:, :: 1 + columns.shape[1] // 1000], axis=1)
    return some.size > 10_000 and int(np.sum(some[:, 1:] > some[:, :-1])) < 20 * len(some)


def grow_together(
    search: Search, roots: Sequence[Root], criterion: Callable[[Level], Criterion]
) -> list[Tree]:
    """Grow a tree from each root. All roots must have the same `max_depth` and `max_features`."""
    level = _first_level(search, roots)
    limits_by_tree = np.array([root.limits for root in roots], dtype=float).T
    ranks = np.array([root.features for root in roots]).argsort(axis=1).T
    levels, questions = [], []
    for depth in count():
        nodes, limits = criterion(level), Limits(*limits_by_tree.take(level.tree, axis=1))
        splits = nodes.mixed & (level.sizes >= limits.min_samples_split)
        if depth < roots[0].limits.max_depth and np.count_nonzero(splits):
            worthwhile, asked, answers = _best_splits(search, roots, ranks, level, nodes, limits)
            splits &= worthwhile
            questions.append(asked)
        else:
            splits[:] = False
        facts = nodes.impurity, level.sizes, level.node_weights, nodes.value[:, None], nodes.counts
        levels.append(NodeArrays(splits, *facts))
        if not np.count_nonzero(splits):
            break
        level = level.below(splits, answers)
    return assemble(levels, questions)


def _best_splits(
    search: Search,
    roots: Sequence[Root],
    ranks: np.ndarray,
    level: Level,
    nodes: Criterion,
    limits: Limits,
) -> tuple[np.ndarray, Splits, np.ndarray]:
    """Return whether each node is worth splitting, its best split, and which rows go right.

    A tie goes to the feature of lowest rank in the node's tree.
    """
    shared, D, ranks, drawn = roots[0].limits, len(ranks), ranks.take(level.tree, axis=1), None
    if shared.max_features < D:
        drawn = _draw_features(level, roots, ranks, search.constant(level))
        ranks = np.take_along_axis(ranks, drawn, axis=0)
    gains, settle = search.gains_by_feature(level, nodes, drawn, limits)
    best = np.maximum.reduce(gains)
    enough, worthwhile = best - nodes.margin, best > -np.inf
    if shared.min_weighted_gain:
        gain = np.where(worthwhile, best + nodes.margin, 0) * nodes.unit
        worthwhile &= level.node_weights * gain >= limits.min_weighted_gain
    return worthwhile, *settle(np.where(gains >= enough, ranks, D).argmin(axis=0), enough)


def _first_level(search: Search, roots: Sequence[Root]) -> Level:
    """Build the level of the roots. Each root holds the rows that have weight in its tree."""
    order, n, trees = search.first_order(), search.shape[1], np.arange(len(roots))
    if roots[0].weights is None:
        return Level(order, np.array([n]), None, trees)
    weights = np.array([root.weights for root in roots])
    present = weights > 0
    order = (order[:, None] + n * trees[:, None]).reshape(len(order), -1)
    order = order.compress(present.take(order).ravel()).reshape(len(order), -1)
    return Level(order, present.sum(axis=1), weights.ravel(), trees)


def _draw_features(
    level: Level, roots: Sequence[Root], ranks: np.ndarray, constant: np.ndarray
) -> np.ndarray:
    """Draw each node's features, as one column for each node. Constant features are drawn last.

    Each tree draws from its own generator, so it is the same whichever trees grow beside it.
    """
    D, how_many = len(ranks), roots[0].limits.max_features
    widths = np.bincount(level.tree).tolist()
    lots = np.empty(ranks.shape)
    lots[:, level.tree.argsort(kind="stable")] = np.hstack(
        [root.rng.random((D, width)) for root, width in zip(roots, widths, strict=False) if width]
    )
    lots = np.take_along_axis(lots, ranks, axis=0) + constant
    return lots.argpartition(how_many - 1, axis=0)[:how_many]
