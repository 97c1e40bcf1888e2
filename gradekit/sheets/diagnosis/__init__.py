"""Explain why an answer fails, without knowing its topic. A diagnosis never changes a score.

A pattern is named only if it is true for every case, including the cases that pass. A message
states only what was observed. A possible cause follows as a question, or as something to check.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gradekit.sheets.call_answer import Outcome, with_names
from gradekit.sheets.diagnosis.edge_cases import shared_group, shared_property
from gradekit.sheets.diagnosis.exceptions import explain_exception
from gradekit.sheets.diagnosis.forms import (
    Pair,
    as_indexing,
    briefly,
    cut,
    first_difference,
    first_position,
    form,
    is_small,
    is_tree,
    kind_of,
    without_labels,
)
from gradekit.sheets.diagnosis.patterns import pattern
from gradekit.sheets.diagnosis.pictures import pictures
from gradekit.sheets.diagnosis.single_value import of_value
from gradekit.sheets.inputs import decode, show
from gradekit.sheets.plain_values import is_labelled, lined_up
from gradekit.sheets.questions import Case, Question

GENERAL = "Calculate the result for the input below by hand, and compare each step with your code."
OTHERWISE = "If that is not the cause, calculate the result for the input below by hand."
NOT_THE_VALUE = "That is not the correct value. Calculate it again, and write down each step."
NOT_THE_RESULT = (
    "The check used your answer and got the result below. That is not the expected result. "
    "Compare each step and each setting with the question."
)
CHANGES = (
    "Your function changes its input `{0}`, so later lines do not see the original values. "
    "Change a copy instead: `new = {0}.copy()`. Note that `new = {0}` does not make a copy."
)
CANDIDATES = 8  # among this many smallest failing cases, one that can be drawn is preferred


@dataclass(frozen=True)
class JudgedCase:
    """One case, the answer's outcome for it, and whether that outcome is right."""

    case: Case
    got: Outcome
    passed: bool = False

    @cached_property
    def pair(self) -> Pair:
        inputs = with_names(decode(self.case.args) or [], self.got.names)
        return Pair(*without_labels(self.case.expected, self.got.value), inputs)

    @cached_property
    def is_comparable(self) -> bool:
        if self.got.kind != "value" or not is_small([self.case.expected, self.got.value]):
            return False
        # `pair` keeps pandas labels only if they do not match.
        return not (is_labelled(self.pair.want) or is_labelled(self.pair.got))


def example(
    question: Question, failed: Sequence[JudgedCase], judged: Sequence[JudgedCase]
) -> tuple[JudgedCase, dict[str, str]]:
    """Choose the failed case to show, and return it with its pictures."""
    order = ["error", "blank", "value", "limit"]
    ranked = sorted(
        failed, key=lambda t: (not t.got.tried, order.index(t.got.kind), len(str(t.case.args)))
    )
    may_draw = question.kind == "code" and not (question.sealed or question.check)
    if may_draw and ranked[0].is_comparable:
        every = [one.pair for one in judged if is_small(one.case.expected)]
        for one in (one for one in ranked[:CANDIDATES] if one.is_comparable):
            if drawn := pictures(one.pair, every, question.tolerance):
                return one, drawn
    return ranked[0], {}


def describe(question: Question, shown: JudgedCase, judged: Sequence[JudgedCase] = ()) -> str:
    """Say what went wrong in the `shown` case, and what all the `judged` cases have in common."""
    obvious = _obvious_fault(question, shown, judged)
    if question.kind == "quiz" or question.sealed:
        return obvious or _wrong_form(question, shown) or GENERAL
    if question.kind == "value":
        exact = shown.is_comparable and not (question.check or question.probe)
        found = exact and of_value(shown.pair.want, shown.pair.got, question.tolerance)
        general = NOT_THE_RESULT if question.probe else NOT_THE_VALUE
        return obvious or found or _wrong_form(question, shown) or general
    return _describe_function(question, shown, [one for one in judged if one.got.tried], obvious)


def _describe_function(
    question: Question, shown: JudgedCase, judged: Sequence[JudgedCase], obvious: str
) -> str:
    failed = [one for one in judged if not one.passed]
    passed = [one for one in judged if one.passed]
    found = ""
    if judged and not (obvious or question.check) and all(one.is_comparable for one in judged):
        found = pattern([one.pair for one in judged], question.tolerance)
    lines = [obvious or found or _wrong_form(question, shown)]
    if failed and passed:
        shared = shared_property([one.pair for one in failed], [one.pair for one in passed])
        if not (shared or found):
            shared = shared_group(*([one.case.group for one in side] for side in (failed, passed)))
        lines.append(shared)
    remarks = [shown.got.suspect] if shown.got.suspect not in obvious else []
    if shown.got.changed and all(one.got.changed for one in failed):
        remarks.append(CHANGES.format(shown.got.changed))
    if not any(lines):
        remarks.append(OTHERWISE if remarks else GENERAL)
    return "\n".join(filter(None, lines + remarks))


def _obvious_fault(question: Question, shown: JudgedCase, judged: Sequence[JudgedCase]) -> str:
    """Describe a fault that can be seen without comparing numbers, such as an exception."""
    got = shown.got
    if got.kind == "error" and question.probe and got.foreign:
        return (
            f"The check could not use your answer, and stopped with {got.value}. Is your answer "
            "the kind of object that the question asks for?"
        )
    if got.kind == "error":
        explanation = explain_exception(got.value, got.detail, got.suspect)
        return f"Your code stopped with the error {got.value}. {explanation}".strip()
    if got.kind == "limit":
        cause = "a loop or a recursion that never ends" if got.tried else "work that is repeated"
        return f"Your answer {got.value}. Look for {cause}."
    if got.kind == "blank":
        return "A part of your answer is not written yet."
    if question.kind == "quiz":
        if question.several and got.value and set(got.value) < set(shown.case.expected or ""):
            return "The options that you chose are correct, but at least one more is correct too."
        return f"Choose {'from' if question.several else 'one of'} {', '.join(question.options)}."
    return _about_none(question, judged) if got.value is None and question.kind == "code" else ""


def _about_none(question: Question, judged: Sequence[JudgedCase]) -> str:
    always = all(one.got.value is None for one in judged)
    if not question.exam and any(case.expected is None for case in question.cases):
        inputs = "every input" if always else "the input below"
        return (
            f"Your function returned `None` for {inputs}. `None` is correct for some inputs, but "
            "the input below has another result."
        )
    if always:
        return "Your function returned `None`. Is a `return` missing? `print` returns nothing."
    return (
        "Your function returned `None` for the input below, but not for every input. Check that "
        "each branch of your code ends with `return` and the right value."
    )


def _wrong_form(question: Question, shown: JudgedCase) -> str:
    want, got = shown.case.expected, shown.got.value
    if question.form:
        return f"The answer should be {question.form}, but yours is {kind_of(got)}."
    if question.probe and form(got) != form(want):  # these describe what the probe returned
        return f"The check used your answer. It expected {form(want)}, and got {form(got)}."
    if question.check and kind_of(got) == kind_of(want):
        return "That is not one of the correct answers. Read the question again."
    if isinstance(got, dict) and any(is_tree(case.expected) for case in question.cases):
        return ""  # a leaf and an inner node have different keys, and both are valid forms
    if form(got) != form(want):
        varies = len({form(case.expected) for case in question.cases}) > 1
        start = "For the input below, the" if varies else "The"
        return f"{start} answer should be {form(want)}, but yours is {form(got)}."
    if is_labelled(want) and not any(lined_up(want, got)):
        return "The labels of your rows or columns are different from the expected labels."
    return ""


def evidence(question: Question, shown: JudgedCase) -> dict[str, str]:
    """Return the rows of the table that shows the case. A value's expected answer is left out."""
    case, got, rows = shown.case, shown.got, {}
    if question.kind == "quiz" or not got.tried:
        return {}
    if case.args is not None:
        args = ", ".join(show(arg, digits=15) for arg in decode(case.args))
        rows["Input"] = cut(f"{question.name}({args})", 10**4)
        if not question.exam:
            rows["Possible" if question.check else "Expected"] = cut(show(case.expected), 10**4)
    if got.kind == "value":
        rows["Yours"] = cut(show(got.value))
        if "Expected" in rows:
            rows |= _look_at(case.expected, got.value, question.tolerance)
    elif got.detail:
        rows["Error" if got.kind == "error" else "Stopped"] = got.detail
    if got.printed:
        rows["Printed"] = got.printed
    return rows


def _look_at(expected: Any, got: Any, tolerance: float) -> dict[str, str]:
    path, want, have = first_difference(expected, got, tolerance)
    ours, theirs = briefly(want), briefly(have)
    are_lists = isinstance(want, list) and isinstance(have, list)  # of different lengths
    if are_lists and (not path or len(ours + theirs) > 40):
        path = (*path, k := first_position(want, have, tolerance))
        ours, theirs = (briefly(one[k]) if k < len(one) else "nothing" for one in (want, have))
    elif not (path or (isinstance(have, dict) and (is_tree(want) or is_tree(have)))):
        return {}
    return {"Look at": f"{as_indexing(path) or 'the root'}: expected {ours}, got {theirs}"}
