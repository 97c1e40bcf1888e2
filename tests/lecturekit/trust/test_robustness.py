import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from lecturekit import Lime, Shapley, datasets, gower_distances
from lecturekit.trust import omega_hat, omega_hat_all
from lecturekit.trust.textbook import textbook_omega

X = np.random.default_rng(0).normal(size=(60, 2))
BETA = np.array([3.0, -1.0])


def test_duplicates_are_skipped():
    answers = iter([0.0, 5.0, 0.01])  # a duplicate's turn must never come
    result = omega_hat(lambda x: next(answers), [0], [[0], [1]], eps=1)
    assert (result.value, result.index, result.neighbor.tolist()) == (5, 1, [1])


def test_the_neighbourhood_is_closed_and_an_empty_one_is_undefined():
    assert omega_hat(lambda x: 2 * x, [0, 0], [[3, 4], [9, 9]], eps=5).value == 2
    alone = omega_hat(lambda x: x, [0, 0], [[0, 0], [3, 4]], eps=4.9)
    assert np.isnan(alone.value) and alone.neighbor is None


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower", "precomputed"])
def test_both_forms_follow_the_definition(metric):
    d = {"euclidean": cdist(X, X), "manhattan": cdist(X, X, "cityblock")}.get(metric)
    d = gower_distances(X) if d is None else d
    eps, given = np.quantile(d, 0.08), d if metric == "precomputed" else [None] * len(X)
    near = (d > 0) & (d <= eps)
    ratios = np.where(near, cdist(np.sin(X), np.sin(X)) / np.where(near, d, 1), np.nan)
    expected = np.fmax.reduce(ratios, axis=1)
    each = [omega_hat(np.sin, x, X, eps, metric, distances=given[i]).value for i, x in enumerate(X)]
    every = omega_hat_all(np.sin, X, eps, metric, distances=d if metric == "precomputed" else None)
    textbook = [textbook_omega(np.sin, x, X, d[i], eps) for i, x in enumerate(X)]
    np.testing.assert_allclose(textbook, expected)
    np.testing.assert_allclose(each, expected)
    np.testing.assert_allclose(every, expected)
    assert 0 < np.isnan(expected).sum() < 30


def test_each_row_is_explained_once():
    seen = []
    omega_hat_all(lambda x: seen.append(tuple(x)) or x, X, eps=10)
    assert sorted(seen) == sorted(map(tuple, X))


def test_a_linear_model():
    assert np.nanmax(omega_hat_all(Lime(lambda Z: Z @ BETA, X, 100), X, 0.5)) < 1e-10
    shapley = omega_hat_all(Shapley(lambda Z: Z @ BETA, X), X, 0.5)
    assert 1 <= np.nanmin(shapley) < np.nanmax(shapley) <= 3


def test_a_mixed_table_with_gower():
    penguins, _ = datasets.penguins()

    def explain(x):
        return [x["body_mass_g"] / 1000, x["sex"] == "male"]

    penguins = penguins.dropna()
    results = [
        omega_hat(explain, x, penguins, 0.05, "gower")
        for x in (penguins.iloc[0], penguins[:1], dict(penguins.iloc[0]), list(penguins.iloc[0]))
    ]
    assert len({result.value for result in results}) == 1 and results[0].value > 0
    pd.testing.assert_series_equal(results[0].neighbor, penguins.iloc[results[0].index])


@pytest.mark.parametrize(
    ("explain", "options", "message"),
    [
        (np.sin, {"eps": -1}, "eps"),
        (np.sin, {"eps": 1, "metric": "cosine"}, "metric"),
        (np.sin, {"eps": 1, "metric": "precomputed"}, "distances="),
        (np.sin, {"eps": 1, "metric": "precomputed", "distances": [1]}, "shape"),
        (lambda x: [np.nan], {"eps": 1}, "NaN"),
        (lambda x: x[x > 0], {"eps": 9}, "equally many"),
    ],
)
def test_bad_input_is_named(explain, options, message):
    with pytest.raises(ValueError, match=message):
        omega_hat(explain, X[0], X, **options)
