"""A student at work on the impurity sheet."""

import json
import linecache
import shutil
import signal
from pathlib import Path

import pytest

from gradekit.errors import SheetError
from gradekit.sheets import sheet as sheet_module
from gradekit.sheets.call_answer import Outcome, attempt
from gradekit.sheets.clicked_options import PROMPT, record, saved_choices
from gradekit.sheets.judging import judge
from gradekit.sheets.questions import Case, Question

GINI = "def gini(c):\n    return 1 - ((c / c.sum()) ** 2).sum()\n"
COST = "def split_cost(a, b):\n    return (sum(a) * gini(a) + sum(b) * gini(b)) / sum(a + b)\n"


@pytest.fixture
def student(tmp_path, monkeypatch):
    """Runs a cell in a new kernel's namespace, and returns all that it displayed."""
    shutil.copytree(Path(__file__).parents[3] / "exercises/practice", tmp_path / "practice")
    monkeypatch.chdir(tmp_path)
    shown = []
    monkeypatch.setattr(
        sheet_module, "display", lambda one: hasattr(one, "html") and shown.append(one)
    )

    def run(code):
        shown.clear()
        namespace = {"_ih": [code]}
        exec("import numpy as np\nfrom lecturekit.sheets import Sheet", namespace)
        exec("sheet = Sheet('02_impurity')", namespace)
        linecache.cache["cell"] = (0, None, code.splitlines(True), "cell")
        exec(compile(code, "cell", "exec"), namespace)
        return shown

    return run


def test_a_failure_shows_the_smallest_input_and_names_the_mistake(student):
    code = "def entropy(c):\n    p = c[c > 0] / c.sum()\n    return -p @ np.log(p)\n"
    [feedback] = student(code + "sheet.check('entropy')")
    assert "natural logarithm" in feedback.text
    assert "entropy(np.array([1, 1]))\n    Expected: 1\n    Yours:    0.693147" in feedback.text
    assert feedback.html.count("<details>") == 2 and "</details></details>" in feedback.html


def test_groups_earn_partial_credit(student):
    code = "def entropy(c):\n    p = c / c.sum()\n    return -p @ np.log2(p)\n"
    [feedback] = student(code + "sheet.check('entropy')")
    assert "2 of 3 points" in feedback.text and "✗ an empty class" in feedback.text


def test_an_unknown_mistake_is_not_given_a_name(student):
    [feedback] = student("def gini(c):\n    return c[0] % 3 / 4\nsheet.check('gini')")
    assert "0 of 3 points" in feedback.text and "by hand" in feedback.text


def test_an_exception_points_to_the_students_line_and_stays_text(student):
    code = "def gini(c):\n    print('<b>')\n    return np.reshape(c, (7, 7))\nsheet.check('gini')"
    [feedback] = student(code)
    assert "in gini, line 3 of its cell: return np.reshape(c, (7, 7))" in feedback.text
    assert "&lt;b&gt;" in feedback.html


@pytest.mark.parametrize(
    ("body", "advice"),
    [("print(1)", "`return` missing"), ("return c / 2", "should be a single number")],
)
def test_an_answer_of_the_wrong_form_is_told_so(student, body, advice):
    assert advice in student(f"def gini(c):\n    {body}\nsheet.check('gini')")[0].text


@pytest.mark.parametrize("code", ["", "gini = ...", "def gini(c):\n    raise NotImplementedError"])
def test_no_answer_is_met_calmly(student, code):
    assert "Not answered yet." in student(f"{code}\nsheet.check('gini')")[0].text


def test_an_answer_waits_for_the_one_it_builds_on(student):
    broken = "def gini(c):\n    return 0.25\n"
    assert "uses `gini`" in student(broken + COST + "sheet.check('split_cost')")[0].text
    assert "3 of 3 points" in student(GINI + COST + "sheet.check('split_cost')")[0].text


def test_only_the_thing_asked_for_may_not_be_borrowed(student):
    code = f"from lecturekit import gini\n{COST}sheet.check('gini')\nsheet.check('split_cost')"
    borrowed, own = student(code)
    assert "not allowed (0 of 3" in borrowed.text and "3 of 3" in own.text


def test_a_value_question_keeps_its_answer_to_itself(student):
    [feedback] = student("gini_by_hand = 0.59\nsheet.check('gini_by_hand')")
    assert "Keep more digits" in feedback.text and "0.593" not in feedback.html


def test_changing_an_input_is_pointed_out_and_does_no_harm(student):
    code = "def gini(c):\n    p = c / c.sum()\n    c[:] = 0\n    return 1 - p @ p\n"
    assert "changes its input" in student(code + "sheet.check('gini')")[0].text
    assert "changes its input" not in student(GINI + "sheet.check('gini')")[0].text
    assert "1 of 8 questions correct, 3 of 15" in student(code + "sheet.summary()\n" * 2)[1].text


CHECK_QUIZ = "sheet.check('largest_gini')"
CLICK = '{"format": 1, "choices": {"largest_gini": "a"}}'


def test_a_quiz_takes_a_typed_letter_and_lists_its_options_unless_the_sheet_does(student):
    [blank] = student(CHECK_QUIZ)
    assert "(d) " in blank.text and "(d) " in blank.html and '`largest_gini = "a"`' in blank.text
    [typed] = student(f"largest_gini = '(B)'  {PROMPT}\n{CHECK_QUIZ}")
    assert "correct" in typed.text and "(d) " not in typed.text


@pytest.mark.parametrize("typed", ["b", "B  # my answer", "(b)"])
def test_a_letter_without_quotes_is_named_although_its_cell_raised_an_error(student, typed):
    failed_cell = f"largest_gini = {typed}"
    [shown] = student(f"largest_gini = 'a'\n_ih.append({failed_cell!r})\n{CHECK_QUIZ}")
    assert 'in quotes: `largest_gini = "b"`' in shown.text


def test_a_variable_that_holds_the_letter_is_a_valid_answer(student):
    assert "largest_gini: correct" in student(f"a = 'b'\nlargest_gini = a\n{CHECK_QUIZ}")[0].text


def test_the_check_points_to_the_line_of_a_small_mistake_and_keeps_the_score(student):
    code = "def gini(c):\n    return 1 - (c**2).sum() / c.sum() * c.sum()\n"
    check, summary = student(code + "sheet.check('gini')\nsheet.summary()")
    assert "line 2" in check.text and "brackets" in check.text and "0 of 3 points" in check.text
    assert "0 of 8 questions correct" in summary.text


def test_a_recorded_click_counts_is_kept_and_shows_the_line_to_type(student):
    Path(".02_impurity.choices.json").write_text(CLICK)
    [shown] = student(CHECK_QUIZ)
    assert "the limit for two classes" in shown.text and '`largest_gini = "a"`' in shown.text
    outputs = [{"data": {"text/plain": shown.text}}]
    assert saved_choices([{"outputs": outputs}]) == {"largest_gini": "a"}
    [typed] = student(f"largest_gini = 'b'\n{CHECK_QUIZ}")
    assert "correct" in typed.text and "choice" not in typed.text
    assert "Not answered" in student(f"largest_gini = ...  {PROMPT}\n{CHECK_QUIZ}")[0].text


def test_a_copys_own_clicks_come_before_those_in_the_hidden_file(student, monkeypatch):
    Path(".02_impurity.choices.json").write_text(CLICK)
    cells = [{"outputs": [{"data": {"text/plain": record("largest_gini", "b")}}]}]
    Path("copy.ipynb").write_text(json.dumps({"cells": cells}))
    monkeypatch.setenv("JPY_SESSION_NAME", "work/copy.ipynb")
    assert "largest_gini: correct" in student(CHECK_QUIZ)[0].text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "missing"),
        ("{", "damaged"),
        ('{"format": 99}', "Upgrade"),
        ('{"format": null}', "format None"),
    ],
)
def test_a_bad_practice_file_names_the_cause(student, content, cause):
    path = Path("practice/02_impurity.json")
    path.write_text(content) if content else path.unlink()
    with pytest.raises(SheetError, match=cause):
        student("sheet.summary()")


@pytest.mark.parametrize("like_windows", [False, True])
def test_an_endless_loop_is_stopped(like_windows, monkeypatch):
    if like_windows:
        monkeypatch.delattr(signal, "setitimer", raising=False)
    namespace, handler = {"quick": lambda: 1}, signal.getsignal(signal.SIGTERM)
    exec("def f():\n    while True:\n        pass", namespace)
    assert attempt(namespace, "f", [], seconds=0.05).kind == "limit"
    assert attempt(namespace, "quick", []).value == 1
    assert signal.getsignal(signal.SIGTERM) == handler


@pytest.mark.parametrize(
    ("left", "place"),
    [
        ({"value": [2, 1]}, "['left']['value'][1]: expected 0, got 1"),
        ({"value": [2]}, "['left']['value']: expected [2, 0], got [2]"),
        ({"n": 2}, "['left']: expected {'value': [2, 0]}, got {'n': 2}"),
    ],
)
def test_a_long_answer_says_where_it_first_differs(left, place):
    tree = {"threshold": 3.0, "left": {"value": [2, 0]}, "right": {"value": [0, 1]}}
    question = Question("grow", "code", 1, cases=[Case("all", [], tree, [])])
    assert judge(question, [Outcome("value", tree | {"left": left})]).evidence["Look at"] == place


def test_the_summary_says_what_waits_and_what_it_is_worth(student):
    length = "best_length = 0 * split_cost(np.ones(2), np.ones(2))\n"
    [summary] = student(f"def gini(c):\n    return 0.25\n{COST}{length}sheet.summary()")
    for name, waits, worth in ("split_cost", "`gini`", 3), ("best_length", "`gini` and `split_", 2):
        [line] = [line for line in summary.text.splitlines() if f"`{name}` waits" in line]
        assert waits in line and f"{worth} more points" in line


def test_the_summary_points_out_an_answer_that_a_later_cell_spoilt(student):
    _, summary = student(f"{GINI}sheet.check('gini')\ngini = 0.5\nsheet.summary()")
    assert "`gini` passed its check, but" in summary.text


def test_a_check_before_the_answers_cell_says_to_run_it(student):
    assert "run its cell" in student("sheet.check('gini')")[0].text


def test_a_check_before_the_cell_with_ones_numbers_gives_no_verdict(student):
    [shown] = student("gini_gain = 0.1\nSheet('14_revision').check('gini_gain')")
    assert "Run the cell with your numbers first" in shown.text and "○" in shown.text


def test_the_summary_does_not_suggest_that_written_answers_are_done(student):
    [shown] = student("Sheet('13_project').summary()")
    assert "5 written answers not checked here" in shown.text and "to be marked" not in shown.text
