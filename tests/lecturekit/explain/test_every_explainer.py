"""What the four methods share: the tables they take, their queries, and checks of the model."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lecturekit import Lime, Shapley, counterfactual, datasets, ice, progress
from lecturekit.explain.model_calls import model_columns

pytestmark = pytest.mark.filterwarnings("error")

METHODS = {
    "lime": lambda f, X, x: Lime(f, X, 200)(x),
    "shapley": lambda f, X, x: Shapley(f, X[:6])(x),
    "sampled shapley": lambda f, X, x: Shapley(f, X[:6], n_permutations=3)(x),
    "ice": lambda f, X, x: ice(f, X[:6], 1),
    "counterfactual": lambda f, X, x: counterfactual(f, x, X, (-np.inf, 0.3)),
}
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
X = np.random.default_rng(0).normal(size=(30, 3))


def pipeline(penguins, species):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    prepare = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder=numbers)
    return make_pipeline(prepare, LogisticRegression()).fit(penguins, species)


@every_method
@pytest.mark.parametrize("row", [0, 3])  # the fourth penguin has only an island
@pytest.mark.parametrize("kind", ["text", "category"])
def test_models_fitted_on_frames_are_asked_exactly_the_queries(method, row, kind):
    penguins, species = datasets.penguins()
    if kind == "text":
        model = pipeline(penguins, species)
    else:
        penguins = penguins.astype({"island": "category", "sex": "category"})
        model = HistGradientBoostingClassifier(max_iter=3).fit(penguins, species)
    asked = []

    def predict(Z):
        asked.append(Z)
        return model.predict_proba(Z)[:, 0]

    result = method(predict, penguins, penguins.iloc[row])
    pd.testing.assert_frame_equal(result.queries, pd.concat(asked, ignore_index=True))
    assert result.queries.dtypes.equals(penguins.dtypes)


@every_method
@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda Z: np.full(len(Z), np.nan), "NaN or infinity for .* first at x1 = "),
        (lambda Z: Z, r"one number a row.*predict_proba\(Z\)\[:, 1\]"),
        (lambda Z: 1.0, r"gave shape \(\)"),
        (lambda Z: None, "gave None"),
        (lambda Z: ["yes"] * len(Z), "labels such as 'yes'"),
        (LogisticRegression(), "must be a function"),
    ],
)
def test_a_bad_answer_is_named(method, model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        method(model, X, X[0])


@every_method
def test_batch_size_and_a_model_that_overwrites_its_input_change_nothing(method, monkeypatch):
    def careless(Z):
        assert Z.size <= 12
        answer, Z[:] = Z.sum(axis=1, keepdims=True), 0
        return answer

    expected = method(lambda Z: Z.sum(axis=1), X, X[2])
    monkeypatch.setattr(progress, "BLOCK", 12)
    result = pickle.loads(pickle.dumps(method(careless, X, X[2])))
    assert repr(result) == repr(expected)
    np.testing.assert_array_equal(result.queries, expected.queries)


def test_only_a_slow_run_shows_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress, "BLOCK", 90)
    shapley = Shapley(lambda Z: Z[:, 0], X)
    shapley(X[0])
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "PATIENCE", 0)
    shapley(X[0])
    assert "Shapley values:   0%" in capsys.readouterr().err


MIXED = pd.DataFrame(
    {
        "n": [1, 2],
        "word": ["u", None],
        "flag": [True, False],
        "day": pd.to_datetime(["2024-01-01", "2024-02-01"]),
        "id": [2**60 + 1, 2**60 + 2],
        "size": pd.Categorical(["s", "l"], ["s", "m", "l"], ordered=True),
    }
)


def test_a_table_survives_the_round_trip():
    columns = model_columns(MIXED)
    pd.testing.assert_frame_equal(columns.decode(columns.data), MIXED)
    rows = [[1.5, "u"], [2, "v"]]
    assert model_columns(rows).decode(model_columns(rows).data).tolist() == rows


def test_a_category_that_the_table_lacks_keeps_the_type():
    columns = model_columns(MIXED[:1])
    Z = [columns.encode_row({**MIXED.iloc[1], "size": "m"}), columns.data[0]]
    decoded = columns.decode(np.array(Z))
    assert decoded["size"].tolist() == ["m", "s"]
    assert decoded.dtypes.equals(MIXED.dtypes)


def test_long_integers_stay_apart_when_a_float_joins_them():
    columns = model_columns(pd.DataFrame({"id": [2**60 + 1, 2**60 + 2, 7]}))
    rows = np.array([[0.5], [7], [2**60 + 2]], dtype=object)
    assert columns.encode(rows).ravel().tolist() == [3, 2, 1]


@pytest.mark.parametrize("values", [[1, None, 5], [1, pd.NA, 5.0], [Decimal(1), None, Decimal(5)]])
def test_numbers_are_numbers_whatever_their_column_is_stored_as(values):
    table = pd.DataFrame({"a": pd.Series(values, dtype=object)})
    assert Lime(lambda Z: 3 * Z["a"].fillna(3), table)([1]).values == pytest.approx([6])


@pytest.mark.parametrize(
    "row", [MIXED.iloc[1][::-1], MIXED[1:], dict(MIXED.iloc[1]), list(MIXED.iloc[1])]
)
def test_a_row_may_take_any_form(row):
    columns = model_columns(MIXED)
    assert columns.encode_row(row).tolist() == columns.data[1].tolist()


@pytest.mark.parametrize(
    ("table", "row", "message"),
    [
        (X, [1, 2], "2 features; X has 3"),
        (X, X[:2], "one row at a time"),
        (X, [1, "tall", 3], "'x2' must hold numbers"),
        (X, [1, np.inf, 3], "'x2' holds an infinite"),
        (X[:0], X[0], "empty"),
        (X[0], X[0], "table of rows"),
        (MIXED, {"n": 1}, "lacks the features"),
        (MIXED[["n", "n"]], [1, 1], "'n' appears twice"),
    ],
)
def test_a_bad_table_or_row_is_named(table, row, message):
    with pytest.raises(ValueError, match=message):
        model_columns(table).encode_row(row)
