import subprocess
import sys

import numpy as np
import pytest

from lecturekit import datasets


def test_iris_petals():
    X, y = datasets.iris_petals()
    assert list(X.columns) == ["petal length (cm)", "petal width (cm)"]
    assert y.value_counts().to_dict() == {"setosa": 50, "versicolor": 50, "virginica": 50}


def test_moons_and_parabola_follow_their_seed():
    for make in (datasets.moons, datasets.parabola):
        assert np.array_equal(make(seed=1)[0], make(seed=1)[0])
        assert not np.array_equal(make(seed=1)[0], make(seed=2)[0])


def test_turning_the_square_keeps_its_labels():
    (X, y), (turned, same) = datasets.square(), datasets.square(90)
    assert np.array_equal(y, same)
    assert np.allclose(turned, np.c_[X[:, 1], -X[:, 0]])


def test_penguins_mix_categories_numbers_and_gaps():
    X, y = datasets.penguins()
    assert X.shape == (344, 6)
    assert list(X.select_dtypes(exclude="number")) == ["island", "sex"]
    assert X.isna().any(axis=1).sum() == 11
    assert y.value_counts().to_dict() == {"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}


def test_loans_are_whole_numbers_that_make_sense():
    X, y = datasets.loans()
    assert all(dtype.kind == "i" for dtype in X.dtypes)
    assert (X["years_employed"] <= X["age"] - 20).all()
    assert (X["instalment"] * X["months"] > X["amount"]).all()
    assert 0.5 < y.mean() < 0.8
    assert X.equals(datasets.loans()[0]) and not X.equals(datasets.loans(seed=1)[0])


@pytest.mark.parametrize("column", ["group", "branch"])
def test_nothing_depends_on_the_coin_tosses(column):
    X, y = datasets.loans(20_000)
    assert X.join(y).corr()[column].drop(column).abs().max() < 0.03


def test_abalone_are_in_millimetres_and_grams_with_their_errors_left_in():
    X, y = datasets.abalone()
    assert X["sex"].value_counts().to_dict() == {"male": 1528, "infant": 1342, "female": 1307}
    assert [*X.iloc[0], y[0]] == ["male", 91, 73, 19, 102.8, 44.9, 20.2, 30, 15]
    assert (X["height"].min(), X["height"].max()) == (0, 226)


def test_arrests_show_the_known_difference_in_release():
    X, y = datasets.arrests()
    assert list(X) == ["colour", "year", "age", "sex", "employed", "citizen", "checks"]
    assert (len(X), X["year"].min(), X["year"].max()) == (5226, 1997, 2002)
    released = (y == "Yes").groupby(X["colour"]).mean()
    assert released.round(2).to_dict() == {"Black": 0.74, "White": 0.86}


def test_no_code_of_scikit_lego_is_run():
    code = "import sys; from lecturekit import datasets; datasets.penguins(); print(*sys.modules)"
    assert b"sklego" not in subprocess.check_output([sys.executable, "-c", code]).split()
