"""What can be said of a failing case, where it is none of the question's own mistakes."""

import re
from typing import Any

from lecturekit.sheets.attempts import Outcome
from lecturekit.sheets.inputs import decode, show
from lecturekit.sheets.questions import Case, Question
from lecturekit.sheets.values import is_labelled, lined_up, same, unlabelled


def describe(question: Question, case: Case, got: Outcome) -> str:
    if got.kind == "error":
        return f"Your answer raised {got.value}."
    if got.kind == "limit":
        return f"Your answer {got.value}. Look for a loop or a recursion that never ends."
    if got.kind == "blank":
        return "Part of your answer is still to be written."
    if question.kind == "quiz":
        if question.several and got.value and set(got.value) < set(case.expected or ""):
            return "All that you chose is right, but so is more."
        return f"Choose {'from' if question.several else 'one of'} {', '.join(question.options)}."
    if got.value is None and question.kind == "code":
        return "Your function returned None. Is a `return` missing, or does it only print?"
    if question.form:
        return f"The answer should be {question.form}, and yours is {kind_of(got.value)}."
    if question.check and kind_of(got.value) == kind_of(case.expected):
        return "That is not one of the right answers. Read again what the question asks for."
    if form(got.value) != form(case.expected):
        return f"The answer should be {form(case.expected)}, and yours is {form(got.value)}."
    if not any(lined_up(case.expected, got.value)) and is_labelled(case.expected):
        return "The labels of your answer's rows or columns are not the expected ones."
    if question.kind == "code":
        return "Work through the input below by hand, and compare each step with your code."
    if isinstance(got.value, float) and same(got.value, case.expected, 10 * question.tolerance):
        return f"That is close. Keep more digits: it must be within {question.tolerance:g}."
    return "That is not the value. Go through the steps again, or open a hint."


def kind_of(value: Any) -> str:
    """A value's form without its size, which could give an answer away."""
    return re.sub(r" (of|with) .*", "", form(value), flags=re.DOTALL)


def form(value: Any) -> str:
    value = unlabelled(value)
    if isinstance(value, list):
        rows = {len(row) if isinstance(row, list) else None for row in value}
        if len(rows) == 1 and None not in rows:
            return f"a table of {len(value)} × {rows.pop()}"
        return f"a sequence of length {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {_cut(', '.join(sorted(value)))}"
    return "None" if value is None else "text" if isinstance(value, str) else "a single number"


def evidence(question: Question, case: Case, got: Outcome) -> dict[str, str]:
    """The case in full for code. A value's expected answer stays unsaid: it is the exercise."""
    rows = {}
    if case.args is not None:
        args = ", ".join(show(arg, digits=15) for arg in decode(case.args))
        right = "One way" if question.check else "Expected"
        rows = {
            "Input": _cut(f"{question.name}({args})", 10**4),
            right: _cut(show(case.expected), 10**4),
        }
    if got.kind == "value":
        rows["Yours"] = _cut(show(got.value))
        if case.args is not None and len(rows.get("Expected", "")) > 40:  # too long for a glance
            rows |= _first_difference(case.expected, got.value, question.tolerance)
    elif got.detail:
        rows["Raised" if got.kind == "error" else "Stopped"] = got.detail
    if got.printed:
        rows["Printed"] = got.printed
    return {} if question.kind == "quiz" else rows


def _first_difference(expected: Any, got: Any, tolerance: float, at: str = "") -> dict[str, str]:
    """Where two lists or dicts of the same form first part ways."""
    keys: Any = ()
    if is_labelled(expected) or is_labelled(got):
        expected, got = next(lined_up(expected, got), (None, None))
        at += ".values" * (expected is not None)
    if isinstance(expected, dict) and isinstance(got, dict) and expected.keys() == got.keys():
        keys = expected
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        keys = range(len(expected))
    for key in keys:
        if not same(expected[key], got[key], tolerance):
            return _first_difference(expected[key], got[key], tolerance, f"{at}[{key!r}]")
    return {"Look at": f"{at}: expected {show(expected)}, got {_cut(show(got))}"} if at else {}


def _cut(text: str, length: int = 1500) -> str:
    return text if len(text) <= length else text[:length] + " …"
