import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lecturekit.impurity import entropy, gini, split_cost

IRIS_NODES = [[50, 50, 50], [50, 0, 0], [0, 50, 50], [0, 49, 5], [0, 1, 45]]
counts = st.lists(st.integers(0, 100), min_size=3, max_size=3).filter(any)


def test_the_iris_nodes():
    assert gini(IRIS_NODES).round(4).tolist() == [0.6667, 0, 0.5, 0.168, 0.0425]
    assert entropy(IRIS_NODES).round(4).tolist() == [1.585, 0, 1, 0.4451, 0.1511]


@pytest.mark.parametrize("K", [1, 2, 3, 10])
def test_equal_counts_give_the_maximum(K):
    assert gini([7] * K) == pytest.approx(1 - 1 / K)
    assert entropy([7] * K) == pytest.approx(np.log2(K))


@pytest.mark.parametrize("measure", [gini, entropy])
@pytest.mark.parametrize("node", [[5, 0], [0, 0], [3]])
def test_a_pure_or_empty_node_prints_as_zero(measure, node):
    assert repr(measure(node)) == "0.0"


@given(counts, st.sampled_from([1e-200, 0.1, 1e200]))
def test_the_formulas_in_any_unit(node, unit):
    p = np.array(node) / sum(node)
    assert gini(np.array(node) * unit) == pytest.approx(1 - (p**2).sum())
    assert entropy(np.array(node) * unit) == pytest.approx(stats.entropy(p, base=2))


@given(counts, counts, st.sampled_from([gini, entropy]))
def test_a_split_never_costs_more_than_its_parent(left, right, measure):
    assert split_cost(left, right, measure) <= measure(np.add(left, right)) + 1e-12


def test_children_are_weighted_by_size():
    assert split_cost([50, 0, 0], [0, 50, 50]) == pytest.approx(1 / 3)
    assert split_cost([50, 0, 0], [0, 50, 50], entropy) == pytest.approx(2 / 3)
    assert split_cost([[0, 0], [2, 0]], [[2, 2], [0, 2]]).tolist() == [0.5, 0]


@pytest.mark.parametrize("bad", [[], 3, [-1, 2], [np.nan, 1], [np.inf, 1], ["a", "b"], None])
def test_bad_counts_get_advice(bad):
    with pytest.raises(ValueError, match="one count for each class"):
        gini(bad)


def test_bad_children():
    with pytest.raises(ValueError, match="same classes"):
        split_cost([1, 2], [3])
    with pytest.raises(ValueError, match="Both children are empty"):
        split_cost([0, 0], [0, 0])
