import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.inspection import partial_dependence
from sklearn.neighbors import KNeighborsRegressor

from lecturekit import ice

TABLE = pd.DataFrame({"rooms": [1, 4, 2], "home": ["own", "rent", "own"]})


def price(Z):
    return Z["rooms"] * np.where(Z["home"] == "own", 10, 1)


def test_curves_equal_scikit_learns():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    model = KNeighborsRegressor().fit(X, y)
    peer = partial_dependence(model, X[:30], ["bmi"], kind="individual", grid_resolution=8)
    ours = ice(model.predict, X[:30], "bmi", peer["grid_values"][0])
    np.testing.assert_allclose(ours.values, peer["individual"][0])


def test_the_default_grid_suits_the_feature():
    assert ice(price, TABLE, "rooms").grid.tolist() == [1, 2, 3, 4]
    homes = ice(price, TABLE, 1)
    assert homes.grid.tolist() == ["own", "rent"]
    assert homes.values.tolist() == [[10, 1], [40, 4], [20, 2]]


def test_a_given_grid_is_not_rounded_to_the_features_type():
    assert ice(price, TABLE, "rooms", [1.5]).values.tolist() == [[15], [1.5], [15]]


@pytest.mark.parametrize(
    ("feature", "grid", "message"),
    [("room", None, "no feature 'room'"), (0, [], "no values"), (0, 5, "must list")],
)
def test_bad_arguments_are_named(feature, grid, message):
    with pytest.raises(ValueError, match=message):
        ice(price, TABLE, feature, grid)
