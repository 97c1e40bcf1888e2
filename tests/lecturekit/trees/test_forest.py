import numpy as np
import pytest
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

from lecturekit.datasets import iris_petals, moons, parabola, penguins
from lecturekit.trees import (
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    export_text,
)
from lecturekit.trees.forest import bootstrap_counts


@pytest.mark.parametrize(
    "kind, load, tolerance",
    [
        (RandomForestClassifier, load_breast_cancer, 0.015),
        (RandomForestRegressor, load_diabetes, 0.04),
    ],
)
def test_it_scores_like_scikit_learns(kind, load, tolerance):
    X, y = load(return_X_y=True)
    settings = {"n_estimators": 80, "oob_score": True, "random_state": 0}
    ours = kind(**settings).fit(X, y)
    theirs = getattr(ensemble, kind.__name__)(**settings).fit(X, y)
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=tolerance)
    assert np.corrcoef(ours.feature_importances_, theirs.feature_importances_)[0, 1] > 0.75


def test_out_of_bag_rows_are_really_unseen():
    X, _ = moons(300)
    noise = np.random.default_rng(0).integers(0, 2, 300)
    forest = RandomForestClassifier(40, oob_score=True, random_state=0).fit(X, noise)
    assert forest.score(X, noise) > 0.98
    assert forest.oob_score_ == pytest.approx(0.5, abs=0.1)
    assert not hasattr(forest.set_params(oob_score=False).fit(X, noise), "oob_score_")


def test_rows_that_no_tree_left_out_are_reported_and_not_scored():
    with pytest.warns(UserWarning, match="Raise n_estimators"):
        forest = RandomForestRegressor(2, oob_score=True, random_state=0).fit(*parabola())
    assert np.isnan(forest.oob_prediction_).any() and forest.oob_score_ > 0.6


def test_it_averages_its_trees_even_when_a_sample_lacks_a_class():
    X, y = iris_petals()
    forest = RandomForestClassifier(10, max_samples=3, random_state=0).fit(X, y)
    assert any(0 in tree.tree_.class_counts[0] for tree in forest.estimators_)
    assert {tree.tree_.weighted_n_node_samples[0] for tree in forest.estimators_} == {3}
    each = [tree.predict_proba(X) for tree in forest.estimators_]
    assert forest.predict_proba(X) == pytest.approx(np.mean(each, axis=0))


def test_without_chance_it_is_one_tree():
    X, y = parabola()
    forest = RandomForestRegressor(2, bootstrap=False, max_depth=3).fit(X, y)
    tree = DecisionTreeRegressor(max_depth=3).fit(X, y)
    assert forest.predict(X) == pytest.approx(tree.predict(X))
    with pytest.raises(ValueError, match="need bootstrap=True"):
        forest.set_params(oob_score=True).fit(X, y)


def test_zero_weight_is_absent_and_the_unit_is_immaterial():
    X, y = moons()
    kept = np.arange(len(y)) % 3 > 0
    one, other = (RandomForestClassifier(30, oob_score=True, random_state=1) for _ in range(2))
    one.fit(X[kept], y[kept])
    other.fit(X, y, kept * 0.1)
    assert one.predict_proba(X) == pytest.approx(other.predict_proba(X))
    assert one.oob_score_ == pytest.approx(other.oob_score_)


def test_seeds_differ():
    X, y = moons()
    one, other = (RandomForestClassifier(3, random_state=seed).fit(X, y) for seed in (0, 1))
    assert not np.array_equal(one.predict_proba(X), other.predict_proba(X))


@pytest.mark.parametrize("load", [moons, penguins])
@pytest.mark.parametrize(
    "limits", [{}, {"min_samples_leaf": 0.03, "min_impurity_decrease": 0.002, "max_features": None}]
)
def test_each_tree_is_the_one_that_would_grow_alone(load, limits, monkeypatch):
    X, y = load()
    monkeypatch.setattr("lecturekit.trees.forest.ROWS", 3 * len(X))
    forest, rng = RandomForestClassifier(7, random_state=0, **limits), np.random.default_rng(0)
    assert len(forest.fit(X, y).estimators_) == 7
    for tree in forest.estimators_:
        assert tree.random_state == rng.integers(2**31)
        alone = clone(tree).fit(X, y, bootstrap_counts(len(X), len(X), rng))
        assert export_text(tree) == export_text(alone)


def test_a_seed_gives_the_forest_that_it_gave_at_the_release():
    forest = RandomForestClassifier(4, random_state=0).fit(*load_wine(return_X_y=True))
    assert [
        tree.tree_.feature[tree.tree_.feature >= 0].tolist() for tree in forest.estimators_
    ] == [
        [12, 9, 12, 11, 10, 11, 2, 0, 1],
        [12, 1, 0, 0, 7, 5, 2, 10, 9, 11, 0, 10, 1, 10],
        [6, 9, 9, 3, 2, 12, 12, 4, 12],
        [9, 12, 4, 4, 9, 11, 9, 0, 4, 12],
    ]


def test_a_rows_prediction_does_not_depend_on_its_batch(monkeypatch):
    X = np.random.default_rng(0).random((60, 3))
    X[::7, 1] = np.nan
    forest = RandomForestRegressor(40, random_state=0).fit(X, X[:, 0])
    one_by_one = sum(tree.predict(X) for tree in forest.estimators_) / 40
    assert [forest.predict([x])[0] for x in X] == forest.predict(X).tolist() == one_by_one.tolist()
    monkeypatch.setattr("lecturekit.trees.routing.BATCH", 25)
    assert forest.predict(X).tolist() == one_by_one.tolist()
