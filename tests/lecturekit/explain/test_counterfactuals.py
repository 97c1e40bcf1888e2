import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecturekit import counterfactual

X = np.random.default_rng(0).normal(size=(200, 3))
LOANS = pd.DataFrame({"income": [1000, 9000, 3000], "age": [20, 60, 40], "home": list("aba")})


def approve(Z):
    score = Z["income"] + 100 * Z["age"] + 500 * (Z["home"] == "b")
    return np.where(score > 10_000, "yes", "no")


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-8, 0), (1, 1.7e9)])
def test_the_point_is_just_past_the_threshold(scale, offset):
    data = np.arange(4.0)[:, None] * scale + offset
    point = counterfactual(lambda Z: Z[:, 0] > 1.5 * scale + offset, data[0], data, 1).point
    assert 1.5 < (point[0] - offset) / scale < 1.51


@given(st.integers(0, 199))
def test_it_really_flips_and_is_no_farther_than_any_row(i):
    def model(Z):
        return np.sin(3 * Z[:, 0]) + Z[:, 1] * Z[:, 2] > 0.5

    target = not model(X)[i]
    result = counterfactual(model, X[i], X, target)
    assert model(result.point[None])[0] == target
    assert result.distance == pytest.approx((abs(result.point - X[i]) / X.std(axis=0)).sum())
    assert (
        result.distance <= (abs(X - X[i]) / X.std(axis=0))[model(X) == target].sum(1).min() + 1e-9
    )


def test_a_linear_model_changes_only_its_strongest_feature():
    result = counterfactual(lambda Z: Z @ [1, 3, 0.5], [0, 0, 0], X, (3, np.inf))
    assert result.changes == {"x2": (0, pytest.approx(1, abs=0.002))}


def test_fixed_features_stay_and_whole_numbers_stay_whole():
    result = counterfactual(approve, LOANS.iloc[0], LOANS, "yes", fixed=["age", "home"])
    assert result.point.to_dict() == {"income": 8001, "age": 20, "home": "a"}
    assert "income: 1000 → 8001" in repr(result)


def test_a_category_can_change():
    result = counterfactual(lambda Z: Z["home"], LOANS.iloc[0], LOANS, "b")
    assert (result.changes, result.distance) == ({"home": ("a", "b")}, 1)


def test_none_found_and_nothing_to_change_are_said():
    missed = counterfactual(approve, LOANS.iloc[0], LOANS, "yes", fixed=["income"])
    assert not missed and missed.point is None and "None found" in repr(missed)
    same = counterfactual(approve, LOANS.iloc[0], LOANS, "no")
    assert same.found and same.distance == 0 and "already" in repr(same)


ONE_HOT = pd.get_dummies(LOANS.assign(home=list("abc")), dtype=int)
HOMES = ["home_a", "home_b", "home_c"]


def test_a_group_of_one_hot_columns_stays_whole():
    result = counterfactual(lambda Z: Z["home_b"], ONE_HOT.iloc[0], ONE_HOT, 1, groups=[HOMES])
    assert (result.changes, result.distance) == ({"home_a": (1, 0), "home_b": (0, 1)}, 1)


def test_no_query_breaks_a_group_and_a_fixed_column_fixes_its_group():
    def two_homes(Z):
        return Z[HOMES].sum(axis=1)

    x = ONE_HOT.iloc[0]
    assert counterfactual(two_homes, x, ONE_HOT, 2, groups=[[name] for name in HOMES])
    assert set(two_homes(counterfactual(two_homes, x, ONE_HOT, 2, groups=[HOMES]).queries)) == {1}
    assert not counterfactual(lambda Z: Z["home_b"], x, ONE_HOT, 1, groups=[HOMES], fixed="home_c")


@pytest.mark.parametrize(
    ("groups", "message"), [(HOMES, "list of lists"), ([HOMES, HOMES[1:]], "'home_b' is in two")]
)
def test_malformed_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        counterfactual(lambda Z: Z["age"], ONE_HOT.iloc[0], ONE_HOT, 1, groups=groups)


@pytest.mark.parametrize("dtype", [bool, int, float])
@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("as_array", [False, True])
def test_one_hot_columns_change_together_by_default(dtype, drop_first, as_array):
    people = pd.DataFrame({"home": ["free", "own", "rent"] * 4, "job": list("aabb") * 3})
    table = pd.get_dummies(people, dtype=dtype, drop_first=drop_first)
    own, rent, job = map(table.columns.get_loc, ["home_own", "home_rent", "job_b"])
    x, table = table.to_numpy()[1], table.to_numpy() if as_array else table
    result = counterfactual(lambda Z: np.asarray(Z)[:, rent] > 0.5, x, table, True, fixed=[job])
    assert np.asarray(result.point)[[own, rent]].tolist() == [0, 1] and result.distance == 1


def test_flags_that_are_no_category_change_one_by_one():
    table = pd.DataFrame({"smokes": [0, 1, 0, 0], "pregnant": [0, 0, 1, 0]})
    assert counterfactual(lambda Z: Z["smokes"], [0, 1], table, 1, fixed=["pregnant"])


def test_an_empty_column_does_not_hold_back_the_flag_beside_it():
    table = np.array([[0, np.nan], [1, np.nan]])
    assert counterfactual(lambda Z: Z[:, 0] > 0.5, table[0], table, True)
