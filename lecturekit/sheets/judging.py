"""From an answer's outcomes to a score and a diagnosis. The self-check and the grader share it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lecturekit.sheets.attempts import CHANGED_INPUT, Outcome
from lecturekit.sheets.diagnosis import describe, evidence, form, kind_of
from lecturekit.sheets.inputs import decode
from lecturekit.sheets.questions import Case, Question
from lecturekit.sheets.values import same, with_labels

RESEMBLANCE = 0.75  # the share of wrong results that an answer must have in common with a mistake
UNJUDGED = "The question's own check raised an error on this answer."
NO_LOGIN = "Type your login in the first cell and run it, and then this question's cells."
COPY_FIRST = (
    "The results are right, but your function changes its input, which can break any code that "
    "calls it. Work on a `.copy()`."
)


@dataclass(frozen=True)
class Result:
    name: str
    points: float
    status: Literal["passed", "failed", "blank", "waiting", "borrowed", "accepted"]
    score: float = 0
    message: str = ""
    mistake: str = ""  # the message of the recognised mistake
    groups: dict[str, bool] = field(default_factory=dict)
    evidence: dict[str, str] = field(default_factory=dict)  # the smallest failing case
    waits_for: list[str] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        """It passed, or was accepted: it has the right form, and is marked after handing in."""
        return self.status in ("passed", "accepted")


def judge(question: Question, outcomes: Sequence[Outcome]) -> Result:
    """Score one outcome a case. Each group of cases that passes whole earns an equal share."""
    blank = Result(question.name, question.points, "blank", message="Not answered yet.")
    if question.kind == "written":
        return replace(blank, status="accepted", message="A person marks your answer in the box.")
    if not question.cases:  # its variant follows from the login
        return replace(blank, message=NO_LOGIN)
    if all(outcome.kind == "blank" for outcome in outcomes):
        what, example = ("every right letter", "ab") if question.several else ("a letter", "a")
        how = (
            f' Type {what} in its cell, as in `{question.name} = "{example}"`, and run both cells.'
        )
        return replace(blank, message=blank.message + how * (question.kind == "quiz"))
    for outcome in outcomes:
        if outcome.kind == "borrowed":
            why = f"This calls `{outcome.value}`, which does the work for you. Write it yourself."
            return replace(blank, status="borrowed", message=why)
    if question.kind == "quiz":
        outcomes = [replace(o, value=letters(o.value, question.several)) for o in outcomes]
    pairs = list(zip(question.cases, outcomes, strict=True))
    verdicts = [verdict(question, case, got) for case, got in pairs]
    failed = [pair for pair, one in zip(pairs, verdicts, strict=True) if one is not True]
    if question.sealed and (failed or question.form):
        return _by_form(question, pairs, blank)
    groups = {case.group: all(bad.group != case.group for bad, _ in failed) for case, _ in pairs}
    score = question.points * sum(groups.values()) / len(groups)
    result = replace(blank, score=score, groups=groups if question.kind == "code" else {})
    if not failed:
        careless = any(outcome.detail == CHANGED_INPUT for outcome in outcomes)
        return replace(result, status="passed", message=COPY_FIRST if careless else question.praise)
    case, got = min(failed, key=lambda pair: (pair[1].kind == "limit", len(str(pair[0].args))))
    said = [one for one in verdicts if isinstance(one, str)]
    mistake = _recognize(question, pairs) or next((one for one in said if one != UNJUDGED), "")
    message = mistake or next(iter(said), "") or describe(question, case, got)
    facts = evidence(question, case, got)
    return replace(result, status="failed", message=message, mistake=mistake, evidence=facts)


def letters(answer: Any, several: bool) -> str:
    """A quiz's answer in one spelling.

    >>> letters("(B).", False), letters("c and A", True), letters(["c", "a"], True)
    ('b', 'ac', 'ac')
    """
    if not several:
        return str(answer).strip("(). ").lower()
    text = " ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    return "".join(sorted(set(re.findall(r"\w", re.sub(r"\band\b", "", text.lower())))))


def verdict(question: Question, case: Case, outcome: Outcome) -> bool | str:
    """Whether an outcome is right. The question's `check` may say in words why it is not."""
    if not question.check or outcome.kind != "value":
        return alike(outcome, Outcome("value", case.expected), question.tolerance)
    try:
        said = question.check(with_labels(outcome.value), *decode(case.args) or ())
        return (said or False) if isinstance(said, str) else bool(said)
    except Exception:  # an answer of another form is simply wrong
        return UNJUDGED if form(outcome.value) == form(case.expected) else False


def is_right(question: Question, case: Case, outcome: Outcome) -> bool:
    return verdict(question, case, outcome) is True


def alike(a: Outcome, b: Outcome, tolerance: float) -> bool:
    return a.kind == b.kind and (a.kind == "limit" or same(a.value, b.value, tolerance))


def _recognize(question: Question, pairs: list[tuple[Case, Outcome]]) -> str:
    """The declared mistake that goes wrong on the same cases and in the same way, if any."""
    if question.several:  # the first wrong letter among them
        [(case, got)] = pairs
        chosen = (k for k, wrong in enumerate(case.mistaken) if wrong.value in got.value)
        return next((question.mistakes[k] for k in chosen), "")

    def resemblance(k: int) -> float:
        telling = [
            alike(got, case.mistaken[k], question.tolerance)
            for case, got in pairs
            if not (is_right(question, case, got) and is_right(question, case, case.mistaken[k]))
        ]
        return sum(telling) / max(len(telling), 1)

    best = max(range(len(question.mistakes)), key=resemblance, default=None)
    return question.mistakes[best] if best is not None and resemblance(best) >= RESEMBLANCE else ""


def _by_form(question: Question, pairs: list[tuple[Case, Outcome]], blank: Result) -> Result:
    """All that a sealed question can tell: whether the answer runs, and has the right form."""
    for case, got in pairs:
        if question.kind == "quiz":
            fits = 0 < len(got.value) <= (26 if question.several else 1)
            fits = fits and got.kind == "value" and set(got.value) <= question.options.keys()
        else:
            wanted = question.form or kind_of(case.expected)
            fits = got.kind == "value" and kind_of(got.value) == wanted
        if not fits:
            facts = evidence(question, case, got)
            return replace(
                blank, status="failed", message=describe(question, case, got), evidence=facts
            )
    if not question.form and (mistake := _recognize(question, pairs)):
        return replace(blank, status="failed", message=mistake, mistake=mistake)
    message = "It has the right form. Whether it is right is decided after you hand in."
    return replace(blank, status="accepted", message=message)
