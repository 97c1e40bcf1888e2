"""The fast grower and pruners against the textbook, exact fractions and scikit-learn."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import tree as sklearn_tree

from lecturekit.impurity import entropy
from lecturekit.trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    best_split,
    prune_chi2,
    textbook,
)
from lecturekit.trees.fast.binned_search import BinnedSearch
from lecturekit.trees.fast.criteria import Entropy, Gini, SquaredError
from lecturekit.trees.fast.grow import Limits, Root, grow_together
from lecturekit.trees.fast.sorted_search import SortedSearch
from lecturekit.trees.search import gini_of_labels

seeds = st.integers(0, 2**31)
criteria = st.sampled_from(["gini", "entropy", "squared_error"])
IMPURITY = {
    "gini": gini_of_labels,
    "entropy": lambda y: entropy(np.bincount(y)),
    "squared_error": np.var,
}


def model(criterion, **settings):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    return kind(criterion=criterion, **settings)


def tied_table(seed):
    """Few distinct values, so that many splits tie."""
    rng = np.random.default_rng(seed)
    n, D, K = rng.integers(2, 40), rng.integers(1, 4), rng.integers(2, 5)
    return rng.integers(0, 5, (n, D)).astype(float), rng.integers(0, K, n), rng.integers(1, 4, n)


def shape(tree):
    return tree.tree_.feature.tolist(), tree.tree_.n_node_samples.tolist()


def rows_by_node(tree, X):
    return enumerate(tree.decision_path(X).toarray().T.astype(bool))


def textbook_tree(X, y, criterion, max_depth=99):
    def counts(part):
        return [sum(part == k) for k in np.unique(y)]

    value = np.mean if criterion == "squared_error" else counts
    return textbook.grow(X, y, value, IMPURITY[criterion], max_depth)


def assert_same(nodes, book, i=0):
    assert (nodes.is_leaf[i], nodes.n_node_samples[i]) == (textbook.is_leaf(book), book["samples"])
    value = nodes.class_counts[i] if nodes.class_counts.size else nodes.value[i].item()
    assert value == pytest.approx(book["value"])
    assert nodes.impurity[i] == pytest.approx(book["impurity"])
    if not nodes.is_leaf[i]:
        assert (nodes.feature[i], nodes.threshold[i]) == (book["feature"], book["threshold"])
        assert_same(nodes, book["left"], nodes.children_left[i])
        assert_same(nodes, book["right"], nodes.children_right[i])


@given(seeds, criteria, st.sampled_from([1, 3, 99]))
def test_it_grows_and_predicts_as_the_textbook_does(seed, criterion, max_depth):
    X, y, _ = tied_table(seed)
    tree = model(criterion, max_depth=max_depth).fit(X, y)
    book = textbook_tree(X, y, criterion, max_depth)
    assert_same(tree.tree_, book)
    rows = np.vstack([X, X + 0.5])  # many of these lie on a threshold
    answers = [textbook.predict(book, x) for x in rows]
    expected = answers if criterion == "squared_error" else tree.classes_[answers]
    assert tree.predict(rows) == pytest.approx(expected)


@given(seeds, st.sampled_from([0.01, 0.1, 0.3]))
def test_it_prunes_by_chi2_as_the_textbook_does(seed, significance):
    X, y, _ = tied_table(seed)
    pruned = prune_chi2(DecisionTreeClassifier().fit(X, y), significance)
    assert_same(pruned.tree_, textbook.prune_chi2(textbook_tree(X, y, "gini"), significance))


@given(seeds, criteria)
def test_it_prunes_by_cost_as_the_textbook_does_at_each_break_even_alpha(seed, criterion):
    X, y, _ = tied_table(seed)
    book = textbook_tree(X, y, criterion)
    alphas = model(criterion).cost_complexity_pruning_path(X, y).ccp_alphas
    for alpha in [*alphas[alphas > 0][::2], 0.02]:
        pruned = model(criterion, ccp_alpha=alpha).fit(X, y)
        assert_same(pruned.tree_, textbook.prune_cost_complexity(book, alpha))


def exact_risk(y, weights, criterion):
    total = int(weights.sum())
    if criterion == "gini":
        return total - Fraction(sum(int(weights[y == k].sum()) ** 2 for k in set(y)), total)
    return int(weights @ y**2) - Fraction(int(weights @ y) ** 2, total)


@given(seeds, st.sampled_from(["gini", "squared_error"]), st.integers(1, 3), st.integers(0, 3))
def test_weighted_splits_within_limits_match_exact_arithmetic(seed, criterion, leaf, tenths):
    X, y, weights = tied_table(seed)
    tree = model(criterion, min_samples_leaf=leaf, min_weight_fraction_leaf=tenths / 10)
    nodes = tree.fit(X, y, weights).tree_
    for node, rows in rows_by_node(tree, X):
        options = []
        for j, column in enumerate(X.T):
            values = np.unique(column[rows])
            for t in (values[:-1] + values[1:]) / 2:
                sides = rows & (column <= t), rows & (column > t)
                heavy = all(10 * weights[s].sum() >= tenths * weights.sum() for s in sides)
                if heavy and all(s.sum() >= leaf for s in sides):
                    risk = sum(exact_risk(y[s], weights[s], criterion) for s in sides)
                    options.append((risk, j, t))
        if nodes.is_leaf[node]:
            assert not options or len(set(y[rows])) == 1
        else:
            assert (nodes.feature[node], nodes.threshold[node]) == min(options)[1:]


@pytest.mark.parametrize("criterion", IMPURITY)
@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 4},
        {"max_leaf_nodes": 9},
        {"min_samples_split": 0.2},
        {"min_samples_leaf": 25},
        {"min_weight_fraction_leaf": 0.06},
        {"min_impurity_decrease": 0.006},
        {"ccp_alpha": 0.006},
    ],
    ids=str,
)
def test_whole_trees_equal_scikit_learns(criterion, limit):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(600, 4)).astype(np.float32), rng.uniform(0.5, 2, 600)
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=600)
    y = y if criterion == "squared_error" else np.digitize(y, [-0.7, 0.7])
    ours = model(criterion, **{"min_samples_leaf": 10} | limit).fit(X, y, weights)
    theirs = getattr(sklearn_tree, type(ours).__name__)(**ours.get_params()).fit(X, y, weights)
    assert ours.get_n_leaves() == theirs.get_n_leaves() > 3
    assert ours.get_depth() == theirs.get_depth()
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    if "max_leaf_nodes" not in limit:  # there scikit-learn numbers nodes as it makes them
        for name in [
            "children_left",
            "children_right",
            "feature",
            "threshold",
            "impurity",
            "value",
        ]:
            assert getattr(ours.tree_, name) == pytest.approx(getattr(theirs.tree_, name))
        assert (ours.decision_path(X) != theirs.decision_path(X)).nnz == 0


LIMITS = st.sampled_from([{}, {"max_leaf_nodes": 5}, {"min_weight_fraction_leaf": 0.125}])


@given(seeds, criteria, LIMITS, st.sampled_from([1e-300, 0.1, 1 / 3, 1e100]))
def test_the_unit_of_the_weights_changes_nothing(seed, criterion, limit, unit):
    X, y, weights = tied_table(seed)
    for plain, scaled in (weights, weights * unit), (None, np.full(len(y), unit)):
        one, other = (model(criterion, **limit).fit(X, y, w) for w in (plain, scaled))
        assert shape(one) == shape(other)
        assert one.predict(X) == pytest.approx(other.predict(X))


@given(seeds, criteria, st.sampled_from([(1e-8, 0), (1, 1.7e9), (0.1, -273.15), (1e300, 0)]))
def test_the_unit_and_offset_of_a_column_change_nothing(seed, criterion, change):
    X, y, _ = tied_table(seed)
    moved = X * change[0] + change[1]
    one, other = model(criterion).fit(X, y), model(criterion).fit(moved, y)
    assert shape(one) == shape(other)
    assert one.apply(X).tolist() == other.apply(moved).tolist()


@pytest.mark.parametrize(
    "unit, offset", [(1, 1e9), (1, 1e15), (0.1, 1e9), (-1.8, 32), (1e-100, 0), (1e140, 0)]
)
@given(seed=seeds, limit=LIMITS)
def test_the_unit_and_offset_of_the_target_change_nothing(unit, offset, seed, limit):
    X, y, _ = tied_table(seed)
    one, other = (DecisionTreeRegressor(**limit).fit(X, t) for t in (y, y * unit + offset))
    assert shape(one) == shape(other)


@given(seeds, criteria, LIMITS)
def test_zero_weight_is_absent_and_whole_weight_is_repeated(seed, criterion, limit):
    X, y, weights = tied_table(seed)
    weights[1:] -= 1
    weighted = model(criterion, **limit).fit(X, y, weights)
    repeated = model(criterion, **limit).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert weighted.tree_.feature.tolist() == repeated.tree_.feature.tolist()
    assert weighted.tree_.threshold.tolist() == repeated.tree_.threshold.tolist()
    assert weighted.predict(X) == pytest.approx(repeated.predict(X))


@given(seeds, criteria)
def test_the_order_of_the_rows_changes_nothing(seed, criterion):
    X, y, weights = tied_table(seed)
    one = model(criterion).fit(X, y, weights / 10)
    assert shape(one) == shape(model(criterion).fit(X[::-1], y[::-1], weights[::-1] / 10))


@pytest.mark.parametrize("criterion", IMPURITY)
def test_a_huge_node_costs_its_neighbour_no_precision(criterion):
    X, y, weights = tied_table(5)
    alone = model(criterion).fit(X, y, weights)
    scale = 10**12 if criterion == "squared_error" else 1
    both = model(criterion).fit(
        np.vstack([X - 100, X]), np.r_[(y + 9) * scale, y], np.r_[weights * 1e6, weights]
    )
    assert both.predict(X) == pytest.approx(alone.predict(X))


@pytest.mark.parametrize("criterion", IMPURITY)
def test_wildly_uneven_weights_still_fit_every_row(criterion):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 2)), rng.integers(0, 3, 80)
    tree = model(criterion).fit(X, y, 10.0 ** rng.uniform(-40, 40, 80))
    assert tree.predict(X).tolist() == y.tolist()


def test_a_table_of_several_blocks_and_batches():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 3)).astype(np.float32)
    y = X.sum(axis=1) + rng.normal(size=len(X))
    ours = DecisionTreeRegressor(max_depth=4).fit(X, y)
    theirs = sklearn_tree.DecisionTreeRegressor(max_depth=4).fit(X, y)
    assert np.array_equal(ours.apply(np.asfortranarray(X)), theirs.apply(X))


def test_each_node_draws_its_own_features_and_skips_constant_ones():
    rng = np.random.default_rng(0)
    X, y = np.c_[np.ones((200, 5)), rng.normal(size=(200, 3))], rng.integers(0, 2, 200)
    tree = DecisionTreeClassifier(max_features=1, random_state=0).fit(X, y)
    nodes = tree.tree_
    assert tree.score(X, y) == 1
    assert set(nodes.feature[~nodes.is_leaf]) == {5, 6, 7}
    for node, rows in rows_by_node(tree, X):
        if not nodes.is_leaf[node]:
            column = X[rows][:, [nodes.feature[node]]]
            assert nodes.threshold[node] == best_split(column, y[rows]).threshold


@given(seeds, criteria, st.integers(1, 3), st.integers(1, 3))
def test_bins_and_sorted_lines_grow_the_same_tree(seed, criterion, leaf, features):
    X, y, weights = tied_table(seed)
    nodes = {"gini": Gini, "entropy": Entropy}.get(criterion)
    nodes = partial(nodes, y=y, K=y.max() + 1) if nodes else partial(SquaredError, y=y * 1.0)
    limits = Limits(99, min(features, X.shape[1]), 2, leaf, leaf * 1.5, 0)

    def grown(search):
        root = Root(weights * 1.0, limits, np.arange(X.shape[1]), np.random.default_rng(seed))
        return grow_together(search, [root], nodes)[0]

    one, other = grown(SortedSearch(X.T)), grown(BinnedSearch(X.T, np.zeros(X.shape[1], bool)))
    for name in "feature", "threshold", "n_node_samples", "missing_go_to_left":
        assert getattr(one, name).tolist() == getattr(other, name).tolist()
