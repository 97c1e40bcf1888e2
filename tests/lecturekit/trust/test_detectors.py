"""What OODClassifier and VAEDetector both promise, then each one's own mathematics."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, norm
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from lecturekit import OODClassifier, VAEDetector, datasets
from lecturekit.trust.ood_classifier import SAMPLERS, gaussian, shuffle, uniform
from lecturekit.trust.vae import Network

both = pytest.mark.parametrize("detector", [OODClassifier(), VAEDetector(n_steps=500)], ids=repr)
MOONS, NEW_MOONS = np.split(datasets.moons(1000, 0.1)[0], 2)


@pytest.mark.parametrize("detector", [*map(OODClassifier, SAMPLERS), VAEDetector(n_steps=500)])
def test_odd_flowers_are_flagged_and_ordinary_ones_are_not(detector):
    detector = clone(detector).fit(datasets.iris_petals()[0])
    odd = [[3, 2], [100, 100], [-100, -100], [1e300, 1]]
    assert detector.predict(odd).tolist() == [-1] * 4
    assert detector.predict([[1.4, 0.2], [4.5, 1.4]]).tolist() == [1, 1]
    assert detector.predict(np.empty((0, 2))).shape == (0,)


@both
@pytest.mark.parametrize(("unit", "offset"), [([1e-8, 1e6], 0), (1, 1.7e9)])
def test_unit_and_offset_change_nothing(detector, unit, offset):
    expected = clone(detector).fit(MOONS).predict(NEW_MOONS)
    moved = clone(detector).fit(MOONS * unit + offset).predict(NEW_MOONS * unit + offset)
    assert set(expected) == {-1, 1}
    assert np.mean(moved == expected) > 0.99


@both
def test_mixed_tables_with_gaps_and_constants(detector):
    X = datasets.penguins()[0].assign(year=2008.1, notes=None)
    detector = clone(detector).fit(X)
    assert np.mean(detector.predict(X) == 1) > 0.9
    x = X.iloc[[np.argmax(detector.score_samples(X))]]
    assert detector.predict(x.iloc[0]) == detector.predict(x[X.columns[::-1]]) == [1]
    for change in ({"island": "Atlantis"}, {"year": 2008.2}, {"body_mass_g": 20_000}):
        assert detector.predict(x.assign(**change)) == [-1]


@both
def test_a_score_depends_on_its_row_alone(detector):
    first, again = clone(detector).fit(MOONS), clone(detector).fit(MOONS)
    assert_allclose(first.score_samples(NEW_MOONS)[7:9], again.score_samples(NEW_MOONS[7:9]))


@pytest.mark.parametrize(
    "detector",
    [
        OODClassifier(classifier=DecisionTreeClassifier(max_depth=2, random_state=0)),
        VAEDetector(n_steps=5),
    ],
)
def test_is_a_scikit_learn_outlier_detector(detector):
    results = check_estimator(detector, on_skip=None)
    assert "check_outliers_train" in {result["check_name"] for result in results}


@pytest.mark.parametrize(
    ("detector", "X", "cause"),
    [
        (OODClassifier("normal"), MOONS, "uniform, gaussian, shuffle"),
        (OODClassifier(threshold=50), MOONS, "threshold"),
        (OODClassifier(classifier=LinearSVC()), MOONS, "predict_proba"),
        (OODClassifier(), [[1, 2]], "2 rows or more"),
        (VAEDetector(n_latent=0), MOONS, "n_latent"),
        (VAEDetector(contamination=5), MOONS, "contamination"),
        (VAEDetector(), pd.DataFrame({"id": map(str, range(201))}), "'id' has 201 categories"),
    ],
)
def test_bad_input_names_its_cause(detector, X, cause):
    with pytest.raises(ValueError, match=cause):
        detector.fit(X)


def test_the_score_is_the_density_ratio_however_many_rows_are_made_up():
    real, made_up = np.c_[np.repeat([1, 2, 3], [15, 4, 1])], np.c_[np.tile([0.9, 1, 2, 3], 50)]
    detector = OODClassifier(classifier=DecisionTreeClassifier()).fit(real, made_up=made_up)
    assert_allclose(detector.score_samples([[0.9], [1], [2], [3]]), [0, 15 / 20, 4 / 9, 1 / 6])


def test_a_line_cannot_tell_the_origins_apart_but_a_forest_can():
    rows = np.vstack([NEW_MOONS, uniform(NEW_MOONS, np.random.RandomState(1))])
    origin = np.repeat([1, -1], 500)
    line = OODClassifier(classifier=LogisticRegression()).fit(MOONS)
    assert np.mean(line.predict(rows) == origin) < 0.6
    assert np.mean(OODClassifier().fit(MOONS).predict(rows) == origin) > 0.8


def test_what_each_sampler_keeps():
    rng, X = np.random.RandomState(0), np.c_[np.arange(5001), 2 * np.arange(5001)]
    assert_allclose(np.sort(shuffle(X, rng), axis=0), X)
    assert abs(np.corrcoef(shuffle(X, rng).T)[0, 1]) < 0.05
    assert_allclose((gaussian(X, rng) - X).std(axis=0), X.std(axis=0), rtol=0.05)
    assert_allclose(np.ptp(uniform(X, rng), axis=0), [7500, 15000], rtol=0.01)


def test_vae_gradients_match_finite_differences():
    rng = np.random.RandomState(0)
    network, X, noise = Network(3, 4, 2, rng), rng.randn(5, 3), rng.randn(5, 2)
    X[1, 2] = np.nan
    for weights, gradient in zip(network.weights, network.gradients(X, noise), strict=True):
        for place in np.ndindex(weights.shape):
            losses = []
            for step in (1e-6, -2e-6, 1e-6):
                weights[place] += step
                losses.append(network.loss(X, noise).sum())
            assert gradient[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-5)


def test_the_elbo_comes_close_to_a_known_log_density():
    truth = multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], seed=0)
    X = truth.rvs(3000)
    gap = truth.logpdf(X).mean() - VAEDetector(n_steps=1500).fit(X).score_samples(X).mean()
    assert abs(gap) < 0.1
    assert truth.logpdf(X).mean() - norm.logpdf(X).sum(axis=1).mean() > 0.7  # if it learnt nothing


def test_vae_flags_its_share_of_training_rows_and_ranks_noise_low():
    detector = VAEDetector(contamination=0.1).fit(MOONS)
    assert np.mean(detector.predict(MOONS) == -1) == pytest.approx(0.1)
    rows = np.vstack([NEW_MOONS, gaussian(NEW_MOONS, np.random.RandomState(1))])
    assert roc_auc_score(np.repeat([1, 0], 500), detector.score_samples(rows)) > 0.75
    assert detector.loss_curve_[-100:].mean() < detector.loss_curve_[:100].mean()
