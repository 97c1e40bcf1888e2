"""Gaps against scikit-learn, sets of categories against brute force, and tables as they come."""

import pickle
from importlib.metadata import version
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version
from sklearn import tree as sklearn_tree
from sklearn.model_selection import cross_val_score

from lecturekit import Lime, Shapley, audit, counterfactual
from lecturekit.datasets import penguins
from lecturekit.trees import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    export_text,
    prune_chi2,
)

BIRDS, SPECIES = penguins()
seeds = st.integers(0, 2**31)
criteria = st.sampled_from(["gini", "entropy", "squared_error"])


def model(criterion, **settings):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    return kind(criterion=criterion, **settings)


@pytest.mark.skipif(
    Version(version("scikit-learn")) < Version("1.8"),
    reason="before 1.8, scikit-learn's own trees treat missing values differently",
)
@pytest.mark.parametrize("criterion", ["gini", "log_loss", "squared_error"])
@pytest.mark.parametrize(
    "limit", [{"min_samples_leaf": 25}, {"min_weight_fraction_leaf": 0.03}], ids=str
)
def test_trees_with_gaps_equal_scikit_learns(criterion, limit):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(900, 4)).astype(np.float32), rng.uniform(0.5, 2, 900)
    gaps = rng.random(X.shape) < [0.2, 0.02, 0.3, 0]
    y = X[:, 0] + X[:, 1] * X[:, 3] + 2 * gaps[:, 2] + rng.normal(size=900)
    y = y if criterion == "squared_error" else np.digitize(y, [0, 1.4])
    X[gaps] = np.nan
    ours = model(criterion, random_state=0, **limit).fit(X, y, weights)
    theirs = getattr(sklearn_tree, type(ours).__name__)(**ours.get_params()).fit(X, y, weights)
    inner = ~ours.tree_.is_leaf
    assert set(ours.tree_.missing_go_to_left[ours.tree_.met_gaps]) == {True, False}
    for name in "feature", "threshold", "missing_go_to_left":
        expected = getattr(theirs.tree_, name)[inner].astype(float)
        assert getattr(ours.tree_, name)[inner].astype(float) == pytest.approx(expected)
    X[rng.random(X.shape) < 0.3] = np.nan  # also where training had none
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert (ours.decision_path(X) != theirs.decision_path(X)).nnz == 0


@pytest.mark.parametrize("labels", ["abbb", "aabb", "aaab"])
def test_a_gap_first_seen_at_prediction_follows_the_most_rows(labels):
    data = np.c_[[1, 2, 3, 4]], list(labels), [9, 1, 1, 1]
    ours, theirs = DecisionTreeClassifier(), sklearn_tree.DecisionTreeClassifier()
    assert ours.fit(*data).predict([[None]]) == theirs.fit(*data).predict([[np.nan]])


def risk(y, weights, criterion):
    if criterion == "squared_error":
        return weights @ (y - np.average(y, weights=weights)) ** 2
    counts = np.bincount(y, weights)
    p = counts[counts > 0] / counts.sum()
    return counts.sum() * (1 - p @ p if criterion == "gini" else -p @ np.log2(p))


def every_split(column):
    if column.dtype == float:
        for t in column.dropna().unique():
            yield from (column <= t, ~(column > t))
    else:
        codes, names = pd.factorize(column, use_na_sentinel=False)
        for size in range(1, len(names) // 2 + 1):
            yield from (np.isin(codes, chosen) for chosen in combinations(range(len(names)), size))


def assert_each_split_is_the_best(tree, X, y, weights):
    nodes, visits = tree.tree_, tree.decision_path(X).toarray().T.astype(bool)
    assert visits.sum(axis=1).tolist() == nodes.n_node_samples.tolist()
    for node, rows in enumerate(visits):
        if nodes.depths()[node] == tree.max_depth:
            continue
        costs = [
            sum(risk(y[rows][side], weights[rows][side], tree.criterion) for side in (left, ~left))
            for _, column in X[rows].items()
            for left in map(np.asarray, every_split(column))
            if min(left.sum(), (~left).sum()) >= tree.min_samples_leaf
        ]
        if nodes.is_leaf[node]:
            assert not costs or len(set(y[rows])) == 1
        else:
            children = visits[[nodes.children_left[node], nodes.children_right[node]]]
            found = sum(risk(y[side], weights[side], tree.criterion) for side in children)
            assert found == pytest.approx(min(costs), abs=1e-9)


def mixed_table(seed, n, categories, classes):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"word": rng.choice(list("abcdefghijklmnop"[:categories]), n)})
    X["number"], X["flag"] = rng.integers(0, 4, n).astype(float), rng.choice(["yes", "no"], n)
    return X.mask(rng.random(X.shape) < 0.15), rng.integers(0, classes, n), rng.integers(1, 4, n)


@settings(max_examples=25)
@given(seeds, criteria, st.integers(1, 3))
def test_each_split_of_a_mixed_table_is_the_best_there_is(seed, criterion, leaf):
    X, y, weights = mixed_table(seed, 30, categories=5, classes=4)
    tree = model(criterion, min_samples_leaf=leaf, max_depth=3).fit(X, y, weights)
    assert_each_split_is_the_best(tree, X, y, weights)


@pytest.mark.parametrize(
    "criterion, categories, classes",
    [("gini", 11, 2), ("entropy", 11, 2), ("squared_error", 11, 9), ("gini", 9, 6)],
)
def test_the_best_of_many_categories(criterion, categories, classes):
    X, y, weights = mixed_table(0, 200, categories, classes)
    tree = model(criterion, max_depth=1).fit(X[["word"]], y, weights)
    assert_each_split_is_the_best(tree, X[["word"]], y, weights)


def test_many_categories_and_classes_are_parted_one_class_at_a_time():
    codes = np.arange(3000) % 1000
    X, y = pd.DataFrame({"shop": [f"no. {k}" for k in codes]}), np.minimum(codes % 7, 2)
    tree = DecisionTreeClassifier().fit(X, y)
    assert (tree.get_n_leaves(), tree.score(X, y)) == (3, 1)
    assert tree.tree_.class_counts[1].tolist() == [429, 429, 0]


@settings(max_examples=25)
@given(seeds, criteria)
def test_neither_the_rows_order_nor_the_weights_unit_changes_a_set(seed, criterion):
    X, y, weights = mixed_table(seed, 60, categories=14, classes=3)
    one = model(criterion).fit(X, y, weights)
    other = model(criterion).fit(X[::-1], y[::-1], weights[::-1] / 10)
    assert one.tree_.categories.tolist() == other.tree_.categories.tolist()
    assert one.apply(X).tolist() == other.apply(X).tolist()


@pytest.mark.parametrize("kind", [object, "string", "category"])
@pytest.mark.parametrize("common", ["Biscoe", "Torgersen"])
def test_a_set_lists_the_smaller_child_and_all_else_goes_to_the_larger(kind, common):
    X = pd.DataFrame({"island": ["Dream", "Biscoe", "Torgersen", *[common] * 2]}, dtype=kind)
    tree = DecisionTreeClassifier().fit(X, X["island"] == common)
    listed = {"Biscoe": "{Dream, Torgersen}", "Torgersen": "{Biscoe, Dream}"}[common]
    assert export_text(tree).splitlines()[::2] == [f"|--- island {is_} {listed}" for is_ in "∈∉"]
    new = pd.DataFrame({"island": ["Anvers", None, "Dream"]}, dtype=kind)
    assert tree.predict(new).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "column, yes, no",
    [
        ([1, 5, 6, 7, None], "<= 3.0 or missing", ">  3.0"),
        ([9, 5, 6, 7, None], "<= 8.0", ">  8.0 or missing"),
        ([None, 5, 6, 7, None], "is not missing", "is missing"),
        (["a", "b", "b", "c", None], "∈ {a} or missing", "∉ {a}"),
        ([None, "b", "b", "c", None], "is missing", "is not missing"),
        (["a, b", "c", None, "c", ""], "∈ {'', 'a, b'}", "∉ {'', 'a, b'} or missing"),
        ([1, "b", "b", 2, "c"], "∈ {c, 1}", "∉ {c, 1}"),
        (["1", "5", "6", "7", "2.0"], "<= 3.5", ">  3.5"),
        (pd.Categorical([1, 5, 6, 7, 9]), "∈ {1, 9}", "∉ {1, 9}"),
        (pd.Categorical([1, 5, 6, 7, 2], ordered=True), "<= 3.5", ">  3.5"),
        ([False, True, True, True, pd.NA], "<= 0.5 or missing", ">  0.5"),
        (pd.to_datetime([0, 2, 3, 4, None], unit="D"), "<= 1970-01-02 or missing", ">  1970-01-02"),
    ],
)
def test_each_kind_of_column_in_words(column, yes, no):
    X, y = pd.DataFrame({"x": column, "empty": None}), [0, 1, 1, 1, 0]
    tree = DecisionTreeClassifier().fit(X, y)
    assert export_text(tree).splitlines()[::2] == [f"|--- x {yes}", f"|--- x {no}"]
    assert tree.predict(X).tolist() == y


def test_numbers_with_a_stray_word_are_refused():
    with pytest.raises(ValueError, match="'age' is nearly all numbers, but it also holds '\\?'"):
        DecisionTreeRegressor().fit(pd.DataFrame({"age": [*map(str, range(20)), "?"]}), range(21))


def test_arrays_and_lists_of_mixed_rows_read_like_the_data_frame():
    leaves = DecisionTreeClassifier().fit(BIRDS, SPECIES).apply(BIRDS).tolist()
    for rows in BIRDS.to_numpy(), BIRDS.to_numpy().tolist():
        tree = DecisionTreeClassifier().fit(rows, SPECIES)
        assert tree.apply(rows).tolist() == leaves
        assert tree.apply(rows[3:4]).tolist() == leaves[3:4]  # nearly all gaps


def test_pruning_and_importances_follow_sets_and_gaps():
    full = DecisionTreeClassifier().fit(BIRDS, SPECIES)
    limited = [DecisionTreeClassifier(ccp_alpha=0.02), DecisionTreeClassifier(max_leaf_nodes=4)]
    for tree in prune_chi2(full, 1e-6), *(tree.fit(BIRDS, SPECIES) for tree in limited):
        tree = pickle.loads(pickle.dumps(tree))
        assert tree.get_n_leaves() < full.get_n_leaves() and "island ∈" in export_text(tree)
        assert tree.decision_path(BIRDS).toarray().sum(axis=0) == pytest.approx(
            tree.tree_.n_node_samples
        )
        assert tree.feature_importances_[0] > 0.03


def test_forests_take_the_penguins():
    forest = RandomForestClassifier(20, random_state=0)
    assert cross_val_score(forest, BIRDS, SPECIES, cv=3).mean() > 0.95
    each = [tree.predict_proba(BIRDS) for tree in forest.fit(BIRDS, SPECIES).estimators_]
    assert forest.predict_proba(BIRDS) == pytest.approx(np.mean(each, axis=0))
    weighed = BIRDS.assign(species=SPECIES).dropna(subset="body_mass_g")
    mass = weighed.pop("body_mass_g")
    assert (
        RandomForestRegressor(30, oob_score=True, random_state=0).fit(weighed, mass).oob_score_
        > 0.8
    )


def test_the_explainers_and_the_audit_work_on_such_a_tree():
    tree, x = DecisionTreeClassifier(max_depth=2).fit(BIRDS, SPECIES), BIRDS.iloc[152]

    def gentoo(rows):
        return tree.predict_proba(rows)[:, 2]

    for explain in Lime(gentoo, BIRDS, n_samples=500), Shapley(gentoo, BIRDS[::10]):
        effects = explain(x).to_series()
        assert set(effects.abs().nlargest(2).index) == {"flipper_length_mm", "island"}
    other = counterfactual(tree.predict, x, BIRDS, "Adelie").point
    assert tree.predict(other.to_frame().T) == "Adelie"
    assert "island" in str(audit(gentoo, BIRDS, x, n_samples=300))


MODELS = [DecisionTreeRegressor(), RandomForestRegressor(3, bootstrap=False)]


@pytest.mark.parametrize("estimator", MODELS)
@pytest.mark.parametrize(
    "fitted, given",
    [
        (["0", "1", "2", "3+"], [0, 1, 2]),
        (["0", "1", "2", "3+"], [0.0, 1.0, 2.0]),
        (pd.Categorical([0, 1, 2, 3]), ["0", "1", "2"]),
        (["TRUE", "FALSE", "unsure"], [True, False]),
        (["2020-01-01", "2020-01-02", "never"], pd.to_datetime(["2020-01-01", "2020-01-02"])),
    ],
)
def test_a_column_that_is_read_as_another_type_predicts_the_same(estimator, fitted, given):
    estimator.fit(pd.DataFrame({"kids": fitted}), range(len(fitted)))
    assert estimator.predict(pd.DataFrame({"kids": given})).tolist() == [*range(len(given))]


@pytest.mark.parametrize(
    "fitted, given", [(["07", "7", "x"], [7]), (["1,5", "2", "x"], [1.5]), ([0, 1, 2], ["3+"])]
)
def test_a_value_of_another_type_with_no_one_match_is_refused(fitted, given):
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"kids": fitted}), range(3))
    with pytest.raises(ValueError, match="Column 'kids'"):
        tree.predict(pd.DataFrame({"kids": given}))


@pytest.mark.parametrize("explainer", [Lime, Shapley])
def test_the_explainers_match_a_number_to_its_text(explainer):
    X = pd.DataFrame({"kids": ["0", "1", "2", "3+"]})
    explain = explainer(lambda Z: Z["kids"] == "2", X)
    assert explain({"kids": 2}).values == explain({"kids": "2"}).values > 0.5


@pytest.mark.parametrize("estimator", MODELS)
@pytest.mark.parametrize("names", [[1, 0], [0, 1], [2020, 2019]])
def test_columns_that_are_named_by_numbers_are_matched_by_name(estimator, names):
    X = pd.DataFrame([[0, 9], [1, 8], [2, 7]], columns=names)
    assert estimator.fit(X, [0, 1, 2]).predict(X[names[::-1]]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("estimator", MODELS)
@pytest.mark.parametrize("different, kind", [(200, "str"), (180, "str"), (200, "category")])
def test_an_identifier_is_refused(estimator, different, kind):
    names = pd.Series([f"person {k % different}" for k in range(200)], dtype=kind)
    with pytest.raises(ValueError, match="'name' looks like an identifier"):
        estimator.fit(pd.DataFrame({"age": range(200), "name": names}), range(200))
