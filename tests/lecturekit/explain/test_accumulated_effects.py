"""ALE against closed forms, and partial dependence against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.inspection import partial_dependence

import lecturekit as lk
from lecturekit import ale, datasets, ice


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=40), st.integers(1, 30))
def test_an_additive_models_own_term_is_recovered_whatever_the_correlation(values, bins):
    x = np.array(values, dtype=float)
    effect = ale(lambda Z: Z[:, 0] ** 3 + np.exp(Z[:, 1]), np.c_[x, x / 2], 0, bins=bins)
    assert (effect.grid[0], effect.grid[-1]) == (x.min(), x.max()) and len(effect.grid) <= bins + 1
    assert effect.values == pytest.approx(
        effect.grid**3 - np.interp(x, effect.grid, effect.grid**3).mean(), abs=1e-8
    )


def test_the_closed_form_for_a_product_of_correlated_features():
    """The slope of x₁x₂ is x₂, whose mean near x₁ is ρx₁. So the effect is ρ(x₁² − 1)/2."""
    a, b = np.random.default_rng(0).standard_normal((2, 40_000))
    effect = ale(lambda Z: Z[:, 0] * Z[:, 1], np.c_[a, 0.8 * a + 0.6 * b], 0, bins=200)
    assert effect.values[5:-5] == pytest.approx(0.4 * (effect.grid[5:-5] ** 2 - 1), abs=0.03)


def test_where_the_rows_are_independent_it_is_scikit_learns_partial_dependence():
    X = np.array([[a, b] for a in range(6) for b in range(5)], dtype=float)
    model = lk.RandomForestRegressor(5, random_state=0).fit(X, X[:, 0] * X[:, 1])
    theirs = partial_dependence(model, X, [0], kind="both")
    effect, curves = ale(model.predict, X, 0), ice(model.predict, X, 0, theirs.grid_values[0])
    assert curves.values == pytest.approx(theirs.individual[0])
    assert effect.values == pytest.approx(theirs.average[0] - theirs.average[0].mean())


def test_queries_stay_in_the_rows_own_bin_and_keep_the_columns_types():
    X, y = datasets.penguins()
    model = lk.DecisionTreeRegressor(max_depth=3).fit(X, y == "Gentoo")
    effect = ale(model.predict, X, "flipper_length_mm", bins=5)
    known = X.dropna(subset="flipper_length_mm").reset_index(drop=True)
    lower, upper = effect.queries[:342], effect.queries[342:].reset_index(drop=True)
    assert (
        known["flipper_length_mm"].between(*(q["flipper_length_mm"] for q in (lower, upper))).all()
    )
    assert upper.drop(columns="flipper_length_mm").equals(known.drop(columns="flipper_length_mm"))


def test_categories_get_their_own_effects():
    X = pd.DataFrame({"size": ["L", "S", "M", "S", None], "extra": [9, 1, 5, 2, 0]})

    def price(Z):
        return Z["size"].astype(object).map({"S": 1, "M": 3, "L": 2}).fillna(0) + Z["extra"]

    effect = ale(price, X, "size")
    assert effect.grid[1:].tolist() == ["S", "M", "L"]
    assert effect.values == pytest.approx(np.array([0, 1, 3, 2]) - 7 / 5)
    ordered = X[:4].astype({"size": pd.CategoricalDtype(["L", "S", "M"], ordered=True)})
    assert ale(price, ordered, "size").grid.tolist() == ["L", "S", "M"]


def test_bad_input_is_named():
    X = np.array([[1, np.nan], [2, np.nan]])
    for feature, bins, cause in [
        (1, 5, "'x2' has no values"),
        (0, 0, "bins"),
        ("a", 5, "no feature"),
    ]:
        with pytest.raises(ValueError, match=cause):
            ale(lambda Z: Z[:, 0], X, feature, bins=bins)


def test_a_list_of_features_is_refused():
    with pytest.raises(TypeError, match="one column"):
        ale(lambda Z: Z[:, 0], np.eye(3), [0, 1])
