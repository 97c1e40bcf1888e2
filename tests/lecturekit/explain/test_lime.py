import numpy as np
import pandas as pd
import pytest
from lime.lime_tabular import LimeTabularExplainer
from scipy.special import expit

from lecturekit import Lime
from lecturekit.explain.textbook import textbook_lime

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4)) * [1, 10, 0.1, 3] + [0, 50, -2, 7]


def curved(Z):
    Z = (Z - X.mean(axis=0)) / X.std(axis=0)
    return expit(Z[:, 0] - 0.5 * Z[:, 1] + Z[:, 2] * Z[:, 3])


def test_a_linear_model_is_recovered_in_standard_deviations():
    weights = np.array([2, -1, 0, 0.5])
    result = Lime(lambda Z: Z @ weights + 3, X)(X[0])
    np.testing.assert_allclose(result.values, weights * X.std(axis=0), atol=1e-10)
    assert result.base == pytest.approx(result.prediction) == X[0] @ weights + 3
    assert result.fidelity == pytest.approx(1)


def test_it_equals_the_textbook():
    base, slopes, fidelity = textbook_lime(curved, X[0], X.std(axis=0), 500, 0.8)
    ours = Lime(curved, X, 500, kernel_width=0.8)(X[0])
    np.testing.assert_allclose([ours.base, *ours.values, ours.fidelity], [base, *slopes, fidelity])


def test_it_is_local():
    assert Lime(lambda Z: Z[:, 0] ** 2, [[-1], [1]])([4]).values[0] == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("categorical", [[], [3]])
def test_it_equals_the_lime_package_within_sampling_error(categorical):
    data = X.copy()
    data[:, categorical] = (data[:, categorical] / 4).round()
    peer = LimeTabularExplainer(
        data,
        mode="regression",
        categorical_features=categorical,
        discretize_continuous=False,
        sample_around_instance=True,
        random_state=0,
    ).explain_instance(data[1], curved, num_features=4, num_samples=40_000)
    ours = Lime(curved, data, 40_000, categorical=categorical)(data[1])
    theirs = [value for _, value in sorted(peer.local_exp[1])]
    np.testing.assert_allclose(ours.values, theirs, atol=0.005)
    assert ours.fidelity == pytest.approx(peer.score, abs=0.02)
    assert np.abs(theirs).max() > 0.1


def test_a_seed_repeats_and_a_generator_does_not():
    seeded, fresh = Lime(curved, X), Lime(curved, X, random_state=np.random.default_rng(0))
    assert np.array_equal(seeded(X[0]).values, seeded(X[0]).values)
    assert not np.array_equal(fresh(X[0]).values, fresh(X[0]).values)


@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1e9, 0), (1, 1.7e9)])
def test_units_and_offsets_do_not_matter(scale, offset):
    moved = Lime(lambda Z: curved((Z - offset) / scale), X * scale + offset)(X[0] * scale + offset)
    np.testing.assert_allclose(moved.values, Lime(curved, X)(X[0]).values, atol=1e-5)


def test_a_constant_feature_and_a_constant_model_have_no_effect():
    data = np.c_[X[:, 0], np.full(300, 0.1)]
    result = Lime(lambda Z: Z.sum(axis=1), data)(data[0])
    assert result.values[1] == 0 and set(result.queries[:, 1]) == {0.1}
    flat = Lime(lambda Z: np.full(len(Z), 0.3), X)(X[0])
    assert not flat.values.any() and np.isnan(flat.fidelity)


def test_a_category_gets_the_effect_of_being_the_rows_own():
    table = pd.DataFrame({"size": X[:, 0], "home": np.tile(["own", "rent", "free"], 100)})
    lime = Lime(lambda Z: Z["size"] + 5 * (Z["home"] == "rent"), table)
    assert lime(table.iloc[1]).to_series()["home"] == pytest.approx(5)
    assert lime(table.iloc[0]).to_series()["home"] == pytest.approx(-2.5, abs=0.2)


def test_a_gap_in_the_row_is_explained_like_a_category():
    result = Lime(lambda Z: 4.0 * np.isnan(Z[:, 1]), X)([0, np.nan, -2, 7])
    np.testing.assert_allclose(result.values, [0, 4, 0, 0], atol=1e-9)


def test_several_gaps_are_told_apart():
    result = Lime(lambda Z: np.isnan(Z) @ [1, 2, 0, 0], X, 100)([np.nan, np.nan, np.nan, 7])
    np.testing.assert_allclose(result.values, [1, 2, 0, 0], atol=1e-9)


def test_neighbourhoods():
    real = Lime(curved, X, 100, neighborhood="real")(X[0]).queries
    assert len(real) == 100 and set(map(tuple, real)) <= set(map(tuple, X))
    narrow = Lime(curved, X, neighborhood=lambda Z, x: x + 0.1 * (Z - x))(X[0]).queries
    np.testing.assert_allclose(narrow.std(axis=0), 0.1 * X.std(axis=0), rtol=0.05)
    kept = Lime(curved, X, neighborhood=lambda Z, x: Z[Z[:, 0] > x[0]])(X[0])
    assert 2000 < len(kept.queries) == len(kept.weights) < 3000


@pytest.mark.parametrize(
    "options", [{"n_samples": 3}, {"kernel_width": 0}, {"neighborhood": "uniform"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Lime(curved, X, **options)


@pytest.mark.parametrize("neighborhood", ["real", lambda Z, x: Z[:0]])
def test_no_line_is_fitted_without_a_near_sample(neighborhood):
    with pytest.raises(ValueError, match="No sample is near"):
        Lime(curved, X, neighborhood=neighborhood)(X[0] + 1000)
