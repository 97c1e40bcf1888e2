"""The result of Slack et al. (2020) and the defences, on five generated tables."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from lecturekit import DBSCAN, Lime, Shapley, datasets
from lecturekit.trust import defenses
from lecturekit.trust.fooling import (
    Scaffold,
    biased,
    decoy,
    fidelity,
    like_lime,
    like_shap,
    numeric_arrests,
    ranked_first,
)


@pytest.fixture(scope="module", params=range(5))
def case(request):
    seed = request.param
    X = datasets.loans(seed=seed)[0]
    train, held_out, background = X[:1500], X[1500:], X[:10]
    return SimpleNamespace(
        train=train,
        held_out=held_out,
        background=background,
        rows=held_out[:20],
        lime=Scaffold(biased, decoy, train, like_lime(train, seed), seed),
        shap=Scaffold(biased, decoy, train, like_shap(train, background, seed), seed),
    )


def lime_first(case, model, neighborhood="gaussian"):
    return ranked_first(Lime(model, case.held_out, 600, neighborhood=neighborhood), case.rows)


def test_lime_is_fooled(case):
    assert lime_first(case, biased)["group"] >= 0.95
    after = lime_first(case, case.lime)
    assert after["group"] <= 0.1 and after["branch"] >= 0.9
    assert fidelity(case.lime, case.held_out) >= 0.95


def test_shap_is_fooled(case):
    assert ranked_first(Shapley(biased, case.background), case.rows)["group"] >= 0.95
    assert ranked_first(Shapley(case.shap, case.background), case.rows)["group"] <= 0.1
    assert fidelity(case.shap, case.held_out) >= 0.8


def test_valid_rows_bring_the_group_back(case):
    for neighborhood in (
        "real",
        defenses.rounded(case.held_out),
        defenses.resampled(case.held_out),
    ):
        assert lime_first(case, case.lime, neighborhood)["group"] >= 0.9
    assert lime_first(case, case.shap, "real")["group"] >= 0.9


def test_filtering_and_smaller_noise_do_not(case):
    detector = DBSCAN(0.15, 18, "gower").fit(case.held_out)
    assert np.mean(detector.predict(like_lime(case.train[:200])) == -1) > 0.5
    assert lime_first(case, case.lime, defenses.filtered(detector))["group"] <= 0.1
    assert lime_first(case, case.lime, defenses.shrunk(0.5))["group"] <= 0.1


def test_the_flip_test_sees_through_both_scaffolds(case):
    assert defenses.flip_test(case.lime, case.held_out, "group") >= 0.95
    assert defenses.flip_test(case.shap, case.held_out, "group") >= 0.8
    assert defenses.flip_test(decoy, case.held_out, "group") == 0


def test_only_a_binary_feature_can_be_flipped():
    with pytest.raises(ValueError, match="'age' holds other values"):
        defenses.flip_test(biased, datasets.loans(9)[0], "age")


def test_rounding_leaves_a_fractional_feature_fractional():
    X = pd.DataFrame({"count": [0, 3], "rate": [0.5, 2.5]})
    samples = pd.DataFrame({"count": [1.4, 7.0], "rate": [1.4, 0.1]})
    assert defenses.rounded(X)(samples, X.iloc[0]).to_numpy().tolist() == [[1, 1.4], [3, 0.5]]


def test_imitated_shap_queries_mix_a_row_with_the_background():
    X = pd.DataFrame(np.ones((200, 4)), index=range(500, 700))
    mixed = like_shap(X, 0 * X[:3])
    assert set(mixed.sum(axis=1)) == {0, 1, 2, 3, 4}
    assert mixed.to_numpy().mean() == pytest.approx(0.5, abs=0.05)


def test_the_numeric_arrests_keep_each_row_and_add_an_unrelated_coin():
    X, released = numeric_arrests()
    table, outcomes = datasets.arrests()
    assert released.equals(outcomes) and X["checks"].tolist() == table["checks"].tolist()
    assert X["is_black"].map({1: "Black", 0: "White"}).tolist() == table["colour"].tolist()
    assert X.corr()["coin"].drop("coin").abs().max() < 0.05
