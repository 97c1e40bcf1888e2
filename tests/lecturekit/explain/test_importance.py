"""Permutation importance, against scikit-learn and closed forms."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.datasets import load_diabetes, load_iris
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

import lecturekit as lk
from lecturekit import datasets, permutation_importance


def correlated(n=1000):
    """x1 and x2 have the correlation 0.98, and x3 is independent. All have the variance 1."""
    a, b, c = np.random.default_rng(0).standard_normal((3, n))
    return np.c_[a, 0.98 * a + 0.199 * b, c]


def linear(Z):
    return Z @ [1.0, 1.0, 1.0]


@pytest.mark.parametrize(
    "model, load, scoring",
    [
        (LinearRegression(), load_diabetes, "neg_mean_squared_error"),
        (lk.DecisionTreeClassifier(max_depth=3), load_iris, "accuracy"),
    ],
)
def test_it_agrees_with_scikit_learn(model, load, scoring):
    X, y = load(return_X_y=True)
    ours = permutation_importance(model.fit(X, y).predict, X, y, n_repeats=60)
    theirs = inspection.permutation_importance(
        model, X, y, scoring=scoring, n_repeats=60, random_state=0
    )
    error = theirs.importances_std / np.sqrt(60)
    assert (abs(ours.values - theirs.importances_mean) <= 5 * error + 1e-12).all()
    assert ours.standard_error == pytest.approx(error, rel=0.4, abs=1e-12)


def test_the_values_are_the_losses_on_the_queries():
    X, y = datasets.penguins()
    model = lk.DecisionTreeClassifier(max_depth=3).fit(X, y)
    result = permutation_importance(model.predict, X, y, n_repeats=3)
    wrong = (model.predict(result.queries).reshape(-1, len(X)) != y.to_numpy()).mean(axis=1)
    rises = (wrong[1:] - wrong[0]).reshape(X.shape[1], 3)
    assert result.values == pytest.approx(rises.mean(axis=1)) and result.values.max() > 0.2
    assert result.standard_error == pytest.approx(rises.std(axis=1, ddof=1) / np.sqrt(3))
    assert list(result.to_series().index) == list(X) and (result.queries.dtypes == X.dtypes).all()
    shuffled = result.shuffled("sex")
    assert shuffled.drop(columns="sex").equals(X.drop(columns="sex"))
    assert not shuffled["sex"].equals(X["sex"])
    assert shuffled["sex"].value_counts().to_dict() == X["sex"].value_counts().to_dict()


def test_a_group_is_shuffled_together():
    X = correlated()
    result = permutation_importance(linear, X, linear(X), groups=[[0, 1]])
    pair = 2 * X[:, :2].sum(axis=1).var()
    assert result.values == pytest.approx([pair, pair, 2 * X[:, 2].var()], rel=0.05)
    assert np.corrcoef(result.shuffled(1).T)[0, 1] == pytest.approx(np.corrcoef(X.T)[0, 1])
    assert list(result.by_group().index) == ["x1 + x2", "x3"]


def test_shuffling_within_leaves_keeps_a_correlation_and_an_independent_features_value():
    X = correlated()
    plain = permutation_importance(linear, X, linear(X))
    within = permutation_importance(linear, X, linear(X), within="tree")
    assert (
        np.corrcoef(plain.shuffled(0).T)[0, 1] < 0.1 < 0.9 < np.corrcoef(within.shuffled(0).T)[0, 1]
    )
    assert within.values[0] < 0.1 * plain.values[0]
    assert within.values[2] == pytest.approx(plain.values[2], rel=0.08)


def test_within_takes_text_missing_values_and_a_single_column():
    X, y = datasets.penguins()
    model = lk.DecisionTreeClassifier(max_depth=3).fit(X, y)
    result = permutation_importance(model.predict, X, y, within="tree", n_repeats=2)
    plain = permutation_importance(model.predict, X, y, n_repeats=2)
    kept = [(r.shuffled("island")["island"] == X["island"]).mean() for r in (result, plain)]
    assert kept[0] > kept[1] + 0.1
    x = correlated()[:, :1]
    alone = permutation_importance(lambda Z: Z[:, 0], x, x[:, 0], within="tree")
    assert alone.values == pytest.approx(2 * x.var(), rel=0.1)


CLASSES = np.arange(60) % 3


@pytest.mark.parametrize(
    "y, predict, loss",
    [
        (CLASSES, lambda Z: Z[:, 0].astype(int), "error rate"),
        (CLASSES, lambda Z: Z[:, 0] + 0.1, "mean squared error"),
        (CLASSES == 1, lambda Z: Z[:, 0] / 2, "mean squared error"),
        (np.arange(60), lambda Z: Z[:, 0].astype(int), "mean squared error"),
        (
            pd.Categorical(CLASSES.astype(str)),
            lambda Z: Z[:, 0].astype(int).astype(str),
            "error rate",
        ),
        (
            1.0 * CLASSES,
            lk.DecisionTreeClassifier().fit(np.c_[CLASSES], 1.0 * CLASSES).predict,
            "error rate",
        ),
    ],
)
def test_the_default_loss(y, predict, loss):
    assert repr(permutation_importance(predict, np.c_[CLASSES], y)).startswith(
        f"Rise in the {loss}"
    )


def test_a_loss_of_ones_own_and_the_seed():
    X = correlated()

    def values(**options):
        return permutation_importance(linear, X, linear(X), **options).values

    absolute = values(loss=lambda y, predictions: abs(y - predictions).mean())
    assert absolute == pytest.approx(2 / np.sqrt(np.pi), rel=0.07)
    assert (values() == values()).all() and (values(random_state=1) != values()).all()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"y": [1, 2]}, "each of X's 3 rows"),
        ({"y": [1, np.nan, 2]}, "missing or infinite in row 1"),
        ({"y": ["a", "b", "c"]}, "such as 'a', but the model predicts"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"loss": r2_score}, "r2_score is higher for better predictions"),
        ({"within": "leaves"}, "within must be"),
        ({"groups": ["x1", "x2"]}, "list of lists"),
        ({"groups": [[0, 1], [1, 2]]}, "'x2' is in two groups"),
        ({"groups": [["age"]]}, "no feature 'age'"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        permutation_importance(linear, np.eye(3), **{"y": [1, 2, 3], **options})


def test_input_that_would_give_only_zeros_is_refused():
    X = [[0], [1]]
    model = lk.DecisionTreeClassifier().fit(X, ["bad", "good"])
    with pytest.raises(ValueError, match="such as 'Bad', but the model's classes are"):
        permutation_importance(model.predict, X, ["Bad", "Good"])
    with pytest.raises(ValueError, match="only one row"):
        permutation_importance(model.predict, X[:1], ["bad"])


def test_the_name_of_a_loss_is_refused():
    with pytest.raises(TypeError, match="loss must be a function"):
        permutation_importance(linear, np.eye(3), [1, 2, 3], loss="accuracy")


def test_one_shuffle_is_printed_without_a_standard_error():
    assert "±" not in repr(permutation_importance(linear, np.eye(3), [1, 2, 3], n_repeats=1))
