"""`TreeShapley` and the textbook's exact explanations, against `Shapley` and brute force."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, linear_model, pipeline, tree
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

import lecturekit as lk
from lecturekit import Shapley, TreeShapley, datasets
from lecturekit.explain import textbook_trees as textbook
from lecturekit.explain import tree_shapley
from lecturekit.trees.structure import tree_of

OURS = [
    lk.DecisionTreeClassifier(),
    lk.DecisionTreeRegressor(),
    lk.RandomForestClassifier(3, random_state=0),
    lk.RandomForestRegressor(3, random_state=0),
]
THEIRS = [
    tree.DecisionTreeClassifier(random_state=0),
    tree.DecisionTreeRegressor(max_leaf_nodes=9, random_state=0),
    tree.ExtraTreeRegressor(random_state=0),
    ensemble.RandomForestClassifier(3, random_state=0),
    ensemble.RandomForestRegressor(3, random_state=0),
    ensemble.ExtraTreesClassifier(3, random_state=0),
    ensemble.ExtraTreesRegressor(3, random_state=0),
]
SEEDS = st.integers(0, 2**31)


def assert_as_shapley(model, background, rows):
    target = model.classes_[0] if is_classifier(model) else None
    predict = model.predict if target is None else lambda Z: model.predict_proba(Z)[:, 0]
    exact, oracle = TreeShapley(model, background, target=target), Shapley(predict, background)
    each = [rows.iloc[i] for i in range(len(rows))] if hasattr(rows, "iloc") else rows
    expected = [oracle(x) for x in each]
    np.testing.assert_allclose(exact.shap_values(rows), expected, rtol=0, atol=1e-9)
    one, same = exact(each[0]), expected[0]
    assert [*one.values, one.base, one.prediction] == pytest.approx(
        [*same.values, same.base, same.prediction], abs=1e-9
    )


@pytest.mark.parametrize("model", OURS + THEIRS, ids=lambda m: f"{m.__module__[:4]}-{m}")
@settings(max_examples=8, deadline=None)
@given(seed=SEEDS, D=st.integers(1, 5), missing=st.booleans())
def test_it_equals_shapley_on_thresholds_and_missing_values(model, seed, D, missing):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (40, D)) / 10  # tenths are not exact in float32
    X[rng.random(X.shape) < 0.15 * missing] = np.nan
    model = clone(model).fit(X, rng.integers(3, size=40))
    thresholds = tree_of(getattr(model, "estimators_", [model])[0]).threshold
    values = np.r_[thresholds[np.isfinite(thresholds)], 0, 0.3, np.nan]
    assert_as_shapley(
        model, np.vstack([X[:5], rng.choice(values, (4, D))]), rng.choice(values, (3, D))
    )


@pytest.mark.parametrize("model", OURS, ids=str)
@settings(max_examples=5, deadline=None)
@given(seed=SEEDS)
def test_it_equals_shapley_on_categories(model, seed):
    rng = np.random.default_rng(seed)
    homes = rng.choice(np.array(["own", "rent", "free", "boat", None]), 50)
    X = pd.DataFrame({"home": homes, "age": rng.integers(20, 26, 50), "pet": rng.random(50) < 0.5})
    model = clone(model).fit(X, rng.integers(3, size=50))
    assert_as_shapley(model, X[:7], X[7:10].assign(home=["tent", None, "own"]))


def test_a_feature_that_is_used_twice_on_a_path_counts_once():
    X = np.array(list(itertools.product(range(3), range(2))))
    model = lk.DecisionTreeRegressor().fit(X, 6 * (X[:, 0] == 1) * X[:, 1])
    assert model.tree_.feature[model.tree_.path([1, 1])].tolist().count(0) == 2
    assert TreeShapley(model, [[2, 0]])([1, 1]).values == pytest.approx([3, 3])


def test_a_tree_of_one_leaf_gives_zeros():
    X = np.eye(3)
    explanation = TreeShapley(lk.DecisionTreeRegressor().fit(X, [7, 7, 7]), X)(X[0])
    assert (explanation.values.tolist(), explanation.base) == ([0, 0, 0], 7)


@pytest.mark.parametrize("D", [9, 17, 33, 70])
def test_a_path_may_hold_any_number_of_features(D):
    X = np.vstack([np.eye(D), np.zeros(D)])
    model = lk.DecisionTreeRegressor().fit(X, [0] * D + [1])  # 1 only if every feature is 0
    assert model.get_depth() == D
    np.testing.assert_allclose(TreeShapley(model, np.ones((1, D)))(X[-1]).values, 1 / D)


def test_long_tables_are_taken_in_parts(monkeypatch):
    X, y = datasets.moons(50)
    model = lk.RandomForestClassifier(4, random_state=0).fit(X, y)
    whole = TreeShapley(model, X).shap_values(X)
    monkeypatch.setattr(tree_shapley, "ROWS", 16)
    monkeypatch.setattr("lecturekit.progress.BLOCK", 40)
    np.testing.assert_allclose(TreeShapley(model, X).shap_values(X), whole, atol=1e-12)


def test_one_row_gives_all_that_shapley_gives():
    X, y = datasets.penguins()
    model = lk.RandomForestClassifier(5, random_state=0).fit(X, y)
    ours = pickle.loads(pickle.dumps(TreeShapley(model, X[::40], target="Gentoo")))(X.iloc[3])
    same = Shapley(lambda Z: model.predict_proba(Z)[:, 2], X[::40])(X.iloc[3])
    assert type(ours) is type(same) and ours.fidelity == same.fidelity
    assert ours.queries.equals(same.queries) and ours.row.equals(same.row)
    assert repr(ours) == repr(same) and not ours.standard_error.any()


def test_the_class_must_be_clear():
    X, y = datasets.iris_petals()
    with pytest.raises(ValueError, match="one of .'setosa', 'versicolor', 'virginica'., not None"):
        TreeShapley(lk.DecisionTreeClassifier().fit(X, y), X)
    with pytest.raises(ValueError, match="predicts a number"):
        TreeShapley(lk.DecisionTreeRegressor().fit(X, y == "setosa"), X, target=1)
    two = lk.DecisionTreeClassifier().fit(X, y == "setosa")
    assert TreeShapley(two, X).base == pytest.approx(1 / 3)
    assert TreeShapley(two, X, target=False).base == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "model",
    [
        linear_model.LinearRegression(),
        ensemble.GradientBoostingRegressor(n_estimators=2),
        ensemble.AdaBoostRegressor(n_estimators=2),
        ensemble.BaggingRegressor(n_estimators=2, max_features=1),
        ensemble.IsolationForest(n_estimators=2),
        pipeline.make_pipeline(lk.DecisionTreeRegressor()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_any_other_model_is_pointed_to_shapley(model):
    X, y = datasets.moons(20)
    for given_model in model.fit(X, y), model.predict:
        with pytest.raises(TypeError, match=r"use Shapley\("):
            TreeShapley(given_model, X)


def test_an_unfitted_model_and_other_columns_are_refused():
    X, y = datasets.iris_petals()
    with pytest.raises(NotFittedError):
        TreeShapley(lk.RandomForestRegressor(), X)
    model = lk.DecisionTreeRegressor().fit(X, y == "setosa")
    with pytest.raises(ValueError, match="feature names"):
        TreeShapley(model, X.set_axis(["a", "b"], axis=1))


def test_the_values_are_in_the_order_of_the_given_tables_columns():
    """The plots label the values with that table's columns."""
    X = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=["a", "b", "c"])
    explain = TreeShapley(lk.DecisionTreeRegressor().fit(X, X @ [1, 2, 3]), X).shap_values
    other_order = X.assign(extra=0)[["c", "extra", "a", "b"]]
    np.testing.assert_array_equal(explain(other_order), explain(X)[:, [2, 0, 1]])
    np.testing.assert_array_equal(explain(X.to_numpy()), explain(X))


def test_a_refusal_suggests_a_call_that_suits_the_model():
    X, y = datasets.iris_petals()
    model = pipeline.make_pipeline(tree.DecisionTreeClassifier()).fit(X, y)
    with pytest.raises(TypeError, match=r"Shapley\(lambda Z: model.predict_proba"):
        TreeShapley(model, X)
    with pytest.raises(TypeError, match=r"Leave out \.predict\."):
        TreeShapley(model[-1].predict, X)


@settings(max_examples=15, deadline=None)
@given(seed=SEEDS)
def test_the_textbook_versions(seed):
    rng = np.random.default_rng(seed)
    X, x = rng.integers(4, size=(30, 3)).astype(float), rng.integers(7, size=3) / 2
    model = lk.DecisionTreeRegressor(max_depth=4).fit(X, rng.random(30))
    boxes, prediction = list(textbook.leaf_boxes(model)), model.predict([x])[0]
    assert [b.value for b in boxes if ((b.low < x) & (x <= b.high)).all()] == [prediction]
    expected = Shapley(model.predict, X[:6])(x).values
    np.testing.assert_allclose(textbook.tree_shapley(boxes, x, X[:6]), expected, atol=1e-9)
    change = prediction - model.predict(X).mean()
    assert textbook.path_contributions(model, x).sum() == pytest.approx(change)

    high, spread = max(box.value for box in boxes), X.std(axis=0)
    point = textbook.nearest_in_boxes([box for box in boxes if box.value == high], x, spread)
    steps = np.r_[np.arange(7) / 2, np.arange(7) / 2 + 1e-9]
    grid = np.array(list(itertools.product(steps, repeat=3)))
    nearest = (abs(grid[model.predict(grid) == high] - x) / spread).sum(axis=1).min()
    assert model.predict([point])[0] == high
    assert (abs(point - x) / spread).sum() == pytest.approx(nearest, abs=1e-7)
