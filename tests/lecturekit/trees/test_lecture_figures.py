"""The numbers that lectures 01 to 06 rest on."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lecturekit.datasets import iris_petals, moons, parabola, square
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier

X, y = iris_petals()


def splits(tree):
    nodes = tree.tree_
    return [
        (nodes.feature[i], round(nodes.threshold[i], 4)) for i in np.flatnonzero(~nodes.is_leaf)
    ]


@pytest.mark.parametrize(
    "criterion, impurities",
    [("gini", [0.6667, 0, 0.5, 0.168, 0.0425]), ("entropy", [1.585, 0, 1, 0.4451, 0.1511])],
)
def test_the_iris_tree(criterion, impurities):
    tree = DecisionTreeClassifier(max_depth=2, criterion=criterion).fit(X, y)
    assert splits(tree) == [(0, 2.45), (1, 1.75)]
    assert tree.tree_.class_counts[[1, 3, 4]].tolist() == [[50, 0, 0], [0, 49, 5], [0, 1, 45]]
    assert tree.tree_.impurity.round(4).tolist() == impurities
    assert tree.score(X, y) == 0.96


def test_depth_three():
    tree = DecisionTreeClassifier(max_depth=3).fit(X, y)
    assert splits(tree) == [(0, 2.45), (1, 1.75), (0, 4.95), (0, 4.85)]


def test_probabilities():
    tree = DecisionTreeClassifier(max_depth=2).fit(X.to_numpy(), y)
    shares = tree.predict_proba([[3, 2], [100, 100], [5, 1.5]]).tolist()
    assert shares == [[0, 1 / 46, 45 / 46], [0, 1 / 46, 45 / 46], [0, 49 / 54, 5 / 54]]


def test_the_measures_choose_different_roots():
    for load in load_wine, load_breast_cancer:
        stumps = [DecisionTreeClassifier(criterion=c, max_depth=1) for c in ("gini", "entropy")]
        assert len({stump.fit(*load(return_X_y=True)).tree_.feature[0] for stump in stumps}) == 2


def test_a_split_of_no_gain_solves_xor():
    corners, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier().fit(corners, labels).predict(corners).tolist() == labels


def test_moons():
    train, test = moons(), moons(1000, seed=43)
    assert DecisionTreeClassifier().fit(*train).score(*test) == 0.898
    assert DecisionTreeClassifier(min_samples_leaf=5).fit(*train).score(*test) == 0.92


def test_regression():
    tree = DecisionTreeRegressor(max_depth=2).fit(*parabola())
    assert splits(tree) == [(0, -0.3027), (0, -0.4083), (0, 0.2718)]
    leaves = tree.tree_.value[tree.tree_.is_leaf].ravel()
    assert leaves.round(4).tolist() == [0.2135, 0.1381, 0.0277, 0.1537]
    assert DecisionTreeRegressor().fit(*parabola()).get_n_leaves() == 200
    assert DecisionTreeRegressor(min_samples_leaf=10).fit(*parabola()).get_n_leaves() == 15


def test_rotation():
    assert [DecisionTreeClassifier().fit(*square(a)).get_n_leaves() for a in (0, 45)] == [2, 6]


def test_pca_helps_on_iris_and_hurts_on_the_square():
    turned = make_pipeline(StandardScaler(), PCA(), DecisionTreeClassifier(max_depth=2)).fit(X, y)
    assert [j for j, _ in splits(turned[-1])] == [0, 0]
    assert turned.score(X, y) == 0.98
    train, test = square(), square(n=2000, seed=7)
    assert DecisionTreeClassifier().fit(*train).score(*test) > 0.985
    turned.set_params(decisiontreeclassifier__max_depth=None)
    assert round(turned.fit(*train).score(*test), 2) == 0.93


def test_a_seed_decides_the_tie_at_the_root():
    stumps = [DecisionTreeClassifier(max_depth=1, random_state=seed) for seed in range(10)]
    assert {splits(stump.fit(X, y))[0] for stump in stumps} == {(0, 2.45), (1, 0.8)}


def test_a_vote_of_weak_trees_beats_the_tuned_one():
    X, X_test, y, y_test = train_test_split(*moons(10_000, 0.4), test_size=0.2, random_state=42)
    untuned = DecisionTreeClassifier().fit(X, y).score(X_test, y_test)
    tuned = DecisionTreeClassifier(max_leaf_nodes=17).fit(X, y).score(X_test, y_test)
    forest = RandomForestClassifier(
        1000, max_samples=100, max_features=None, max_leaf_nodes=17, random_state=0
    )
    vote = forest.fit(X, y).score(X_test, y_test)
    each = np.mean([np.mean(tree.predict(X_test) == y_test) for tree in forest.estimators_[:200]])
    assert [untuned, tuned, each, vote] == pytest.approx([0.81, 0.86, 0.81, 0.87], abs=0.012)
    assert vote > tuned
