import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.estimator_checks import check_estimator

from lecturekit import DBSCAN, datasets, gower_distances, progress
from lecturekit.distances import METRICS, Ruler
from lecturekit.trust.dbscan_search import all_pairs
from lecturekit.trust.dbscan_search.matrix_products import MatrixProducts
from lecturekit.trust.textbook import textbook_dbscan

grids = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=60)


def test_the_neighbourhood_includes_its_edge():
    assert DBSCAN(5, 2).fit_predict([[0, 0], [3, 4], [9, 9]]).tolist() == [0, 0, -1]


def test_only_core_points_reach():
    assert DBSCAN(1, 3).fit([[0], [1], [2]]).predict([[0.5], [2], [2.5]]).tolist() == [0, 0, -1]


def test_a_border_point_joins_its_nearest_core_point():
    X = np.c_[[-3, -2, -1, 0, 4, 7, 9, 10, 11]]
    model = DBSCAN(4, 4).fit(X)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1]
    assert model.kinds_[4] == "border"
    assert model.predict([[3], [3.5], [3.6]]).tolist() == [0, 0, 1]


@pytest.mark.parametrize("metric", METRICS)
@given(X=grids, eps=st.sampled_from([1, 1.5, 2, 3, 30]), m=st.integers(1, 9))
def test_equals_the_textbook_with_ties_and_duplicates(metric, X, eps, m):
    table = Ruler(X, "euclidean" if metric == "precomputed" else metric)(X)
    X, eps = (table if metric == "precomputed" else X), (eps / 18 if metric == "gower" else eps)
    model = DBSCAN(eps, m, metric).fit(X)
    assert_array_equal(model.labels_, textbook_dbscan(table, eps, m))
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower"])
@pytest.mark.parametrize("seed", range(8))
def test_equals_the_textbook_on_many_tight_groups(metric, seed, monkeypatch):
    """Nearest neighbours never leave such a group, so every link between two must be sought."""
    monkeypatch.setattr(progress, "BLOCK", 2000)
    X = make_blobs(700, 2, centers=70, cluster_std=0.1, random_state=seed)[0]
    eps, m = (1.2 + seed / 5) / (40 if metric == "gower" else 1), 1 + 3 * (seed % 4)
    expected = textbook_dbscan(Ruler(X, metric)(X), eps, m)
    assert 1 < expected.max() < 60
    assert_array_equal(DBSCAN(eps, m, metric).fit_predict(X), expected)


@pytest.mark.parametrize("few", [0, all_pairs.FEW])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (0.1, 1000), (1e-150, 0), (1e150, 0)])
def test_matrix_products_decide_pairs_at_and_beside_eps_exactly(monkeypatch, few, unit, offset):
    monkeypatch.setattr(all_pairs, "FEW", few)
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (400, 16)) + 6 * rng.integers(0, 2, (400, 1))
    X = X + rng.choice([0, 0, 1e-8], X.shape)  # many pairs lie at ε, and a hair to each side
    table = Ruler(X)(X)
    model = DBSCAN(np.sqrt(3) * unit, 4).fit(X * unit + offset)
    assert isinstance(model._search, MatrixProducts) and len({*model.kinds_}) == 3
    assert_array_equal(model.labels_, textbook_dbscan(table, np.sqrt(3), 4))
    assert_array_equal(model.predict(X * unit + offset), model.labels_)
    assert model.predict(np.full((1, 16), 1e155)).tolist() == [-1]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("D", "eps", "m"), [(1, 0.02, 4), (2, 0.3, 4), (2, 0.5, 25), (8, 3, 16)])
def test_equals_scikit_learn_but_for_contested_border_points(metric, D, eps, m):
    X = make_blobs(1500, D, centers=5, random_state=1)[0]
    eps *= 2 if (metric, D) == ("manhattan", 8) else 1
    weight = np.random.default_rng(0).uniform(0.1, 2, len(X))
    for sample_weight in (None, weight):
        ours = DBSCAN(eps, m, metric).fit(X, sample_weight=sample_weight)
        peer = cluster.DBSCAN(eps, min_samples=m, metric=metric).fit(X, None, sample_weight)
        core = peer.core_sample_indices_
        assert 0 < len(core) < len(X)
        assert_array_equal(ours.core_sample_indices_, core)
        for i in np.flatnonzero(ours.labels_ != peer.labels_):
            reaching = peer.labels_[core][Ruler(X[core], metric)(X[i])[0] <= eps]
            assert ours.kinds_[i] == "border" and {ours.labels_[i], peer.labels_[i]} <= {*reaching}


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@settings(max_examples=40)
@given(X=grids, m=st.integers(1, 12), seed=st.integers(0, 99))
def test_weights_mean_absent_or_repeated(metric, X, m, seed):
    weight = np.r_[1, np.random.default_rng(seed).integers(0, 4, len(X) - 1)]
    repeated = DBSCAN(2, m).fit(np.repeat(X, weight, axis=0))
    rows = Ruler(X)(X) if metric == "precomputed" else X
    weighted = DBSCAN(2, m, metric).fit(rows, sample_weight=weight)
    assert_array_equal(weighted.labels_, repeated.predict(X))
    assert_array_equal(np.repeat(weighted.kinds_, weight), repeated.kinds_)
    assert_allclose(np.unique(weighted.k_distances()), np.unique(repeated.k_distances()))


@pytest.mark.parametrize(("eps", "clusters"), [(0.99, 2), (1, 1), (50, 1)])
def test_one_pair_is_enough_to_join_two_large_clusters(eps, clusters):
    side = np.r_[0, np.linspace(0.1, 0.2, 5000)]
    assert DBSCAN(eps, 4).fit_predict(np.c_[np.r_[-side, 1 + side]]).max() + 1 == clusters


def test_light_rows_add_up():
    X, weight = np.c_[np.arange(30) / 100], np.full(30, 0.1)
    assert set(DBSCAN(1, 3).fit(X, sample_weight=weight).kinds_) == {"core"}
    assert set(DBSCAN(1, 4).fit(X, sample_weight=weight).kinds_) == {"noise"}


@pytest.mark.parametrize(
    ("unit", "offset"), [(0.1, 0), (1e-8, 0), (1e-200, 0), (1e200, 0), (1, 1.7e9)]
)
@pytest.mark.parametrize("eps", [1, 2, 3])
def test_unit_and_offset_change_nothing(unit, offset, eps):
    """In millimetres the petals are whole numbers, and many pairs lie exactly ε apart."""
    X = (10 * datasets.iris_petals()[0]).round()
    expected = cluster.DBSCAN(eps, min_samples=6).fit(X).core_sample_indices_
    moved = DBSCAN(eps * unit, 6).fit(X * unit + offset)
    assert_array_equal(moved.core_sample_indices_, expected)
    assert_array_equal(moved.labels_, DBSCAN(eps, 6).fit_predict(X))


@pytest.mark.parametrize(
    ("X", "m", "metric"),
    [
        (np.ones((15_000, 2)), 5, "euclidean"),
        (datasets.moons(15_000)[0], 5, "manhattan"),
        (datasets.moons(4000)[0], 1000, "euclidean"),
        (datasets.moons(4000)[0], 5, "gower"),
    ],
)
def test_memory_is_linear_when_every_point_is_every_others_neighbour(X, m, metric):
    tracemalloc.start()
    labels = DBSCAN(100, m, metric).fit_predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(labels) == {0}
    assert peak < 20e6


def test_k_distances_count_the_point_itself():
    X = datasets.iris_petals()[0].to_numpy()
    expected = np.sort(NearestNeighbors(n_neighbors=3).fit(X).kneighbors()[0][:, -1])
    assert_allclose(DBSCAN(0.1, 4).fit(X).k_distances(), expected)
    assert_allclose(DBSCAN(9, 4, "precomputed").fit(Ruler(X)(X)).k_distances(), expected)
    assert np.isinf(DBSCAN(1, 10**9).fit(X).k_distances()).all()


def test_the_98_percent_flower_is_out_of_distribution():
    model = pickle.loads(pickle.dumps(DBSCAN(0.35, 4).fit(datasets.iris_petals()[0])))
    assert model.predict([[3, 2], [100, 100], [1.4, 0.2], [5, 1.5]]).tolist() == [-1, -1, 0, 1]
    assert model.predict(pd.Series({"petal width (cm)": 0.2, "petal length (cm)": 1.4})) == [0]


def test_gower_on_a_mixed_table_with_gaps():
    X = datasets.penguins()[0]
    X.loc[7] = None
    model = DBSCAN(0.1, 12, "gower").fit(X)
    assert_array_equal(model.labels_, textbook_dbscan(gower_distances(X), 0.1, 12))
    assert model.kinds_[7] == "noise"
    assert model.predict(X[-1:].assign(body_mass_g=50_000)) == [-1] != model.predict(X[-1:])


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_without_core_points_everything_is_noise(metric):
    model = DBSCAN(0.1, 5, metric).fit([[0], [1]])
    assert model.labels_.tolist() == model.predict([[0], [9]]).tolist() == [-1, -1]
    assert model.predict(np.empty((0, 1))).shape == (0,)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_changing_the_table_afterwards_changes_no_answer(metric):
    X = np.array([[0.0, 1], [1, 0]])
    model = DBSCAN(2, 2, metric).fit(X)
    before = model.k_distances()
    X *= 100
    assert model.predict([[0, 1]]) == [0]
    assert_array_equal(model.k_distances(), before)


@pytest.mark.parametrize(
    ("model", "X", "weight", "cause"),
    [
        (DBSCAN(0), [[0]], None, "eps"),
        (DBSCAN(np.nan), [[0]], None, "eps"),
        (DBSCAN(1, 2.5), [[0]], None, "min_samples"),
        (DBSCAN(), [[0], [1]], [1], "each of 2 rows"),
        (DBSCAN(), [[0], [1]], [1, -1], "not negative"),
        (DBSCAN(), [[0], [np.nan]], None, "missing.*gower"),
        (DBSCAN(metric="precomputed"), [[0, 1], [2, 0]], None, "symmetric"),
    ],
)
def test_bad_input_names_its_cause(model, X, weight, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, sample_weight=weight)


def test_is_a_scikit_learn_estimator():
    results = check_estimator(DBSCAN(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30
