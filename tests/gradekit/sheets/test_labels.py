"""Series and DataFrames: compared by their labels, and intact as inputs."""

import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from gradekit.sheets.call_answer import Outcome, attempt
from gradekit.sheets.inputs import decode, encode, show
from gradekit.sheets.judging import judge
from gradekit.sheets.plain_values import LABELS, VALUES, plain, same
from gradekit.sheets.questions import Case, Question

SHOP = pd.DataFrame({"kind": ["pear", "fig", "pear"], "n": [2, 1, 0], "price": [1.0, 5.0, 3.0]})
MEANS = SHOP.groupby("kind")["price"].mean()
TABLE = SHOP.groupby("kind").mean()
DAYS = pd.date_range("2026-03-28", periods=3, tz="Europe/Paris")


def agree(expected, answer):
    """As the grader sees them: through JSON, and made plain once more."""
    a, b = (plain(json.loads(json.dumps(plain(side)))) for side in (expected, answer))
    assert same(a, b, 1e-6) == same(b, a, 1e-6)
    return same(a, b, 1e-6)


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        (MEANS, SHOP.groupby("kind", sort=False)["price"].mean()),
        (MEANS, [5, 2]),
        (MEANS, pd.Series([5, 2])),
        (MEANS, {"pear": 2, "fig": 5}),
        (TABLE, TABLE.iloc[::-1, ::-1]),
        (TABLE, TABLE.to_numpy()),
        (SHOP["price"], SHOP["price"].sort_values()),
        (
            SHOP.groupby("n")["price"].sum(),
            SHOP.groupby(SHOP["n"] * 1.0, sort=False)["price"].sum(),
        ),
        (SHOP.set_index(["kind", "n"]), SHOP.set_index(["kind", "n"]).iloc[::-1]),
        (pd.Series([1, 2, 3], [*"aba"]), pd.Series([2, 1, 3], [*"baa"])),
        (pd.Series([1, 2, 3], DAYS), pd.Series([3, 2, 1], DAYS[::-1])),
        ([MEANS, 1], (MEANS[::-1], 1)),
        (TABLE[:0], []),
        (date(2026, 1, 2), np.datetime64("2026-01-02", "ns")),
        (pd.Series([1, None], dtype="Int64"), [1, np.nan]),
        ({1: "x", (2, 3): "y"}, {1.0: "x", (2.0, np.int8(3)): "y"}),
        ({0.3: 1, True: 2, 12345678901: 3}, {0.1 + 0.2: 1, 1: 2, 12345678901.0: 3}),
    ],
)
def test_what_is_right(expected, answer):
    assert agree(expected, answer)


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        (MEANS, pd.Series([5, 2], ["pear", "fig"])),
        (MEANS, pd.Series([5, 2], ["a", "b"])),
        (MEANS, [2, 5]),
        (MEANS, MEANS[:1]),
        (MEANS, 5),
        (TABLE, TABLE.set_axis(["price", "n"], axis=1)),
        (TABLE, TABLE.T),
        (TABLE, MEANS),
        (TABLE[:0], TABLE),
        ({1: "x"}, {1.5: "x"}),
        ({"1": 1, "1.0": 2}, {"1": 2}),
        (MEANS, {LABELS: [["fig"]], VALUES: [5, 2]}),
        (TABLE, {LABELS: [None, 3], VALUES: [[1], 2]}),
    ],
)
def test_what_is_wrong(expected, answer):
    assert not agree(expected, answer)


def test_wrong_labels_are_named_as_the_fault_and_shown():
    question = Question("f", "code", 1, cases=[Case("all", [], plain(MEANS), [])])
    result = judge(question, [Outcome("value", plain(MEANS.set_axis(["a", "b"])))])
    assert "labels" in result.message
    assert result.evidence["Expected"] == "pd.Series([5.0, 2.0], index=['fig', 'pear'])"


INPUTS = [
    pd.DataFrame({"x": [1, 2], "kind": pd.Categorical(["u", None], ["v", "u"], True)}, ["a", "b"]),
    pd.DataFrame({"when": DAYS, "n": pd.array([1, None, 3], "Int64"), "ok": True}, DAYS),
    pd.DataFrame([[1, 2.5, "a"]], columns=["x", "x", 3]).astype({3: object}),
    pd.DataFrame({"bin": pd.cut([1, 5, 9], 2), "for": pd.to_timedelta([1, None, 2], "h")}),
    SHOP.set_index(["kind", "n"]),
    SHOP.pivot_table("price", "n", "kind"),
    SHOP[:0],
    SHOP[[]],
    MEANS,
    pd.Series([1, 2], pd.period_range("2026-01", periods=2, freq="M"), "float32", ("a", 1)),
    pd.Series(pd.to_datetime(["2026-01-02", None])),
]


@pytest.mark.parametrize("table", INPUTS, ids=range(len(INPUTS)))
def test_an_input_keeps_its_index_and_types(table):
    args = json.loads(json.dumps(encode([table])))
    check = pd.testing.assert_series_equal if table.ndim == 1 else pd.testing.assert_frame_equal
    check(*decode(args), table)
    assert attempt({"f": len}, "f", args) == Outcome("value", len(table))


@pytest.mark.parametrize("table", [INPUTS[0], INPUTS[1], MEANS], ids=range(3))
def test_an_input_is_shown_as_python_that_gives_its_labels(table):
    pasted = eval(show(table), {"np": np, "pd": pd})
    assert pasted.index.tolist() == table.index.tolist() and agree(table, pasted)


def test_dates_are_inputs():
    days = np.array(["2026-01-02", "NaT"], "datetime64[D]")
    given = [date(2026, 1, 2), datetime(2026, 1, 2, 3), DAYS[0], pd.Timedelta("1h"), days[0]]
    *dates, array = decode(json.loads(json.dumps(encode([*given, days]))))
    assert dates == given and [*map(type, dates)] == [*map(type, given)]
    np.testing.assert_array_equal(array, days, strict=True)


def test_a_table_of_format_1_is_read_and_not_taken_for_changed():
    args = [{"table": encode({"x": np.array([1, 2])})}]
    assert attempt({"f": lambda table: table["x"].sum()}, "f", args) == Outcome("value", 3)
