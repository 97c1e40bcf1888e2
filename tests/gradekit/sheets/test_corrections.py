"""A mistake is located only if one small correction makes the student's function pass."""

import signal
import sys
from dataclasses import replace

import pytest

from gradekit.sheets.judging import judge
from gradekit.sheets.run_cases import try_here
from gradekit.sheets.try_corrections import with_located_mistake
from tests.gradekit.sheets.answers import ROWS, TABLES, defined, function, question

ROW_SUMS = """def f(x):
    sums = []
    {}
    for row in x:
        {}
        for value in row:
            {}
        sums.append(total)
    return sums"""
NOT_RESET = ROW_SUMS.format("total = 0", "pass", "total += value")
REPLACED = ROW_SUMS.format("pass", "total = 0", "total = value")
RESTARTED = "def f(x):\n    for v in x:\n        total = 0\n        total += v\n    return total"
ROW_SET = "def f(x):\n    z = x.copy()\n    z[1] = 7\n    return z"


def before_and_after(asked, names):
    result = judge(asked, try_here(asked, names))
    return result, with_located_mistake(result, asked, names)


@pytest.mark.parametrize(
    ("right", "wrong", "inputs", "line", "words"),
    [
        ("(x[0] + x[1]) / 2", "x[0] + x[1] / 2", ROWS, 2, "brackets"),
        ("1 - x[0] / (x[1] + x[2])", "1 - x[0] / x[1] + x[2]", ROWS, 2, "brackets"),
        ("(x[0] + x[1]) / 2", "len('ω') * 0 + (x[0] + x[1] / 2)", ROWS, 2, "brackets"),
        ("x.sum(axis=1)", REPLACED, TABLES, 7, "`+=`"),
        ("x.sum(axis=1)", NOT_RESET, TABLES, 3, "into the loop"),
        ("x.sum()", RESTARTED, ROWS, 3, "above the loop"),
        ("x.sum()", RESTARTED.replace("    ", "\t"), ROWS, 3, "above the loop"),
        ("np.linalg.norm(x, axis=1).max()", "np.linalg.norm(x).max()", TABLES, 2, "no `axis`"),
        ("x * [1, 0] + [0, 7]", ROW_SET, TABLES, 3, "`z[:, 1]`"),
        ("x.sum(axis=1)", "x.sum(axis=0)", TABLES, 2, "wrong axis"),
        ("x >= x[0]", "x > x[0]", ROWS, 2, "are equal"),
        ("x**2", "x * 2", ROWS, 2, "square"),
        ("x.argmin()", "x.argmax()", ROWS, 2, "`argmax`"),
        ("x[0] * x[1]", "def f(x):\n    a, b = x[:2]\n    return a * a", ROWS, 3, "each `a`"),
    ],
)
def test_a_common_mistake_is_named_with_its_line(right, wrong, inputs, line, words):
    before, after = before_and_after(question(right, inputs), function(wrong))
    assert f"line {line} " in after.message and words in after.message
    assert replace(after, message=before.message) == before


def test_a_correction_that_leaves_a_second_mistake_is_not_named():
    wrong = "x[0] + x[1] / 2 + (len(x) == 6)"
    before, after = before_and_after(question("(x[0] + x[1]) / 2"), function(wrong))
    assert before.status == "failed" and after == before


def test_a_declared_mistake_with_the_same_results_is_not_blamed_for_a_python_mistake():
    asked = question("x.sum(axis=1)", TABLES, mistake="x.sum(axis=1).cumsum()")
    before, after = before_and_after(asked, function(NOT_RESET))
    assert "Declared." in before.message and "Declared." not in after.message


def test_a_declared_mistake_follows_the_line_of_a_wrong_formula():
    _, after = before_and_after(question("x.min()", mistake="max(x)"), function("x.max()"))
    assert after.message.startswith("Look at line 2") and after.message.endswith("Declared.")


def test_a_sealed_question_gets_no_correction():
    asked = replace(question("x.min()", mistake="max(x)"), sealed=True)
    before, after = before_and_after(asked, function("x.max()"))
    assert before.status == "failed" and after == before


def test_the_search_leaves_the_notebook_as_it_was(capsys):
    code = "def f(x):\n    print(x)\n    calls.append(1)\n    return x.max()\n"
    names, tracer = defined(code, {"calls": []}), sys.gettrace()
    answer = names["f"]
    assert "`max`" in before_and_after(question("x.min()"), names)[1].message
    assert names["f"] is answer and names["calls"] == [] and sys.gettrace() is tracer
    assert capsys.readouterr().out == ""


def test_a_correction_that_loops_for_ever_is_stopped_on_a_system_without_alarms(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    wrong = "def f(x):\n    k = 0\n    while k < 2:\n        k = k + 1\n    return x[k:].max()"
    assert "`max`" in before_and_after(question("x[2:].min()"), function(wrong))[1].message
