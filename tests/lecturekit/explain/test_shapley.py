import tracemalloc

import numpy as np
import pandas as pd
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st

from lecturekit import Shapley
from lecturekit.explain.textbook import shapley_by_coalitions, shapley_by_orders, value_function


def problem(seed, D):
    rng = np.random.default_rng(seed)
    W = rng.normal(size=(D, 3))
    return (lambda Z: np.tanh(Z @ W).prod(axis=1)), rng.normal(size=(7, D)), rng.normal(size=D)


@pytest.mark.parametrize("D", [1, 2, 5, 10])
def test_exact_values_equal_shaps(D):
    f, background, x = problem(0, D)
    theirs = shap.KernelExplainer(f, background).shap_values(x, l1_reg=False, silent=True)
    ours = Shapley(f, background)(x)
    np.testing.assert_allclose(ours.values, theirs, rtol=0, atol=1e-9)
    assert not ours.standard_error.any()


@pytest.mark.parametrize("textbook", [shapley_by_orders, shapley_by_coalitions])
@pytest.mark.parametrize("D", [1, 3, 5])
def test_exact_values_equal_the_textbooks(textbook, D):
    f, background, x = problem(0, D)
    expected = textbook(value_function(f, x, background), D)
    np.testing.assert_allclose(Shapley(f, background)(x).values, expected)


@given(st.integers(0, 1000), st.integers(3, 6))
def test_the_four_axioms(seed, D):
    f, background, x = problem(seed, D)
    g, *_ = problem(seed + 1, D)
    background[:, 1], x[1] = background[:, 0], x[0]

    def phi(model):
        return Shapley(model, background)(x).values

    assert phi(f).sum() == pytest.approx(f(x[None])[0] - f(background).mean())  # efficiency
    first, second = phi(lambda Z: f(Z) + f(Z[:, [1, 0, *range(2, D)]]))[:2]
    assert first == pytest.approx(second)  # symmetry
    assert phi(lambda Z: f(Z * (np.arange(D) != 2)))[2] == pytest.approx(0)  # dummy
    np.testing.assert_allclose(phi(lambda Z: f(Z) + g(Z)), phi(f) + phi(g), atol=1e-12)


@pytest.mark.parametrize("D", [12, 40])
def test_no_feature_is_dropped(D):
    weights = np.arange(1, D + 1)
    result = Shapley(lambda Z: Z @ weights, np.zeros((1, D)))(np.ones(D))
    np.testing.assert_allclose(result.values, weights)


def test_sampled_values_add_up_and_their_standard_error_is_honest():
    f, background, x = problem(1, 6)
    exact = Shapley(f, background)(x).values
    runs = [Shapley(f, background, n_permutations=40, random_state=s)(x) for s in range(100)]
    for run in runs:
        assert run.base + run.values.sum() == pytest.approx(f(x[None])[0])
    errors = np.array([run.values - exact for run in runs])
    claimed = np.mean([run.standard_error for run in runs], axis=0)
    np.testing.assert_allclose(np.sqrt((errors**2).mean(axis=0)), claimed, rtol=0.25)


def test_memory_stays_bounded():
    shapley = Shapley(lambda Z: Z.sum(axis=1), np.zeros((500, 12)))  # 197 MB of queries
    tracemalloc.start()
    shapley(np.ones(12))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6


def test_a_printed_explanation_is_sorted_and_shows_the_row():
    background = pd.DataFrame({"idle": [1.0], "home": ["own"], "income": [1234565]})
    shapley = Shapley(lambda Z: (Z["home"] == "rent") - Z["income"], background)
    assert repr(shapley([None, "rent", 1234567])).splitlines()[1:] == [
        "  income = 1234567  -2  " + "█" * 20,
        "  home   = rent     +1  " + "█" * 10,
        "  idle   = missing  0",
    ]
