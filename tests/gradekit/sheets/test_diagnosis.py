"""Diagnoses on questions of no topic, and the evidence that each one needs."""

import math
import random
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from gradekit.sheets.call_answer import Outcome
from gradekit.sheets.diagnosis import GENERAL, NOT_THE_VALUE
from gradekit.sheets.diagnosis.drawing import MARK
from gradekit.sheets.exam_form import for_exam
from gradekit.sheets.feedback import explain
from gradekit.sheets.inputs import Function
from gradekit.sheets.judging import PERHAPS, judge
from gradekit.sheets.questions import Case, Question
from gradekit.sheets.run_cases import try_cases, try_here
from gradekit.sheets.suspicious_code import BRACKETS
from tests.gradekit.sheets.answers import ROWS, TABLES, defined, function, question


def result(right, wrong, inputs=ROWS, parameters="x", mistake=None):
    asked = question(right, inputs, parameters, mistake)
    return judge(asked, try_here(asked, function(wrong, parameters)))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("x.min(), x.max()", "x.max(), x.min()", "swapped"),
        ("x.mean()", "round(x.mean(), 1)", "rounded to 1 decimal."),
        ("x.mean()", "x.sum() // len(x)", "rounded down"),
        ("x.mean()", "int(x.mean())", "without its fraction"),
        ("x.mean()", "-x.mean()", "opposite sign"),
        ("x.mean()", "3 * x.mean()", "always 3 times"),
        ("x.mean()", "x.sum()", "multiplied by the length of `x`"),
        ("x.std()", "x.std(ddof=1)", "√(n / (n − 1))"),
        ("x.argmax()", "x.argmax() + 1", "1 more than"),
        ("x.argmax()", "x.max()", "asks for their indices"),
        ("x.max()", "x.argmax()", "indices into `x`"),
        ("np.outer(x, [1, 2])", "np.outer([1, 2], x)", "rows and columns swapped"),
        ("x * 2", "np.sort(x * 2)", "not in the right order"),
        ("x * 2", "np.roll(x * 2, 1)", "not in the right order"),
        ("x * 2", "x[:-1] * 2", "missing the last entry"),
        ("x / abs(x).sum()", "x / abs(x).max()", "right proportions"),
        ("{'a': x[0], 'b': x[1]}", "{'a': x[0], 'b': -x[1]}", "wrong only in its entry `'b'`"),
        (
            "x[0] / x.sum()",
            "def f(x):\n    x /= x[0]\n    return x[0] / x[1]",
            "changes its input `x`",
        ),
    ],
)
def test_a_pattern_that_every_case_shows_is_named(right, wrong, words):
    assert words in result(right, wrong).message


@pytest.mark.parametrize(
    "wrong",
    [
        "x.mean() * (-1 if len(x) < 6 else 5)",  # a failing case says otherwise
        "x.mean() * (-1 if x[0] > 0 else 1)",  # and here a passing one
        "x.mean() * (2 if x[0] == ROW else 1)".replace("ROW", repr(float(ROWS[0][0][0]))),
    ],
)
def test_a_pattern_that_some_case_contradicts_is_not(wrong):
    assert result("x.mean()", wrong).message == GENERAL


def test_an_edge_case_must_part_the_failing_inputs_from_the_passing():
    inputs = [
        ([3, 1, 2],),
        ([4, 0, 1],),
        ([5, 2],),
        ([0, 7],),
        ([1, 6, 9],),
        ([2, 8, 0],),
        ([9, 4],),
    ]
    inputs += [([6, 1, 5],), ([8, 3],)]
    right, wrong = "sum(x) / len(x)", "sum(x) / sum(map(bool, x))"
    assert "only on the inputs where `x` contains a 0." in result(right, wrong, inputs).message
    assert "contains a 0" not in result(right, wrong, [*inputs, ([3, 0, -3],)]).message


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("x.tolist() / 2", "does not work on a list"),
        ("x ^ 2", "square of `x` is `x**2`"),
        ("[int(v) ^ 2 for v in x]", "square of `x` is `x**2`"),
        ("[model(v[None]) for v in x]", "You gave `model` a one-dimensional array"),
        ("x if x > 0 else 0", "one True or False"),
        ("x[len(x)]", "which has length 3"),
        ("x.sort()[0]", "is `None`"),
        ("max([])", "there are no values"),
    ],
)
def test_an_exception_is_put_in_a_students_words_once(wrong, words):
    inputs = [(Function("lambda Z: Z[:, 0] ** 2"), x) for (x,) in ROWS]
    assert result("model(x[:, None])", wrong, inputs, "model, x").message.count(words) == 1


def test_an_index_error_does_not_guess_that_the_index_is_off_by_one():
    message = result("x[:, 1]", "x[len(x) + 5]", TABLES).message
    assert "`X[:, j]`" in message and "less than the length" not in message


@pytest.mark.parametrize("kind", [int, float])  # these raise different errors
def test_comparisons_without_brackets_are_named_whatever_error_they_raise(kind):
    inputs = [((x * 10).astype(kind),) for (x,) in TABLES]
    right = "(x[:, 0] > 1) | (x[:, 1] > 2)"
    message = result(right, "x[:, 0] > 1 | x[:, 1] > 2", inputs).message
    assert message.endswith(BRACKETS) and "`if`" not in message
    assert BRACKETS not in result(right, right.replace("|", "or"), inputs).message


def test_a_declared_mistake_does_not_hide_what_the_code_shows():
    wrong = "def f(x):\n    np.abs(x)\n    return x.sum()"
    message = result("abs(x).sum()", wrong, mistake="x.sum()").message
    assert message.startswith("Declared.") and "does not store it" in message


def test_plus_between_lists_is_remarked_on_unless_they_are_meant_to_join():
    inputs = [(x.tolist(), (x**2).tolist()) for (x,) in ROWS]
    right = "np.add(a, b).std()"
    assert "joins them into one" in result(right, "np.std(a + b)", inputs, "a, b").message
    assert "joins" not in result(right, "sum(a + b)", inputs, "a, b").message


def test_series_are_compared_by_their_labels():
    right = "pd.Series(x[:3], ['a', 'b', 'c'])"
    assert "opposite sign" in result(right, f"-{right}[::-1]").message
    assert result(right, right.replace("'c'", "'d'")).message.startswith("The labels of")


def test_an_input_that_is_no_plain_value_is_passed_over():
    inputs = [({None, *range(size)},) for size in range(8)]
    assert result("len(x)", "len(x) ** 3 % 5", inputs).message == GENERAL


def test_a_skipped_case_is_never_blamed_for_a_hang():
    asked = question("x", [(1000,), (1,)])
    outcomes = try_cases(asked, lambda case, seconds: (Outcome("limit", "did not finish"), 0))
    assert judge(asked, outcomes).evidence["Input"] == "f(1000)"


def test_a_missing_return_is_not_suggested_where_none_is_an_answer():
    message = result("x[0] if x[0] > 0 else None", "x[0] if x[0] > 5 else None").message
    assert "correct for some inputs" in message and "`return`" not in message


def test_a_declared_mistake_is_stated_only_if_every_case_bears_it_out():
    assert result("x.max()", "min(x)", mistake="x.min()").message == "Declared."
    nearly = result("x.max()", "x.min() if len(x) > 3 else 77", mistake="x.min()")
    assert nearly.message.endswith(f"{PERHAPS} Declared.")
    other_cause = result("x.max()", "[][0]", mistake="x[len(x)]")
    assert "does not exist" in other_cause.message and PERHAPS in other_cause.message


@pytest.mark.parametrize(
    ("want", "got", "words"),
    [
        (0.594, -0.594, "wrong sign"),
        (0.594, 59.4, "100 times too large"),
        (0.594, 0.406, "1 minus"),
        (0.594, 0.59, "Keep more digits"),
        ([3, 0.267], [0.267, 3], "not in the right order"),
        (4, 2, NOT_THE_VALUE),  # its half, or its root, or a guess
        (11, 12, NOT_THE_VALUE),
        (0.75, 0.25, NOT_THE_VALUE),
        ([4, 1, 3], [4, 1, 2], NOT_THE_VALUE),
    ],
)
def test_one_value_is_diagnosed_only_beyond_coincidence(want, got, words):
    asked = Question("v", "value", 1, tolerance=1e-3, cases=[Case("answer", None, want, [])])
    assert words in judge(asked, [Outcome("value", got)]).message
    sealed = for_exam(asked, {})
    assert judge(sealed, [Outcome("value", got)]) == judge(sealed, [Outcome("value", want)])


@pytest.mark.parametrize(
    ("body", "is_named"),
    [
        ("x.sum() / len(heights)", True),
        ("x.sum() / LIMIT", False),  # a constant
        ("x.size + x.sum()", False),  # an attribute, though the notebook has a `size` too
        ("sum(heights for heights in x)", False),
    ],
)
def test_a_variable_of_the_notebook_is_named_where_a_function_reads_it(body, is_named):
    notebook = {"heights": [1, 2, 3], "LIMIT": 3, "size": 3}
    asked, names = question("x.mean()"), defined(f"def f(x):\n    return {body}\n", notebook)
    told = judge(asked, try_here(asked, names))
    assert told.status == "failed" and ("from the notebook" in told.message) == is_named


def test_an_exam_names_no_slip_and_draws_nothing():
    asked, answer = question("np.sort(x)"), function("np.sort(x) // len(x)")
    practice, exam = (judge(one, try_here(one, answer)) for one in (asked, for_exam(asked, {})))
    assert practice.pictures and "`//`" in practice.message
    assert (exam.status, exam.pictures, exam.evidence, exam.score) == ("accepted", {}, {}, 0)


HALVE = """def f(x):
    half = len(x) // 2
    node = {"<size>": len(x)}
    return node | {"low": f(x[:half]), "high": f(x[half:])} if len(x) > %d else node"""


@pytest.mark.parametrize(
    ("right", "wrong", "inputs", "kind", "place"),
    [
        (HALVE % 1, HALVE % 2, ROWS, "a tree", "['high']: expected {'<size>': 2, 'low': {…}"),
        ("(x[:, 0] > 0) * 1", "(x[:, 1] > 0) * 1", TABLES, "rows of x by their labels", "["),
        ("x**2", "np.r_[x[0] ** 2, x[1:]]", ROWS, "the result over x", "[1]: expected"),
        ("sorted(x[1:]), x", "sorted(x[1:]), -x", ROWS, "a step function", "[1][0]: expected"),
    ],
)
def test_both_are_drawn_with_the_first_difference_marked(right, wrong, inputs, kind, place):
    feedback = explain(result(right, wrong, inputs))
    images = re.findall(r'<img alt="(\w+): ([^"]+)".*?base64,([^"]+)', feedback.html)
    assert [title for title, _, _ in images] == ["Expected", "Yours"]
    for _, alt, data in images:
        parts = ElementTree.fromstring(b64decode(data))
        assert kind in alt and sum(part.get("stroke") == MARK for part in parts) == 1
    assert f"Look at:  {place}" in feedback.text


def test_no_result_is_so_odd_that_it_cannot_be_diagnosed():
    odd = [None, math.nan, math.inf, 1e308, 2**62, True, "<\0", [], {}, [[]], {"low": {}}, [1, [2]]]
    rng = random.Random(0)

    def spoilt(value, share):
        if rng.random() < share:
            return rng.choice(odd)
        if isinstance(value, dict):
            return {key: spoilt(item, share) for key, item in value.items()}
        return [spoilt(item, share) for item in value] if isinstance(value, list) else value

    rights = HALVE % 1, "x.mean()", "x**2", "sorted(x[1:]), x"
    for asked in (replace(question(right), tolerance=1e-3) for right in rights):
        for share in [0.3, 0.6, 1] * 8:
            outcomes = [Outcome("value", spoilt(case.expected, share)) for case in asked.cases]
            told = judge(asked, outcomes)
            assert told.message or told.status == "passed"
            assert all(len(ElementTree.fromstring(svg)) for svg in told.pictures.values())
