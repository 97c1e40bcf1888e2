"""What can be said of a failing answer without knowing its topic. None of it bears on a score.

A pattern is named only if it holds for every case, the passing ones too, and is worded as what
was seen. A possible cause follows as a question.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gradekit.sheets.call_answer import Outcome, with_names
from gradekit.sheets.diagnosis.edge_cases import shared_group, shared_trait
from gradekit.sheets.diagnosis.exceptions import in_words
from gradekit.sheets.diagnosis.forms import (
    Pair,
    briefly,
    cut,
    first_difference,
    first_position,
    form,
    is_small,
    is_tree,
    kind_of,
    spelt,
    without_labels,
)
from gradekit.sheets.diagnosis.patterns import hunch, pattern
from gradekit.sheets.diagnosis.pictures import pictures
from gradekit.sheets.diagnosis.single_value import of_value
from gradekit.sheets.inputs import decode, show
from gradekit.sheets.plain_values import is_labelled, lined_up
from gradekit.sheets.questions import Case, Question

GENERAL = "Work through the input below by hand, and compare each step with your code."
NOT_THE_VALUE = "That is not the value. Go through the steps again, and write each one down."
NOT_THE_RESULT = (
    "The check used your answer, and got the result below, which is not the expected one. Compare "
    "each step and each setting with the question."
)
CHANGES = (
    "Your function changes `{0}`, so a step that reads `{0}` afterwards no longer sees what came "
    "in. Work on a `.copy()`: a second name for it is no copy."
)
CANDIDATES = 8  # of the smallest examples, the first that can be drawn is shown


@dataclass(frozen=True)
class Try:
    """One case, and what the answer made of it."""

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
        return not (is_labelled(self.pair.want) or is_labelled(self.pair.got))  # no labels match


def example(
    question: Question, showing: Sequence[Try], tries: Sequence[Try]
) -> tuple[Try, dict[str, str]]:
    """Of the tries that show a fault, the one to show, with its pictures."""
    order = ["error", "blank", "value", "limit"]
    ranked = sorted(
        showing, key=lambda t: (not t.got.tried, order.index(t.got.kind), len(str(t.case.args)))
    )
    if ranked[0].is_comparable and question.kind == "code" and _may_tell(question):
        every = [one.pair for one in tries if is_small(one.case.expected)]
        for one in (one for one in ranked[:CANDIDATES] if one.is_comparable):
            if not question.check and (drawn := pictures(one.pair, every, question.tolerance)):
                return one, drawn
    return ranked[0], {}


def describe(question: Question, shown: Try, tries: Sequence[Try] = ()) -> str:
    """What went wrong in the try that is `shown`, and what all the `tries` add to that."""
    seen = _at_a_glance(question, shown, tries)
    if question.kind == "quiz" or not _may_tell(question):
        return seen or _wrong_form(question, shown) or GENERAL
    if question.kind == "value":
        exact = shown.is_comparable and not (question.check or question.probe)
        said = exact and of_value(shown.pair.want, shown.pair.got, question.tolerance)
        general = NOT_THE_RESULT if question.probe else NOT_THE_VALUE
        return seen or said or _wrong_form(question, shown) or general
    tries = [one for one in tries if one.got.tried]
    failed, passed = ([one for one in tries if one.passed is ok] for ok in (False, True))
    comparable = not (seen or question.check) and all(one.is_comparable for one in tries)
    pairs = [one.pair for one in tries if comparable]
    found = pattern(pairs, question.tolerance) if pairs else ""
    lines = [seen or found or _wrong_form(question, shown)]
    if failed and passed:
        trait = shared_trait([one.pair for one in failed], [one.pair for one in passed])
        groups = ([one.case.group for one in side] for side in (failed, passed))
        lines.append(trait or ("" if found else shared_group(*groups)))
    remarks = [shown.got.suspect] if shown.got.suspect not in seen else []
    if shown.got.changed and all(one.got.changed for one in failed):
        remarks.append(CHANGES.format(shown.got.changed))
    if not any(lines):
        last = f"If that is not the cause, w{GENERAL[1:]}" if remarks else GENERAL
        return "\n".join(filter(None, [hunch(pairs, question.tolerance), *remarks, last]))
    return "\n".join(filter(None, lines + remarks))


def _may_tell(question: Question) -> bool:
    return not question.sealed


def _at_a_glance(question: Question, shown: Try, tries: Sequence[Try]) -> str:
    """What needs no comparison with the expected result."""
    got = shown.got
    if got.kind == "error" and question.probe and got.foreign:
        return (
            f"The check could not use your answer, and stopped with {got.value}. Is your answer "
            "the kind of object that the question asks for?"
        )
    if got.kind == "error":
        return f"Your answer raised {got.value}. {in_words(got.value, got.detail)}".strip()
    if got.kind == "limit":
        cause = "a loop or a recursion that never ends" if got.tried else "work that is repeated"
        return f"Your answer {got.value}. Look for {cause}."
    if got.kind == "blank":
        return "Part of your answer is still to be written."
    if question.kind == "quiz":
        if question.several and got.value and set(got.value) < set(shown.case.expected or ""):
            return "All that you chose is right, but so is more."
        return f"Choose {'from' if question.several else 'one of'} {', '.join(question.options)}."
    return _about_none(question, shown, tries) if got.value is None else ""


def _about_none(question: Question, shown: Try, tries: Sequence[Try]) -> str:
    if question.kind != "code":
        return ""
    always = all(one.got.value is None for one in tries)
    if not question.exam and any(case.expected is None for case in question.cases):
        if always:
            return (
                "Your function returned None for every input, though only some have no answer. "
                "Does it never find what it looks for, or never return it?"
            )
        return (
            "Your function returned None, which is right for some inputs. The one below has an "
            "answer, and your code does not find it."
        )
    if always:
        return "Your function returned None. Is a `return` missing, or does it only print?"
    return (
        "Your function returned None for the input below, though not for every input. Does one "
        "way through it end with no `return`, or return something that is still None?"
    )


def _wrong_form(question: Question, shown: Try) -> str:
    want, got = shown.case.expected, shown.got.value
    if question.form:
        return f"The answer should be {question.form}, and yours is {kind_of(got)}."
    if question.probe and form(got) != form(want):  # these describe what the probe returned
        return f"The check used your answer. It expected {form(want)}, and got {form(got)}."
    if question.check and kind_of(got) == kind_of(want):
        return "That is not one of the right answers. Read again what the question asks for."
    if isinstance(got, dict) and any(is_tree(case.expected) for case in question.cases):
        return ""  # a leaf has other keys than an inner node, and is no fault of form
    if form(got) != form(want):
        varies = len({form(case.expected) for case in question.cases}) > 1
        start = "For the input below, the" if varies else "The"
        return f"{start} answer should be {form(want)}, and yours is {form(got)}."
    if is_labelled(want) and not any(lined_up(want, got)):
        return "The labels of your answer's rows or columns are not the expected ones."
    return ""


def evidence(question: Question, shown: Try) -> dict[str, str]:
    """The case in full for code. A value's expected answer stays unsaid: it is the exercise."""
    case, got, rows = shown.case, shown.got, {}
    if question.kind == "quiz" or not got.tried:
        return {}
    if case.args is not None:
        args = ", ".join(show(arg, digits=15) for arg in decode(case.args))
        rows["Input"] = cut(f"{question.name}({args})", 10**4)
        if not question.exam:
            rows["One way" if question.check else "Expected"] = cut(show(case.expected), 10**4)
    if got.kind == "value":
        rows["Yours"] = cut(show(got.value))
        if "Expected" in rows:
            rows |= _look_at(case.expected, got.value, question.tolerance)
    elif got.detail:
        rows["Raised" if got.kind == "error" else "Stopped"] = got.detail
    if got.printed:
        rows["Printed"] = got.printed
    return rows


def _look_at(expected: Any, got: Any, tolerance: float) -> dict[str, str]:
    path, want, have = first_difference(expected, got, tolerance)
    ours, theirs = briefly(want), briefly(have)
    are_lists = isinstance(want, list) and isinstance(have, list)  # of different lengths
    if are_lists and (not path or len(ours + theirs) > 40):
        path = (*path, k := first_position(want, have, tolerance))
        ours, theirs = (briefly(one[k]) if k < len(one) else "no more" for one in (want, have))
    elif not (path or (isinstance(have, dict) and (is_tree(want) or is_tree(have)))):
        return {}
    return {"Look at": f"{spelt(path) or 'the root'}: expected {ours}, got {theirs}"}
