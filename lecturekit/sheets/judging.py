"""From an answer's outcomes to a score and a diagnosis. The self-check and the grader share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lecturekit.sheets.attempts import CHANGED_INPUT, Outcome
from lecturekit.sheets.inputs import decode, show
from lecturekit.sheets.questions import Case, Question
from lecturekit.sheets.values import is_labelled, lined_up, same, unlabelled

RESEMBLANCE = 0.75  # the share of wrong results that an answer must have in common with a mistake
COPY_FIRST = (
    "The results are right, but your function changes its input, which can break any code that "
    "calls it. Work on a `.copy()`."
)


@dataclass(frozen=True)
class Result:
    name: str
    points: float
    status: Literal["passed", "failed", "blank", "waiting", "borrowed"]
    score: float = 0
    message: str = ""
    mistake: str = ""  # the message of the recognised mistake
    groups: dict[str, bool] = field(default_factory=dict)
    evidence: dict[str, str] = field(default_factory=dict)  # the smallest failing case
    waits_for: list[str] = field(default_factory=list)


def judge(question: Question, outcomes: Sequence[Outcome]) -> Result:
    """Score one outcome a case. Each group of cases that passes whole earns an equal share."""
    blank = Result(question.name, question.points, "blank", message="Not answered yet.")
    if all(outcome.kind == "blank" for outcome in outcomes):
        how = f' Type a letter in its cell, as in `{question.name} = "a"`, and run both cells.'
        return replace(blank, message=blank.message + how * (question.kind == "quiz"))
    for outcome in outcomes:
        if outcome.kind == "borrowed":
            why = f"This calls `{outcome.value}`, which does the work for you. Write it yourself."
            return replace(blank, status="borrowed", message=why)
    if question.kind == "quiz":
        outcomes = [replace(o, value=str(o.value).strip("(). ")) for o in outcomes]
    pairs = list(zip(question.cases, outcomes, strict=True))
    failed = [(case, got) for case, got in pairs if not is_right(question, case, got)]
    groups = {case.group: all(bad.group != case.group for bad, _ in failed) for case, _ in pairs}
    score = question.points * sum(groups.values()) / len(groups)
    result = replace(blank, score=score, groups=groups if question.kind == "code" else {})
    if not failed:
        careless = any(outcome.detail == CHANGED_INPUT for outcome in outcomes)
        return replace(result, status="passed", message=COPY_FIRST if careless else question.praise)
    case, got = min(failed, key=lambda pair: (pair[1].kind == "limit", len(str(pair[0].args))))
    mistake = _recognize(question, pairs)
    message = mistake or _describe(question, case, got)
    evidence = _evidence(question, case, got)
    return replace(result, status="failed", message=message, mistake=mistake, evidence=evidence)


def is_right(question: Question, case: Case, outcome: Outcome) -> bool:
    return alike(outcome, Outcome("value", case.expected), question.tolerance)


def alike(a: Outcome, b: Outcome, tolerance: float) -> bool:
    return a.kind == b.kind and (a.kind == "limit" or same(a.value, b.value, tolerance))


def _recognize(question: Question, pairs: list[tuple[Case, Outcome]]) -> str:
    """The declared mistake that goes wrong on the same cases and in the same way, if any."""

    def resemblance(k: int) -> float:
        telling = [
            alike(got, case.mistaken[k], question.tolerance)
            for case, got in pairs
            if not (is_right(question, case, got) and is_right(question, case, case.mistaken[k]))
        ]
        return sum(telling) / len(telling)

    best = max(range(len(question.mistakes)), key=resemblance, default=None)
    return question.mistakes[best] if best is not None and resemblance(best) >= RESEMBLANCE else ""


def _describe(question: Question, case: Case, got: Outcome) -> str:
    """What can be said of a failure that is no known mistake."""
    if got.kind == "error":
        return f"Your answer raised {got.value}."
    if got.kind == "limit":
        return f"Your answer {got.value}. Look for a loop or a recursion that never ends."
    if got.kind == "blank":
        return "Part of your answer is still to be written."
    if question.kind == "quiz":
        return f"Choose one of {', '.join(question.options)}."
    if got.value is None and question.kind == "code":
        return "Your function returned None. Is a `return` missing, or does it only print?"
    if _form(got.value) != _form(case.expected):
        return f"The answer should be {_form(case.expected)}, and yours is {_form(got.value)}."
    if not any(lined_up(case.expected, got.value)) and is_labelled(case.expected):
        return "The labels of your answer's rows or columns are not the expected ones."
    if question.kind == "code":
        return "Work through the input below by hand, and compare each step with your code."
    if isinstance(got.value, float) and same(got.value, case.expected, 10 * question.tolerance):
        return f"That is close. Keep more digits: it must be within {question.tolerance:g}."
    return "That is not the value. Go through the steps again, or open a hint."


def _form(value: Any) -> str:
    value = unlabelled(value)
    if isinstance(value, list):
        rows = {len(row) if isinstance(row, list) else None for row in value}
        if len(rows) == 1 and None not in rows:
            return f"a table of {len(value)} × {rows.pop()}"
        return f"a sequence of length {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {_cut(', '.join(sorted(value)))}"
    return "None" if value is None else "text" if isinstance(value, str) else "a single number"


def _evidence(question: Question, case: Case, got: Outcome) -> dict[str, str]:
    """The case in full for code. A value's expected answer stays unsaid: it is the exercise."""
    rows = {}
    if case.args is not None:
        args = ", ".join(show(arg, digits=15) for arg in decode(case.args))
        rows = {"Input": f"{question.name}({args})", "Expected": show(case.expected)}
    if got.kind == "value":
        rows["Yours"] = _cut(show(got.value))
        if case.args is not None and len(rows["Expected"]) > 40:  # too long to compare at a glance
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
