import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn import tree as sklearn_tree

from lecturekit.datasets import iris_petals, moons, parabola
from lecturekit.trees import DecisionTreeClassifier, DecisionTreeRegressor, chi2_test, prune_chi2


def test_chi2_matches_scipy_and_ignores_absent_classes():
    expected = chi2_contingency([[8, 2, 3], [1, 6, 3]], correction=False)[:2]
    assert chi2_test([8, 0, 2, 3], [1, 0, 6, 3]) == pytest.approx(expected)
    assert chi2_test([3, 0], [2, 0]) == (0, 1)


def test_a_split_that_chance_explains_is_pruned_from_a_copy():
    tree = DecisionTreeClassifier().fit([[0]] * 3 + [[1]] * 3, [0, 0, 0, 0, 0, 1])
    assert prune_chi2(tree).predict_proba([[1]]).tolist() == [[5 / 6, 1 / 6]]
    assert prune_chi2(tree, significance=0.28).get_n_leaves() == tree.get_n_leaves() == 2


def test_a_useless_split_stays_when_those_below_it_matter():
    X = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 10, axis=0)
    assert prune_chi2(DecisionTreeClassifier().fit(X, X[:, 0] ^ X[:, 1])).get_n_leaves() == 4


def test_chi2_refuses_what_it_cannot_test():
    with pytest.raises(TypeError, match="ccp_alpha"):
        prune_chi2(DecisionTreeRegressor().fit(*parabola()))
    with pytest.raises(ValueError, match="significance"):
        prune_chi2(DecisionTreeClassifier().fit(*moons()), 5)
    with pytest.raises(ValueError, match="neither child may be empty"):
        chi2_test([0, 0], [1, 2])


def test_the_path_equals_scikit_learns():
    ours = DecisionTreeRegressor().cost_complexity_pruning_path(*parabola())
    theirs = sklearn_tree.DecisionTreeRegressor().cost_complexity_pruning_path(*parabola())
    assert ours.ccp_alphas == pytest.approx(theirs.ccp_alphas)
    assert ours.impurities == pytest.approx(theirs.impurities)


@pytest.mark.parametrize("data", [iris_petals(), moons(noise=0.4)])
def test_each_alpha_of_the_path_gives_its_tree(data):
    path = DecisionTreeClassifier().cost_complexity_pruning_path(*data)
    for alpha in path.ccp_alphas:
        nodes = DecisionTreeClassifier(ccp_alpha=alpha).fit(*data).tree_
        expected = path.impurities[np.isclose(path.ccp_alphas, alpha)][-1]
        assert nodes.risks()[nodes.is_leaf].sum() == pytest.approx(expected)
    assert nodes.node_count == 1


def test_the_path_scales_with_the_target():
    X, y = parabola()
    one, other = (DecisionTreeRegressor().cost_complexity_pruning_path(X, t) for t in (y, y / 1e8))
    assert other.ccp_alphas * 1e16 == pytest.approx(one.ccp_alphas)


def test_a_decrease_equal_to_the_minimum_is_enough():
    X, y = [[0], [1], [2]], [0, 1, 1]
    assert DecisionTreeClassifier(min_impurity_decrease=4 / 9).fit(X, y).get_n_leaves() == 2
    assert DecisionTreeClassifier(min_impurity_decrease=0.445).fit(X, y).get_n_leaves() == 1
