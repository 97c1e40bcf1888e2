import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.metrics import pairwise_distances

from lecturekit import gower_distances, progress
from lecturekit.distances import Ruler
from lecturekit.tables.columns import Columns

DAYS = ["2020-01-01", "2020-01-02", "2020-01-05"]
MIXED = pd.DataFrame({"size": [1.0, 2.0, 5.0], "colour": ["red", "red", "blue"]})


@pytest.mark.parametrize(
    ("table", "first"),
    [
        ([[1, 5], [2, 5], [5, 5]], [0, 0.125, 0.5]),
        ([[0, np.nan], [1, 2], [4, 6]], [0, 0.25, 1]),
        ([[0, None], [1, 2], [4, 6]], [0, 0.25, 1]),
        ([["u", "v"], ["u", "w"]], [0, 0.5]),
        ([[0, None], [1, None], [4, None]], [0, 0.25, 1]),
        ([[-5, "a"], [-4, None], [-1, "a"]], [0, 0.25, 0.5]),
        ([[7, "a"]], [0]),
    ],
)
@pytest.mark.parametrize("form", [list, pd.DataFrame, lambda rows: np.array(rows, dtype=object)])
def test_ordinary_tables(table, first, form):
    assert_allclose(gower_distances(form(table))[0], first)


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (pd.Series([1, 2, 5], dtype="uint8"), [0, 0.25, 1]),
        (pd.Series([-100, -50, 100], dtype="int8"), [0, 0.25, 1]),
        (pd.Series([1, None, 5], dtype="Int64"), [0, np.nan, 1]),
        (pd.Series([1, pd.NA, 5], dtype=object), [0, np.nan, 1]),
        (pd.Series([Decimal(1), Decimal(2), Decimal(5)]), [0, 0.25, 1]),
        (pd.Series([True, False, True]), [0, 1, 0]),
        (pd.Series([True, None, False], dtype="boolean"), [0, np.nan, 1]),
        (pd.Series([1, 2, 5], dtype="category"), [0, 1, 1]),
        (pd.Series(["a", None, "b"], dtype="string"), [0, np.nan, 1]),
        (pd.Series(pd.to_datetime(DAYS)), [0, 0.25, 1]),
        (pd.Series(pd.to_datetime([DAYS[0], None, DAYS[2]], utc=True)), [0, np.nan, 1]),
        (pd.Series(map(datetime.date.fromisoformat, DAYS)), [0, 0.25, 1]),
        (pd.Series(pd.to_timedelta([1, 2, 5], unit="h")), [0, 0.25, 1]),
        (pd.Series(map(datetime.timedelta, [1, 2, 5]), dtype=object), [0, 0.25, 1]),
    ],
)
def test_every_kind_of_column(column, first):
    table = pd.DataFrame({"a": column, "b": None})
    assert_allclose(gower_distances(table)[0], first)
    assert_allclose(gower_distances(table, table.iloc[0])[:, 0], first)


def by_the_formula(a, b, columns):
    parts = []
    for u, v, column in zip(a, b, columns, strict=True):
        if u is not None and v is not None:
            seen = [value for value in column if value is not None]
            parts.append(u != v if isinstance(u, str) or u == v else abs(u - v) / np.ptp(seen))
    return np.mean(parts) if parts else np.nan


number, word = st.none() | st.integers(-9, 9), st.sampled_from([None, "a", "b", "c"])


@given(st.lists(st.tuples(number, word, number), min_size=1, max_size=6))
def test_gower_is_its_formula(rows):
    columns = list(zip(*rows, strict=True))
    expected = [[by_the_formula(a, b, columns) for b in rows] for a in rows]
    assert_allclose(gower_distances(rows), expected)


@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e-8, 0), (-1e200, 0)])
def test_gower_ignores_unit_and_offset(unit, offset):
    moved = MIXED.assign(size=MIXED["size"] * unit + offset)
    assert_allclose(gower_distances(moved), gower_distances(MIXED))


def test_ranges_come_from_x_and_nothing_is_clipped():
    assert_allclose(gower_distances(MIXED, [[13, "green"]]), [[2], [1.875], [1.5]])
    assert_allclose(gower_distances([[5], [5]], [[5], [6]])[0], [0, 1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[0, 86400, np.nan], [1, 0, -1]]),
        ({"categorical": "flag"}, [[1, 86400, np.nan], [0, 0, -1]]),
        ({"categorical_kinds": ["date"]}, [[0, 0, np.nan], [1, -1, -1]]),
        ({"gap_is_category": True}, [[0, 86400, 1], [1, 0, -1]]),
        ({"add_unseen": True}, [[0, 86400, np.nan], [1, 0, 1]]),
    ],
)
def test_each_option_of_the_columns_changes_one_thing(options, expected):
    first, second = pd.to_datetime(["1970-01-01", "1970-01-02"])
    table = pd.DataFrame({"flag": [True, False], "day": second, "word": ["u", None]})
    rows = [[False, second, None], [True, first, "new"]]
    assert_allclose(Columns(table, **options).encode(rows), expected)


def test_columns_are_matched_by_name():
    expected = gower_distances(MIXED)
    assert_allclose(gower_distances(MIXED, MIXED[["colour", "size"]]), expected)
    assert_allclose(gower_distances(MIXED, {"colour": "red", "size": 1}), expected[:, :1])
    with pytest.raises(ValueError, match="'color'.*'colour'"):
        gower_distances(MIXED, MIXED.rename(columns={"colour": "color"}))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_ruler_agrees_with_scikit_learn_across_blocks(metric, monkeypatch):
    monkeypatch.setattr(progress, "BLOCK", 50)
    X, rows = np.random.default_rng(0).normal(size=(2, 21, 3))
    assert_allclose(Ruler(X, metric)(rows), pairwise_distances(rows, X, metric))


@pytest.mark.parametrize(
    ("X", "metric", "rows", "cause"),
    [
        ([[0]], "cosine", [0], "euclidean, manhattan"),
        ([0, 1], "gower", [0], "must be a table"),
        ([[0, 1], [2]], "gower", [0], "equally long"),
        (np.empty((0, 2)), "gower", [0], "empty"),
        (csr_array([[1.0]]), "euclidean", [0], "sparse"),
        (MIXED, "euclidean", MIXED, "'colour' holds text.*gower"),
        (MIXED, "gower", ["big", "red"], "'size' must hold numbers"),
        (MIXED, "gower", [np.inf, "red"], "'size' holds an infinite"),
        ([[0, 1]], "manhattan", [0, np.nan], "Column 'x2' has missing"),
        ([[0, 1]], "euclidean", [0, 1, 2], "3 features; X has 2"),
        ([[0, 1]], "precomputed", [0], "need 1 columns, not 2"),
        ([[0, 1], [1, 0]], "precomputed", [0, -1], "negative"),
    ],
)
def test_bad_input_names_its_cause(X, metric, rows, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        Ruler(X, metric)(rows)


def test_a_table_of_distances_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match=r"100,000 × 100,000 distances would take 80\.0 GB"):
        gower_distances(np.zeros((100_000, 2)))
