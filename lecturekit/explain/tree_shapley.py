"""Exact Shapley values of trees and forests. Optional reading: the idea is in `textbook_trees.py`.

A leaf's share of the values depends only on a row's *pattern*: the set of features whose
conditions, on the path to that leaf, the row fails. So rows with the same pattern are handled
once, and the time grows with the number of rows plus the number of background rows, and not with
their product (Nadel and Wettenstein's Woodelf). A pattern is an integer with a bit for each
feature on the path.
"""

from collections.abc import Hashable
from functools import cache, partial
from inspect import ismethod
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from lecturekit import trees
from lecturekit.explain.model_calls import model_columns, row_values
from lecturekit.explain.shapley import Shapley, ShapleyExplanation
from lecturekit.progress import blocks, progress
from lecturekit.tables.columns import Row, Table
from lecturekit.trees.checks import check_query
from lecturekit.trees.routing import Router
from lecturekit.trees.structure import Tree, tree_of

FORESTS = (  # the models that predict the plain mean of their trees
    trees.RandomForestClassifier,
    trees.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
ROWS = 4096  # that are grouped by pattern at one time


class TreeShapley:
    """The Shapley values that `Shapley` defines, computed exactly from the trees' structure.

    `model` is a tree or a forest, ours or scikit-learn's. For a classifier, `target` is the class
    whose probability is explained. With two classes, it is the second unless you name the first.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8]
    >>> TreeShapley(trees.DecisionTreeRegressor().fit(X, y), X).shap_values([[1, 1], [1, 0]])
    array([[ 3.,  3.],
           [ 1., -3.]])
    """

    def __init__(self, model: Any, background: Table, *, target: Hashable = None) -> None:
        self._paths = paths = _Paths(_trees_of(model))
        self.model, self._output = model, _output_of(model, target)
        self._columns = model_columns(background)
        self._by_queries = Shapley(partial(_predict, model, self._output), background)
        Z = self._as_the_trees_see(self._columns.data)
        self.base = float(paths.mean_value(Z)[:, self._output].mean())
        self._groups = []
        for start in range(0, len(Z), ROWS):
            for leaves in paths.leaves_by_feature_count(len(part := Z[start : start + ROWS])):
                patterns, places = _distinct(paths.patterns(leaves, part))
                self._groups.append(_Group(leaves, patterns, _counts(places, patterns) / len(Z)))

    def __call__(self, x: Row) -> ShapleyExplanation:
        """Explain one row. `queries` and `fidelity` come from `Shapley`, if they are asked for."""
        z = self._columns.encode_row(x)
        X = self._as_the_trees_see(z[np.newaxis])
        values, prediction = self._values(X)[0], self._paths.mean_value(X)[0, self._output]
        row = partial(row_values, self._columns, z)
        queries, fidelity = (
            partial(_result_of, self._by_queries, self._columns.decode_row(z), name)
            for name in ("queries", "fidelity")
        )
        names, error = self._columns.names, np.zeros(len(z))
        return ShapleyExplanation(
            values, names, float(prediction), self.base, row, queries, error, fidelity
        )

    def shap_values(self, X: Table) -> np.ndarray:
        """Return an array of rows × features, with the features in the order that `X` has."""
        Z = self._as_the_trees_see(self._columns.encode(X))
        values = np.vstack([self._values(Z[i : i + ROWS]) for i in range(0, len(Z), ROWS)])
        labels, given = self._columns.labels, getattr(X, "columns", [])
        if self._columns.named and labels.isin(given).all():  # the columns were matched by name
            return values[:, [labels.get_loc(label) for label in given if label in labels]]
        return values

    def _as_the_trees_see(self, Z: np.ndarray) -> np.ndarray:
        X = check_query(self.model, self._columns.decode(Z))
        is_ours = isinstance(getattr(self.model, "estimators_", [self.model])[0].tree_, Tree)
        return X if is_ours else X.astype(np.float32).astype(float)  # scikit-learn rounds rows

    def _values(self, X: np.ndarray) -> np.ndarray:
        paths, values, (n, D) = self._paths, np.zeros(X.shape), X.shape
        for group in progress(self._groups, "Shapley values"):
            k = int(paths.feature_count[group.leaves[0]])
            for part in blocks(
                len(group.leaves), n + min(n, 2**k) * (group.shares.shape[1] + D) // 8
            ):
                leaves = group.leaves[part]
                patterns, places = _distinct(paths.patterns(leaves, X))
                table = _leaf_values(patterns, group.patterns[part], group.shares[part], k)
                table *= paths.value[leaves, self._output, np.newaxis, np.newaxis]
                values += _add_up(table, paths.features[leaves, :k], places, D)
        return values / len(paths.roots)


class _Group(NamedTuple):
    """Leaves with equally many features, and the share of the background with each pattern."""

    leaves: np.ndarray
    patterns: np.ndarray  # leaves × distinct patterns
    shares: np.ndarray


class _Paths(Router):
    """For each node, its `parent` and the different `features` on the path from its root."""

    def __init__(self, members: list[Tree]) -> None:
        super().__init__(members)
        count = len(self.is_leaf)
        self.parent, self.is_right = np.arange(count), np.zeros(count, dtype=bool)
        self.feature_count = np.zeros(count, dtype=np.intp)
        self.features = np.full((count, 1), -1, dtype=np.int32)
        self.slot = np.full(count, -1)  # the position of the parent's feature in `features`
        nodes = self.roots
        while len(nodes := nodes[~self.is_leaf[nodes]]):
            if self.feature_count[nodes].max() == self.features.shape[1]:
                self.features = np.hstack([self.features, np.full_like(self.features, -1)])
            known, feature = self.features[nodes], self.feature[nodes]
            slot = ((known == feature[:, np.newaxis]) | (known < 0)).argmax(axis=1)
            known[np.arange(len(nodes)), slot] = feature
            children = self.children[nodes].T
            self.parent[children], self.is_right[children[1]] = nodes, True
            self.features[children], self.slot[children] = known, slot
            self.feature_count[children] = np.maximum(self.feature_count[nodes], slot + 1)
            nodes = children.ravel()

    def leaves_by_feature_count(self, n: int) -> list[np.ndarray]:
        """Group the leaves, so that the patterns of n rows in one group take little memory."""
        groups = []
        for k in range(1, self.feature_count.max() + 1):
            leaves = np.flatnonzero(self.is_leaf & (self.feature_count == k))
            groups += [leaves[part] for part in blocks(len(leaves), n)]
        return groups

    def patterns(self, leaves: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Return each row's pattern for each leaf, as leaves × rows."""
        k, columns = int(self.feature_count[leaves[0]]), np.ascontiguousarray(X.T)
        kind, any_missing = np.min_scalar_type(2**k - 1), bool(np.isnan(X.min()))
        bits = np.array([1 << slot for slot in range(k)] + [0], dtype=kind)  # a root has no bit
        levels = [(leaves, np.arange(len(leaves)))]  # nodes, and which of them the level below has
        while (self.slot[levels[-1][0]] >= 0).any():
            levels.append(np.unique(self.parent[levels[-1][0]], return_inverse=True))
        failed = np.zeros((len(levels[-1][0]), len(X)), dtype=kind)
        for (parents, which), (nodes, _) in zip(levels[:0:-1], levels[-2::-1], strict=True):
            x = columns[self.feature[parents]]
            right = self.goes_right(parents[:, np.newaxis], x, any_missing)
            wrong_way = right[which] != self.is_right[nodes, np.newaxis]
            failed = failed[which] | wrong_way * bits[self.slot[nodes], np.newaxis]
        return failed


def _distinct(patterns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each leaf's different patterns, padded with 0, and each row's place in that table."""
    order = np.argsort(patterns, axis=1, kind="stable")
    order += np.arange(0, patterns.size, patterns.shape[1])[:, np.newaxis]
    in_order, ranks = patterns.take(order), np.zeros(patterns.shape, dtype=np.intp)
    np.cumsum(in_order[:, 1:] != in_order[:, :-1], axis=1, out=ranks[:, 1:])
    distinct = np.zeros((len(patterns), ranks[:, -1].max() + 1), dtype=patterns.dtype)
    ranks += np.arange(0, distinct.size, distinct.shape[1])[:, np.newaxis]
    places = np.empty_like(ranks)
    distinct.ravel()[ranks], places.ravel()[order] = in_order, ranks
    return distinct, places


def _counts(places: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    return np.bincount(places.ravel(), minlength=distinct.size).reshape(distinct.shape)


def _leaf_values(x: np.ndarray, z: np.ndarray, shares: np.ndarray, k: int) -> np.ndarray:
    """Return the values that leaves worth 1 give, as leaves × patterns `x` of rows × features.

    A mixture of a row and a background row reaches the leaf only if no feature fails in both.
    Then each of the a features that fail in z gains (a − 1)! b! / (a + b)!. Each of the b features
    that fail in x loses a! (b − 1)! / (a + b)!, which follows from the sum of the gains.
    """
    x_fails, z_fails = _as_bits(x, k), _as_bits(z, k)
    b, a = np.bitwise_count(x).astype(np.intp), np.bitwise_count(z).astype(np.intp)
    weights = _weights(k)[:, a].transpose(1, 0, 2)[np.arange(len(x))[:, np.newaxis], b]
    weights *= (x[:, :, np.newaxis] & z[:, np.newaxis]) == 0
    gains = weights @ (z_fails * shares[:, :, np.newaxis])
    reached = (shares * (a == 0)).sum(axis=1, keepdims=True)  # by the background alone
    losses = (gains @ np.ones(k) + reached) / np.maximum(b, 1)
    return gains - x_fails * losses[:, :, np.newaxis]


def _as_bits(patterns: np.ndarray, k: int) -> np.ndarray:
    bits = np.array([1 << slot for slot in range(k)], dtype=patterns.dtype)
    return (patterns[:, :, np.newaxis] & bits) != 0


@cache
def _weights(k: int) -> np.ndarray:
    """Return (a − 1)! b! / (a + b)! in row b and column a, with 0 where a is 0."""
    sizes = range(k + 1)
    return np.array([[1 / (a * comb(a + b, a)) if a else 0 for a in sizes] for b in sizes])


def _add_up(table: np.ndarray, features: np.ndarray, places: np.ndarray, D: int) -> np.ndarray:
    """Give each row the values of its pattern in each leaf, and add them up by feature."""
    (L, p, _), n = table.shape, places.shape[1]
    by_feature = table @ (features[:, :, np.newaxis] == np.arange(D))
    ones, starts = np.ones(places.size), np.arange(0, places.size + 1, L)
    return csr_array((ones, places.T.ravel(), starts), (n, L * p)) @ by_feature.reshape(-1, D)


def _trees_of(model: Any) -> list[Tree]:
    if hasattr(model, "get_n_leaves"):
        return [tree_of(model)]
    if ismethod(model):
        raise TypeError(
            f"TreeShapley needs the tree or forest itself. Leave out .{model.__name__}. "
            "For any other model, use Shapley(model.predict, background)."
        )
    if not isinstance(model, FORESTS):
        predict = "model.predict"
        if hasattr(model, "predict_proba"):
            predict = "lambda Z: model.predict_proba(Z)[:, 1]"
        raise TypeError(
            "TreeShapley needs a decision tree, a random forest or extra trees, and this is a "
            f"{type(model).__name__}. For any other model, use Shapley({predict}, background)."
        )
    check_is_fitted(model)
    return [tree_of(tree) for tree in model.estimators_]


def _output_of(model: Any, target: Hashable) -> int:
    """Return the column of the leaves' values that is explained."""
    if not is_classifier(model):
        if target is not None:
            raise ValueError("target names a class, but this model predicts a number. Omit it.")
        return 0
    classes = model.classes_.tolist()
    if target is None and len(classes) <= 2:
        return len(classes) - 1
    if target not in classes:
        raise ValueError(f"target must be the class to explain: one of {classes}, not {target!r}.")
    return classes.index(target)


def _predict(model: Any, output: int, Z: Table) -> np.ndarray:
    return model.predict_proba(Z)[:, output] if is_classifier(model) else model.predict(Z)


def _result_of(shapley: Shapley, x: Row, name: str) -> Any:
    return getattr(shapley(x), name)
