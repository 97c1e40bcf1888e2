"""Assemble `Tree` objects from the arrays that the grower records for each level."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lecturekit.trees.search import midpoints
from lecturekit.trees.structure import LEAF, UNDEFINED, Tree

NO_GAPS, GAPS_LEFT, GAPS_RIGHT = 0, 1, 2


class Splits(NamedTuple):
    """The best split of each node: a set of `categories` if there is one, and otherwise a cut."""

    feature: np.ndarray
    low: np.ndarray  # the values on either side of the cut; `high` is NaN for "is not missing"
    high: np.ndarray
    gaps: np.ndarray
    categories: np.ndarray


class NodeArrays(NamedTuple):
    """Whether each node of a level splits, followed by the `Tree`'s arrays of the same names."""

    splits: np.ndarray
    impurity: np.ndarray
    n_node_samples: np.ndarray
    weighted_n_node_samples: np.ndarray
    value: np.ndarray
    class_counts: np.ndarray


def assemble(levels: list[NodeArrays], questions: list[Splits]) -> list[Tree]:
    """Build a tree for each node of the first level. The last level needs no splits."""
    number, right, ends = _preorder([level.splits for level in levels])
    order = np.empty_like(number)
    order[number] = np.arange(len(number))
    made, *facts = map(np.concatenate, zip(*levels, strict=True))
    count, inner = len(made), number[made]

    def placed(values: np.ndarray, at_leaves: object) -> np.ndarray:
        array = np.full(count, at_leaves, dtype=values.dtype)
        array[inner] = values
        return array

    none = Splits(*(np.empty(0, kind) for kind in (int, float, float, int, object)))
    columns = map(np.concatenate, zip(none, *questions, strict=True))
    asked = Splits(*(column[made[: len(column)]] for column in columns))
    threshold, clearance = _thresholds(asked.low, asked.high)
    facts = [fact.take(order, axis=0) for fact in facts]
    rows, root = facts[1], ends[ends.searchsorted(inner, side="right") - 1]
    # At a set of categories, whatever is not listed goes right.
    larger_left = (rows[inner + 1] > rows[right]) & ~np.isnan(threshold)
    arrays = (
        placed(inner + 1 - root, LEAF),
        placed(right - root, LEAF),
        placed(asked.feature, UNDEFINED),
        placed(threshold, UNDEFINED),
        placed(clearance, 0),
        *facts,
        placed(np.where(asked.gaps == NO_GAPS, larger_left, asked.gaps == GAPS_LEFT), False),
        placed(asked.gaps != NO_GAPS, False),
        placed(asked.categories, None),
    )
    return [Tree(*(array[a:b] for array in arrays)) for a, b in pairwise(ends.tolist())]


def _preorder(splits: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the nodes of all trees in preorder. Return all numbers, right children's and roots'.

    A level holds left children first, then right ones. A left child follows its parent, and a
    right child follows the left one's whole branch. The roots' numbers end with the total.
    """
    branches = [np.ones(len(splits[-1]), dtype=np.intp)]
    for made in splits[-2::-1]:
        below, half = branches[-1], len(branches[-1]) // 2
        branches.append(np.ones(len(made), dtype=np.intp))
        branches[-1][made] += below[:half] + below[half:]
    roots = np.concatenate([[0], branches.pop().cumsum()])
    numbers, rights = [roots[:-1]], [roots[:0]]
    for made in splits[:-1]:
        left = numbers[-1][made] + 1
        rights.append(left + branches.pop()[: len(left)])
        numbers.append(np.concatenate([left, rights[-1]]))
    return np.concatenate(numbers), np.concatenate(rights), roots


def _thresholds(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the thresholds and clearances. A threshold is ∞ for "is missing", NaN for a set."""
    threshold, clearance = np.where(np.isnan(low), np.nan, np.inf), np.zeros(len(low))
    cuts = high > low
    low, high = low[cuts], high[cuts]
    threshold[cuts] = middle = midpoints(low, high)
    clearance[cuts] = np.minimum(middle - low, high - middle)
    return threshold, clearance
