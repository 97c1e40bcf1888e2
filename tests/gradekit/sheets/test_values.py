import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from gradekit.sheets.inputs import Function, decode, encode, show
from gradekit.sheets.plain_values import NotData, plain, same


class EqualToAll:
    def __eq__(self, other):
        return True


class SlyFloat(EqualToAll, float):
    pass


@pytest.mark.parametrize(
    "answer",
    [[1, 0.5], (1.0, Fraction(1, 2)), np.array([1, 0.5], "f4"), pd.Series([1, 0.5], index=[7, 3])],
)
def test_containers_count_alike(answer):
    assert same(plain(answer), [1, 0.5], 1e-9)


@pytest.mark.parametrize(
    ("a", "b"),
    [(1, 1.001), ([1], 1), ([1, 2], [1]), ("1", 1), (None, 0), ({"a": 1}, {"b": 1}), (np.nan, 0)],
)
def test_different_values_differ(a, b):
    assert not same(a, b, 1e-6) and not same(b, a, 1e-6)


def test_an_answers_own_equality_is_never_asked():
    assert not same(plain(SlyFloat(2)), 1, 1e-6)
    with pytest.raises(NotData, match="EqualToAll"):
        plain([EqualToAll()])


def test_endless_and_huge_answers_are_refused():
    loop = []
    loop.append(loop)
    for answer in (loop, range(10**12), iter(int, 1), np.zeros(10**7), "x" * 10**7, 10**400):
        with pytest.raises(NotData):
            plain(answer)


def test_inputs_keep_their_type_through_json_and_print_as_python():
    table = pd.DataFrame({"a": [1.5, np.nan], "b": ["u", None]})
    args = [np.zeros((0, 2)), (1,), {0: [np.inf]}, table, Function("lambda x: w * x", w=3)]
    stored = decode(json.loads(json.dumps(encode(args))))
    pasted = eval(show(args[1:]), {"np": np, "pd": pd})
    assert stored[0].shape == (0, 2)
    for single, mapping, frame, model in (stored[1:], pasted):
        assert (single, mapping, model(2)) == ((1,), {0: [np.inf]}, 6)
        pd.testing.assert_frame_equal(frame, table)
